use crate::edit::Patch;
use crate::edit::text::{copied, has_comment};
use crate::finding::{Fix, Severity};
use crate::model::Dialect;
use crate::model::keys::Host;
use crate::rules::{Context, Report, Rule};
use crate::syntax::{Block, Item, Span};

pub(crate) const RULE: Rule =
    Rule::new("invalid-lifecycle-block", Severity::Error, include_str!("invalid_lifecycle_block.md"), check);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for owner in context.blocks() {
        match Host::of(owner.name()) {
            Some(host) => hosted(context, report, owner, host),
            None if owner.name() == "lifecycle" => {
                report
                    .at(owner.key(), "`lifecycle` cannot stand alone")
                    .help("put it inside the resource that it is for");
            }
            None => misplaced(report, owner, &format!("`{}`", owner.name())),
        }
        for inner in owner.items().filter_map(Item::block) {
            match (owner.name(), inner.name()) {
                ("resource" | "data" | "ephemeral", "_") => escaped(context, report, owner, inner),
                ("check", "data") => misplaced(report, inner, "a data source inside `check`"),
                ("resource" | "removed", "provisioner" | "connection") => {
                    misplaced(report, inner, &format!("`{}`", inner.name()))
                }
                _ => {}
            }
        }
    }
}

/// What is in a `_` block goes to the provider, whatever its name.
fn escaped(context: &Context<'_>, report: &mut Report<'_>, owner: Block<'_>, escape: Block<'_>) {
    let Some(decl) = context.module.declared_by(owner) else { return };
    let lacks = decl.facts().schema.is_some_and(|schema| schema.get("lifecycle").is_none());
    for block in escape.blocks("lifecycle").filter(|_| lacks) {
        let message = format!(
            "inside `_`, `lifecycle` goes to the provider, and `{}` has no such block",
            decl.address().type_name
        );
        report.graded(context.schema_severity(decl), block.key(), message).help("move it out of the `_` block").fix(
            || {
                let mut patch = Patch::default();
                let code = patch.take(escape, Item::Block(block));
                patch
                    .add_block(owner, &code)
                    .safe("Move lifecycle out of _")
                    .filter(|_| owner.blocks("lifecycle").next().is_none())
            },
        );
    }
}

fn misplaced(report: &mut Report<'_>, owner: Block<'_>, noun: &str) {
    for block in owner.blocks("lifecycle") {
        let only_preconditions = block.items().all(|item| item.block().is_some() && item.name() == "precondition");
        if owner.name() == "output" && only_preconditions {
            report
                .at(block.key(), "an output takes `precondition` directly, without `lifecycle` around it")
                .fix(|| merge(owner, block, owner, "Move the preconditions out of lifecycle"));
        } else {
            report.at(block.key(), format!("{noun} takes no `lifecycle` block")).fix(|| remove(owner, block));
        }
    }
}

fn hosted(context: &Context<'_>, report: &mut Report<'_>, owner: Block<'_>, host: Host) {
    let mut blocks = owner.blocks("lifecycle");
    let Some(first) = blocks.next() else { return };
    if !context.tool.may_have(host.since()) {
        let lack = context.tool.explain_lack(host.since());
        report.at(first.key(), format!("`lifecycle` in {} {lack}", host.noun())).fix(|| remove(owner, first));
        return;
    }
    // Terraform reads every one in a `removed` block.
    if host != Host::Removed || context.tool.dialect == Some(Dialect::OpenTofu) {
        for later in blocks {
            let place = if later.file.is_json() { later.file.locate(later.braces()) } else { later.key() };
            report
                .at(place, format!("{} takes only one `lifecycle` block", host.noun()))
                .help("merge this one into the first")
                .related(first.key(), "the first one")
                .fix(|| merge(owner, later, first, "Merge into the first lifecycle block"));
        }
    }
    for block in owner.blocks("lifecycle").filter(|block| block.label(0).is_some()) {
        let labels = Span { start: block.key().span.end, end: block.header().span.end };
        report
            .at(block.header(), "a `lifecycle` block takes no label")
            .fix(|| Patch::default().replace(block.file, labels, "").safe("Remove the label"));
    }
}

fn remove(owner: Block<'_>, block: Block<'_>) -> Option<Fix> {
    Patch::default()
        .remove(owner, Item::Block(block))
        .risky("Remove the block (what it was meant to do is then not done)")
}

/// Moves all that is in `block` to `target`, and removes it from `owner`.
fn merge<'a>(owner: Block<'a>, block: Block<'a>, target: Block<'a>, title: &str) -> Option<Fix> {
    let (text, braces) = (block.file.text(), block.braces());
    if !block.is_intact() || block.attrs().any(|attr| target.attr(attr.name()).is_some()) {
        return None;
    }
    let mut patch = Patch::default();
    let mut start = braces.start as usize + 1;
    // Each item takes the comments above it and the rest of its line along.
    for item in block.items() {
        let line_end = text[item.span().end as usize..].find('\n').map(|at| at + item.span().end as usize);
        let end = line_end.unwrap_or(text.len()).min(braces.end as usize - 1);
        let (first, last) = (end - text[start..end].trim_start().len(), start + text[start..end].trim_end().len());
        let code = copied(text, Span::new(first, last), 0);
        if item.block().is_some() {
            patch.add_block(target, &code)
        } else {
            patch.add_argument(target, &code)
        };
        start = end;
    }
    let loses_comment = has_comment(&text[start..braces.end as usize]);
    patch.remove(owner, Item::Block(block)).safe(title).filter(|_| !loses_comment)
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const RULE: &str = "invalid-lifecycle-block";

    #[test]
    fn merging_keeps_comments() {
        let project = Project::new(
            r#"
resource "terraform_data" "a" {
  lifecycle {
    prevent_destroy = true
  }

  lifecycle {
    # Set by the deploy job.
    ignore_changes = [input] # see the runbook
  }
}
"#,
        );
        let merged = "resource \"terraform_data\" \"a\" {\n  lifecycle {\n    prevent_destroy = true\n    # Set by the \
                      deploy job.\n    ignore_changes = [input] # see the runbook\n  }\n}\n";
        assert_eq!(project.fixed(RULE).text(), merged);
    }

    #[test]
    fn blocks_that_set_the_same_key_are_not_merged() {
        let text = "resource \"a_b\" \"c\" {\n  lifecycle { prevent_destroy = true }\n  lifecycle { prevent_destroy = false }\n}";
        assert_eq!(Project::new(text).finding(RULE).fixes, []);
    }

    #[test]
    fn an_output_gets_its_preconditions_directly() {
        let condition = "    precondition {\n      condition     = var.a\n      error_message = \"No.\"\n    }\n";
        let text =
            format!("variable \"a\" {{}}\noutput \"o\" {{\n  value = 1\n\n  lifecycle {{\n{condition}  }}\n}}\n");
        let fixed = Project::new(&text).fixed(RULE);
        assert!(fixed.marks().is_empty() && fixed.text().contains("precondition {"), "{}", fixed.text());
    }
}
