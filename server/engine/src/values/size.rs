//! How many instances a block has.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Given, Values};
use crate::graph::Node;
use crate::model::{Decl, DeclId, Module, Repetition};
use crate::syntax::Attr;
use crate::syntax::expr::{Expr, ExprKind};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Size {
    Unknown,
    /// Also a block that is not repeated, with one instance or, if it is not enabled, none.
    Count(usize),
    Keys(BTreeSet<SmolStr>),
}

impl Size {
    pub fn len(&self) -> Option<usize> {
        match self {
            Self::Unknown => None,
            Self::Count(count) => Some(*count),
            Self::Keys(keys) => Some(keys.len()),
        }
    }
}

impl Values {
    /// In one instance of its module.
    pub fn size(&self, node: Node<'_>, given: Given) -> Size {
        let value = |attr: Attr<'_>| self.of(node.instance, attr.expr(), given);
        let size = match (node.decl.repetition(), node.decl.lifecycle().attr("enabled")) {
            _ if !node.decl.is_intact() => None,
            (Repetition::Count(count), _) => value(count).to_index().ok().map(Size::Count),
            (Repetition::ForEach(each), _) => value(each).entries().ok().and_then(|entries| {
                entries.iter().map(|(key, _)| key.as_str().map(SmolStr::from)).collect::<Option<_>>().map(Size::Keys)
            }),
            (Repetition::Single, Some(enabled)) => value(enabled).to_bool().ok().map(|on| Size::Count(on.into())),
            (Repetition::Single, None) => Some(Size::Count(1)),
        };
        size.unwrap_or(Size::Unknown)
    }

    /// Whether it has any instance, going by its own size and that of each call above it.
    pub fn exists(&self, node: Node<'_>, given: Given) -> Option<bool> {
        let mut known = Some(true);
        for block in std::iter::once(node).chain(node.instance.callers()) {
            match self.size(block, given).len() {
                Some(0) => return Some(false),
                Some(_) => {}
                None => known = None,
            }
        }
        known
    }
}

/// Whether the block is written to have one instance at most, as with `count = var.create ? 1 : 0`.
pub(crate) fn is_switch(decl: Decl<'_>) -> bool {
    fn at_most_one(expr: &Expr) -> bool {
        match &expr.unwrapped().kind {
            ExprKind::Number(count) => *count <= 1.0,
            ExprKind::Tuple(elements) => elements.len() <= 1,
            ExprKind::Object(entries) => entries.len() <= 1,
            ExprKind::Conditional(parts) => parts[1..].iter().all(at_most_one),
            ExprKind::Call { name, arguments, .. } if **name == "toset" => arguments.iter().all(at_most_one),
            _ => false,
        }
    }
    decl.repetition().attr().is_none_or(|attr| at_most_one(attr.expr()))
}

/// Whether `user` has an instance for each one of `target`: both are repeated alike, or `user` over `target` itself.
pub(crate) fn same_repetition(user: Decl<'_>, target: Decl<'_>) -> bool {
    let (Some(own), Some(other)) = (user.repetition().attr(), target.repetition().attr()) else { return false };
    let letters = |attr: Attr<'_>| attr.text_of(attr.expr().unwrapped()).replace(char::is_whitespace, "");
    let target_name = target.address().to_string();
    own.name() == other.name()
        && [letters(other), format!("length({target_name})"), target_name].contains(&letters(own))
}

/// The blocks that a variable chooses between: they have one type, and differ in their `lifecycle`.
pub(crate) fn twins(module: &Module) -> FxHashSet<DeclId> {
    let mut by_variable = FxHashMap::<_, FxHashMap<_, Vec<_>>>::default();
    for (decl, repeated) in module.decls().filter_map(|decl| Some((decl, decl.repetition().attr()?))) {
        let form = (repeated.text(), (decl.writes_flag(), decl.lifecycle().ignored().count()));
        for reference in repeated.references() {
            let forms = by_variable.entry((&decl.address().type_name, reference.root, reference.steps)).or_default();
            forms.entry(form).or_default().push(decl.id);
        }
    }
    let mut found = FxHashSet::default();
    for forms in by_variable.values() {
        let opposed = forms.iter().filter(|(own, _)| forms.keys().any(|other| other.0 != own.0 && other.1 != own.1));
        found.extend(opposed.flat_map(|(_, blocks)| blocks));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Project, ROOT};

    #[test]
    fn whether_an_unknown_value_has_a_part_is_unknown() {
        for (count, expected) in [
            ("can(var.v) ? 1 : 0", Some(true)),
            ("can(var.v.part) ? 1 : 0", None),
            ("can(var.v[0]) ? 0 : 1", None),
            ("can(data.a_b.c.tags.part) ? 1 : 0", None),
            ("can(local.known.other) ? 1 : 0", Some(false)),
        ] {
            let rest = "variable \"v\" {}\ndata \"a_b\" \"c\" {}\nlocals { known = { part = 1 } }\n";
            let workspace = Project::new(&format!("resource \"a_b\" \"c\" {{ count = {count} }}\n{rest}")).workspace();
            let node = workspace.graph_of(ROOT.as_ref()).unwrap().root().resources().next().unwrap();
            assert_eq!(Values::default().exists(node, Given::Callers), expected, "{count}");
        }
    }
}
