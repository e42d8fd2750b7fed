//! Changes to how providers are configured. What those do to a plan is up to the provider, so they are only reported.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::Snapshot;
use super::explain::Explainer;
use crate::graph::{Instance, Node};
use crate::model::{Bearing, Kind, NotAnalysed};
use crate::syntax::spelling;
use crate::values::{Evaluation, TraceId};

/// Arguments that are followed into the resources, or change no plan.
const FOLLOWED: [&str; 7] = ["alias", "max_retries", "project", "region", "retry_mode", "version", "zone"];
/// Parts of the names of arguments that choose the account, cluster or server.
const ACCOUNT: [&str; 16] = [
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
    "role",
    "subscription",
    "tenan",
    "token",
    "url",
];
const ELSEWHERE: &str = "if that leads to another account, the objects are created again there, or the plan fails";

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
        let calls = new.module.calls().iter().map(|call| new.node(new.module.decl(call.decl)));
        pending.extend(calls.filter_map(|call| old.find(call.decl.address())?.callee().zip(call.callee())));
        if seen.insert((std::ptr::from_ref(old.module), std::ptr::from_ref(new.module))) {
            versions.compare_modules(old, new);
        }
    }
    versions.found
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
                values.evaluate(|_| false);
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
        let paths: BTreeSet<_> =
            before.keys().chain(after.keys()).filter(|path| !FOLLOWED.contains(&&***path)).collect();
        let difference = |path: &smol_str::SmolStr| {
            let [from, to] = [&before, &after].map(|it| it.get(path).map_or(&[][..], Vec::as_slice));
            if from.iter().map(|&it| &self.old.traces[it].value).eq(to.iter().map(|&it| &self.new.traces[it].value)) {
                return None;
            }
            let chains = to.first().map(|&to| explain.explain_value(from.first().copied(), to)).unwrap_or_default();
            let (bearing, effect) = match ACCOUNT.iter().any(|part| path.contains(part)) && !path.contains("tags") {
                true => (Bearing::Account, ELSEWHERE),
                false => (Bearing::Plan, "its effect on the resources is not known"),
            };
            let reason = format!("`{path}` of provider `{}` changed; {effect}", provider.decl.address().type_name);
            let mut place = provider.decl.location();
            place.span = if is.is_some() { place.span } else { Default::default() };
            Some((NotAnalysed::behind(&chains, place, reason, NotAnalysed::PLAN), bearing))
        };
        paths.into_iter().filter_map(difference).collect()
    }
}
