//! Changes to how providers are configured. What those do to a plan is up to the provider, so they are only reported.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::Snapshot;
use super::explain::Explainer;
use crate::graph::{Instance, Node};
use crate::model::{Bearing, Kind, NotAnalysed};
use crate::providers::hazards::Behaviour;
use crate::syntax::spelling;
use crate::values::{Evaluation, PROVIDER_DEFAULTS, TraceId};

/// Arguments that change no plan.
const IDLE: [&str; 4] = ["alias", "max_retries", "retry_mode", "version"];
/// Parts of the names of arguments that choose the account, region, cluster or server.
const ACCOUNT: [&str; 18] = [
    "access_key",
    "account",
    "address",
    "client_id",
    "config_",
    "credentials",
    "endpoint",
    "host",
    "organization",
    "owner",
    "profile",
    "project",
    "region",
    "role",
    "subscription",
    "tenan",
    "token",
    "url",
];
const ELSEWHERE: &str =
    "if that leads to another account or region, the objects are created again there, or the plan fails";

struct Versions<'a> {
    old: Evaluation<'a>,
    new: Evaluation<'a>,
    found: Vec<(NotAnalysed, Bearing)>,
}

/// Each with whether it may move the objects to another account.
pub(crate) fn changed_providers(before: Snapshot<'_>, after: Snapshot<'_>) -> Vec<(NotAnalysed, Bearing)> {
    let [old, new] = [before, after].map(|it| Evaluation::new(Some(it.graph.root()), it.files));
    let (mut versions, mut pending) =
        (Versions { old, new, found: Vec::new() }, vec![(before.graph.root(), after.graph.root())]);
    let mut seen = BTreeSet::new();
    while let Some((old, new)) = pending.pop() {
        let calls = new.calls();
        pending.extend(calls.filter_map(|call| old.find(call.decl.address())?.callee().zip(call.callee())));
        if seen.insert((std::ptr::from_ref(old.module), std::ptr::from_ref(new.module))) {
            versions.compare_modules(old, new);
        }
    }
    versions.found
}

/// How a change of a provider's argument bears on a plan. Nothing if every block takes that argument from the provider, so
/// that the change shows there. A data source may give another answer, and any other resource may no longer be found.
fn bearing(provider: Node<'_>, path: &str) -> Option<Bearing> {
    let chooses_account = ACCOUNT.iter().any(|part| path.contains(part)) && !path.contains("tags");
    let otherwise = if chooses_account { Bearing::Account } else { Bearing::Plan };
    if !PROVIDER_DEFAULTS.contains(&path) {
        return Some(otherwise);
    }
    let nodes = provider.instance.graph.instances().flat_map(|it| it.module.decls().map(move |decl| it.node(decl)));
    let (mut is_taken, mut is_missed) = (false, false);
    for node in nodes {
        let is_own = || node.decl.provider().type_name == provider.decl.address().type_name;
        match node.decl.kind() {
            Kind::Call => is_missed |= node.callee().is_none(),
            Kind::Resource if is_own() => {
                let takes_it = node.facts().schema.and_then(|it| it.get(path)).is_some_and(|it| it.is_settable());
                (is_taken, is_missed) = (is_taken || takes_it, is_missed || !takes_it);
            }
            Kind::Data | Kind::Ephemeral if is_own() => {
                let behaviour = node.decl.module.catalog().data_source_behaviour(&node.decl.address().type_name);
                is_missed |= behaviour != Some(Behaviour::Pure);
            }
            _ => {}
        }
    }
    is_missed.then_some(if is_taken { Bearing::Plan } else { otherwise })
}

impl<'a> Versions<'a> {
    fn compare_modules(&mut self, old: Instance<'a>, new: Instance<'a>) {
        let providers = old.module.decls_of(Kind::Provider).chain(new.module.decls_of(Kind::Provider));
        for address in providers.map(|provider| provider.address()).collect::<BTreeSet<_>>() {
            let (was, is) = (old.find(address), new.find(address));
            // Without a block, the default configuration is an empty one.
            let is_used = |root: Instance<'_>| {
                let mut resources = root.graph.modules().flat_map(|module| module.decls_of(Kind::Resource));
                address.name.is_empty() && resources.any(|resource| resource.provider() == *address)
            };
            if was.is_some() == is.is_some() || (is_used(old) && is_used(new)) {
                let found = self.differences(was, is);
                self.found.extend(found);
            }
        }
        for node in new.module.decls().filter(|_| !std::ptr::eq(old.module, new.module)).map(|decl| new.node(decl)) {
            let name = match node.decl.kind() {
                Kind::Resource => "provider",
                Kind::Call => "providers",
                _ => continue,
            };
            let Some(was) = old.find(node.decl.address()) else { continue };
            let [from, to] = [was, node].map(|it| it.decl.attr(name));
            if from.map(|it| it.text()) == to.map(|it| it.text())
                || from.map(|it| spelling(it, it.expr())) == to.map(|it| spelling(it, it.expr()))
            {
                continue;
            }
            let [old_block, new_block] =
                [was, node].map(|it| it.instance.provider(&it.decl.provider()).filter(|_| it.is_resource()));
            if old_block.is_none() || new_block.is_none() || !self.differences(old_block, new_block).is_empty() {
                let (place, reason) = (
                    to.map_or(node.decl.location(), |it| it.key()),
                    format!("`{name}` of `{node}` changed; {ELSEWHERE}"),
                );
                self.found.push((NotAnalysed::new(place, reason, NotAnalysed::PLAN), Bearing::Plan));
            }
        }
    }

    fn differences(&mut self, was: Option<Node<'a>>, is: Option<Node<'a>>) -> Vec<(NotAnalysed, Bearing)> {
        let arguments = |values: &mut Evaluation<'a>, provider: Option<Node<'a>>| {
            if provider.is_some_and(|provider| provider.instance.id != 0) {
                values.evaluate(|node| node.callee().is_some());
            }
            let mut by_path = BTreeMap::<_, Vec<TraceId>>::new();
            for (path, trace) in provider.map(|provider| values.provider_arguments(provider)).unwrap_or_default() {
                by_path.entry(path).or_default().extend((!values.traces[trace].value.is_null()).then_some(trace));
            }
            by_path
        };
        let (before, after) = (arguments(&mut self.old, was), arguments(&mut self.new, is));
        let (explained, Some(provider)) = (RefCell::default(), is.or(was)) else { return Vec::new() };
        let explain = Explainer { old: &self.old, new: &self.new, explained: &explained };
        let paths: BTreeSet<_> = before.keys().chain(after.keys()).filter(|path| !IDLE.contains(&&***path)).collect();
        let difference = |path: &smol_str::SmolStr| {
            let [from, to] = [&before, &after].map(|it| it.get(path).map_or(&[][..], Vec::as_slice));
            if from.iter().map(|&it| &self.old.traces[it].value).eq(to.iter().map(|&it| &self.new.traces[it].value)) {
                return None;
            }
            let chains = to.first().map(|&to| explain.explain_value(from.first().copied(), to)).unwrap_or_default();
            let bearing = bearing(provider, path)?;
            let effect =
                if bearing == Bearing::Account { ELSEWHERE } else { "its effect on the resources is not known" };
            let reason = format!("`{path}` of provider `{}` changed; {effect}", provider.decl.address().type_name);
            let mut place = provider.decl.location();
            place.span = if is.is_some() { place.span } else { Default::default() };
            Some((NotAnalysed::behind(&chains, place, reason, NotAnalysed::PLAN), bearing))
        };
        paths.into_iter().filter_map(difference).collect()
    }
}
