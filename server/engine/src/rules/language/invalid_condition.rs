use crate::edit::Patch;
use crate::eval::Type;
use crate::finding::{Fix, Severity};
use crate::graph::Node;
use crate::model::{Address, Decl, Kind, is_override};
use crate::rules::shared::words::{did_you_mean, listed, suggestion};
use crate::rules::{Context, Report, Rule};
use crate::syntax::{Attr, Block, Item, Reference, Step};
use crate::values::Given;

pub(crate) const RULE: Rule =
    Rule::new("invalid-condition", Severity::Error, include_str!("invalid_condition.md"), check);

const ARGUMENTS: [&str; 2] = ["condition", "error_message"];

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, block) in context.conditions() {
        if is_override(block.file) {
            let message = format!("an override file cannot hold a `{}`", block.name());
            report
                .at(block.key(), message)
                .help("move it to the original block")
                .related(decl.location(), "the original block");
        }
        shape(report, block, &ARGUMENTS, &ARGUMENTS);
        for attr in block.attrs().filter(|attr| ARGUMENTS.contains(&attr.name()) && !attr.is_broken()) {
            attr.references().for_each(|reference| own_object(report, decl, block, reference));
            if attr.name() == "condition" {
                result(context, report, decl, attr);
            } else {
                message(context, report, decl, attr);
            }
        }
    }
    for output in context.blocks().filter(|block| block.name() == "output") {
        for block in output.blocks("postcondition") {
            report
                .at(block.key(), "an output takes only a `precondition`")
                .fix(|| Patch::default().rename(Item::Block(block), "precondition").safe("Change to precondition"));
        }
    }
}

/// Checks that a block has no label, all that is `required` and nothing that is not `allowed`.
pub(crate) fn shape(report: &mut Report<'_>, block: Block<'_>, required: &[&str], allowed: &[&str]) {
    let kind = block.name();
    if block.label(0).is_some() {
        report.at(block.header(), format!("`{kind}` takes no label"));
    }
    let mut absent: Vec<_> = allowed.iter().copied().filter(|name| block.attr(name).is_none()).collect();
    for item in block.items().filter(|item| item.block().is_some() || !allowed.contains(&item.name())) {
        let name = item.name();
        let completes = || absent.iter().copied().find(|full| full.ends_with(&format!("_{name}")));
        let meant = suggestion(name, absent.iter().copied()).or_else(completes).filter(|_| item.attr().is_some());
        absent.retain(|&name| Some(name) != meant);
        report
            .at(item.key(), format!("`{kind}` takes no `{name}`{}", did_you_mean(meant)))
            .fix(|| Patch::default().rename(item, meant?).safe(format!("Change to {}", meant?)));
    }
    absent.retain(|name| required.contains(name));
    if block.is_intact() && !absent.is_empty() {
        report.at(block.key(), format!("`{kind}` needs {}", listed(absent, 2)));
    }
}

fn own_object(report: &mut Report<'_>, decl: Decl<'_>, block: Block<'_>, reference: Reference<'_>) {
    let is_after = block.name() == "postcondition";
    if decl.is_named_by(reference) && decl.kind() != Kind::Output {
        let advice = if is_after { "write `self`" } else { "use `self` in a `postcondition`" };
        let message = format!("a condition of `{}` cannot name it by address", decl.address());
        report.at(reference.location(), message).help(advice).fix(|| write_self(decl, reference).filter(|_| is_after));
    } else if reference.root == "self" && !is_after {
        let message = "`self` exists only in a `postcondition`: before that, there is no object";
        report.at(reference.location(), message).fix(|| {
            let title = "Make it a postcondition (it is then checked after the change)";
            Patch::default()
                .rename(Item::Block(block), "postcondition")
                .risky(title)
                .filter(|_| decl.kind() != Kind::Output)
        });
    }
}

pub(super) fn write_self(decl: Decl<'_>, reference: Reference<'_>) -> Option<Fix> {
    let (_, rest) = Address::of_reference(reference)?;
    let (mut span, text) = (reference.span, reference.file.text());
    let own_index = decl.repetition().own_index();
    if !own_index.is_empty() {
        text[span.end as usize..].strip_prefix(own_index).filter(|_| rest.is_empty())?;
        span.end += own_index.len() as u32;
    }
    let code = format!("self{}", rest.iter().map(Step::to_string).collect::<String>());
    Patch::default().replace(reference.file, span, &code).safe("Write self")
}

fn result<'a>(context: &Context<'a>, report: &mut Report<'_>, decl: Decl<'a>, attr: Attr<'a>) {
    let place = attr.file.locate(attr.value_span());
    if attr.references().next().is_none() {
        let help = if attr.file.is_json() {
            "in JSON, write the expression inside `${…}`"
        } else {
            "test a variable or an attribute"
        };
        report.at(place, "a condition must refer to something in the configuration").help(help);
        return;
    }
    let is_no_bool = declared_type(decl, attr).is_some_and(|ty| !matches!(ty, Type::Bool | Type::String | Type::Any));
    for node in context.nodes(decl) {
        let value = context.values().of(node.instance, attr.expr(), Given::Callers);
        let is_planned = || context.instance_severity(node) == Severity::Error;
        let message = match value.to_bool() {
            _ if is_no_bool => "a condition must give `true` or `false`",
            Err(_) if !value.is_unknown() && is_planned() => "a condition must give `true` or `false`",
            Ok(false) if is_planned() => {
                "this condition is false whatever the root module's variables are, so every plan fails"
            }
            _ => continue,
        };
        fails_in(context, report, node, attr, message);
    }
}

fn message<'a>(context: &Context<'a>, report: &mut Report<'_>, decl: Decl<'a>, attr: Attr<'a>) {
    let is_collection =
        declared_type(decl, attr).is_some_and(|ty| !matches!(ty, Type::Bool | Type::Number | Type::String | Type::Any));
    for node in context.nodes(decl) {
        let value = context.values().of(node.instance, attr.expr(), Given::Callers);
        let is_no_text = !value.is_unknown() && value.to_text().is_err();
        if is_collection || (is_no_text && context.instance_severity(node) == Severity::Error) {
            fails_in(context, report, node, attr, "`error_message` must give a string, even while the condition holds");
        }
    }
}

fn fails_in(context: &Context<'_>, report: &mut Report<'_>, node: Node<'_>, attr: Attr<'_>, message: &str) {
    let call = node.instance.caller().map(|call| (call.decl.location(), "with the arguments of this call".to_owned()));
    report.graded(context.instance_severity(node), attr.file.locate(attr.value_span()), message).all_related(call);
}

/// The type of the variable, if that is all the value is.
fn declared_type(decl: Decl<'_>, attr: Attr<'_>) -> Option<Type> {
    let (root, steps) = attr.expr().unwrapped().path()?;
    let (variable, _) = (decl.module.resolve_path(root, &steps))
        .filter(|(found, rest)| found.kind() == Kind::Variable && rest.is_empty())?;
    Some(Type::from_constraint(variable.attr("type")?.expr()))
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const RULE: &str = "invalid-condition";

    fn checked(head: &str, kind: &str, body: &str) -> Project {
        Project::new(&format!(
            "variable \"n\" {{\n  type    = number\n  default = 1\n}}\nlocals {{ zone = \"a\" }}\n\
             resource \"terraform_data\" \"a\" {{\n  {head}\n\n  lifecycle {{\n    {kind} {{\n      {body}\n    }}\n  }}\n}}\n"
        ))
    }

    fn condition(code: &str) -> String {
        format!("condition     = {code}\n      error_message = \"No.\"")
    }

    #[test]
    fn the_result_must_be_able_to_be_true() {
        for (head, code, expected) in [
            ("", "var.n", 1),
            ("", "local.zone", 1),
            ("", "local.zone == \"b\"", 1),
            ("count = var.n", "local.zone == \"b\"", 0),
            ("", "var.n > 1", 0),
        ] {
            assert_eq!(checked(head, "precondition", &condition(code)).marks_of(RULE).len(), expected, "{code}");
        }
    }

    #[test]
    fn a_wrong_type_is_an_error_only_where_an_instance_is_planned() {
        for (head, expected) in
            [("count = 1", "error: var.n"), ("count = 0", "warning: var.n"), ("count = var.n", "warning: var.n")]
        {
            assert_eq!(checked(head, "precondition", &condition("var.n")).marks_of(RULE), [expected]);
        }
    }

    #[test]
    fn the_message_must_be_a_string() {
        for (head, code, expected) in [
            ("", "[local.zone]", 1),
            ("", "null", 1),
            ("count = 0", "null", 0),
            ("", "var.n", 0),
            ("", "var.n > 0 ? \"No.\" : null", 0),
        ] {
            let body = format!("condition = var.n > 0\n      error_message = {code}");
            assert_eq!(checked(head, "precondition", &body).marks_of(RULE).len(), expected, "{code}");
        }
    }

    #[test]
    fn the_own_address_becomes_self() {
        for (head, own) in [("", "terraform_data.a"), ("count = 2", "terraform_data.a[count.index]")] {
            let fixed = checked(head, "postcondition", &condition(&format!("{own}.id != \"\""))).fixed(RULE);
            assert_eq!(fixed.text(), checked(head, "postcondition", &condition("self.id != \"\"")).text());
        }
    }

    #[test]
    fn a_shortened_name_is_completed() {
        let fixed =
            checked("input = 1", "precondition", "condition = var.n > 0\n      message   = \"No.\"").fixed(RULE);
        assert_eq!(fixed.text(), checked("input = 1", "precondition", &condition("var.n > 0")).text());
    }
}
