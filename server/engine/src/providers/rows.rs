//! The rows that mention one type: the curated ones and the user's, parsed when they are first asked for.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::resource::provider_of;
use super::table::{Row, Table};

#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    /// The user's valid lines, each with the path of its table.
    user: Vec<(&'static str, String)>,
    /// A table's address picks one of these.
    parsed: [OnceLock<Arc<Parsed>>; LISTS],
}

const LISTS: usize = 31;

/// A list that only grows, so that it can lend its rows without a lock.
#[derive(Debug)]
struct Parsed {
    column: &'static str,
    rows: Box<dyn Any + Send + Sync>,
    next: OnceLock<Arc<Parsed>>,
}

impl Rows {
    pub(super) fn add(&mut self, table: &Table, line: &str) {
        self.user.push((table.path, line.to_owned()));
        self.parsed = Default::default();
    }

    pub(super) fn get<R: Row>(&self, column: &'static str, name: &str) -> &[R] {
        let mut link = &self.parsed[std::ptr::from_ref(R::table()).addr() % LISTS];
        loop {
            let parse = || Parsed { column, rows: Box::new(self.parse::<R>(column, name)), next: OnceLock::new() };
            let parsed = link.get_or_init(|| Arc::new(parse()));
            match parsed.rows.downcast_ref::<Vec<R>>() {
                Some(rows) if parsed.column == column => return rows,
                _ => link = &parsed.next,
            }
        }
    }

    /// The rows that have `name` in a column, weakest first: its provider's, its own, the user's.
    pub(super) fn parse<R: Row>(&self, column: &str, name: &str) -> Vec<R> {
        let table = R::table();
        let mentions = |line: &&str| table.cell(line, column) == Some(name);
        let every_type = (column == "type").then(|| [provider_of(name), "_*"].concat());
        let curated = every_type.as_deref().into_iter().chain([name]).flat_map(|name| table.lines_with(column, name));
        let own = self.user.iter().filter(|(path, _)| *path == table.path).map(|(_, line)| &**line).filter(mentions);
        let rows = curated.map(R::parse).chain(own.map(R::parse));
        rows.map(|row| row.expect("curated rows are tested, and a user's are checked")).collect()
    }
}
