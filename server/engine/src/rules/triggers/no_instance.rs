use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::graph::Node;
use crate::model::{Decl, InstanceKey, Repetition, Trigger};
use crate::rules::fixes::trigger_holder::{self, Watched};
use crate::rules::{Context, Report, Rule};
use crate::syntax::Step;
use crate::values::{Given, Size, same_repetition};

pub(crate) const RULE: Rule =
    Rule::new("replace-trigger-no-instance", Severity::Error, include_str!("no_instance.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, trigger, target) in context.triggers().filter(|(.., target)| target.is_intact()) {
        let of_key = wrong_kind_of_key(&trigger, target).map(|why| (context.plan_severity(decl), why));
        for node in context.nodes(decl) {
            let by_size = || missing(context, node, &trigger, node.instance.node(target));
            let Some((severity, why)) = of_key.clone().or_else(by_size) else { continue };
            report
                .graded(severity, trigger.location(), format!("the plan fails with \"no change found\": {why}"))
                .holds_in(node)
                .help("name an instance that exists, or trigger on one `terraform_data` that collects them all")
                .related(target.location(), format!("`{}` is declared here", target.address()))
                .fix(|| drop_key(&trigger, target))
                .fix(|| super::scope::add_own_key(decl, &trigger, target, true))
                .fix(|| collect_instances(context, decl, &trigger, target));
        }
    }
}

fn wrong_kind_of_key(trigger: &Trigger<'_>, target: Decl<'_>) -> Option<String> {
    let address = target.address();
    let is_number = matches!(trigger.key, Some(InstanceKey::CountIndex | InstanceKey::Written(Step::Index(_))));
    Some(match (target.repetition(), &trigger.key) {
        (Repetition::Single, Some(_)) => format!("`{address}` has neither `count` nor `for_each` and takes no key"),
        (Repetition::Count(_), Some(_)) if !is_number => {
            format!("`{address}` has `count`, and its instances have numbers")
        }
        (Repetition::ForEach(_), Some(_)) if is_number => {
            format!("`{address}` has `for_each`, and its instances have names")
        }
        (Repetition::Count(attr) | Repetition::ForEach(attr), None) if !trigger.attribute.is_empty() => {
            format!("`{address}` has `{}`, and an attribute belongs to one instance", attr.name())
        }
        _ => return None,
    })
}

fn missing(
    context: &Context<'_>,
    user: Node<'_>,
    trigger: &Trigger<'_>,
    target: Node<'_>,
) -> Option<(Severity, String)> {
    let values = context.values();
    let lacks = |given| {
        let (own, theirs) = (values.size(user, given), values.size(target, given));
        let wanted = match (&trigger.key, &own, &theirs) {
            (None, _, theirs) if theirs.len() == Some(0) => String::new(),
            (Some(InstanceKey::Written(Step::Index(index))), _, Size::Count(count)) if *index as usize >= *count => {
                format!(" [{index}]")
            }
            (Some(InstanceKey::Written(key @ Step::Key(name))), _, Size::Keys(keys)) if !keys.contains(name) => {
                format!(" {key}")
            }
            (Some(InstanceKey::CountIndex), Size::Count(own), Size::Count(count)) if own > count => {
                format!(" [{count}]")
            }
            (Some(InstanceKey::EachKey), Size::Keys(own), Size::Keys(keys)) => {
                format!(" {}", Step::Key(own.difference(keys).next()?.clone()))
            }
            _ => return None,
        };
        // A key that is not written here may come from a variable file.
        let is_private =
            given == Given::Defaults && matches!(trigger.key, Some(InstanceKey::CountIndex | InstanceKey::EachKey));
        let wanted = if is_private { " for one of the keys" } else { &wanted };
        (values.exists(user, given) != Some(false))
            .then(|| format!("`{}` has no instance{wanted}", target.decl.address()))
    };
    let exists = values.exists(user, Given::Defaults);
    // A size that nobody gives may well follow the target's.
    let may_follow = values.size(user, Given::Defaults) == Size::Unknown;
    match lacks(Given::Callers) {
        Some(why) if exists == Some(true) => Some((Severity::Error, why)),
        _ if same_repetition(user.decl, target.decl) && trigger.key.is_none() => None,
        Some(why) => Some((Severity::Warning, why)),
        None if may_follow => None,
        None => {
            lacks(Given::Defaults).map(|why| (Severity::Warning, format!("with the variables' present values, {why}")))
        }
    }
}

fn drop_key(trigger: &Trigger<'_>, target: Decl<'_>) -> Option<Fix> {
    let is_index = matches!(
        trigger.key.as_ref()?,
        InstanceKey::CountIndex | InstanceKey::EachKey | InstanceKey::Written(Step::Index(_))
    );
    let code = trigger.with_key("").filter(|_| is_index && target.repetition().attr().is_none())?;
    Patch::default().replace_part(trigger.list, trigger.entry, &code).safe("Remove the key")
}

/// One resource that always exists, and changes with whatever instances there are.
fn collect_instances<'a>(
    context: &Context<'a>,
    decl: Decl<'a>,
    trigger: &Trigger<'a>,
    target: Decl<'a>,
) -> Option<Fix> {
    let facts = target.facts();
    let holds = facts.resource.and_then(|facts| facts.trigger_holder()).and_then(|row| row.input_argument.as_ref());
    let has_id = facts.schema.is_none_or(|schema| schema.get("id").is_some());
    let attribute: String = trigger.attribute.iter().map(Step::to_string).collect();
    let address = target.address();
    let read = match holds.filter(|input| target.attr(input).is_some()) {
        _ if !attribute.is_empty() => format!("instance{attribute}"),
        Some(input) => format!("[instance.id, instance.{input}]"),
        None => has_id.then(|| "instance.id".to_owned())?,
    };
    let all = if target.repetition().attr().is_some() { address.to_string() } else { format!("{address}[*]") };
    let code = format!("[for instance in {all} : {read}]");
    let watched = Watched { code, references: Vec::new(), label: address.name.to_string() };
    let risk = "it fires when any instance is added, removed or replaced";
    trigger_holder::fix(context.tool, decl, (trigger.list, trigger.entry), &watched, Some(risk))
        .filter(|_| target.repetition().attr().is_some() || trigger.key.is_none())
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const RULE: &str = "replace-trigger-no-instance";

    fn pair(target: &str, user: &str, entry: &str) -> Project {
        Project::new(&format!(
            "variable \"off\" {{ default = 0 }}\nvariable \"open\" {{}}\nlocals {{ none = {{}} }}\n\
             resource \"terraform_data\" \"t\" {{\n  {target}\n  input = 1\n}}\n\n\
             resource \"terraform_data\" \"u\" {{\n  {user}\n  lifecycle {{\n    replace_triggered_by = [terraform_data.t{entry}]\n  }}\n}}\n"
        ))
    }

    #[test]
    fn severity_follows_what_the_size_rests_on() {
        for (target, user, entry, expected) in [
            ("for_each = local.none", "", "", "error"),
            ("count = 2", "", "[2]", "error"),
            ("count = 2", "count = 3", "[count.index]", "error"),
            ("count = 2", "", "[\"0\"]", "error"),
            ("for_each = toset([\"a\"])", "", "[0]", "error"),
            ("for_each = toset([\"a\"])", "for_each = toset([\"a\", \"b\"])", "[each.key]", "error"),
            ("count = var.open", "", ".input", "error"),
            ("", "", "[0]", "error"),
            ("count = var.off", "", "", "warning"),
            ("count = 0", "count = var.open", "", "warning"),
            ("count = 2", "count = var.off", ".input", "warning"),
            ("count = var.off", "count = var.off", "[0]", ""),
            ("count = var.off", "count = var.open", "", ""),
            ("count = var.open", "", "[4]", ""),
            ("count = 3", "count = 2", "[count.index].input", ""),
        ] {
            let project = pair(target, user, entry);
            let severities: Vec<_> =
                project.marks_of(RULE).iter().map(|mark| mark.split(':').next().unwrap().to_owned()).collect();
            assert_eq!(severities.concat(), expected, "{target}; {user}; {entry}");
            assert_eq!(project.fixed(RULE).marks_of(RULE), [""; 0], "{target}; {user}; {entry}");
        }
    }
}
