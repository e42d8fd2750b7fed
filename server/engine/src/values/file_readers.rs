//! Tells from its text whether a block may read a file, so that no other block is evaluated to find that out.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Files;
use super::files::FILE_ARGUMENTS;
use crate::graph::{Instance, Node};
use crate::model::{Decl, Kind};
use crate::syntax::expr::{Expr, ExprKind, Part};
use crate::syntax::{Attr, Item, Step};

/// Of the local values and conditionals that a path is followed through.
const MAX_HOPS: usize = 2;

/// Whether some code may call `file`, `templatefile` or one of their kin. A comment may come before the bracket.
fn calls_file_function(code: &str) -> bool {
    static FILE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("file"));
    FILE.find_iter(code.as_bytes()).any(|at| {
        let rest = code[at..].trim_start_matches(|letter: char| letter.is_ascii_alphanumeric());
        rest.trim_start().starts_with(['(', '/', '#', '\\'])
    })
}

/// Whether it is read anew in every plan, and has an argument that names files. The `archive_file` resource is too.
pub(super) fn names_file(decl: Decl<'_>) -> bool {
    (matches!(decl.kind(), Kind::Data | Kind::Ephemeral) || decl.address().type_name == "archive_file")
        && FILE_ARGUMENTS.into_iter().any(|name| decl.attr(name).is_some())
}

/// Whether a path, or one of a list, may lead to something that differs in `files`, going by how it ends.
fn may_differ(instance: Instance<'_>, path: &Expr, files: &dyn Files, hops: usize) -> bool {
    let text = match &path.unwrapped().kind {
        ExprKind::String(text) => text,
        ExprKind::Template(parts) if let Some(Part::Literal(text)) = parts.last() => text,
        ExprKind::Tuple(paths) if hops == 0 => return paths.iter().any(|path| may_differ(instance, path, files, hops)),
        ExprKind::Conditional(parts) if hops < MAX_HOPS => {
            return parts[1..].iter().any(|path| may_differ(instance, path, files, hops + 1));
        }
        _ => {
            let written = written_behind(instance, path).filter(|_| hops < MAX_HOPS);
            return written.is_none_or(|attr| may_differ(instance, attr.expr(), files, hops + 1));
        }
    };
    let end = text.rsplit(['/', '\\']).next().unwrap_or_default();
    end.is_empty() || end.ends_with('.') || end.contains(['*', '?', '[']) || files.may_differ(end)
}

/// The local value, or the argument of a data source, that an expression only names.
fn written_behind<'a>(instance: Instance<'a>, expr: &Expr) -> Option<Attr<'a>> {
    let (root, steps) = expr.unwrapped().path()?;
    let (decl, rest) = instance.module.resolve_path(root, &steps)?;
    match (decl.kind(), rest) {
        (Kind::Local, []) => decl.value(),
        (Kind::Data, [Step::Attribute(name)]) => decl.attr(name),
        _ => None,
    }
}

/// Whether it may read something that differs in `files`. It errs towards yes. The arguments of a call that is followed
/// belong to its variables.
pub(crate) fn may_read_edited_file(node: Node<'_>, files: &dyn Files) -> bool {
    let calls = |instance: Instance<'_>, attr: Attr<'_>| {
        let mut found = false;
        if calls_file_function(attr.text()) {
            attr.expr().walk(&mut |part| match &part.kind {
                ExprKind::Call { name, arguments, .. } if name.contains("file") => {
                    found |= name.ends_with("fileset")
                        || arguments.first().is_none_or(|path| may_differ(instance, path, files, 0));
                }
                kind => found |= *kind == ExprKind::Unparsed,
            });
        }
        found
    };
    let (instance, decl) = (node.instance, node.decl);
    let mut named = FILE_ARGUMENTS.into_iter().filter_map(|name| decl.attr(name));
    let mut found = names_file(decl) && named.any(|path| may_differ(instance, path.expr(), files, 0));
    for block in decl.blocks().filter(|block| calls_file_function(block.text())) {
        Item::Block(block).each_attr(&mut |attr| found |= calls(instance, attr));
    }
    match decl.kind() {
        Kind::Local => decl.value().is_some_and(|value| calls(instance, value)),
        Kind::Variable => found || node.argument().is_some_and(|(caller, argument)| calls(caller, argument)),
        _ => found,
    }
}
