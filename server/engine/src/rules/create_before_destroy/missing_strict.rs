use super::missing;
use crate::finding::Severity;
use crate::providers::ResourceType;
use crate::rules::Rule;
use crate::rules::shared::hazard::Hazard;

/// A planned change of these types is reported by `cbd-missing`, whether or not this rule is on.
pub(crate) const RULE: Rule =
    Rule::new("cbd-missing-strict", Severity::Hint, include_str!("missing_strict.md"), |context, report| {
        HAZARD.check(context, report);
    })
    .opt_in();

const HAZARD: Hazard = Hazard {
    concerns: |_, facts| facts.is_some_and(ResourceType::is_opt_in),
    suppose: |tracer, node| tracer.every_replacement(node),
    condition: missing::condition,
};
