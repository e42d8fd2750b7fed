//! Tells whether two arguments name the same thing, wherever they are written.

use crate::eval::fingerprint;
use crate::graph::Node;
use crate::planner::supposed::{Tracer, written_arguments};
use crate::syntax::Attr;
use crate::syntax::expr::Access;
use crate::values::Given;

fn letters(code: &str) -> String {
    code.replace(char::is_whitespace, "")
}

fn refers_to(attr: Attr<'_>, roots: &[&str]) -> bool {
    attr.references().any(|reference| roots.contains(&reference.root.as_str()))
}

/// Equal for equal values, and for equal code that is evaluated in the same place.
fn of_value<'a>(tracer: &Tracer, node: Node<'a>, attr: Attr<'a>) -> u64 {
    let (node, attr) = tracer.origin(node, attr);
    let value = tracer.values.of(node.instance, attr.expr(), Given::Callers);
    let repetition = node.decl.repetition().attr().filter(|_| refers_to(attr, &["each", "count"]));
    match value.is_known() {
        true => value.fingerprint(),
        false => {
            let code = letters(attr.text_of(attr.expr().unwrapped()));
            fingerprint((node.instance.id, code, repetition.map(|it| letters(it.text()))))
        }
    }
}

/// The same for all that is written at some paths.
pub(super) fn of_arguments<'p>(tracer: &Tracer, node: Node<'_>, paths: impl IntoIterator<Item = &'p str>) -> u64 {
    let of_path = |path| {
        let mut written = written_arguments(node.decl, path);
        written.sort_by(|a, b| a.path.cmp(&b.path));
        Vec::from_iter(written.iter().map(|written| of_value(tracer, node, written.attr)))
    };
    fingerprint(Vec::from_iter(paths.into_iter().map(of_path)))
}

/// For an argument that reads any attribute of one instance of a `parent_type`: that instance.
pub(super) fn of_parent<'a>(tracer: &Tracer, node: Node<'a>, attr: Attr<'a>, parent_type: &str) -> Option<u64> {
    let (node, attr) = tracer.origin(node, attr);
    let (_, accesses) = attr.expr().unwrapped().traversal()?;
    let (parent, _) = node.instance.resolve(attr.references().next()?)?;
    let key = accesses.iter().find_map(|access| match access {
        Access::Index(key) => Some(letters(attr.text_of(key))),
        _ => None,
    });
    let repetition = node.decl.repetition().attr().filter(|_| refers_to(attr, &["each", "count"]));
    (parent.decl.address().type_name == parent_type)
        .then(|| fingerprint((parent.vertex(), key, repetition.map(|it| letters(it.text())))))
}

/// Whether the user of a module, or the key of an instance, chooses the value.
pub(super) fn is_chosen<'a>(tracer: &Tracer, node: Node<'a>, attr: Attr<'a>) -> bool {
    let (node, attr) = tracer.origin(node, attr);
    let is_known = || tracer.values.of(node.instance, attr.expr(), Given::Callers).is_known();
    refers_to(attr, &["each", "count"]) || (refers_to(attr, &["var"]) && !is_known())
}
