//! The old and the new literal of an edit. The diff shows them anyway, but a report travels further than a diff.

use std::sync::Arc;

use crate::eval::Difference;
use crate::model::Kind;
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, is_config_file};
use crate::values::{Cause, Chain, Trace};

/// A longer one does not fit on a line, and is more likely a key than a setting.
const MAX_LITERAL: usize = 32;
const SECRET_WORDS: [&str; 9] =
    ["pass", "pwd", "secret", "token", "credential", "key", "auth", "private", "connection"];

/// As it is written, if it is short and in the configuration.
pub(super) fn literal((attr, expr): (Attr<'_>, &Expr)) -> Option<String> {
    let expr = expr.unwrapped();
    let is_literal =
        expr.as_str().is_some() || matches!(expr.kind, ExprKind::Number(_) | ExprKind::Bool(_) | ExprKind::Null);
    let text = attr.text_of(expr);
    let is_fit = text.len() <= MAX_LITERAL && !text.contains(['\n', '`', '@']);
    (is_literal && is_fit && is_config_file(attr.file.name())).then(|| text.to_owned())
}

/// Not everything that holds a secret is marked.
pub(super) fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

pub(super) fn is_sensitive(trace: &Trace<'_>) -> bool {
    let decl = trace.node.decl;
    let is_marked = match decl.kind() {
        Kind::Variable | Kind::Local | Kind::Output => names_a_secret(&decl.address().name),
        Kind::Provider => true,
        _ => trace.is_secret,
    };
    is_marked || trace.sensitive != Difference::None || trace.attr.is_some_and(|attr| names_a_secret(attr.name()))
}

pub(super) fn hide_literals(chain: &mut Chain) {
    for cause in chain.iter_mut().filter(|cause| cause.literals.is_some()) {
        *cause = Arc::new(Cause::new(&cause.message, cause.location.clone()));
    }
}
