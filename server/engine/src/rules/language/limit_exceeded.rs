use crate::finding::Severity;
use crate::graph::{MAX_CALL_DEPTH, MAX_INSTANCES, Refusal};
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule = Rule::new("limit-exceeded", Severity::Error, include_str!("limit_exceeded.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for file in context.files {
        for (span, problem) in file.problems().filter(|(_, problem)| problem.is_limit()) {
            report.graded(Severity::Warning, file.locate(span), problem.to_string());
        }
    }
    for call in context.module.calls().iter().map(|call| context.module.decl(call.decl)) {
        let Some(refusal) = context.nodes(call).find_map(|node| node.refusal()) else { continue };
        let past = |limit: String| (Severity::Warning, format!("is past the limit of {limit}, and was not followed"));
        let (severity, what) = match refusal {
            Refusal::CallsItself => {
                (Severity::Error, "leads back to a module that calls it, so loading never ends".into())
            }
            Refusal::TooDeep => past(format!("{MAX_CALL_DEPTH} nested module calls")),
            Refusal::TooMany => past(format!("{MAX_INSTANCES} module calls under one root")),
        };
        report.graded(severity, call.location(), format!("`{}` {what}", call.address()));
    }
}
