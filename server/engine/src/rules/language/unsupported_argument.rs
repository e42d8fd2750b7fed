mod body;
mod inside;
mod switch;
#[cfg(test)]
mod tests;

use crate::finding::Severity;
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule =
    Rule::new("unsupported-argument", Severity::Error, include_str!("unsupported_argument.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    inside::check(context, report);
    body::check(context, report);
}
