use super::{Context, Report, Rule};
use crate::analysis::Given;
use crate::finding::Severity;
use crate::model::{Decl, Kind};
use crate::syntax::{Attr, Step};

pub(super) const RULE: Rule = Rule::new("invalid-enabled", Severity::Error, include_str!("invalid_enabled.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (hosted, attr) in context.written("enabled").filter_map(|(hosted, item)| Some((hosted, item.attr()?))) {
        if let Some(other) = hosted.owner.attr("count").or_else(|| hosted.owner.attr("for_each")) {
            let message =
                format!("`enabled` cannot be combined with `{0}`; put the condition into `{0}`", other.name());
            report.at(attr.key(), message).related(other.key(), format!("`{}` is set here", other.name()));
        }
    }
    for (decl, attr) in
        context.arguments("enabled").filter(|&(decl, attr)| decl.lifecycle().attr("enabled") == Some(attr))
    {
        references(report, decl, attr);
        for node in context.nodes(decl) {
            let is_no_bool = |given| {
                let value = context.values().of(node.instance, attr.expr(), given);
                !value.is_unknown() && value.to_bool().is_err()
            };
            let place = attr.file.locate(attr.value_span());
            if is_no_bool(Given::Callers) {
                report.at(place, "`enabled` must be `true` or `false`; the plan fails on this value");
            } else if is_no_bool(Given::Defaults) {
                report.graded(
                    Severity::Warning,
                    place,
                    "with the variables' defaults, `enabled` is neither `true` nor `false`, and the plan fails",
                );
            }
        }
    }
}

fn references(report: &mut Report<'_>, decl: Decl<'_>, attr: Attr<'_>) {
    for reference in attr.references() {
        if reference.root == "self" || decl.is_named_by(reference) {
            let message = format!("`enabled` decides whether `{}` exists, so it cannot read it", decl.address());
            report.at(reference.location(), message);
        } else if let Some((target, rest)) =
            decl.module.resolve(reference).filter(|(target, _)| target.kind() == Kind::Resource)
            && let Some(name) = rest.iter().find(|step| matches!(step, Step::Attribute(_))).and_then(Step::name)
            && target.attr(name).is_none()
            && target.facts().schema.and_then(|schema| schema.get(name)).is_some_and(|member| member.computed)
        {
            let message = format!(
                "`enabled` must be known while planning, and `{reference}` is not whenever `{}` is created or replaced",
                target.address()
            );
            report.graded(Severity::Warning, reference.location(), message);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn the_value_must_be_a_bool_that_the_plan_knows() {
        for (value, expected) in [
            ("\"true\"", ""),
            ("terraform_data.b.input == 1", ""),
            ("1", "error: 1"),
            ("var.unset", "warning: var.unset"),
            ("terraform_data.a.input", "error: terraform_data.a.input"),
            ("terraform_data.b.id != \"\"", "warning: terraform_data.b.id"),
        ] {
            let text = format!(
                "variable \"unset\" {{ default = null }}\nresource \"terraform_data\" \"b\" {{ input = 1 }}\n\
                 resource \"terraform_data\" \"a\" {{\n  lifecycle {{ enabled = {value} }}\n}}\n"
            );
            assert_eq!(Project::new(&text).marks_of("invalid-enabled").concat(), expected);
        }
    }
}
