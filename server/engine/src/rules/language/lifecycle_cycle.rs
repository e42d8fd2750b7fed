use crate::finding::Severity;
use crate::rules::{Context, Report, Rule};

pub(crate) const RULE: Rule = Rule::new("lifecycle-cycle", Severity::Error, include_str!("lifecycle_cycle.md"), check);

/// The message names no more steps than this.
const MAX_NAMED: usize = 12;

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (&instance, steps) in context.instances.iter().flat_map(|at| std::iter::repeat(at).zip(at.cycles())) {
        let Some((first, reference)) = steps.first().and_then(|(_, edge)| Some((edge, edge.reference?))) else {
            continue;
        };
        let name = |at: usize| steps[at % steps.len()].0.name_from(instance);
        let mut order: Vec<_> = (0..steps.len().min(MAX_NAMED)).map(|at| format!("`{}`", name(at))).collect();
        order.extend((steps.len() > MAX_NAMED).then(|| format!("{} more", steps.len() - MAX_NAMED)));
        let message = format!(
            "this reference in `{}` closes a dependency cycle, which fails with \"Cycle\": {} → `{}`; remove one of its steps",
            first.key.trim_start_matches("lifecycle."),
            order.join(" → "),
            name(0),
        );
        let places = steps.iter().enumerate().skip(1).map(|(at, (node, edge))| {
            let place = edge.reference.map_or_else(|| node.decl.location(), |reference| reference.location());
            (place, format!("step {}: `{}` depends on `{}`", at + 1, name(at), name(at + 1)))
        });
        report.at(reference.location(), message).all_related(places);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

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
