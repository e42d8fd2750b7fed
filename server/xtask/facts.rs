//! Generated force-new facts as text, and what becomes of them at a new release.
//!
//! A line is `TYPE ATTRIBUTE always|conditional METHOD`, or `TYPE * full|partial|none METHOD` for the type's coverage,
//! with tabs between.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::pack::Provider;
use crate::stored::{Coverage, Entry, Forcing, Kind, Member, Method, Schema, Type};

pub fn print(provider: &Provider) -> String {
    let mut text = String::new();
    for ((_, name), entry) in &provider.entries {
        if let Some((coverage, method)) = entry.coverage {
            text += &format!("{name}\t*\t{}\t{}\n", word(coverage), word(method));
        }
        for row in &entry.forcing {
            let forces = if row.conditional { "conditional" } else { "always" };
            text += &format!("{name}\t{}\t{forces}\t{}\n", row.path, word(row.method));
        }
    }
    text
}

/// Replaces all of a provider's facts.
pub fn load(provider: &mut Provider, text: &str) -> Result<()> {
    for entry in provider.entries.values_mut() {
        entry.coverage = None;
        entry.forcing.clear();
    }
    for (index, line) in text.lines().enumerate() {
        load_line(provider, line).with_context(|| format!("line {}", index + 1))?;
    }
    Ok(())
}

fn load_line(provider: &mut Provider, line: &str) -> Result<()> {
    let [name, path, verdict, method] = line.split('\t').collect::<Vec<_>>()[..] else {
        bail!("expected four columns");
    };
    let entry = provider.entries.get_mut(&(Kind::Resource, name.to_owned()));
    let entry = entry.with_context(|| format!("there is no resource type {name}"))?;
    let method = parse_word(method)?;
    if path == "*" {
        entry.coverage = Some((parse_word(verdict)?, method));
        return Ok(());
    }
    ensure!(has_path(&entry.schema, path), "{name} has no {path}");
    ensure!(matches!(verdict, "always" | "conditional"), "expected always or conditional, not {verdict}");
    set_row(entry, Forcing { path: path.to_owned(), conditional: verdict == "conditional", method });
    Ok(())
}

fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

fn parse_word<T: DeserializeOwned>(word: &str) -> Result<T> {
    Ok(serde_json::from_value(json!(word))?)
}

fn set_row(entry: &mut Entry, row: Forcing) {
    match entry.forcing.binary_search_by(|other| other.path.cmp(&row.path)) {
        Ok(index) => entry.forcing[index] = row,
        Err(index) => entry.forcing.insert(index, row),
    }
}

/// Keeps what is known of the old release wherever the probe of the new one, if any, knows less.
pub fn carry_over(old: &Provider, new: &mut Provider) {
    for (key, entry) in &mut new.entries {
        if let Some(old) = old.entries.get(key) {
            carry_over_type(old, entry);
        }
    }
}

fn carry_over_type(old: &Entry, new: &mut Entry) {
    let probed = new.coverage.map(|(coverage, _)| coverage);
    for row in &old.forcing {
        let answered = probed == Some(Coverage::Full) || new.forcing.iter().any(|fresh| fresh.path == row.path);
        // The probe tries a few values only, so it cannot refute a condition that was found in the source.
        let beyond_probe = row.conditional && row.method == Method::Source;
        if (beyond_probe || !answered) && has_path(&new.schema, &row.path) {
            set_row(new, row.clone());
        }
    }
    let Some((mut coverage, method)) = old.coverage else { return };
    if gained_arguments(Cursor::root(&old.schema), Cursor::root(&new.schema)) {
        coverage = coverage.min(Coverage::Partial);
    }
    if Some(coverage) > probed {
        new.coverage = Some((coverage, method));
    }
}

fn has_path(schema: &Schema, path: &str) -> bool {
    path.split('.').try_fold(Cursor::root(schema), |cursor, step| cursor.enter(step)).is_some()
}

fn gained_arguments(old: Cursor, new: Cursor) -> bool {
    new.members
        .iter()
        .filter(|member| member.is_settable())
        .any(|member| old.enter(&member.name).is_none_or(|old| gained_arguments(old, new.inside(&member.ty))))
}

/// One object of a schema.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    schema: &'a Schema,
    members: &'a [Member],
}

impl<'a> Cursor<'a> {
    fn root(schema: &'a Schema) -> Self {
        Self { schema, members: schema.objects.last().map_or(&[], Vec::as_slice) }
    }

    fn enter(self, name: &str) -> Option<Self> {
        self.members.iter().find(|member| member.name == name).map(|member| self.inside(&member.ty))
    }

    fn inside(self, ty: &Type) -> Self {
        match ty {
            Type::List(item) | Type::Set(item) | Type::Map(item) => self.inside(item),
            Type::Object(index) => Self { members: &self.schema.objects[*index], ..self },
            _ => Self { members: &[], ..self },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema_json;

    /// A release with the one type `a_b`, whose block `disk` has these arguments.
    fn release(arguments: &[&str], facts: &str) -> Provider {
        let attributes: serde_json::Map<_, _> =
            arguments.iter().map(|name| (name.to_string(), json!({ "type": "bool", "optional": true }))).collect();
        let disk = json!({ "nesting_mode": "list", "block": { "attributes": attributes } });
        let provider = json!({ "resource_schemas": { "a_b": { "block": { "block_types": { "disk": disk } } } } });
        let json = json!({ "format_version": "1.0", "provider_schemas": { "a": provider } });
        let schema = schema_json::read(&json.to_string()).unwrap().remove(0).schema;
        let entries = [((Kind::Resource, "a_b".to_owned()), Entry { schema, ..Entry::default() })].into();
        let mut provider = Provider { version: "1.0.0".to_owned(), entries };
        load(&mut provider, &lines(facts)).unwrap();
        provider
    }

    fn lines(facts: &str) -> String {
        facts.split_terminator(", ").map(|row| format!("a_b\t{}\n", row.replace(' ', "\t"))).collect()
    }

    fn refreshed(old: &str, arguments: &[&str], probed: &str) -> String {
        let mut new = release(arguments, probed);
        carry_over(&release(&["x", "y"], old), &mut new);
        print(&new)
    }

    #[test]
    fn a_full_probe_replaces_all_but_conditions_from_source() {
        let old = "* full source, disk.x always source, disk.y conditional source";
        let new = refreshed(old, &["x", "y"], "* full probe, disk.y always probe");
        assert_eq!(new, lines("* full probe, disk.y conditional source"));
    }

    #[test]
    fn a_failed_probe_keeps_the_rows_whose_arguments_remain() {
        let old = "* full source, disk.x always source, disk.y always source";
        assert_eq!(refreshed(old, &["x"], "* none probe"), lines("* full source, disk.x always source"));
    }

    #[test]
    fn old_coverage_does_not_reach_a_new_argument() {
        assert_eq!(refreshed("* full probe", &["x", "y", "z"], ""), lines("* partial probe"));
    }

    #[test]
    fn a_row_must_fit_the_schema() {
        let error = load(&mut release(&["x"], ""), &lines("* full probe, disk.z always probe")).unwrap_err();
        assert_eq!(format!("{error:#}"), "line 2: a_b has no disk.z");
    }

    #[test]
    fn facts_survive_the_file() {
        let provider = release(&["x"], "* partial probe, disk always probe, disk.x conditional source");
        let file = tempfile::NamedTempFile::new().unwrap();
        provider.write(file.path()).unwrap();
        assert_eq!(Provider::read(file.path()).unwrap(), provider);
    }
}
