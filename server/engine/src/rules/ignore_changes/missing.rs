mod bounds;

use crate::edit::Patch;
use crate::finding::Fix;
use crate::graph::{Node, Use};
use crate::model::Decl;
use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Supposition, Written, written_arguments};
use crate::providers::Type;
use crate::providers::hazards::{Scaler, SelfScaling};
use crate::rules::create_before_destroy::origin;
use crate::rules::shared::hazard::{Hazard, Outcome};
use crate::rules::{Report, Rule};
use crate::syntax::{Attr, Block, Item, Location, Span};
use crate::values::{Given, Values, same_repetition};

pub(crate) const RULE: Rule = Rule::of_hazard("ignore-changes-missing", include_str!("missing.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |decl, facts| {
        facts.is_some_and(|facts| !facts.scaled_by().is_empty() || !facts.self_scaling().is_empty()) && decl.is_intact()
    },
    suppose: |_, node| Supposition::any(node, Action::Update),
    condition,
};

/// Something other than the configuration that sets a value.
struct Rival<'a> {
    attribute: &'a str,
    resets_if_omitted: bool,
    name: String,
    location: Location,
    is_sure: bool,
    /// The nested block in which it applies, if not in the whole resource.
    within: Option<Span>,
}

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, values, Some(facts)) = (change.node, &change.tracer.values, change.facts) else { return };
    let is_reset = |attribute: &str| !node.decl.lifecycle().ignores(attribute) && change.reverts(attribute);
    let outside = facts.scaled_by().iter().filter(|row| is_reset(&row.attribute));
    let inside = facts.self_scaling().iter().filter(|row| is_reset(&row.attribute));
    let rivals =
        outside.flat_map(|row| scalers(values, node, row)).chain(inside.flat_map(|row| switches(values, node, row)));
    rivals.for_each(|rival| tell(change, report, &rival));
}

fn scalers<'a>(values: &Values, node: Node<'a>, row: &'a Scaler) -> Vec<Rival<'a>> {
    let users = node
        .users()
        .filter(|(user, used)| user.decl.address().type_name == row.scaler_type && used.is_at(&row.target_argument));
    let rival = |(scaler, used): (Node<'a>, &Use)| {
        let mut is_sure = used.sure;
        if let Some(argument) = &row.dimension_argument {
            let written = written_arguments(scaler.decl, argument).into_iter().next()?;
            let dimension = values.of(scaler.instance, written.attr.expr(), Given::Defaults);
            is_sure &= !dimension.is_unknown();
            let is_other = !dimension.is_unknown()
                && row.dimension_value.as_deref().is_some_and(|wanted| dimension.as_str() != Some(wanted));
            if is_other || dimension.is_null() {
                return None;
            }
        }
        if bounds::leave_no_room(values, scaler, node, &row.attribute) {
            return None;
        }
        let both_exist = [scaler, node].iter().all(|&block| values.exists(block, Given::Defaults) == Some(true));
        let go_together = scaler.decl.repetition().attr().is_none() || same_repetition(scaler.decl, node.decl);
        Some(Rival {
            attribute: &row.attribute,
            resets_if_omitted: row.resets_if_omitted,
            name: format!("`{}`", origin::name(scaler, node)),
            location: used.location.clone(),
            is_sure: is_sure && (both_exist || (go_together && scaler.instance.id == node.instance.id)),
            within: None,
        })
    };
    users.filter_map(rival).collect()
}

fn switches<'a>(values: &Values, node: Node<'a>, row: &'a SelfScaling) -> Vec<Rival<'a>> {
    let parents = row.switch.rsplit_once('.').map(|(parent, _)| node.decl.written_at(parent)).unwrap_or_default();
    let rival = |switch: Item<'a>| {
        let value = |attr: Attr<'_>| values.of(node.instance, attr.expr(), Given::Defaults);
        let is_on = match switch {
            Item::Attr(attr)
                if attr.name() == switch_name(row) && attr.file.is_json() && attr.text().starts_with(['{', '[']) =>
            {
                Some(true)
            }
            Item::Attr(attr) if attr.name() != switch_name(row) => None,
            Item::Attr(attr) => {
                Some(value(attr)).filter(|value| !value.is_unknown()).map(|value| value.to_bool() == Ok(true))
            }
            Item::Block(block) if block.name() == "dynamic" => {
                block.attr("for_each").and_then(|attr| value(attr).entries().ok()).map(|entries| !entries.is_empty())
            }
            Item::Block(_) => Some(true),
        };
        let parent = parents.iter().map(|parent| parent.span()).find(|span| span.touches(switch.span().start));
        (is_on != Some(false)).then(|| Rival {
            attribute: &row.attribute,
            resets_if_omitted: row.resets_if_omitted,
            name: format!("with `{}`, the service", row.switch),
            location: switch.key(),
            is_sure: is_on.is_some(),
            within: parent.filter(|_| row.switch.split('.').next() == row.attribute.split('.').next()),
        })
    };
    node.decl.written_at(&row.switch).into_iter().filter_map(rival).collect()
}

fn switch_name(row: &SelfScaling) -> &str {
    row.switch.rsplit('.').next().unwrap_or(&row.switch)
}

fn tell<'a>(change: PlannedChange<'_, 'a>, report: &mut Report<'_>, rival: &Rival<'a>) {
    let (node, decl, attribute) = (change.node, change.node.decl, rival.attribute);
    let is_set = |written: &Written<'_>| {
        rival.within.is_none_or(|span| span.touches(written.attr.span().start))
            && !change.tracer.values.of(node.instance, written.attr.expr(), Given::Defaults).is_null()
    };
    let written = written_arguments(decl, attribute).into_iter().find(is_set);
    let may_be_absent = |written: &Written<'a>| !written.is_whole() || change.tracer.written(node, written).nullable;
    let (place, reset, is_sure) = match &written {
        Some(written) => {
            (written.attr.location(), "the configured value", rival.resets_if_omitted || !may_be_absent(written))
        }
        None if rival.resets_if_omitted => (decl.location(), "its default, since it is left out", true),
        None => return,
    };
    // A real plan shows the reset, so it leaves no doubt.
    let is_sure = (is_sure && rival.is_sure) || !change.is_supposed();
    let happens = change.does(Action::Update).min(Answer::yes_or_maybe(is_sure));
    let Some(severity) = change.severity(happens, Outcome::SilentDamage) else { return };
    let (span, address) = (place.span, change.address());
    let message = format!("{} changes `{attribute}` of `{address}`, and each apply resets it to {reset}", rival.name);
    (change.report(report, severity, Some(place), message))
        .related(rival.location.clone(), "this makes it change outside Terraform")
        .help(format!("add `{attribute}` to `ignore_changes`"))
        .fix(|| ignore(change.own()?.decl, attribute, span));
}

/// Ignores the attribute in the nested blocks that surround `at`. A set can be ignored only as a whole.
fn ignore(decl: Decl<'_>, attribute: &str, at: Span) -> Option<Fix> {
    let (mut path, mut items, mut schema): (_, Vec<_>, _) =
        (String::new(), decl.arguments().collect(), decl.facts().schema);
    for name in attribute.split('.') {
        path += name;
        let member = schema.and_then(|schema| schema.get(name));
        let blocks: Vec<Block<'_>> =
            items.iter().filter(|item| item.effective_name() == name).filter_map(|item| item.block()).collect();
        let index = blocks.iter().position(|block| block.span().touches(at.start)).unwrap_or(0);
        match member.map(|member| &member.ty) {
            Some(Type::List(_)) if blocks.iter().any(|block| block.name() == "dynamic") => return None,
            Some(Type::List(item)) if item.object().is_some() => path += &format!("[{index}]."),
            Some(Type::Object(_)) => path.push('.'),
            _ => break,
        }
        (items, schema) =
            (blocks.get(index).into_iter().flat_map(|block| block.items()).collect(), member?.ty.object());
    }
    let path = path.trim_end_matches('.');
    Patch::default().ignore(decl, path).risky(format!("Ignore changes to {path} (editing it then has no effect)"))
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const RULE: &str = "ignore-changes-missing";

    fn table(body: &str, dimension: &str) -> Project {
        Project::new(&format!(
            "resource \"aws_dynamodb_table\" \"t\" {{\n  {body}\n}}\nresource \"aws_appautoscaling_target\" \"t\" {{\n  \
             resource_id = \"table/${{aws_dynamodb_table.t.name}}\"\n  scalable_dimension = \"dynamodb:{dimension}\"\n}}\n"
        ))
    }

    #[test]
    fn only_the_scaled_dimension_counts() {
        let both = "read_capacity = 5\n  write_capacity = 6";
        assert_eq!(table(both, "table:WriteCapacityUnits").marks_of(RULE), ["warning: write_capacity = 6"]);
        assert_eq!(table("read_capacity = 5", "table:WriteCapacityUnits").marks(), [""; 0]);
    }

    #[test]
    fn equal_bounds_scale_nothing_unless_they_differ_from_the_configured_value() {
        let pinned = "table:ReadCapacityUnits\"\n  min_capacity = \"5\"\n  max_capacity = \"5";
        assert_eq!(table("read_capacity = 5", pinned).marks(), [""; 0]);
        assert_eq!(table("read_capacity = 2", pinned).marks_of(RULE), ["warning: read_capacity = 2"]);
    }

    #[test]
    fn the_bounds_of_a_scaler_replace_those_of_what_it_scales() {
        let schedule = |size: i32| {
            let rest =
                format!("autoscaling_group_name = aws_autoscaling_group.g.name\nmin_size = {size}\nmax_size = {size}");
            format!("resource \"aws_autoscaling_schedule\" \"s\" {{\n{rest}\n}}\n")
        };
        let steps = "resource \"aws_ecs_capacity_provider\" \"p\" {\nauto_scaling_group_provider {\n\
                     auto_scaling_group_arn = aws_autoscaling_group.g.arn\nmanaged_scaling {\nstatus = \"ENABLED\"\n\
                     minimum_scaling_step_size = 1\nmaximum_scaling_step_size = 1\n}\n}\n}\n";
        let cases = [
            (1, &*schedule(0), 1),
            (1, &schedule(1), 0),
            (1, &schedule(-1), 0),
            (5, &schedule(-1), 1),
            (1, steps, 0),
            (5, steps, 1),
        ];
        for (most, scaler, findings) in cases {
            let text = format!(
                "resource \"aws_autoscaling_group\" \"g\" {{\nmin_size = 1\nmax_size = {most}\ndesired_capacity = 1\n}}\n{scaler}"
            );
            assert_eq!(Project::new(&text).marks_of(RULE).len(), findings, "{text}");
        }
    }

    #[test]
    fn a_set_is_ignored_as_a_whole() {
        let fixed =
            table("global_secondary_index {\n    read_capacity = 5\n  }", "index:ReadCapacityUnits").fixed(RULE);
        assert!(fixed.text().contains("ignore_changes = [global_secondary_index]"), "{}", fixed.text());
    }

    #[test]
    fn a_switch_applies_to_its_own_block() {
        let project = Project::new(
            "resource \"google_container_cluster\" \"c\" {\n  node_pool {\n    node_count = 1\n  }\n  \
             node_pool {\n    node_count = 2\n    autoscaling {}\n  }\n}\n",
        );
        assert_eq!(project.marks_of(RULE), ["warning: node_count = 2"]);
        assert!(project.fixed(RULE).text().contains("ignore_changes = [node_pool[1].node_count]"));
    }

    #[test]
    fn a_count_that_is_null_while_scaling_is_right() {
        let text = "variable \"auto\" { default = true }\nresource \"azurerm_kubernetes_cluster_node_pool\" \"p\" {\n  \
                    auto_scaling_enabled = var.auto\n  node_count = var.auto ? null : 3\n}\n";
        assert_eq!(Project::new(text).marks(), [""; 0]);
    }
}
