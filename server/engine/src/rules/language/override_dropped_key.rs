use crate::finding::Severity;
use crate::model::{Dialect, is_override};
use crate::rules::fixes::remove_key;
use crate::rules::{Context, Report, Rule};
use crate::syntax::Item;

pub(crate) const RULE: Rule =
    Rule::new("override-dropped-key", Severity::Warning, include_str!("override_dropped_key.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let keys = ["replace_triggered_by", "enabled", "ignore_changes", "destroy"];
    for (decl, attr) in keys.into_iter().flat_map(|key| context.arguments(key)) {
        let (name, lifecycle) = (attr.name(), decl.lifecycle());
        if decl.block().is_some_and(|original| original.file.path() == attr.file.path()) || !is_override(attr.file) {
            continue;
        }
        let message = match name {
            "destroy" if context.tool.dialect != Some(Dialect::Terraform) => continue,
            "ignore_changes" => {
                let is_empty = attr.expr().elements().is_some_and(<[_]>::is_empty);
                if !is_empty || (lifecycle.ignore_list().is_none() && !lifecycle.ignores_all()) {
                    continue;
                }
                "an empty `ignore_changes` in an override file clears nothing; the earlier list stays in force"
                    .to_owned()
            }
            _ => format!("an override file cannot set `{name}`: it is dropped without a message"),
        };
        report
            .at(attr.key(), message)
            .help("make the change in the original block")
            .related(decl.location(), "the original block")
            .fix(|| remove_key(Item::Attr(attr), "what it was meant to do is still not done"));
    }
}
