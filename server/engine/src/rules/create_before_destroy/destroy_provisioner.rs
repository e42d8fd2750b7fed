use std::collections::BTreeSet;

use super::origin;
use crate::edit::text::{copied_with, nested};
use crate::edit::{Patch, Side, fresh_address};
use crate::finding::Fix;
use crate::graph::Node;
use crate::model::keys::TERRAFORM_DATA;
use crate::planner::Action;
use crate::planner::supposed::{PlannedChange, Supposition};
use crate::rules::shared::hazard::{Hazard, Outcome, will};
use crate::rules::{Report, Rule};
use crate::syntax::{Block, Item, Step};

pub(crate) const RULE: Rule =
    Rule::of_hazard("cbd-destroy-provisioner", include_str!("destroy_provisioner.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |node, _| node.decl.blocks().any(|block| block.blocks("provisioner").any(runs_on_destroy)),
    suppose: |_, node| if node.flag().holds() { Supposition::any(node, Action::Replace) } else { Vec::new() },
    condition,
};

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, happens) = (change.node, change.does(Action::Replace).min(change.creates_first()));
    let Some(severity) = change.severity(happens, Outcome::SilentDamage) else { return };
    let help = match is_flagged_with_its_module(node) {
        true => "all of the module inherits the setting, so depend on its outputs instead, or move the provisioner out",
        false => "move the provisioner to a `terraform_data` that is replaced with the resource",
    };
    for provisioner in node.decl.nested("provisioner").filter(|&block| runs_on_destroy(block)) {
        let (address, will) = (change.address(), will(happens));
        let message = format!("replacing `{address}` {will} silently skip its destroy-time provisioner");
        (change.report(report, severity, Some(provisioner.header()), message))
            .help(help)
            .all_related(origin::places(node))
            .fix(|| move_provisioners(change.own()?));
    }
}

/// Something with the flag depends on the whole module, so a new resource there would inherit it too.
fn is_flagged_with_its_module(node: Node<'_>) -> bool {
    node.instance.caller().is_some_and(|call| call.flag().holds())
}

pub(crate) fn runs_on_destroy(provisioner: Block<'_>) -> bool {
    provisioner.attr("when").is_some_and(|when| when.text().trim_matches('"') == "destroy")
}

/// The new resource keeps in its `input` what the provisioners read from `self`.
fn move_provisioners(Node { instance, decl }: Node<'_>) -> Option<Fix> {
    let (owner, schema) = (decl.block()?, decl.facts().schema);
    let can_move = decl.module.tool_under(&[instance.graph.root().module]).may_have(TERRAFORM_DATA)
        && !instance.graph.instances_of(&decl.module.dir).any(|call| is_flagged_with_its_module(call.node(decl)))
        && decl.blocks().count() == 1
        && schema.is_none_or(|schema| schema.get("id").is_some());
    let moved: Vec<_> = owner.blocks("provisioner").filter(|&block| runs_on_destroy(block)).collect();
    let connections = owner
        .blocks("connection")
        .filter(|_| moved.iter().any(|block| block.label(0).is_some_and(|kind| kind != "local-exec")));
    let (mut patch, mut read, mut blocks) = (Patch::default(), BTreeSet::new(), Vec::new());
    for block in connections.chain(moved.iter().copied()) {
        let mut selves = Vec::new();
        Item::Block(block)
            .each_reference(&mut |reference| selves.extend((reference.root == "self").then_some(reference)));
        for reference in &selves {
            let Some(Step::Attribute(name)) = reference.steps.first() else { return None };
            // `output` would show a sensitive value in later plans.
            read.insert(
                Some(name).filter(|name| {
                    !schema.and_then(|schema| schema.get(name)).is_some_and(|member| member.sensitive)
                })?,
            );
        }
        let after_self = selves.iter().map(|reference| (reference.span.start as usize + "self".len(), ".input"));
        blocks.push(copied_with(block.file.text(), block.span(), after_self));
    }
    for &block in &moved {
        patch.remove(owner, Item::Block(block));
    }
    let instance = format!("{}{}", decl.address(), decl.repetition().own_index());
    let input: Vec<_> = read.iter().map(|name| format!("\t{name} = {instance}.{name}\n")).collect();
    let input = Some(format!("input = {{\n{}}}", input.concat())).filter(|_| !read.is_empty());
    let parts: Vec<_> = [format!("triggers_replace = {instance}.id")].into_iter().chain(input).chain(blocks).collect();
    let address = fresh_address(decl.module, "terraform_data", &format!("{}_cleanup", decl.address().name));
    patch.add_resource(Side::After, decl, &address, decl.repetition(), &nested(&parts.join("\n\n")));
    patch
        .risky(format!("Move it to a new {address} (it then runs on each replacement, before the new object exists)"))
        .filter(|_| can_move)
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn it_is_not_moved_within_a_module_that_inherits_as_a_whole() {
        for (dependency, fixes) in [("module.m", 0), ("module.m.id", 1)] {
            let project = Project::new(&format!(
                "module \"m\" {{\n  source = \"./m\"\n}}\nresource \"terraform_data\" \"user\" {{\n  input = {dependency}\n  \
                 lifecycle {{ create_before_destroy = true }}\n}}\n# file: m/main.tf\n\
                 output \"id\" {{ value = terraform_data.a.id }}\nresource \"terraform_data\" \"a\" {{\n  \
                 provisioner \"local-exec\" {{\n    when = destroy\n  }}\n}}\n"
            ));
            let found = project.findings().into_iter().find(|finding| finding.rule == "cbd-destroy-provisioner");
            assert_eq!(found.unwrap().fixes.len(), fixes, "{dependency}");
        }
    }

    #[test]
    fn the_provisioner_moves_with_its_connection_and_what_it_reads() {
        let project = Project::new(
            r#"
locals { n = 1 }

resource "aws_instance" "node" {
  count = local.n

  connection {
    host = self.private_ip
  }

  provisioner "remote-exec" {
    when   = destroy # drain first
    inline = ["leave ${self.id} ${count.index}"]
  }

  lifecycle {
    create_before_destroy = true
  }
}
"#,
        );
        let moved = r#"
resource "terraform_data" "node_cleanup" {
  count = local.n

  triggers_replace = aws_instance.node[count.index].id

  input = {
    id         = aws_instance.node[count.index].id
    private_ip = aws_instance.node[count.index].private_ip
  }

  connection {
    host = self.input.private_ip
  }

  provisioner "remote-exec" {
    when   = destroy # drain first
    inline = ["leave ${self.input.id} ${count.index}"]
  }
}
"#;
        let fixed = project.fixed("cbd-destroy-provisioner");
        assert!(fixed.text().ends_with(moved), "{}", fixed.text());
        assert_eq!(fixed.marks(), [""; 0]);
    }
}
