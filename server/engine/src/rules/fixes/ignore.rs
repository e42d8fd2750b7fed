//! Adds an argument to `ignore_changes`.

use crate::edit::Patch;
use crate::finding::Fix;
use crate::model::Decl;
use crate::providers::Type;
use crate::syntax::{Block, Span};

pub(crate) fn fix(decl: Decl<'_>, attribute: &str, at: Span) -> Option<Fix> {
    entries(decl, &entry(decl, attribute, at)?)
}

/// `entries` is code, with commas between several.
pub(crate) fn entries(decl: Decl<'_>, entries: &str) -> Option<Fix> {
    Patch::default().ignore(decl, entries).risky(format!("Ignore changes to {entries} (editing it then has no effect)"))
}

/// The entry that ignores an attribute in the nested blocks that surround `at`. A set can be ignored only as a whole.
pub(crate) fn entry(decl: Decl<'_>, attribute: &str, at: Span) -> Option<String> {
    let (mut path, mut items, mut schema): (_, Vec<_>, _) =
        (String::new(), decl.arguments().collect(), decl.facts().schema);
    let mut names = attribute.split('.').peekable();
    while let Some(name) = names.next() {
        path += name;
        if names.peek().is_none() {
            break;
        }
        let member = schema.and_then(|schema| schema.get(name));
        let blocks: Vec<Block<'_>> =
            items.iter().filter(|item| item.effective_name() == name).filter_map(|item| item.block()).collect();
        let index = blocks.iter().position(|block| block.span().touches(at.start)).unwrap_or(0);
        match member.map(|member| &member.ty) {
            Some(Type::List(_)) if blocks.iter().any(|block| block.name() == "dynamic") => return None,
            Some(Type::List(item)) if item.object().is_some() => path += &format!("[{index}]."),
            Some(Type::Object(_)) => path.push('.'),
            _ => break,
        }
        (items, schema) =
            (blocks.get(index).into_iter().flat_map(|block| block.items()).collect(), member?.ty.object());
    }
    Some(path)
}
