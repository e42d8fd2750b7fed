use crate::edit::Patch;
use crate::finding::Severity;
use crate::model::{Address, Decl, Fit, Kind, Repetition};
use crate::rules::shared::schema_path::follow;
use crate::rules::shared::schema_words::explain;
use crate::rules::shared::words::{did_you_mean, suggestion};
use crate::rules::{Context, Report, Rule};
use crate::syntax::{Attr, Reference, Step};

pub(crate) const RULE: Rule =
    Rule::new("undeclared-reference", Severity::Error, include_str!("undeclared_reference.md"), check);

/// A module with more declarations of a kind than this gets no suggestion, which keeps the cost linear.
const MAX_CANDIDATES: usize = 512;

struct Missing {
    message: String,
    /// The whole reference as it was meant.
    meant: Option<String>,
    severity: Severity,
}

fn missing(message: String) -> Option<Missing> {
    Some(Missing { message, meant: None, severity: Severity::Error })
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let mut judge = |decl, attr: Attr<'_>, most: &dyn Fn() -> Severity, is_value: bool| {
        for reference in attr.references().filter(|_| !attr.is_broken()) {
            let found = undeclared(context, decl, reference, is_value);
            let Some(found) = found.or_else(|| in_value(context, decl, attr, reference).filter(|_| is_value)) else {
                continue;
            };
            report.graded(found.severity.min(most()), reference.location(), found.message).fix(|| {
                let meant = found.meant?;
                Patch::default()
                    .replace(attr.file, reference.span, &meant)
                    .risky(format!("Change to {meant} (a guess)"))
            });
        }
    };
    for (decl, block) in context.conditions() {
        block.attrs().for_each(|attr| judge(decl, attr, &|| Severity::Error, true));
    }
    for (key, is_value) in [("enabled", true), ("replace_triggered_by", false)] {
        for (decl, attr) in context.arguments(key).filter(|&(decl, attr)| decl.lifecycle().attr(key) == Some(attr)) {
            judge(decl, attr, &|| if is_value { Severity::Error } else { context.plan_severity(decl) }, is_value);
        }
    }
    for (hosted, item) in context.written("action_trigger") {
        let Some((decl, block)) = context.module.declared_by(hosted.owner).zip(item.block()) else { continue };
        block.attr("actions").into_iter().for_each(|attr| judge(decl, attr, &|| Severity::Error, false));
        block.attr("condition").into_iter().for_each(|attr| judge(decl, attr, &|| context.plan_severity(decl), true));
    }
}

fn undeclared(context: &Context<'_>, decl: Decl<'_>, reference: Reference<'_>, is_value: bool) -> Option<Missing> {
    let first = reference.steps.first().and_then(Step::name).map(|name| name.as_str());
    let lacks = |key| decl.is_intact() && decl.attr(key).is_none();
    let needs = |key| missing(format!("`{}` has no `{key}`, so there is no `{reference}`", decl.address()));
    match (reference.root.as_str(), first) {
        ("count", Some("index")) if lacks("count") => return needs("count"),
        ("each", Some("key" | "value")) if lacks("for_each") => return needs("for_each"),
        ("count", Some("index")) | ("each", Some("key" | "value")) | ("self", _) => return None,
        ("path", Some("module" | "root" | "cwd")) | ("terraform" | "tofu", Some("workspace" | "applying")) => {
            return None;
        }
        ("count" | "each" | "path" | "terraform", Some(_)) => return missing(format!("there is no `{reference}`")),
        (root, None) if is_value && reference.steps.is_empty() && !is_indexed(reference) => {
            return missing(format!(
                "`{root}` alone names nothing; a reference starts with `var.`, `local.` or a type"
            ));
        }
        _ => {}
    }
    let (address, rest) = Address::of_reference(reference)?;
    if context.module.find(&address).is_some() || !context.module.is_complete() {
        return None;
    }
    let others: Vec<_> = context
        .module
        .decls()
        .take(MAX_CANDIDATES)
        .filter(|other| other.kind() == address.kind && *other != decl && other.address().is_valid())
        .collect();
    let near_name = others
        .iter()
        .filter(|other| other.address().type_name == address.type_name)
        .map(|other| other.address().name.as_str());
    let near_type = others
        .iter()
        .filter(|other| other.address().name == address.name)
        .map(|other| other.address().type_name.as_str());
    let near = (suggestion(&address.name, near_name).map(|name| Address::new(address.kind, &address.type_name, name)))
        .or_else(|| {
            suggestion(&address.type_name, near_type).map(|name| Address::new(address.kind, name, &address.name))
        });
    let message = format!("`{address}` is not declared in this module{}", did_you_mean(near.as_ref()));
    let meant = near.map(|near| format!("{near}{}", rest.iter().map(Step::to_string).collect::<String>()));
    Some(Missing { message, meant, severity: Severity::Error })
}

/// Whether a splat or a computed index follows, which the steps of a reference leave out.
fn is_indexed(reference: Reference<'_>) -> bool {
    reference.file.is_json()
        || reference.file.text()[reference.span.end as usize..].trim_start().starts_with(['[', '.'])
}

/// What a condition reads from a resource, a data source or a module call.
fn in_value<'a>(context: &Context<'a>, decl: Decl<'a>, attr: Attr<'_>, reference: Reference<'_>) -> Option<Missing> {
    let (target, rest) = match reference.root == "self" {
        true => (decl, reference.steps),
        false => context.module.resolve(reference).filter(|(target, _)| target.is_intact())?,
    };
    let address = target.address();
    let path = match (target.repetition(), rest) {
        _ if reference.root == "self" => rest,
        (Repetition::Count(_), [Step::Attribute(_), ..]) | (Repetition::ForEach(_), [Step::Attribute(_), ..])
            if target.kind().has_type() =>
        {
            return missing(format!("`{address}` has several instances, so a key must come before the attribute"));
        }
        (Repetition::Single, [Step::Index(_) | Step::Key(_), ..]) if target.kind().has_type() => {
            return missing(format!("`{address}` has neither `count` nor `for_each`, so it takes no key"));
        }
        (Repetition::Single, _) => rest,
        _ => rest.get(1..)?,
    };
    if target.kind() == Kind::Call {
        let (callee, name) = (context.nodes(target).next()?.callee()?.module, path.first()?.name()?);
        let is_caught = attr.text().contains("try(") || attr.text().contains("can(");
        let lacks = callee.is_complete() && !is_caught && callee.find(&Address::untyped(Kind::Output, name)).is_none();
        return missing(format!("`{address}` has no output `{name}`")).filter(|_| lacks);
    }
    let misstep = follow(target.facts().schema?, path).err().filter(|_| !matches!(path[0], Step::Key(_)))?;
    let explained = explain(&address.type_name, path, &misstep);
    let start = Reference { steps: &reference.steps[..reference.steps.len() - path.len()], ..reference };
    let is_credible = context.fit(target) == Fit::Exact || explained.meant.is_some();
    let meant = explained.meant.map(|path| format!("{start}.{path}"));
    is_credible.then(|| Missing { message: explained.message, meant, severity: context.schema_severity(target) })
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    fn requiring(condition: &str) -> Project {
        Project::new(&format!(
            "variable \"zone\" {{}}\nresource \"terraform_data\" \"one\" {{}}\nresource \"terraform_data\" \"many\" {{ count = 2 }}\n\
             module \"m\" {{ source = \"./m\" }}\n\
             resource \"terraform_data\" \"a\" {{\n  lifecycle {{\n    postcondition {{\n      condition     = {condition} != null\n      \
             error_message = \"No.\"\n    }}\n  }}\n}}\n# file: m/main.tf\noutput \"out\" {{ value = 1 }}\n"
        ))
    }

    #[test]
    fn what_does_not_exist_is_an_error() {
        for fault in [
            "zone",
            "local.zone",
            "each.key",
            "path.home",
            "self.colour",
            "terraform_data.many.id",
            "terraform_data.many[0].colour",
            "terraform_data.one[0]",
            "module.m.other",
        ] {
            assert_eq!(requiring(fault).marks(), [format!("error undeclared-reference: {fault}")]);
        }
    }

    #[test]
    fn what_exists_is_left_alone() {
        for valid in [
            "self",
            "self.input.a[0]",
            "terraform_data.many[*].id",
            "terraform_data.many",
            "module.m.out",
            "path.module",
            "var.zone.x",
        ] {
            assert_eq!(requiring(valid).marks(), [""; 0], "{valid}");
        }
    }

    #[test]
    fn a_near_miss_is_corrected() {
        for (written, meant) in [
            ("var.zome.x", "var.zone.x"),
            ("self.inptu", "self.input"),
            ("terraform_dta.one.id", "terraform_data.one.id"),
        ] {
            assert_eq!(requiring(written).fixed("undeclared-reference").text(), requiring(meant).text());
        }
    }
}
