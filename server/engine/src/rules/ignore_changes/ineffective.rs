use crate::edit::Patch;
use crate::finding::Severity;
use crate::model::{Fit, Ignored};
use crate::rules::fixes::remove_entry;
use crate::rules::shared::schema_path::{follow, respelt, spelt};
use crate::rules::{Context, Report, Rule};
use crate::syntax::Step;

pub(crate) const RULE: Rule =
    Rule::new("ignore-changes-ineffective", Severity::Warning, include_str!("ineffective.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for decl in context.with_lifecycle() {
        let Some((facts, schema)) = decl.facts().resource.and_then(|facts| Some((facts, facts.schema()?))) else {
            continue;
        };
        for ignored in decl.lifecycle().ignored() {
            let (path, Ok(route)) = (&ignored.path, follow(schema, &ignored.path)) else { continue };
            let name_at = |at: usize| path[at].name().cloned().unwrap_or_default();
            // In another release the attribute may be an argument, or the map a block.
            let severity = if context.fit(decl) == Fit::Exact { Severity::Warning } else { Severity::Hint };
            let is_output = schema.get(&name_at(0)).is_some_and(|member| member.computed && !member.is_settable())
                || route.member.is_some_and(|member| member.computed && !member.is_settable());
            if is_output && !facts.is_effective_ignore(&name_at(0)) {
                let message = format!("only the provider sets `{}`, so there is no change to ignore", spelt(path));
                report
                    .graded(severity, ignored.location(), message)
                    .help("remove the entry")
                    .fix(|| remove_entry(ignored.list, ignored.entry, "an older provider may then show it in plans"));
            } else if let Some(at) = route.dotted_key {
                // These names were maps long before the facts were taken.
                let severity =
                    if matches!(name_at(at - 1).as_str(), "tags" | "labels") { Severity::Warning } else { severity };
                let meant = respelt(path, at, &[Step::Key(name_at(at))]);
                correct(report, severity, &ignored, "a key of a map needs brackets here", &meant);
            } else if let Some(at) = route.named_index {
                let meant = respelt(path, at, &[Step::Index(0), Step::Attribute(name_at(at))]);
                correct(report, severity, &ignored, "a list of blocks takes a number in brackets", &meant);
            }
        }
    }
}

fn correct(report: &mut Report<'_>, severity: Severity, ignored: &Ignored<'_>, why: &str, meant: &str) {
    let message = format!("`{}` ignores nothing, since {why}", spelt(&ignored.path));
    let title = format!("Change to {meant} (changes to it then leave the plan)");
    report
        .graded(severity, ignored.location(), message)
        .help(format!("write `{meant}`"))
        .fix(|| Patch::default().replace_part(ignored.list, ignored.entry, meant).risky(title));
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    fn ignoring(list: &str) -> Project {
        Project::new(&format!(
            "resource \"aws_instance\" \"a\" {{\n  lifecycle {{\n    ignore_changes = [{list}]\n  }}\n}}\n"
        ))
    }

    #[test]
    fn only_the_entries_without_effect_change() {
        let written = "tags.Name, tags_all, arn, root_block_device[\"iops\"], root_block_device[0].tags.a, tags[\"b\"]";
        let meant =
            "tags[\"Name\"], tags_all, root_block_device[0].iops, root_block_device[0].tags[\"a\"], tags[\"b\"]";
        assert_eq!(ignoring(written).fixed("ignore-changes-ineffective").text(), ignoring(meant).text());
    }
}
