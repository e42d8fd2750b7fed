//! Tells from its text whether a block may read a file, so that no other block is evaluated to find that out.

use super::Files;
use super::files::FILE_ARGUMENTS;
use crate::graph::Node;
use crate::model::{Decl, Kind};
use crate::syntax::expr::{Expr, ExprKind, Part};
use crate::syntax::{Attr, Item};

/// Whether some code may call `file`, `templatefile` or one of their kin. A comment may come before the bracket.
fn calls_file_function(code: &str) -> bool {
    code.match_indices("file").any(|(at, _)| {
        let rest = code[at..].trim_start_matches(|letter: char| letter.is_ascii_alphanumeric());
        rest.trim_start().starts_with(['(', '/', '#', '\\'])
    })
}

/// Whether it is read anew in every plan, and has an argument that names files. The `archive_file` resource is too.
pub(super) fn names_file(decl: Decl<'_>) -> bool {
    (matches!(decl.kind(), Kind::Data | Kind::Ephemeral) || decl.address().type_name == "archive_file")
        && FILE_ARGUMENTS.into_iter().any(|name| decl.attr(name).is_some())
}

/// The end of the last name in a path, as far as that is written out.
fn written_end(path: &Expr) -> Option<&str> {
    let text = match &path.unwrapped().kind {
        ExprKind::String(text) => text,
        ExprKind::Template(parts) if let Some(Part::Literal(text)) = parts.last() => text,
        _ => return None,
    };
    text.rsplit(['/', '\\'])
        .next()
        .filter(|end| !end.is_empty() && !end.ends_with('.') && !end.contains(['*', '?', '[']))
}

/// Whether it may read something that differs in `files`. It errs towards yes. The arguments of a call that is followed
/// belong to its variables.
pub(crate) fn may_read_edited_file(node: Node<'_>, files: &dyn Files) -> bool {
    let may_differ = |path: &Expr| written_end(path).is_none_or(|end| files.may_differ(end));
    let mut named = FILE_ARGUMENTS.into_iter().filter_map(|name| node.decl.attr(name));
    let mut found = names_file(node.decl) && named.any(|path| may_differ(path.expr()));
    let mut visit = |attr: Attr<'_>| {
        if calls_file_function(attr.text()) {
            attr.expr().walk(&mut |part| match &part.kind {
                ExprKind::Call { name, arguments, .. } if name.contains("file") => {
                    found |= name.ends_with("fileset") || arguments.first().is_none_or(may_differ);
                }
                kind => found |= *kind == ExprKind::Unparsed,
            });
        }
    };
    node.decl
        .blocks()
        .filter(|block| calls_file_function(block.text()))
        .for_each(|it| Item::Block(it).each_attr(&mut visit));
    let passed = node.argument().filter(|_| node.decl.kind() == Kind::Variable).map(|(_, attr)| attr);
    node.decl.value().filter(|_| node.decl.kind() == Kind::Local).into_iter().chain(passed).for_each(visit);
    found
}
