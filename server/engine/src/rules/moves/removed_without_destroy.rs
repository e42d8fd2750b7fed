use crate::edit::Patch;
use crate::finding::Severity;
use crate::model::Dialect;
use crate::model::keys::Host;
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule =
    Rule::new("removed-without-destroy", Severity::Warning, include_str!("removed_without_destroy.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let tool = context.tool;
    let (severity, outcome, same) = match tool.dialect {
        _ if !tool.may_have(Host::Removed.since()) => return,
        Some(Dialect::OpenTofu) => (Severity::Warning, "OpenTofu warns and only forgets the object", Some(false)),
        Some(Dialect::Terraform) => (Severity::Hint, "Terraform destroys the object", Some(true)),
        None => (Severity::Hint, "Terraform destroys the object, and OpenTofu only forgets it", None),
    };
    for block in context.blocks().filter(|block| block.name() == "removed" && block.is_intact()) {
        let is_written =
            block.attr("destroy").is_some() || block.blocks("lifecycle").any(|inner| inner.items().next().is_some());
        if is_written {
            continue;
        }
        let write = |destroy: bool| {
            let safe = same == Some(destroy) && !tool.may_lack(Host::Removed.since());
            let title = format!(
                "Write destroy = {destroy} ({})",
                if destroy { "destroys the object" } else { "keeps the object" }
            );
            Patch::default().add_to_lifecycle(block, &format!("destroy = {destroy}"), false).fix(safe, title)
        };
        let first = same.unwrap_or(false);
        report
            .graded(severity, block.key(), format!("without `lifecycle {{ destroy = … }}`, {outcome}"))
            .help("write `destroy = false` to keep the object, or `true` to destroy it")
            .fix(|| write(first))
            .fix(|| write(!first));
    }
}
