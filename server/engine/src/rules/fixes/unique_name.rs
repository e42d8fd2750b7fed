//! Gives a resource a name that is new with each replacement.

use super::keepers;
use crate::edit::Patch;
use crate::graph::Node;
use crate::planner::supposed::{Tracer, written_arguments};
use crate::providers::facts::{Characters, NameLimit};
use crate::providers::hazards::{Clash, UniqueName};
use crate::syntax::expr::ExprKind;
use crate::syntax::{Attr, Item, quote};

/// The hexadecimal digits of a suffix.
pub(crate) const SUFFIX_LENGTH: usize = 8;
/// A name that is not a literal is cut only to a limit below this, which it might well reach.
const TIGHT_LIMIT: usize = 100;

/// Adds the change to `patch` and says what it is. An existing suffix gets the keepers that it lacks; otherwise the
/// type's prefix argument is used, or else a new `random_id`.
pub(crate) fn generate<'a>(patch: &mut Patch<'a>, tracer: &Tracer, node: Node<'a>) -> Option<String> {
    let facts = node.facts().resource?;
    let (row, limit) = (facts.unique_name()?, facts.name_limit());
    let written =
        written_arguments(node.decl, &row.name_argument).into_iter().next().filter(|written| written.is_whole())?;
    let name = Name { attr: written.attr, limit };
    if name.attr.file.is_json() || name.attr.is_broken() || name.attr.text().starts_with("<<") {
        return None;
    }
    let (mut causes, held) = (tracer.causes(node), tracer.written(node, &written));
    causes.retain(|cause| !cause.is_among([&row.name_argument]));
    let missing: Vec<_> = causes.iter().filter(|cause| cause.inputs.escaping(&held).is_some()).collect();
    if keepers::are_all_kept(node.decl, &written, &missing) {
        return None;
    }
    if let Some(title) = keepers::complete(patch, node.decl, &written, &missing) {
        return Some(title);
    }
    if let Some(prefix) = &row.prefix_argument {
        if !written_arguments(node.decl, prefix).is_empty() {
            return None;
        }
        let key = prefix.rsplit('.').next()?;
        patch.rename(Item::Attr(name.attr), key).replace(name.attr.file, name.attr.value_span(), &name.as_prefix(row));
        return Some(format!("Use {key}"));
    }
    let generator = keepers::add_generator(patch, node.decl, &causes)?;
    let suffix = format!("${{{generator}{}.hex}}", node.decl.repetition().own_index());
    patch.replace(name.attr.file, name.attr.value_span(), &name.with_suffix(row, &suffix));
    Some(format!("Add a suffix from a new {generator}"))
}

struct Name<'a> {
    attr: Attr<'a>,
    limit: Option<&'a NameLimit>,
}

impl Name<'_> {
    fn separator(&self) -> &'static str {
        match self.limit.map(|limit| limit.characters) {
            Some(Characters::Alphanumeric) => "",
            Some(Characters::Underscores) => "_",
            Some(Characters::Hyphens) | None => "-",
        }
    }

    /// The inside of a quoted template that gives the name, without the `ending` that it visibly has, and that ending.
    fn split(&self, ending: Option<&str>) -> (String, String) {
        let text = self.attr.text();
        let is_quoted = matches!(self.attr.expr().kind, ExprKind::String(_) | ExprKind::Template(_));
        let inside =
            if is_quoted { text[1..text.len() - 1].to_owned() } else { format!("${{{}}}", text.replace("\r\n", "\n")) };
        match ending.and_then(|ending| Some((inside.strip_suffix(ending)?, ending))) {
            Some((stem, ending)) => (stem.to_owned(), ending.to_owned()),
            None => (inside, String::new()),
        }
    }

    /// `stem`, cut to at most `room` characters and followed by one separator.
    fn fitted(&self, stem: String, ending: &str, room: Option<usize>) -> String {
        let separator = self.separator();
        let room = room.map(|room| room.saturating_sub(separator.len()).max(1));
        let stem = match (self.attr.expr().as_str(), room) {
            (Some(literal), Some(room)) => {
                let cut: String = literal.strip_suffix(ending).unwrap_or(literal).chars().take(room).collect();
                let quoted = quote(&cut);
                quoted[1..quoted.len() - 1].to_owned()
            }
            (None, Some(room)) if room < TIGHT_LIMIT => {
                let is_quoted = matches!(self.attr.expr().kind, ExprKind::Template(_));
                let value = if is_quoted { format!("\"{stem}\"") } else { stem[2..stem.len() - 1].to_owned() };
                format!("${{substr({value}, 0, {room})}}")
            }
            _ => stem,
        };
        format!("{}{separator}", stem.trim_end_matches(['-', '_', '.']))
    }

    /// The provider adds any ending itself.
    fn as_prefix(&self, row: &UniqueName) -> String {
        let (stem, ending) = self.split(self.limit.and_then(|limit| limit.ending.as_deref()));
        format!("\"{}\"", self.fitted(stem, &ending, row.max_prefix_length))
    }

    fn with_suffix(&self, row: &UniqueName, suffix: &str) -> String {
        let text = self.attr.text().trim_end_matches('"');
        // A file or a stored object keeps its extension.
        let extension = text.rfind('.').map(|dot| &text[dot..]).filter(|extension| {
            row.on_clash == Clash::DestroyRemovesNew
                && self.attr.text().ends_with('"')
                && extension[1..].chars().all(char::is_alphanumeric)
        });
        let (stem, ending) = self.split(self.limit.and_then(|limit| limit.ending.as_deref()).or(extension));
        let room =
            self.limit.and_then(|limit| limit.max_length).map(|most| most.saturating_sub(SUFFIX_LENGTH + ending.len()));
        format!("\"{}{suffix}{ending}\"", self.fitted(stem, &ending, room))
    }
}
