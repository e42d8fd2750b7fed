use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::collision;
use super::destroy_provisioner::runs_on_destroy;
use crate::edit::text::nested;
use crate::edit::{Patch, Side, fresh_address};
use crate::finding::{Fix, Severity};
use crate::graph::{Instance, Vertex};
use crate::model::keys::{FLAG, TERRAFORM_DATA};
use crate::model::{Decl, Kind, Repetition};
use crate::planner::supposed::PlannedChange;
use crate::providers::hazards::Machine;
use crate::rules::{Context, Report, Rule};
use crate::syntax::quote;
use crate::values::{Given, is_switch};

pub(crate) const RULE: Rule = Rule::new("cbd-health-gate", Severity::Hint, include_str!("health_gate.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let gated: Vec<_> = context.instances.iter().map(|_| OnceCell::new()).collect();
    for decl in context.flagged().filter(|&decl| !is_switch(decl)) {
        let Some((machine, flag)) =
            decl.facts().resource.and_then(|facts| facts.machine()).zip(decl.lifecycle().attr(FLAG))
        else {
            continue;
        };
        let is_exposed = context.nodes(decl).zip(&gated).any(|(node, gated)| {
            let is_fleet = context.values().size(node, Given::Nothing).len().is_none_or(|count| count > 1);
            is_fleet && !gated.get_or_init(|| behind_checks(node.instance)).contains(&node.vertex())
        });
        let tracer = &context.tracer;
        let collides = |node| {
            tracer.replacements(node).iter().any(|it| collision::happens(PlannedChange::supposed(tracer, node, it)))
        };
        if is_exposed && !context.nodes(decl).any(collides) {
            let address = decl.address();
            report
                .at(
                    flag.location(),
                    format!("the old machines of `{address}` go as soon as the new ones exist, healthy or not"),
                )
                .help("add a check that depends on the whole fleet: the old machines then stay until it passes")
                .fix(|| add_gate(decl, machine).filter(|_| context.tool.may_have(TERRAFORM_DATA)));
        }
    }
}

fn has_check(decl: Decl<'_>) -> bool {
    matches!(decl.kind(), Kind::Resource | Kind::Data)
        && (decl.nested("provisioner").any(|block| !runs_on_destroy(block))
            || decl.lifecycle().conditions().any(|block| block.name() == "postcondition"))
}

/// Each block with a check, here or in a calling module, and all that it depends on.
fn behind_checks(instance: Instance<'_>) -> FxHashSet<Vertex> {
    let modules = std::iter::once(instance).chain(instance.callers().map(|call| call.instance));
    let checks = modules
        .flat_map(|at| at.module.decls().filter(|&decl| has_check(decl)).map(move |decl| at.node(decl).vertex()));
    let mut pending: Vec<_> = checks.collect();
    let mut found: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(vertex) = pending.pop() {
        instance.graph.each_edge(vertex, &mut |edge| pending.extend(found.insert(edge.to).then_some(edge.to)));
    }
    found
}

fn add_gate(decl: Decl<'_>, machine: &Machine) -> Option<Fix> {
    let address = decl.address();
    let all = if let Repetition::ForEach(_) = decl.repetition() {
        format!("values({address})[*]")
    } else {
        format!("{address}[*]")
    };
    let gate = fresh_address(decl.module, "terraform_data", &format!("{}_ready", address.name));
    let command = quote("echo Replace this command with a health check of the new machines && exit 1");
    let addresses = machine
        .address
        .as_ref()
        .map(|read| format!("\n\n\tenvironment = {{\n\t\tADDRESSES = join(\" \", {all}.{read})\n\t}}"));
    let body = format!(
        "triggers_replace = {all}.id\n\n# The old machines stay until this exits with 0. A failure rolls nothing back.\n\
         provisioner \"local-exec\" {{\n\tcommand = {command}{}\n}}",
        addresses.unwrap_or_default()
    );
    Patch::default()
        .add_resource(Side::After, decl, &gate, Repetition::Single, &nested(&body))
        .risky(format!("Add the gate {gate} (every apply fails until you write its command)"))
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    fn fleet(repetition: &str) -> String {
        format!(
            "variable \"v\" {{}}\nresource \"aws_instance\" \"app\" {{\n  {repetition}\n\n  lifecycle {{\n    create_before_destroy = true\n  }}\n}}\n"
        )
    }

    #[test]
    fn only_a_fleet_without_a_check_is_reported() {
        let probe = "locals { ips = aws_instance.app[*].private_ip }\ndata \"http\" \"up\" {\n  url = local.ips[0]\n  lifecycle {\n    \
                     postcondition {\n      condition = self.status_code == 200\n      error_message = \"Down.\"\n    }\n  }\n}\n";
        for (text, expected) in [
            (fleet("count = var.v"), 1),
            (fleet("count = var.v ? 1 : 0"), 0),
            (fleet("ami = var.v"), 0),
            (fleet("count = 3") + probe, 0),
        ] {
            assert_eq!(Project::new(&text).marks_of("cbd-health-gate").len(), expected, "{text}");
        }
    }

    #[test]
    fn the_gate_follows_for_each() {
        let fixed = Project::new(&fleet("for_each = var.v")).fixed("cbd-health-gate");
        assert!(fixed.text().contains("triggers_replace = values(aws_instance.app)[*].id\n"), "{}", fixed.text());
        assert_eq!(fixed.marks(), [""; 0]);
    }
}
