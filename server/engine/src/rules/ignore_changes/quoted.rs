use crate::edit::Patch;
use crate::finding::Severity;
use crate::model::Ignored;
use crate::rules::shared::schema_path::spelt;
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule = Rule::new("ignore-changes-quoted", Severity::Warning, include_str!("quoted.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (_, list) in context.arguments("ignore_changes").filter(|(_, list)| !list.file.is_json()) {
        let quoted = list.entries().into_iter().flatten().filter(|entry| entry.as_str().is_some());
        for ignored in quoted.filter_map(|entry| Ignored::read(list, entry)) {
            let path = spelt(&ignored.path);
            report
                .at(ignored.location(), "quoted references are deprecated")
                .help(format!("write `{path}` without quotes"))
                .fix(|| Patch::default().replace_part(list, ignored.entry, &path).safe("Remove the quotes"));
        }
    }
}
