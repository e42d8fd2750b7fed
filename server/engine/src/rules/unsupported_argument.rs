mod body;
mod inside;
mod switch;
#[cfg(test)]
mod tests;

use super::{Context, Report, Rule};
use crate::finding::Severity;

pub(super) const RULE: Rule =
    Rule::new("unsupported-argument", Severity::Error, include_str!("unsupported_argument.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    inside::check(context, report);
    body::check(context, report);
}
