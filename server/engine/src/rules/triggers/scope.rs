use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::model::{Decl, Trigger};
use crate::rules::{Context, Report, Rule};
use crate::values::{Given, is_switch, same_repetition};

pub(crate) const RULE: Rule = Rule::new("replace-trigger-scope", Severity::Hint, include_str!("scope.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, trigger, target) in context.triggers() {
        let is_whole = trigger.key.is_none() && trigger.attribute.is_empty();
        let may_be_several = |node| context.values().size(node, Given::Nothing).len().is_none_or(|count| count > 1);
        if is_whole && same_repetition(decl, target) && !is_switch(target) && context.nodes(target).any(may_be_several)
        {
            let message = format!(
                "a change to one instance of `{}` replaces every instance of `{}`",
                target.address(),
                decl.address(),
            );
            report
                .at(trigger.location(), message)
                .help(format!("add `{}`, so that each instance replaces only its own", decl.repetition().own_index()))
                .related(target.location(), "repeated in the same way")
                .fix(|| add_own_key(decl, &trigger, target, false));
        }
    }
}

/// `failed` says that the trigger does not plan as it is.
pub(crate) fn add_own_key(decl: Decl<'_>, trigger: &Trigger<'_>, target: Decl<'_>, failed: bool) -> Option<Fix> {
    let key = decl.repetition().own_index();
    let code = trigger.with_key(key).filter(|_| trigger.key.is_none() && same_repetition(decl, target))?;
    let title = format!("Add {key}{}", if failed { "" } else { " (other instances are then left alone)" });
    Patch::default().replace_part(trigger.list, trigger.entry, &code).fix(failed, title)
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn both_must_have_the_same_several_instances() {
        for (target, user, expected) in [
            ("count = var.n", "count = var.n", 1),
            ("for_each = var.n", "for_each = a_b.t", 1),
            ("count = var.n", "count = length(a_b.t)", 1),
            ("count = var.n ? 1 : 0", "count = var.n ? 1 : 0", 0),
            ("count = local.one", "count = local.one", 0),
            ("count = 2", "count = 3", 0),
            ("count = 2", "", 0),
        ] {
            let text = format!(
                "variable \"n\" {{}}\nlocals {{ one = 1 }}\nresource \"a_b\" \"t\" {{ {target} }}\n\
                 resource \"a_b\" \"u\" {{\n{user}\nlifecycle {{ replace_triggered_by = [a_b.t] }}\n}}\n"
            );
            assert_eq!(Project::new(&text).marks().len(), expected, "{target}; {user}");
        }
    }
}
