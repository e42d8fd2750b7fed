use crate::edit::Patch;
use crate::finding::Severity;
use crate::model::{Decl, Fit, Trigger};
use crate::rules::shared::schema_path::{follow, respelt};
use crate::rules::shared::schema_words::explain;
use crate::rules::shared::words::{did_you_mean, suggestion};
use crate::rules::{Context, Report, Rule};
use crate::syntax::Step;
use crate::syntax::expr::ExprKind;

pub(crate) const RULE: Rule =
    Rule::new("replace-trigger-never-fires", Severity::Warning, include_str!("never_fires.md"), check);

/// Why a trigger is dead, and the attribute that would work: none for the whole resource.
struct Dead {
    why: String,
    meant: Option<String>,
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, trigger, target) in context.triggers().filter(|(.., target)| target.is_intact()) {
        let lacks_key = trigger.key.is_none() && target.repetition().attr().is_some() && !trigger.attribute.is_empty();
        let dead = wrong_path(context, &trigger, target)
            .or_else(|| absent_key(&trigger, target))
            .or_else(|| unchanging_attribute(&trigger, target))
            .or_else(|| ignored_throughout(target));
        let Some(Dead { why, meant }) = dead.filter(|_| !lacks_key) else { continue };
        let help = match meant.as_deref() {
            Some("") => "name the whole resource".to_owned(),
            Some(meant) => format!("write `{meant}`"),
            None => "stop ignoring what should set it off".to_owned(),
        };
        report
            .at(trigger.location(), format!("this never replaces `{}`: {why}", decl.address()))
            .help(help)
            .related(target.location(), format!("`{}`", target.address()))
            .fix(|| {
                let code = trigger.with_attribute(&meant?)?;
                let title = format!("Change to {code} (the trigger then fires)");
                Patch::default().replace_part(trigger.list, trigger.entry, &code).risky(title)
            });
    }
}

fn wrong_path<'a>(context: &Context<'a>, trigger: &Trigger<'_>, target: Decl<'a>) -> Option<Dead> {
    let path = &trigger.attribute;
    match follow(target.facts().schema?, path) {
        Ok(route) => {
            let at = route.dotted_key?;
            let meant = respelt(path, at, &[Step::Key(path[at].name()?.clone())]);
            Some(Dead { why: "a key of a map needs brackets here".into(), meant: Some(meant) })
        }
        Err(misstep) => {
            let explained = explain(&target.address().type_name, path, &misstep);
            let is_credible = context.fit(target) == Fit::Exact || explained.meant.is_some();
            is_credible.then(|| Dead { why: explained.message, meant: explained.meant.or(Some(String::new())) })
        }
    }
}

fn absent_key(trigger: &Trigger<'_>, target: Decl<'_>) -> Option<Dead> {
    let (name, key) = (trigger.attribute_name()?, trigger.attribute.get(1)?.name()?);
    target.facts().schema?.get(name).filter(|member| !member.computed)?;
    let ExprKind::Object(entries) = &target.attr(name)?.expr().kind else { return None };
    let keys = entries.iter().map(|(key, _)| Some(key.as_str()?.as_str())).collect::<Option<Vec<_>>>()?;
    let near = suggestion(key, keys.iter().copied());
    let step = |near: &str| {
        if let Step::Key(_) = trigger.attribute[1] { Step::Key(near.into()) } else { Step::Attribute(near.into()) }
    };
    let meant = near.map_or(name.to_owned(), |near| respelt(&trigger.attribute, 1, &[step(near)]));
    let why = format!("`{name}` of `{}` has no key `{key}`{}", target.address(), did_you_mean(near));
    (!keys.contains(&key.as_str())).then_some(Dead { why, meant: Some(meant) })
}

fn unchanging_attribute(trigger: &Trigger<'_>, target: Decl<'_>) -> Option<Dead> {
    let holder = target.facts().resource?.trigger_holder()?;
    let (input, replace) = (holder.input_argument.as_deref()?, holder.replace_argument.as_str());
    let has = |name| target.attr(name).is_some();
    let is_replaced = has(replace) || target.lifecycle().triggers().next().is_some();
    let name = trigger.attribute_name()?;
    let reads_input = name == input || holder.output_attribute.as_deref() == Some(name);
    let why = match name {
        "id" if has(input) && !is_replaced => {
            format!("a new `{input}` updates `{}` in place and keeps its `id`", target.address())
        }
        _ if reads_input && !has(input) => {
            format!("`{}` has no `{input}`, so its `{name}` stays null", target.address())
        }
        _ if name == replace && !has(replace) => format!("`{}` does not set `{replace}`", target.address()),
        _ => return None,
    };
    Some(Dead { why, meant: Some(String::new()) })
}

/// Only for types that do nothing but hold values. Others also change by drift, or when the provider says so.
fn ignored_throughout(target: Decl<'_>) -> Option<Dead> {
    target.facts().resource.filter(|facts| facts.trigger_holder().is_some() || facts.suffix_generator().is_some())?;
    let (lifecycle, mut arguments) = (target.lifecycle(), target.arguments().peekable());
    let ignores_all = arguments.peek().is_some() && arguments.all(|item| lifecycle.ignores(item.effective_name()));
    let why = format!("`{}` ignores changes to all that it is given", target.address());
    (ignores_all && lifecycle.triggers().next().is_none()).then_some(Dead { why, meant: None })
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    fn watching(target: (&str, &str), attribute: &str) -> Project {
        let (type_name, body) = target;
        Project::new(&format!(
            "variable \"v\" {{}}\nresource \"{type_name}\" \"t\" {{\n  {body}\n}}\n\
             resource \"a_b\" \"u\" {{\n  lifecycle {{ replace_triggered_by = [{type_name}.t{attribute}] }}\n}}\n"
        ))
    }

    #[test]
    fn a_dead_trigger_is_pointed_at_what_changes() {
        let keyed = ("null_resource", "triggers = { build = var.v }");
        for (target, written, meant) in [
            (keyed, ".triggers.build", ".triggers[\"build\"]"),
            (keyed, ".triggers[\"Build\"]", ".triggers[\"build\"]"),
            (keyed, ".triggers[\"other\"]", ".triggers"),
            (keyed, ".trigger", ".triggers"),
            (("terraform_data", "input = var.v"), ".id", ""),
            (("terraform_data", "triggers_replace = var.v"), ".output", ""),
        ] {
            assert_eq!(
                watching(target, written).fixed("replace-trigger-never-fires").text(),
                watching(target, meant).text()
            );
            assert_eq!(watching(target, meant).marks(), [""; 0]);
        }
    }

    #[test]
    fn a_target_that_ignores_its_input_never_changes() {
        let target = ("terraform_data", "input = var.v\n  lifecycle { ignore_changes = [input] }");
        assert_eq!(watching(target, "").marks(), ["warning replace-trigger-never-fires: terraform_data.t"]);
        assert_eq!(watching(("terraform_data", "input = { a = 1 }"), ".input.a").marks(), [""; 0]);
    }
}
