use rustc_hash::FxHashSet;

use crate::finding::Severity;
use crate::model::{Decl, Kind};
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::ExprKind;
use crate::syntax::{Attr, Step};
use crate::values::Given;

pub(crate) const RULE: Rule = Rule::new("invalid-enabled", Severity::Error, include_str!("invalid_enabled.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (hosted, attr) in context.written("enabled").filter_map(|(hosted, item)| Some((hosted, item.attr()?))) {
        if let Some(other) = hosted.owner.attr("count").or_else(|| hosted.owner.attr("for_each")) {
            let message = format!("`enabled` cannot be combined with `{}`", other.name());
            report
                .at(attr.key(), message)
                .help(format!("put the condition into `{}`", other.name()))
                .related(other.key(), format!("`{}` is set here", other.name()));
        }
    }
    for (decl, attr) in
        context.arguments("enabled").filter(|&(decl, attr)| decl.lifecycle().attr("enabled") == Some(attr))
    {
        references(report, decl, attr);
        for node in context.nodes(decl) {
            let severity = node.instance.caller().map_or(Severity::Error, |call| context.instance_severity(call));
            secrets(report, severity, decl, attr);
            let is_no_bool = |given| {
                let value = context.values().of(node.instance, attr.expr(), given);
                !value.is_unknown() && value.to_bool().is_err()
            };
            let place = attr.file.locate(attr.value_span());
            if is_no_bool(Given::Callers) {
                report.graded(severity, place, "`enabled` must be `true` or `false`; the plan fails on this value");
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

/// Operators and locals pass a variable's secrecy on. A function or a conditional may not, so it is not entered.
fn secrets(report: &mut Report<'_>, severity: Severity, decl: Decl<'_>, attr: Attr<'_>) {
    let (mut pending, mut seen) = (vec![(attr.expr(), None)], FxHashSet::default());
    while let Some((expr, place)) = pending.pop() {
        if matches!(expr.kind, ExprKind::Parenthesised(_) | ExprKind::Not(_) | ExprKind::Binary(..)) {
            expr.each_child(&mut |child| pending.push((child, place.clone())));
        }
        let Some((root, steps)) = expr.path() else { continue };
        let Some((named, rest)) = decl.module.resolve_path(root, &steps) else {
            continue;
        };
        let place = place.unwrap_or_else(|| attr.locate(expr));
        if named.kind() == Kind::Local && seen.insert((named.id, rest.to_vec())) {
            let part = named
                .value()
                .and_then(|value| rest.iter().try_fold(value.expr(), |expr, step| expr.entry(step.name()?)));
            pending.extend(part.map(|part| (part, Some(place.clone()))));
        }
        for (mark, help) in [("sensitive", "wrap it in `nonsensitive`"), ("ephemeral", "use an ordinary variable")] {
            let written =
                named.attr(mark).filter(|it| named.kind() == Kind::Variable && it.expr().kind == ExprKind::Bool(true));
            if let Some(written) = written {
                let message = format!("the plan would show `enabled`, so it refuses the {mark} `{}`", named.address());
                report
                    .graded(severity, place.clone(), message)
                    .help(help)
                    .related(written.location(), format!("it is marked {mark} here"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn a_module_without_instances_is_not_planned() {
        for (count, expected) in [(1, "error: 1"), (0, "warning: 1")] {
            let text = format!(
                "module \"m\" {{\n  source = \"./m\"\n  count = {count}\n}}\n# file: m/main.tf\n\
                 resource \"terraform_data\" \"a\" {{\n  lifecycle {{ enabled = 1 }}\n}}\n"
            );
            assert_eq!(Project::new(&text).marks_of("invalid-enabled"), [expected]);
        }
    }

    #[test]
    fn the_value_must_be_a_bool_that_the_plan_knows() {
        for (value, expected) in [
            ("\"true\"", ""),
            ("terraform_data.b.input == 1", ""),
            ("1", "error: 1"),
            ("!(var.secret == \"\")", "error: var.secret"),
            ("nonsensitive(var.secret != \"\")", ""),
            ("local.on", "error: local.on"),
            ("local.both.open", ""),
            ("!local.both.secret", "error: local.both.secret"),
            ("var.unset", "warning: var.unset"),
            ("terraform_data.a.input", "error: terraform_data.a.input"),
            ("terraform_data.b.id != \"\"", "warning: terraform_data.b.id"),
        ] {
            let text = format!(
                "variable \"secret\" {{ sensitive = true }}\n\
                 locals {{\n  on = var.secret != 1\n  both = {{ secret = local.on, open = true }}\n}}\n\
                 variable \"unset\" {{ default = null }}\nresource \"terraform_data\" \"b\" {{ input = 1 }}\n\
                 resource \"terraform_data\" \"a\" {{\n  lifecycle {{ enabled = {value} }}\n}}\n"
            );
            assert_eq!(Project::new(&text).marks_of("invalid-enabled").concat(), expected);
        }
    }
}
