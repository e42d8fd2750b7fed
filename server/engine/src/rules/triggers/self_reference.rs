use crate::edit::Patch;
use crate::edit::text::has_comment;
use crate::finding::{Fix, Severity};
use crate::model::keys::CONDITIONS;
use crate::model::{Address, Decl, Tool};
use crate::providers::Forces;
use crate::rules::fixes::remove_entry;
use crate::rules::fixes::trigger_holder::Watched;
use crate::rules::shared::schema_path::{dotted, spelt};
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::{Access, Expr};
use crate::syntax::{Attr, Item, Reference, Step, quote};

pub(crate) const RULE: Rule =
    Rule::new("replace-trigger-self", Severity::Error, include_str!("self_reference.md"), check);

/// An entry that names a whole block gets a fix for this many of its arguments.
const MAX_CHOICES: usize = 32;

/// The reference by which an entry names the resource that it stands in.
pub(crate) fn own_reference<'a>(decl: Decl<'_>, list: Attr<'a>, entry: &Expr) -> Option<Reference<'a>> {
    list.references_in(entry).find(|&reference| reference.root == "self" || decl.is_named_by(reference))
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, list) in context.arguments("replace_triggered_by") {
        let in_force = decl.lifecycle().attr("replace_triggered_by") == Some(list);
        for entry in list.entries().into_iter().flatten() {
            let Some(reference) = own_reference(decl, list, entry) else { continue };
            let (severity, failure) = match context.plan_severity(decl) {
                _ if reference.root == "self" => (Severity::Error, "`self` is refused here"),
                _ if !in_force => continue,
                Severity::Error => (Severity::Error, "every plan fails with \"no change found\""),
                milder => (milder, "once it has an instance, every plan fails with \"no change found\""),
            };
            let (key, path) = key_and_path(reference, list, entry);
            let (arguments, name) = (arguments_at(decl, &path), spelt(&path));
            let member = decl.facts().schema.and_then(|schema| schema.find(&dotted(&path)));
            let is_computed = member.is_none_or(|member| member.computed || member.is_block);
            let help = match member.map(|member| member.is_settable()) {
                _ if path.is_empty() => {
                    "put the value that should replace it in a `terraform_data`, and name that".into()
                }
                _ if !arguments.is_empty() => format!("put the value of `{name}` in a `terraform_data`, and name that"),
                Some(true) => format!("`{name}` is not set here: set it from a `terraform_data`, and name that"),
                Some(false) => format!(
                    "`{name}` comes from the provider, so no trigger can watch it, but a `postcondition` can stop the run"
                ),
                None => format!(
                    "`{name}` is not set here, so no trigger can watch it, but a `postcondition` can stop the run"
                ),
            };
            let message = format!("`{}` cannot trigger its own replacement: {failure}", decl.address());
            let mut draft = report.graded(severity, list.locate(entry), message).help(help);
            for argument in arguments.iter().filter(|_| in_force).take(MAX_CHOICES) {
                draft = draft.fix(|| argument.trigger(context.tool, (list, entry), key.as_deref()));
            }
            let can_check = in_force && arguments.is_empty() && is_computed && context.tool.may_have(CONDITIONS);
            draft
                .fix(|| postcondition(decl, list, entry, &path).filter(|_| can_check))
                .fix(|| remove_entry(list, entry, "nothing triggers the replacement then"));
        }
    }
}

/// The instance that the entry names, as code with brackets or empty for all of them, and what it reads of that.
fn key_and_path(reference: Reference<'_>, list: Attr<'_>, entry: &Expr) -> (Option<String>, Vec<Step>) {
    let taken = Address::of_reference(reference).map_or(0, |(_, rest)| reference.steps.len() - rest.len());
    let accesses = entry.unwrapped().traversal().and_then(|(_, accesses)| accesses.get(taken..)).unwrap_or_default();
    let (key, rest) = match accesses {
        [access @ Access::Index(key), rest @ ..]
            if access.step().is_some() || matches!(list.text_of(key), "count.index" | "each.key") =>
        {
            (Some(format!("[{}]", list.text_of(key))), rest)
        }
        [Access::Index(_) | Access::FullSplat, rest @ ..] => (Some(String::new()), rest),
        [Access::AttributeSplat(rest), ..] => (Some(String::new()), &rest[..]),
        _ => (None, accesses),
    };
    (key, rest.iter().map_while(Access::step).collect())
}

/// A written argument that an entry may mean. The `for_each` of a `dynamic` block stands for that block.
pub(crate) struct Argument<'a> {
    decl: Decl<'a>,
    attr: Attr<'a>,
    /// The names that lead to it.
    path: Vec<Step>,
    /// Where the entry goes on inside its value. Nothing if the entry names a block around it.
    inner: Option<Vec<Step>>,
}

/// The argument that `path` leads to, or all those in the block that it ends at: first those that replace nothing yet.
pub(crate) fn arguments_at<'a>(decl: Decl<'a>, path: &[Step]) -> Vec<Argument<'a>> {
    let (facts, mut path, mut found) = (decl.facts().resource, path.to_vec(), Vec::new());
    if let Some(Step::Attribute(first)) = path.first_mut().filter(|first| first.name().is_some_and(|it| it != "id"))
        && let Some(row) =
            facts.iter().flat_map(|it| it.pass_through()).find(|it| it.attributes.iter().any(|it| it == first.as_str()))
    {
        *first = row.argument.as_str().into();
    }
    collect(decl, decl.arguments().collect(), &[], &path, &mut found);
    found.sort_by_key(|it| facts.is_some_and(|facts| facts.forces(&dotted(&it.path)) == Forces::Always));
    found
}

fn collect<'a>(decl: Decl<'a>, items: Vec<Item<'a>>, parent: &[Step], wanted: &[Step], found: &mut Vec<Argument<'a>>) {
    let (first, rest) = wanted.split_first().map_or((None, wanted), |(first, rest)| (Some(first), rest));
    let is_wanted =
        |item: &Item<'_>| first.is_none_or(|first| first.name().is_some_and(|it| it == item.effective_name()));
    for (number, item) in items.into_iter().filter(is_wanted).enumerate() {
        let path = [parent, &[Step::Attribute(item.effective_name().into())]].concat();
        match (item, rest) {
            (Item::Attr(attr), _) => found.push(Argument { decl, attr, path, inner: first.map(|_| rest.to_vec()) }),
            (Item::Block(block), _) if block.generated_name().is_some() => {
                found.extend(block.attr("for_each").map(|attr| Argument { decl, attr, path, inner: None }));
            }
            (_, [Step::Index(index), ..]) if *index as usize != number => {}
            (Item::Block(block), [Step::Index(_), rest @ ..] | rest) => {
                collect(decl, block.items().collect(), &path, rest, found);
            }
        }
    }
}

impl<'a> Argument<'a> {
    /// Puts a trigger on its value in the place of `entry`, for the instance `key` or else the resource's own.
    ///
    /// A copy would miss the next edit. So unless the value is a reference, it moves to the trigger and is read there.
    pub fn trigger(&self, tool: Tool, (list, entry): (Attr<'a>, &Expr), key: Option<&str>) -> Option<Fix> {
        let (mut value, mut path) = (self.attr.expr(), self.path.clone());
        let mut rest = self.inner.as_deref().unwrap_or_default();
        while let Some(inner) = rest.first().and_then(|step| value.entry(step.name()?)) {
            path.push(rest[0].clone());
            (value, rest) = (inner, &rest[1..]);
        }
        let (mut watched, mut patch) = (Watched::part(self.attr, value)?, Patch::default());
        let is_reference = value.traversal().is_some();
        if is_reference && !rest.is_empty() {
            watched.code =
                format!("try({}{}, null)", watched.code, rest.iter().map(Step::to_string).collect::<String>());
            path.extend_from_slice(std::mem::take(&mut rest));
        }
        if self.decl.facts().schema.and_then(|it| it.find(&dotted(&self.path))).is_some_and(|it| it.sensitive) {
            let gap = if watched.code.starts_with("<<") { "\n\t" } else { "" };
            watched.code = format!("sensitive({}{gap})", watched.code);
        }
        let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        watched.label = path.iter().rev().filter_map(|step| Some(step.name()?.as_str())).find(is_name)?.to_owned();
        let (holder, repetition) = watched.hold(&mut patch, tool, self.decl)?;
        if !is_reference {
            patch.replace_part(self.attr, value, &format!("{holder}{}.triggers_replace", repetition.own_index()));
        }
        let key = key.filter(|_| repetition.attr().is_some()).unwrap_or(repetition.own_index());
        let is_exact = self.inner.is_some() && rest.is_empty();
        let guess =
            if is_exact { String::new() } else { format!(" (any change of {} then replaces it)", spelt(&path)) };
        patch
            .replace_part(list, entry, &format!("{holder}{key}"))
            .fix(is_exact, format!("Trigger on a new {holder}{guess}"))
    }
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
            (
                "count = 2\n  ami   = var.v[count.index]",
                "aws_instance.vm[0].ami",
                "= var.v[count.index]\n",
                "[terraform_data.vm_ami[0]]",
            ),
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
    fn a_literal_gets_one_home() {
        let text = machine("ami = \"a\"", "self.ami")
            .text()
            .replace("  lifecycle {", "  lifecycle {\n    create_before_destroy = true\n");
        let fixed = Project::new(&text).fixed(RULE);
        assert_eq!(fixed.text().matches("\"a\"").count(), 1);
        assert!(fixed.text().contains("ami = terraform_data.vm_ami.triggers_replace\n"));
        assert_eq!(fixed.marks_of("cbd-inherited"), [""; 0]);
    }

    #[test]
    fn a_block_offers_each_argument_and_an_unset_one_offers_none() {
        let triggers = |entry| -> Vec<_> {
            let fixes = machine("ami = \"a\"", entry).finding(RULE).fixes;
            fixes
                .iter()
                .filter(|fix| !fix.safe)
                .filter_map(|fix| Some(fix.title.split_once(".vm_")?.1.split(' ').next()?.to_owned()))
                .collect()
        };
        assert_eq!(triggers("aws_instance.vm"), ["iops", "ami"]);
        assert_eq!(triggers("self.root_block_device"), ["iops"]);
        let unset = machine("ami = \"a\"", "self.tags").finding(RULE);
        assert!(unset.help.unwrap().contains("is not set") && unset.fixes.len() == 1);
    }

    #[test]
    fn a_computed_value_gets_a_postcondition() {
        let project = machine("ami = var.v", "aws_instance.vm.instance_state");
        assert!(project.finding(RULE).help.unwrap().contains("no trigger can watch it"));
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
