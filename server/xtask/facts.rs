//! Generated force-new facts as text, and what becomes of them at a new release.
//!
//! A line is `TYPE ATTRIBUTE VERDICT METHOD`, or `TYPE * examined METHOD` for a type whose other arguments update in
//! place, with tabs between.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::pack::Provider;
use crate::stored::{Entry, Forcing, Kind, Member, Method, Schema, Type, Verdict};

pub fn print(provider: &Provider) -> String {
    let mut text = String::new();
    for ((_, name), entry) in &provider.entries {
        if let Some(method) = entry.examined {
            text += &format!("{name}\t*\texamined\t{}\n", word(method));
        }
        for row in &entry.forcing {
            text += &format!("{name}\t{}\t{}\t{}\n", row.path, word(row.verdict), word(row.method));
        }
    }
    text
}

/// Replaces all of a provider's facts.
pub fn load(provider: &mut Provider, text: &str) -> Result<()> {
    for entry in provider.entries.values_mut() {
        entry.examined = None;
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
        ensure!(verdict == "examined", "expected examined, not {verdict}");
        entry.examined = Some(method);
        return Ok(());
    }
    ensure!(entry.schema.objects.is_empty() || has_path(&entry.schema, path), "{name} has no {path}");
    set_row(entry, Forcing { path: path.to_owned(), verdict: parse_word(verdict)?, method });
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
    let is_unanswered = new.examined.is_none();
    for row in old.forcing.iter().filter(|row| is_unanswered || !is_open(old, &row.path)) {
        // The probe tries a few values only, so it cannot refute what was found in the source.
        let kept = match (row.method, row.verdict, verdict(new, &row.path)) {
            _ if is_unanswered || is_open(new, &row.path) => row.verdict,
            (Method::Source, _, None) | (Method::Source, Verdict::Conditional, Some(Verdict::Always)) => {
                Verdict::Conditional
            }
            _ => continue,
        };
        if has_path(&new.schema, &row.path) {
            set_row(new, Forcing { verdict: kept, ..row.clone() });
        }
    }
    let Some(method) = old.examined else { return };
    if new.examined.is_some() {
        let was_settled = |path: &str| has_path(&old.schema, path) && !is_open(old, path);
        return new.forcing.retain(|row| row.verdict != Verdict::Unknown || !was_settled(&row.path));
    }
    new.examined = Some(method);
    let mut gained = Vec::new();
    gained_arguments(Cursor::root(&old.schema), Cursor::root(&new.schema), "", &mut gained);
    gained.into_iter().for_each(|path| set_row(new, Forcing { path, verdict: Verdict::Unexamined, method }));
}

fn verdict(entry: &Entry, path: &str) -> Option<Verdict> {
    entry.forcing.iter().find(|row| row.path == path).map(|row| row.verdict)
}

/// Whether a row says that nothing is known of the path.
fn is_open(entry: &Entry, path: &str) -> bool {
    let mut blocks = path.match_indices('.').map(|(dot, _)| &path[..dot]);
    matches!(verdict(entry, path), Some(Verdict::Unknown | Verdict::Unexamined))
        || blocks.any(|block| verdict(entry, block) == Some(Verdict::Unexamined))
}

fn has_path(schema: &Schema, path: &str) -> bool {
    path.split('.').try_fold(Cursor::root(schema), |cursor, step| cursor.enter(step)).is_some()
}

fn gained_arguments(old: Cursor, new: Cursor, prefix: &str, gained: &mut Vec<String>) {
    for member in new.members.iter().filter(|member| member.is_settable()) {
        let path = format!("{prefix}{}", member.name);
        match old.enter(&member.name) {
            Some(old) => gained_arguments(old, new.inside(&member.ty), &(path + "."), gained),
            None => gained.push(path),
        }
    }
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
        let entry = schema_json::read(&json.to_string()).unwrap().remove(0).entry;
        let entries = [((Kind::Resource, "a_b".to_owned()), entry)].into();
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
    fn a_probe_turns_what_only_the_source_shows_into_a_condition() {
        let old = "* examined source, disk.x always source, disk.y conditional source";
        let new = refreshed(old, &["x", "y"], "* examined probe, disk.y always probe");
        assert_eq!(new, lines("* examined probe, disk.x conditional source, disk.y conditional source"));
    }

    #[test]
    fn a_failed_probe_keeps_the_rows_whose_arguments_remain() {
        let old = "* examined source, disk.x always source, disk.y always source";
        assert_eq!(refreshed(old, &["x"], ""), lines("* examined source, disk.x always source"));
    }

    #[test]
    fn old_coverage_does_not_reach_a_new_argument() {
        assert_eq!(
            refreshed("* examined probe", &["x", "y", "z"], ""),
            lines("* examined probe, disk.z unexamined probe")
        );
    }

    #[test]
    fn old_answers_fill_in_what_the_probe_could_not_ask() {
        let probed = "* examined probe, disk.x unknown probe, disk.y unknown probe, disk.z unknown probe";
        let new = refreshed("* examined source, disk.x always source", &["x", "y", "z"], probed);
        assert_eq!(new, lines("* examined probe, disk.x always source, disk.z unknown probe"));
    }

    #[test]
    fn a_row_must_fit_the_schema() {
        let error = load(&mut release(&["x"], ""), &lines("* examined probe, disk.z always probe")).unwrap_err();
        assert_eq!(format!("{error:#}"), "line 2: a_b has no disk.z");
    }

    #[test]
    fn facts_survive_the_file() {
        let provider = release(&["x"], "* examined probe, disk always probe, disk.x conditional source");
        let file = tempfile::NamedTempFile::new().unwrap();
        provider.write(file.path()).unwrap();
        assert_eq!(Provider::read(file.path()).unwrap(), provider);
    }
}
