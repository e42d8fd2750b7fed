//! Tells whether two expressions are written alike.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use super::expr::{Access, Expr, ExprKind, Part};
use super::{Attr, Reference};

/// A digest of an expression that layout, comments and the order of an object's entries do not move.
pub(crate) fn spelling(attr: Attr<'_>, expr: &Expr) -> u64 {
    spelling_with(attr, expr, &[])
}

/// The same, where each of the argument's references counts as its number in `stand_ins`, whatever it is called.
pub(crate) fn spelling_with(attr: Attr<'_>, expr: &Expr, stand_ins: &[(Reference<'_>, u64)]) -> u64 {
    let (expr, mut state) = (expr.unwrapped(), DefaultHasher::new());
    let spelling = |attr, inner| spelling_with(attr, inner, stand_ins);
    if let Some((_, steps)) = expr.traversal()
        && let Ok(at) = stand_ins.binary_search_by_key(&attr.locate(expr).span.start, |it| it.0.span.start)
    {
        let rest = steps.get(stand_ins[at].0.steps.len()..).unwrap_or_default();
        stand_ins[at].1.hash(&mut state);
        hash_steps(rest, &mut state);
        let keys = rest.iter().filter_map(|step| if let Access::Index(key) = step { Some(key) } else { None });
        keys.for_each(|key| spelling(attr, key).hash(&mut state));
        return state.finish();
    }
    discriminant(&expr.kind).hash(&mut state);
    match &expr.kind {
        ExprKind::Unparsed => attr.text_of(expr).split_whitespace().for_each(|word| state.write(word.as_bytes())),
        ExprKind::Bool(value) => value.hash(&mut state),
        ExprKind::Number(number) => number.to_bits().hash(&mut state),
        ExprKind::String(text) | ExprKind::Variable(text) | ExprKind::LongNumber(text) => text.hash(&mut state),
        ExprKind::Template(parts) => hash_parts(parts, &mut state),
        ExprKind::Traversal(_, steps) => hash_steps(steps, &mut state),
        ExprKind::Call { name, expand_last, .. } => (name, expand_last).hash(&mut state),
        ExprKind::Binary(_, operator, _) => operator.as_str().hash(&mut state),
        ExprKind::For(it) => (&it.over.key, &it.over.value, it.key.is_some(), it.grouped).hash(&mut state),
        ExprKind::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().map(|(k, v)| (spelling(attr, k), spelling(attr, v))).collect();
            entries.sort_unstable();
            entries.hash(&mut state);
            return state.finish();
        }
        _ => {}
    }
    expr.each_child(&mut |child| spelling(attr, child).hash(&mut state));
    state.finish()
}

fn hash_parts(parts: &[Part], state: &mut DefaultHasher) {
    parts.len().hash(state);
    for part in parts {
        discriminant(part).hash(state);
        match part {
            Part::Literal(text) => text.hash(state),
            Part::Interpolation(_) => {}
            Part::If(_, yes, no) => [yes, no].into_iter().for_each(|parts| hash_parts(parts, state)),
            Part::For(over, body) => {
                (&over.key, &over.value).hash(state);
                hash_parts(body, state);
            }
        }
    }
}

fn hash_steps(steps: &[Access], state: &mut DefaultHasher) {
    for step in steps {
        (discriminant(step), step.step()).hash(state);
        if let Access::AttributeSplat(inner) = step {
            hash_steps(inner, state);
        }
    }
}
