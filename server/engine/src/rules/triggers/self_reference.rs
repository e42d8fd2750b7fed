use crate::edit::Patch;
use crate::edit::text::has_comment;
use crate::finding::{Fix, Severity};
use crate::model::keys::CONDITIONS;
use crate::model::{Address, Decl};
use crate::planner::supposed::written_arguments;
use crate::rules::fixes::remove_entry;
use crate::rules::fixes::trigger_holder::{self, Watched};
use crate::rules::shared::schema_path::{dotted, spelt};
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::{Access, Expr};
use crate::syntax::{Attr, Item, Reference, Step, quote};

pub(crate) const RULE: Rule =
    Rule::new("replace-trigger-self", Severity::Error, include_str!("self_reference.md"), check);

/// The reference by which an entry names the resource that it stands in.
pub(crate) fn own_reference<'a>(decl: Decl<'_>, list: Attr<'a>, entry: &Expr) -> Option<Reference<'a>> {
    list.references_in(entry).find(|&reference| reference.root == "self" || decl.is_named_by(reference))
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, list) in context.arguments("replace_triggered_by") {
        let in_force = decl.lifecycle().attr("replace_triggered_by") == Some(list);
        for entry in list.entries().into_iter().flatten() {
            let Some(reference) = own_reference(decl, list, entry) else { continue };
            let address = decl.address();
            let (severity, failure) = match reference.root == "self" {
                true => (
                    Severity::Error,
                    "`self` is refused here, and its address fails every plan with \"no change found\"".to_owned(),
                ),
                false if !in_force => continue,
                false => match context.plan_severity(decl) {
                    Severity::Error => {
                        (Severity::Error, format!("every plan fails with \"no change found for {address}\""))
                    }
                    milder => (milder, "once it has an instance, every plan fails with \"no change found\"".to_owned()),
                },
            };
            let path = attribute_path(reference, entry);
            let watched = configured(decl, &path);
            let advice = match &watched {
                _ if path.is_empty() => "put the outside cause in a `terraform_data` and name that".to_owned(),
                None if written_arguments(decl, &dotted(&path[..1])).is_empty() => format!(
                    "`{}` comes from the provider, so no trigger can watch it, but a `postcondition` can stop the run",
                    spelt(&path)
                ),
                _ => format!("put the value of `{}` in a `terraform_data` and name that", spelt(&path)),
            };
            let message = format!(
                "`{address}` cannot trigger its own replacement: a trigger reads the planned change of another \
                 resource, and its own is not planned yet, so {failure}; {advice}"
            );
            report
                .graded(severity, list.locate(entry), message)
                .fix(|| match watched.filter(|_| in_force) {
                    Some(watched) => trigger_holder::fix(context.tool, decl, (list, entry), &watched, None),
                    None => postcondition(decl, list, entry, &path)
                        .filter(|_| in_force && context.tool.may_have(CONDITIONS)),
                })
                .fix(|| remove_entry(list, entry, "nothing triggers the replacement then"));
        }
    }
}

/// What the entry reads of the resource, without an instance key.
fn attribute_path(reference: Reference<'_>, entry: &Expr) -> Vec<Step> {
    let taken = Address::of_reference(reference).map_or(0, |(_, rest)| reference.steps.len() - rest.len());
    let accesses = entry.unwrapped().traversal().and_then(|(_, accesses)| accesses.get(taken..)).unwrap_or_default();
    accesses.iter().skip_while(|access| !matches!(access, Access::Attribute(_))).map_while(Access::step).collect()
}

/// The expression that the configuration gives to the attribute at `path`.
pub(crate) fn configured<'a>(decl: Decl<'a>, path: &[Step]) -> Option<Watched<'a>> {
    let first = path.first()?.name()?;
    let mirrors = decl.facts().resource.into_iter().flat_map(|facts| facts.pass_through());
    let mirrored = mirrors.filter(|row| first != "id" && row.attributes.iter().any(|name| name == first));
    let first = mirrored.map(|row| row.argument.as_str()).next().unwrap_or(first);
    let (mut items, mut rest): (Vec<_>, _) =
        (decl.arguments().filter(|item| item.name() == first).collect(), &path[1..]);
    let attr = loop {
        let index = if let [Step::Index(index), ..] = rest { Some(*index as usize) } else { None };
        match *items.first()? {
            Item::Attr(attr) => break attr,
            Item::Block(_) => {
                let (name, later) = rest[usize::from(index.is_some())..].split_first()?;
                let block = items.get(index.unwrap_or(0))?.block()?;
                (items, rest) =
                    (block.items().filter(|item| name.name().is_some_and(|name| name == item.name())).collect(), later);
            }
        }
    };
    let mut value = attr.expr();
    while let Some(inner) = rest.first().and_then(|step| value.entry(step.name()?)) {
        (value, rest) = (inner, &rest[1..]);
    }
    let mut watched = Watched::part(attr, value)?;
    if !rest.is_empty() {
        let base = if value.traversal().is_some() { watched.code } else { format!("({})", watched.code) };
        watched.code = format!("try({base}{}, null)", rest.iter().map(Step::to_string).collect::<String>());
    }
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    watched.label = path.iter().rev().filter_map(|step| Some(step.name()?.as_str())).find(is_name)?.to_owned();
    Some(watched)
}

fn postcondition<'a>(decl: Decl<'a>, list: Attr<'a>, entry: &Expr, path: &[Step]) -> Option<Fix> {
    let block = decl.lifecycle().block().filter(|_| !path.is_empty())?;
    let message = quote(&format!("Unexpected {}. Apply with -replace to recreate {}.", spelt(path), decl.address()));
    let code =
        format!("postcondition {{\n\tcondition     = self.{} != null\n\terror_message = {message}\n}}", spelt(path));
    let mut patch = Patch::default();
    match list.entries()?.len() == 1 && !has_comment(list.text()) {
        true => patch.remove(block, Item::Attr(list)),
        false => patch.remove_entry(list, entry),
    };
    patch
        .add_block(block, &code)
        .risky("Check it with a postcondition (write the condition; it stops the run and replaces nothing)")
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const RULE: &str = "replace-trigger-self";

    fn machine(head: &str, entry: &str) -> Project {
        Project::new(&format!(
            "variable \"v\" {{}}\n\nresource \"aws_instance\" \"vm\" {{\n  {head}\n\n  root_block_device {{\n    iops = var.v\n  }}\n\n  \
             lifecycle {{\n    replace_triggered_by = [{entry}]\n  }}\n}}\n"
        ))
    }

    #[test]
    fn a_configured_value_moves_to_a_trigger() {
        for (head, entry, held, reference) in [
            ("ami = var.v", "self.ami", "= var.v\n", "[terraform_data.vm_ami]"),
            ("ami = var.v", "resource.aws_instance.vm.ami", "= var.v\n", "[terraform_data.vm_ami]"),
            ("tags = { Rev = var.v }", "self.tags[\"Rev\"]", "= var.v\n", "[terraform_data.vm_Rev]"),
            ("tags = var.v", "self.tags[\"a/b\"]", "= try(var.v[\"a/b\"], null)\n", "[terraform_data.vm_tags]"),
            ("ami = \"a\"", "self.root_block_device[0].iops", "= var.v\n", "[terraform_data.vm_iops]"),
            (
                "count = 2\n  ami   = var.v[count.index]",
                "aws_instance.vm[count.index].ami",
                "= var.v[count.index]\n",
                "[terraform_data.vm_ami[count.index]]",
            ),
        ] {
            assert!(machine(head, entry).finding(RULE).fixes[0].safe);
            let fixed = machine(head, entry).fixed(RULE);
            let text = fixed.text();
            assert!(text.contains(&format!("triggers_replace {held}")) && text.contains(reference), "{text}");
            assert_eq!(fixed.marks(), [""; 0]);
        }
    }

    #[test]
    fn a_computed_value_gets_a_postcondition() {
        let project = machine("ami = var.v", "aws_instance.vm.instance_state");
        assert!(project.finding(RULE).message.contains("no trigger can watch it"));
        let fixed = project.fixed(RULE);
        assert!(
            fixed
                .text()
                .contains("  lifecycle {\n    postcondition {\n      condition     = self.instance_state != null\n")
        );
        assert_eq!(fixed.marks(), [""; 0]);
    }

    #[test]
    fn it_is_found_in_any_expression_and_is_a_warning_without_instances() {
        assert_eq!(
            machine("count = 2", "aws_instance.vm[*].id").marks(),
            ["error replace-trigger-self: aws_instance.vm[*].id"]
        );
        assert_eq!(machine("count = 0", "aws_instance.vm").marks(), ["warning replace-trigger-self: aws_instance.vm"]);
    }
}
