use super::invalid_condition::write_self;
use crate::finding::Severity;
use crate::graph::{Instance, Node};
use crate::planner::Plan;
use crate::rules::{Context, Report, Rule};
use crate::syntax::Item;
use crate::values::{Given, is_switch};

pub(crate) const RULE: Rule =
    Rule::new("lifecycle-cycle", Severity::Error, include_str!("lifecycle_cycle.md"), |context, report| {
        // A module's own cycles are the same in each of its calls.
        check(context.instances[0], report);
        let repeated = context.typed.iter().filter(|(decl, _)| decl.repetition().attr().is_some());
        repeated.flat_map(|&(decl, _)| context.nodes(decl)).for_each(|node| among_instances(context, node, report));
    })
    .on_change(check_plan);

/// The message names no more steps than this.
const MAX_NAMED: usize = 6;

fn check_plan(plan: &Plan<'_>, report: &mut Report<'_>) {
    let graph = plan.root.graph;
    let own = graph.modules().filter(|module| !module.folder.downloaded && !plan.is_real);
    own.filter_map(|module| graph.instances_of(&module.dir).next()).for_each(|instance| check(instance, report));
}

fn check(instance: Instance<'_>, report: &mut Report<'_>) {
    for steps in instance.cycles() {
        let Some((first, reference)) = steps.first().and_then(|(node, edge)| Some((*node, edge.reference?))) else {
            continue;
        };
        let name = |at: usize| steps[at % steps.len()].0.name_from(instance);
        let mut order: Vec<_> = (0..steps.len().min(MAX_NAMED)).map(|at| format!("`{}`", name(at))).collect();
        order.extend((steps.len() > MAX_NAMED).then(|| format!("{} more", steps.len() - MAX_NAMED)));
        let message = format!("every plan fails with \"Cycle\": {} → `{}`", order.join(" → "), name(0));
        let places = steps.iter().enumerate().skip(1).map(|(at, (node, edge))| {
            let place = edge.reference.map_or_else(|| node.decl.location(), |reference| reference.location());
            (place, format!("step {}: `{}` depends on `{}`", at + 1, name(at), name(at + 1)))
        });
        let block = first.instance.caller().filter(|_| first.instance.id != instance.id).unwrap_or(first);
        let draft = report.at(reference.location(), message).about(block.decl.address());
        draft.help("remove one of these references").all_related(places);
    }
}

/// A provisioner that names its own block with no written key depends on every instance of it, and so on its siblings.
fn among_instances(context: &Context<'_>, node: Node<'_>, report: &mut Report<'_>) {
    let (decl, mut own) = (node.decl, Vec::new());
    for block in decl.nested("connection").chain(decl.nested("provisioner")) {
        Item::Block(block)
            .each_reference(&mut |it| own.extend((decl.is_named_by(it) && it.steps.len() == 1).then_some(it)));
    }
    let size = |given| context.values().size(node, given).len();
    for reference in own {
        let severity = match (size(Given::Callers), size(Given::Defaults)) {
            (Some(..2), _) => return,
            (Some(_), _) => context.instance_severity(node),
            _ if is_switch(decl) => return,
            (None, Some(..2)) => Severity::Hint,
            (None, _) => Severity::Warning,
        };
        let message = format!(
            "from two instances on, every plan fails with \"Cycle\": each `{}` waits for all the others",
            decl.address()
        );
        (report.graded(severity, reference.location(), message))
            .holds_in(node)
            .help("write `self`, or move the provisioner to a `terraform_data`")
            .fix(|| write_self(decl, reference));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn any_cycle_is_reported_once_in_the_outermost_module() {
        let call = |name, needs| format!("module \"{name}\" {{\n  source = \"./m\"\n  in     = {needs}\n}}\n");
        let module = |out| format!("# file: m/main.tf\nvariable \"in\" {{}}\noutput \"out\" {{ value = {out} }}\n");
        let exchange = call("a", "module.b.out") + &call("b", "module.a.out");
        let knot = "locals {\n  x = local.y\n  y = [local.x, var.in]\n}\n";
        for (text, expected) in [
            (exchange.clone() + &module("var.in"), &["error: module.b.out"][..]),
            (exchange + &module("1"), &[]),
            (call("a", "1") + &call("b", "module.a.out") + &module("local.x") + knot, &["error: local.y"]),
        ] {
            assert_eq!(Project::new(&text).marks_of("lifecycle-cycle"), expected, "{text}");
        }
    }

    #[test]
    fn a_cycle_through_a_module_is_told_in_order() {
        let project = Project::new(
            r#"
resource "a_b" "first" {
  lifecycle { replace_triggered_by = [a_b.second] }
}
resource "a_b" "second" { x = module.m.out }
module "m" {
  source = "./m"
  in     = a_b.first.id
}
# file: m/main.tf
variable "in" {}
output "out" { value = var.in }
"#,
        );
        let finding = project.finding("lifecycle-cycle");
        let order = "`a_b.first` → `a_b.second` → `module.m.output.out` → `module.m.var.in` → `a_b.first`";
        assert!(finding.message.contains(order), "{}", finding.message);
        assert_eq!(finding.related.len(), 3);
    }
}
