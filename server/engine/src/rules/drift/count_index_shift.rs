use crate::eval::{SequenceKind, Type, Value};
use crate::graph::Node;
use crate::model::{Decl, Kind, Repetition};
use crate::planner::Action;
use crate::planner::supposed::{Answer, PlannedChange, Supposition, Tracer, Weight, Written};
use crate::rules::shared::hazard::{Hazard, Outcome};
use crate::rules::{Report, Rule};
use crate::syntax::Attr;
use crate::syntax::expr::{Access, Expr, ExprKind};
use crate::values::Given;

pub(crate) const RULE: Rule = Rule::of_hazard("count-index-shift", include_str!("count_index_shift.md"), HAZARD);

const HAZARD: Hazard = Hazard {
    concerns: |node, facts| facts.is_some() && node.decl.repetition().attr().is_some(),
    suppose: |tracer, node| match numbered_list(tracer, node) {
        Some(_) => Supposition::any(node, Action::Replace),
        None => Vec::new(),
    },
    condition,
};

fn condition(change: PlannedChange<'_, '_>, report: &mut Report<'_>) {
    let (node, tracer) = (change.node, change.tracer);
    let Some((list, repeated)) = numbered_list(tracer, node).zip(node.decl.repetition().attr()) else { return };
    let is_costly = change.facts.is_some_and(|facts| facts.stateful().is_some() || facts.machine().is_some());
    // A list that is short today is worth a word only where a replacement would hurt.
    let size = || tracer.values.size(node, if is_costly { Given::Nothing } else { Given::Defaults });
    let is_short = || size().len().is_some_and(|size| size < 2);
    let reads_element = |written: &Written<'_>| match node.decl.repetition() {
        Repetition::Count(_) => reads_at_index(written.attr, &list),
        _ => written.attr.references().any(|it| it.to_string().starts_with("each.value")),
    };
    for cause in tracer.forcing(node, reads_element).iter().filter(|cause| cause.weight == Weight::Sure) {
        // Nobody edits a list that other resources compute.
        let shifts =
            change.shifts(cause.path()) && !(change.is_supposed() && (cause.inputs.is_computed() || is_short()));
        let happens = Answer::yes_or_no(shifts).and(|| change.does(Action::Replace));
        let outcome = if is_costly || !change.is_supposed() { Outcome::Churn } else { Outcome::Doubtful };
        let Some(severity) = change.severity(happens, outcome) else { continue };
        let message = match change.is_supposed() {
            true => {
                format!("removing or inserting a list element replaces every later instance of `{}`", change.address())
            }
            false => format!(
                "`{}` {} only because the elements of its list have shifted",
                change.address(),
                Action::Replace.verb(happens == Answer::Yes)
            ),
        };
        (change.report(report, severity, Some(repeated.location()), message))
            .related(
                cause.location.clone(),
                format!("each then gets its neighbour's `{}`, which replaces it", cause.path()),
            )
            .help("use `for_each` with the elements as keys, and a `moved` block for each instance");
    }
}

/// The references of the list whose positions are the instance keys.
///
/// A list of other resources is left out, since the shift starts with those.
fn numbered_list(tracer: &Tracer, node: Node<'_>) -> Option<Vec<String>> {
    let (home, attr) = tracer.origin(node, node.decl.repetition().attr()?);
    // Searching is far cheaper than parsing.
    let naming = |word| attr.text().contains(word).then(|| attr.expr());
    let list = match node.decl.repetition() {
        Repetition::Count(_) => counted(naming("length")?).filter(|_| home.instance.id == node.instance.id)?,
        _ => keyed_by_position(naming("=>")?).filter(|list| is_list(tracer, home, attr, list))?,
    };
    let mut named = attr.references_in(list).filter_map(|reference| home.instance.resolve(reference));
    (!named.any(|(named, _)| named.is_resource())).then(|| attr.references_in(list).map(|it| it.to_string()).collect())
}

/// The `LIST` of `length(LIST)`, which may be a result of a conditional.
fn counted(count: &Expr) -> Option<&Expr> {
    match &count.unwrapped().kind {
        ExprKind::Call { name, arguments, .. } if **name == "length" => arguments.first(),
        ExprKind::Conditional(parts) => parts[1..].iter().find_map(counted),
        _ => None,
    }
}

/// The `LIST` of `{ for i, element in LIST : i => element }`.
fn keyed_by_position(map: &Expr) -> Option<&Expr> {
    match &map.unwrapped().kind {
        ExprKind::Conditional(parts) => parts[1..].iter().find_map(keyed_by_position),
        ExprKind::For(tree) => {
            let key = match &tree.key.as_ref()?.unwrapped().kind {
                ExprKind::Call { name, arguments, .. } if **name == "tostring" => &arguments.first()?.kind,
                key => key,
            };
            matches!(key, ExprKind::Variable(name) if tree.over.key.as_ref() == Some(name))
                .then_some(&tree.over.collection)
        }
        _ => None,
    }
}

/// Over a map or a set, the first name of a `for` is no position.
fn is_list<'a>(tracer: &Tracer, node: Node<'a>, attr: Attr<'a>, list: &Expr) -> bool {
    let named =
        attr.references_in(list).next().and_then(|it| node.instance.resolve(it)).filter(|_| list.traversal().is_some());
    let named = named.filter(|(_, rest)| rest.is_empty()).map(|(named, _)| named.decl);
    let declared = named.filter(|named| named.kind() == Kind::Variable).and_then(|variable| variable.attr("type"));
    let local = named.filter(|named| named.kind() == Kind::Local && list.path().is_some()).and_then(Decl::value);
    if is_plainly_keyed(local.map_or(list, Attr::expr)) {
        return false;
    }
    match (declared, &list.unwrapped().kind) {
        (Some(declared), _) => matches!(Type::from_constraint(declared.expr()), Type::List(_)),
        (_, ExprKind::Call { name, .. })
            if ["flatten", "concat", "tolist", "split", "distinct"].contains(&name.as_str()) =>
        {
            true
        }
        _ => {
            matches!(tracer.values.of(node.instance, list, Given::Defaults), Value::Sequence(kind, _) if kind != SequenceKind::Set)
        }
    }
}

/// Whether it is a map or a set by its form alone, which spares evaluating it.
fn is_plainly_keyed(collection: &Expr) -> bool {
    match &collection.unwrapped().kind {
        ExprKind::Object(_) => true,
        ExprKind::For(tree) => tree.key.is_some(),
        ExprKind::Call { name, .. } => ["merge", "tomap", "toset"].contains(&name.as_str()),
        _ => false,
    }
}

/// Whether an argument holds `LIST[count.index]` or `element(LIST, count.index)`.
fn reads_at_index(attr: Attr<'_>, list: &[String]) -> bool {
    let is_index = |key: &Expr| key.unwrapped().traversal().is_some_and(|(root, _)| root == "count");
    let mut found = false;
    attr.expr().walk(&mut |part| {
        let is_indexed = match &part.kind {
            ExprKind::Traversal(_, accesses) => {
                accesses.iter().any(|it| matches!(it, Access::Index(key) if is_index(key)))
            }
            ExprKind::Call { name, arguments, .. } => **name == "element" && arguments.get(1).is_some_and(is_index),
            _ => false,
        };
        let own = attr.references_in(part).take_while(|it| it.root != "count").map(|it| it.to_string());
        found |= is_indexed && !list.is_empty() && own.eq(list.iter().cloned());
    });
    found
}
