//! Tells whether two expressions are written alike.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use super::Attr;
use super::expr::{Access, Expr, ExprKind, Part};

/// A digest of an expression that layout, comments and the order of an object's entries do not move.
pub(crate) fn spelling(attr: Attr<'_>, expr: &Expr) -> u64 {
    let (expr, mut state) = (expr.unwrapped(), DefaultHasher::new());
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
