use super::missing;
use crate::finding::Severity;
use crate::rules::Rule;

pub(crate) const RULE: Rule =
    Rule::new("cbd-missing-strict", Severity::Hint, include_str!("missing_strict.md"), |context, report| {
        missing::check(context, report, true);
    })
    .opt_in();
