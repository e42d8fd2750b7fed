use crate::finding::Severity;
use crate::graph::{Instance, Node};
use crate::model::{Address, Kind, Module};
use crate::planner::Plan;
use crate::rules::shared::words::{did_you_mean, listed, suggestion};
use crate::rules::{Report, Rule};

pub(crate) const RULE: Rule =
    Rule::of_change("invalid-module-argument", Severity::Error, include_str!("invalid_module_argument.md"), check);

const META_ARGUMENTS: [&str; 6] = ["source", "version", "providers", "count", "for_each", "depends_on"];

fn check(plan: &Plan<'_>, report: &mut Report<'_>) {
    // A downloaded module may be on disk in another version than the one that the call asks for.
    let called = plan.root.graph.instances().filter(|called| !called.module.folder.downloaded && !plan.is_real);
    for (call, module) in called.filter_map(|called| Some((called.caller()?, called.module))) {
        if module.is_complete() && call.decl.is_intact() && call.decl.items().all(|item| item.attr().is_some()) {
            check_call(call, module, plan.base.and_then(|base| same_call(call, base)), report);
        }
    }
}

/// Its version under another root module.
fn same_call<'a>(call: Node<'_>, root: Instance<'a>) -> Option<Node<'a>> {
    let around = call.instance.caller().map_or(Some(root), |outer| same_call(outer, root)?.callee())?;
    around.find(call.decl.address())
}

fn is_undeclared(call: Node<'_>, name: &str) -> bool {
    let lacks = |callee: Instance<'_>| callee.find(&Address::untyped(Kind::Variable, name)).is_none();
    !META_ARGUMENTS.contains(&name) && call.decl.attr(name).is_some() && call.callee().is_some_and(lacks)
}

fn is_left_out(call: Node<'_>, name: &str) -> bool {
    let variable = call.callee().and_then(|callee| callee.find(&Address::untyped(Kind::Variable, name)));
    variable.is_some_and(|it| it.decl.is_intact() && it.decl.attr("default").is_none())
        && call.decl.attr(name).is_none()
}

fn check_call(call: Node<'_>, module: &Module, earlier: Option<Node<'_>>, report: &mut Report<'_>) {
    let (address, variables) = (call.decl.address(), || module.decls_of(Kind::Variable));
    // A fault that the base has too is not this change's, and must not fail its gate.
    let grade = |is_old: bool| if is_old { (Severity::Hint, "already fails") } else { (Severity::Error, "will fail") };
    for item in call.decl.items().filter(|item| is_undeclared(call, item.name())) {
        let meant = did_you_mean(suggestion(item.name(), variables().map(|decl| decl.address().name.as_str())));
        let (severity, fails) = grade(earlier.is_some_and(|call| is_undeclared(call, item.name())));
        let message = format!("the plan {fails}, because `{address}` has no variable `{}`{meant}", item.name());
        report
            .graded(severity, item.key(), message)
            .about(address)
            .help("remove the argument, or declare the variable");
    }
    let missing: Vec<_> = variables().filter(|decl| is_left_out(call, &decl.address().name)).collect();
    if !missing.is_empty() {
        let names = || missing.iter().map(|decl| &decl.address().name);
        let (severity, fails) = grade(earlier.is_some_and(|call| names().all(|name| is_left_out(call, name))));
        let message = format!("the plan {fails}, because `{address}` does not set {}", listed(names(), 4));
        report
            .graded(severity, call.decl.location(), message)
            .about(address)
            .all_related(missing.iter().map(|decl| (decl.location(), "this variable has no default".to_owned())))
            .help("set it in the call, or give the variable a default");
    }
}
