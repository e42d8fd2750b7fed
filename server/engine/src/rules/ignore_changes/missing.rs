mod bounds;

use crate::graph::{Node, Use};

use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Supposition, Written, written_arguments};

use crate::providers::hazards::{Scaler, SelfScaling, When};
use crate::rules::create_before_destroy::origin;
use crate::rules::fixes::ignore;
use crate::rules::shared::hazard::{Hazard, Outcome};
use crate::rules::shared::when::passes;
use crate::rules::{Report, Rule};
use crate::syntax::{Attr, Item, Location, Span};
use crate::values::{Given, Values, same_repetition};

pub(crate) const RULE: Rule = Rule::of_hazard("ignore-changes-missing", include_str!("missing.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |node, facts| {
        facts.is_some_and(|facts| !facts.scaled_by().is_empty() || !facts.self_scaling().is_empty())
            && node.decl.is_intact()
    },
    suppose: |_, node| Supposition::any(node, Action::Update),
    condition,
};

/// Something other than the configuration that sets a value.
struct Rival<'a> {
    attribute: &'a str,
    resets_if_omitted: bool,
    /// Nothing for a person who fills in a placeholder.
    name: Option<String>,
    location: Location,
    is_sure: bool,
    /// The nested block in which it applies, if not in the whole resource.
    within: Option<Span>,
}

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, values, Some(facts)) = (change.node, &change.tracer.values, change.facts) else { return };
    let is_reset =
        |attribute: &str| !node.decl.lifecycle().ignores(attribute) && change.drifts(attribute) == Answer::Yes;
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
            name: Some(format!("`{}`", origin::name(scaler, node))),
            location: used.location.clone(),
            is_sure: is_sure && (both_exist || (go_together && scaler.instance.id == node.instance.id)),
            within: None,
        })
    };
    users.filter_map(rival).collect()
}

fn switches<'a>(values: &Values, node: Node<'a>, row: &'a SelfScaling) -> Vec<Rival<'a>> {
    if row.when == When::FullVersion && !has_full_version(values, node, &row.attribute) {
        return Vec::new();
    }
    let name = match row.when {
        When::Placeholder => None,
        When::HasKey => Some("the autoscaler that its tags call in".to_owned()),
        _ => Some(format!("with `{}`, the service", row.switch)),
    };
    let parents = row.switch.rsplit_once('.').map(|(parent, _)| node.decl.written_at(parent)).unwrap_or_default();
    let rival = |switch: Item<'a>| {
        // A placeholder that is only the default of a root variable is there to be overridden.
        let given = if row.when == When::Placeholder { Given::Callers } else { Given::Defaults };
        let value = |attr: Attr<'_>| values.of(node.instance, attr.expr(), given);
        let is_on = match switch {
            Item::Attr(attr)
                if attr.name() == switch_name(row) && attr.file.is_json() && attr.text().starts_with(['{', '[']) =>
            {
                Some(true)
            }
            Item::Attr(attr) if attr.name() != switch_name(row) => None,
            Item::Attr(attr) => passes(row.when, &value(attr), row.value.as_deref()),
            Item::Block(block) if block.name() == "dynamic" => {
                block.attr("for_each").and_then(|attr| value(attr).entries().ok()).map(|entries| !entries.is_empty())
            }
            Item::Block(_) => Some(true),
        };
        let parent = parents.iter().map(|parent| parent.span()).find(|span| span.touches(switch.span().start));
        // A value that is not known is no sign of a placeholder, a tag or a controller.
        let is_on = is_on.or((!matches!(row.when, When::On | When::FullVersion)).then_some(false));
        (is_on != Some(false)).then(|| Rival {
            attribute: &row.attribute,
            resets_if_omitted: row.resets_if_omitted,
            name: name.clone(),
            location: switch.key(),
            is_sure: is_on.is_some(),
            within: parent.filter(|_| row.switch.split('.').next() == row.attribute.split('.').next()),
        })
    };
    let written = node.decl.written_at(&row.switch);
    if written.is_empty() && node.facts().resource.and_then(|facts| facts.default_value(&row.switch)) == Some("true") {
        let (attribute, resets_if_omitted, location) = (&*row.attribute, row.resets_if_omitted, node.decl.location());
        return vec![Rival { attribute, resets_if_omitted, name, location, is_sure: false, within: None }];
    }
    written.into_iter().filter_map(rival).collect()
}

/// A shorter version is a prefix that every upgrade still matches. Since 10, PostgreSQL's have two parts.
fn has_full_version(values: &Values, node: Node<'_>, attribute: &str) -> bool {
    let text = |name| values.of(node.instance, node.decl.attr(name)?.expr(), Given::Defaults).to_text().ok();
    let Some(version) = text(attribute) else { return false };
    let has_two_parts = text("engine").is_some_and(|engine| engine.contains("postgres")) && !version.starts_with("9.");
    version.split('.').count() >= if has_two_parts { 2 } else { 3 }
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
    // A value that is null under some condition is the usual way to step back while scaling is on.
    if change.is_supposed() && !rival.is_sure && !rival.resets_if_omitted && written.as_ref().is_some_and(may_be_absent)
    {
        return;
    }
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
    let changes = if happens == Answer::Yes { "changes" } else { "may change" };
    let (message, label) = match &rival.name {
        Some(name) => (
            format!("{name} {changes} `{attribute}` of `{address}`, and each apply then resets it to {reset}"),
            Some((rival.location.clone(), "this makes it change outside Terraform".to_owned())),
        ),
        None => (format!("an apply can put the placeholder in `{address}` back over the real `{attribute}`"), None),
    };
    (change.report(report, severity, Some(place), message))
        .all_related(label)
        .help(format!(
            "add `{attribute}` to `ignore_changes`{}",
            if attribute.ends_with("version") { ", or leave out its last part" } else { "" }
        ))
        .fix(|| ignore::fix(change.own()?.decl, attribute, span));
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
