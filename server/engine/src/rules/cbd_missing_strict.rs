use super::{Rule, cbd_missing};
use crate::finding::Severity;

pub(super) const RULE: Rule =
    Rule::new("cbd-missing-strict", Severity::Hint, include_str!("cbd_missing_strict.md"), |context, report| {
        cbd_missing::check(context, report, true);
    })
    .opt_in();
