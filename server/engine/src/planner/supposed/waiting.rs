//! What can make a data source wait for the apply.

use crate::graph::Node;
use crate::model::Kind;
use crate::syntax::{Attr, Reference};

/// The `depends_on` of a block, if it names a resource or a module. A data source there has no change to wait for.
pub(crate) fn binding_depends_on(block: Node<'_>) -> Option<Attr<'_>> {
    let is_managed = |(named, _): (Node<'_>, _)| matches!(named.decl.kind(), Kind::Resource | Kind::Call);
    let depends_on = block.decl.attr("depends_on")?;
    depends_on.references().filter_map(|it| block.instance.resolve(it)).any(is_managed).then_some(depends_on)
}

/// The data source itself and the calls around it, where they have such a `depends_on`.
pub(crate) fn depends_on_around(data: Node<'_>) -> impl Iterator<Item = (Node<'_>, Attr<'_>)> {
    let blocks = std::iter::once(data).chain(data.instance.callers());
    blocks.filter_map(|block| Some((block, binding_depends_on(block)?)))
}

/// The first reference by which an argument of a data source names a managed resource directly.
pub(crate) fn named_resource(data: Node<'_>) -> Option<Reference<'_>> {
    let mut first = None;
    for item in data.decl.arguments() {
        item.each_reference(&mut |reference| {
            let is_resource = || data.instance.resolve(reference).is_some_and(|(named, _)| named.is_resource());
            first = first.or_else(|| is_resource().then_some(reference));
        });
    }
    first
}
