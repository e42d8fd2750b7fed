//! A user's rows, read together with the curated ones.

use rustc_hash::FxHashMap;

use super::resource::provider_of;
use super::table::{Row, Table};

/// Columns that name a type and by which rows are looked up.
const TYPE_COLUMNS: [&str; 3] = ["type", "user_type", "scaler_type"];

/// Valid lines by the type that they mention, each with its table and the column of the mention.
#[derive(Clone, Debug, Default)]
pub(super) struct UserRows(FxHashMap<String, Vec<Mention>>);

#[derive(Clone, Debug)]
struct Mention {
    table: &'static str,
    column: &'static str,
    line: String,
}

impl UserRows {
    /// Returns the types that the line mentions.
    pub(super) fn add<'a>(&mut self, table: &Table, line: &'a str) -> Vec<&'a str> {
        let mut mentioned = Vec::new();
        for column in TYPE_COLUMNS {
            let Some(name) = table.cell(line, column) else { continue };
            let mention = Mention { table: table.name, column, line: line.to_owned() };
            self.0.entry(name.to_owned()).or_default().push(mention);
            mentioned.push(name);
        }
        mentioned
    }

    /// A type's rows, weakest first: its provider's, its own, the user's.
    pub(super) fn of<R: Row>(&self, name: &str) -> Vec<R> {
        let table = R::table();
        let curated = table.lines_of(&format!("{}_*", provider_of(name))).iter().chain(table.lines_of(name));
        self.after(curated.copied(), "type", name)
    }

    /// The rows that have `name` in another column.
    pub(super) fn with<R: Row>(&self, column: &str, name: &str) -> Vec<R> {
        let table = R::table();
        let curated = table.lines().iter().filter(|line| table.cell(line, column) == Some(name));
        self.after(curated.copied(), column, name)
    }

    fn after<'a, R: Row>(&'a self, curated: impl Iterator<Item = &'a str>, column: &str, name: &str) -> Vec<R> {
        let mentions = self.0.get(name).into_iter().flatten();
        let own = mentions.filter(|mention| mention.table == R::table().name && mention.column == column);
        let lines = curated.chain(own.map(|mention| mention.line.as_str()));
        lines.map(|line| R::parse(line).expect("curated rows are tested, and a user's are checked")).collect()
    }
}
