//! How many instances a block has.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::{Given, Values};
use crate::graph::Node;
use crate::model::{Decl, Repetition};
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
            ExprKind::Call { name, arguments, .. } if name == "toset" => arguments.iter().all(at_most_one),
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

/// Whether a variable chooses between this block and another of its type with another `lifecycle`. Twins are
/// written near each other, so only the neighbours are looked at.
pub(crate) fn has_twin(decl: Decl<'_>) -> bool {
    const REACH: usize = 32;
    let Some(own) = decl.repetition().attr() else { return false };
    let is_opposed = |theirs: Attr<'_>| {
        let shares_a_name =
            own.references().any(|a| theirs.references().any(|b| (a.root, a.steps) == (b.root, b.steps)));
        shares_a_name && theirs.text() != own.text()
    };
    let settings = |decl: Decl<'_>| (decl.writes_flag(), decl.lifecycle().ignored().count());
    let ids = (decl.id as usize).saturating_sub(REACH)..decl.module.decls().len().min(decl.id as usize + REACH);
    ids.map(|id| decl.module.decl(id as u32))
        .filter(|other| other.address().type_name == decl.address().type_name && settings(*other) != settings(decl))
        .any(|other| other.repetition().attr().is_some_and(is_opposed))
}
