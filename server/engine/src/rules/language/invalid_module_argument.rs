use crate::finding::Severity;
use crate::graph::Node;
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
            check_call(call, module, report);
        }
    }
}

fn check_call(call: Node<'_>, module: &Module, report: &mut Report<'_>) {
    let (address, variables) = (call.decl.address(), || module.decls_of(Kind::Variable));
    for item in call.decl.items().filter(|item| !META_ARGUMENTS.contains(&item.name())) {
        if module.find(&Address::untyped(Kind::Variable, item.name())).is_none() {
            let meant = did_you_mean(suggestion(item.name(), variables().map(|decl| decl.address().name.as_str())));
            let message = format!("the plan will fail, because `{address}` has no variable `{}`{meant}", item.name());
            report.at(item.key(), message).about(address).help("remove the argument, or declare the variable");
        }
    }
    let required = variables().filter(|decl| decl.is_intact() && decl.attr("default").is_none());
    let missing: Vec<_> = required.filter(|decl| call.decl.attr(&decl.address().name).is_none()).collect();
    if !missing.is_empty() {
        let names = listed(missing.iter().map(|decl| &decl.address().name), 4);
        report
            .at(call.decl.location(), format!("the plan will fail, because `{address}` does not set {names}"))
            .about(address)
            .all_related(missing.iter().map(|decl| (decl.location(), "this variable has no default".to_owned())))
            .help("set it in the call, or give the variable a default");
    }
}
