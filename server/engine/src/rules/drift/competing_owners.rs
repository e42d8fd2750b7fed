mod identity;
mod rivals;

use crate::finding::Severity;
use crate::graph::Node;
use crate::model::Decl;
use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Supposition, Tracer, Written, written_arguments};
use crate::providers::hazards::{Share, SharedList};
use crate::rules::fixes::ignore;
use crate::rules::shared::hazard::{Hazard, Outcome};
use crate::rules::{Report, Rule};
use crate::syntax::{Attr, Item, Location};
use crate::values::{Given, is_switch, same_repetition};

pub(crate) const RULE: Rule = Rule::of_hazard("competing-owners", include_str!("competing_owners.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |node, facts| facts.is_some_and(|facts| facts.shared_lists().iter().any(|row| owns(node.decl, row))),
    suppose: |_, node| Supposition::any(node, Action::Update),
    condition,
};

/// Whether each apply sets the whole list to what this block says.
fn owns(decl: Decl<'_>, row: &SharedList) -> bool {
    let inline = row.inline_argument.as_deref().unwrap_or_default();
    match row.share {
        Share::Entry => false,
        Share::Whole => !decl.lifecycle().ignores_all(),
        Share::Inline if written_arguments(decl, inline).is_empty() => false,
        Share::Inline | Share::AlwaysInline => decl.is_intact() && !decl.lifecycle().ignores(inline),
    }
}

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, address, tracer) = (change.node, change.address(), change.tracer);
    let rows = change.facts.map_or(&[][..], |facts| facts.shared_lists());
    for row in rows.iter().filter(|row| owns(node.decl, row)) {
        let inline = row.inline_argument.as_deref();
        // Only a real plan shows that an owner takes entries away, and then only where the list is an argument.
        if !change.is_supposed() && inline.is_none_or(|inline| change.drifts(inline) == Answer::No) {
            continue;
        }
        let is_reset = || inline.map_or(Answer::Yes, |inline| sets(tracer, node, row, inline));
        let place = inline.and_then(|inline| node.decl.written_at(inline).first().map(|item| item.key()));
        let rivals = rivals::of(node, row).map(|(rival, link)| {
            let happens = coexist(tracer, node, rival, is_reset()).min(Answer::yes_or_maybe(link.sure));
            (happens, rival, link.location.clone())
        });
        let rivals: Vec<_> = rivals.filter(|(happens, ..)| *happens != Answer::No).collect();
        if let Some(&(happens, first, _)) = rivals.iter().rev().max_by_key(|(happens, ..)| *happens)
            && let Some(severity) = change.severity(happens, Outcome::Churn)
        {
            let (list, other) = (inline.unwrap_or(list_name(row)), first.name_from(node.instance));
            let label = |(_, rival, place): &(_, Node<'_>, Location)| {
                (place.clone(), format!("`{}` writes to the same list", rival.name_from(node.instance)))
            };
            let help = match (inline, &place) {
                (Some(_), Some(_)) => {
                    format!("move the entries of `{list}` to resources of their own and import them, or ignore it")
                }
                (Some(_), None) => format!("add `{list}` to `ignore_changes`: leaving it out means an empty list"),
                (None, _) => "merge the two into one resource, or use only resources that add one entry".to_owned(),
            };
            let at = place.as_ref().map_or(node.decl.location().span, |place| place.span);
            let message = format!("each apply of `{address}` resets its whole `{list}`, and so undoes `{other}`");
            (change.report(report, severity, place, message))
                .all_related(rivals.iter().map(label))
                .help(help)
                .fix(|| ignore::fix(change.own()?.decl, inline?, at));
        } else if row.share == Share::Whole {
            alone(change, row, report);
        }
    }
}

fn list_name(row: &SharedList) -> &str {
    row.list.rsplit('.').next().unwrap_or_default()
}

/// Whether the parent sets its inline list. An empty list counts, and a `dynamic` block without elements does not.
fn sets(tracer: &Tracer, node: Node<'_>, row: &SharedList, inline: &str) -> Answer {
    let value = |attr: Attr<'_>| tracer.values.of(node.instance, attr.expr(), Given::Defaults);
    let is_set = |item: Item<'_>| match item {
        Item::Attr(attr) if value(attr).is_null() => Answer::No,
        Item::Attr(attr) => {
            let is_written_out =
                attr.expr().traversal().is_none() && !tracer.written(node, &Written::plain(inline, attr)).nullable;
            Answer::yes_or_maybe(!value(attr).is_unknown() || is_written_out)
        }
        Item::Block(block) => match block.attr("for_each").filter(|_| block.name() == "dynamic") {
            Some(each) => value(each).entries().map_or(Answer::Maybe, |entries| Answer::yes_or_no(!entries.is_empty())),
            None => Answer::Yes,
        },
    };
    Answer::any(node.decl.written_at(inline).into_iter().map(is_set))
        .max(Answer::yes_or_no(row.share == Share::AlwaysInline))
}

/// Where inputs decide on both sides, they are taken to choose one way or the other.
fn coexist(tracer: &Tracer, owner: Node<'_>, rival: Node<'_>, is_reset: Answer) -> Answer {
    let is_neighbour = owner.instance.id == rival.instance.id;
    let exists = |node: Node<'_>| match tracer.values.exists(node, Given::Defaults) {
        None if is_neighbour => Answer::yes_or_maybe(tracer.values.size(node, Given::Defaults).len().is_some()),
        exists => exists.map_or(Answer::Maybe, Answer::yes_or_no),
    };
    match (exists(owner), exists(rival)) {
        (Answer::No, _) | (_, Answer::No) => Answer::No,
        _ if is_neighbour && same_repetition(rival.decl, owner.decl) => is_reset,
        (_, Answer::Maybe) if is_reset == Answer::Maybe => Answer::No,
        (Answer::Maybe, Answer::Maybe) => Answer::No,
        (owner, rival) => owner.min(rival).min(is_reset),
    }
}

/// An owner needs no other block to do harm: its own instances can compete, and so can the rest of the account.
fn alone(change: PlannedChange<'_, '_>, row: &SharedList, report: &mut Report<'_>) {
    let (node, address, values) = (change.node, change.address(), &change.tracer.values);
    let varies = |item: &Item<'_>| {
        let mut varies = false;
        item.each_reference(&mut |reference| varies |= matches!(reference.root.as_str(), "each" | "count"));
        varies
    };
    let selects = |item: &Item<'_>| {
        let name = item.effective_name();
        name == "region" || row.link_arguments.iter().chain(&row.key_arguments).any(|own| own == name)
    };
    let varying: Vec<_> = node.decl.arguments().filter(varies).collect();

    let has_own_provider = node.decl.attr("provider").is_some_and(|it| varies(&Item::Attr(it)));
    let is_repeated = !is_switch(node.decl) && !varying.is_empty();
    let Some(link) = row.link_arguments.first().and_then(|link| node.decl.attr(link)) else { return };
    if is_repeated
        && !varying.iter().any(selects)
        && !has_own_provider
        && values.size(node, Given::Defaults).len().is_none_or(|size| size > 1)
    {
        let Some(severity) = change.severity(change.does(Action::Update), Outcome::Churn) else { return };
        let message = format!(
            "the instances of `{address}` undo each other, because each resets the same whole `{}`",
            list_name(row)
        );
        (change.report(report, severity, Some(link.location()), message))
            .help("give all entries to one instance, or use a resource that adds one entry");
    } else if row
        .foreign_marker
        .as_deref()
        .is_some_and(|marker| change.tracer.origin(node, link).1.text().contains(marker))
    {
        let message = format!("`{address}` takes this policy away from everything else in the account that has it");
        (change.report(report, Severity::Hint, Some(link.location()), message))
            .help("attach it with the resource for one role, user or group");
    }
}
