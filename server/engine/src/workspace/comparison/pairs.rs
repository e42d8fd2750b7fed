//! Tells which deployment of the base version is which of the new one.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::backend::Backend;
use super::states::Link;
use super::{NEW, OLD, ProjectVersion};
use crate::model::Deployment;
use crate::planner::{Outputs, Untouched};

/// One state in both versions, or in one, and what has been worked out about it.
#[derive(Default)]
pub(super) struct Pair {
    pub name: String,
    found: [Option<Found>; 2],
    pub links: OnceLock<Vec<Link>>,
    /// With the outputs that they read.
    pub resolved: OnceLock<[Option<Arc<Deployment>>; 2]>,
    pub outputs: OnceLock<Outputs>,
    pub reaches_outputs: OnceLock<bool>,
    pub untouched: Untouched,
}

struct Found {
    deployment: Arc<Deployment>,
    backend: OnceLock<Backend>,
}

impl Found {
    fn backend(&self, side: &ProjectVersion<'_>) -> &Backend {
        self.backend.get_or_init(|| Backend::of(&self.deployment, side.workspace))
    }
}

impl Pair {
    pub fn found(&self, version: usize) -> Option<&Arc<Deployment>> {
        self.found[version].as_ref().map(|found| &found.deployment)
    }

    pub fn latest(&self) -> &Arc<Deployment> {
        self.found(NEW).or(self.found(OLD)).expect("a pair has a side")
    }

    pub fn backend(&self, version: usize, sides: &[ProjectVersion<'_>; 2]) -> Option<&Backend> {
        Some(self.found[version].as_ref()?.backend(&sides[version]))
    }
}

struct Pairing {
    single: [Vec<Option<Found>>; 2],
    pairs: Vec<Pair>,
}

impl Pairing {
    /// Pairs those that are alone with their key in each version.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(usize, &Found) -> Option<K>) {
        let mut groups = FxHashMap::<K, [Vec<usize>; 2]>::default();
        for version in [OLD, NEW].into_iter().filter(|_| self.single.iter().all(|all| all.iter().any(Option::is_some)))
        {
            for (at, found) in self.single[version].iter().enumerate() {
                if let Some(key) = found.as_ref().and_then(|found| key(version, found)) {
                    groups.entry(key).or_default()[version].push(at);
                }
            }
        }
        for [old, new] in groups.into_values() {
            if let (&[old], &[new]) = (&old[..], &new[..]) {
                self.pairs.push(Pair {
                    found: [self.single[OLD][old].take(), self.single[NEW][new].take()],
                    ..Pair::default()
                });
            }
        }
    }
}

pub(super) fn pair(sides: &[ProjectVersion<'_>; 2], name: &dyn Fn(&Path) -> String) -> Vec<Pair> {
    let found = |it: &Arc<Deployment>| Some(Found { deployment: it.clone(), backend: OnceLock::new() });
    let mut pairing = Pairing {
        single: sides.each_ref().map(|side| side.deployments.iter().map(found).collect()),
        pairs: Vec::new(),
    };
    let named = |it: &Found| (it.deployment.dir.clone(), it.deployment.environment.clone());
    let state = |version: usize, it: &Found| it.backend(&sides[version]).state.clone();
    pairing.by(|_, it| Some(Arc::as_ptr(&it.deployment)));
    pairing.by(|version, it| Some((named(it), state(version, it))));
    pairing.by(|version, it| Some(state(version, it)).filter(|state| state.has_key()));
    pairing.by(|_, it| Some(named(it)));
    // A variable file that was renamed, or the first one of a root.
    pairing.by(|version, it| Some((it.deployment.dir.clone(), state(version, it))));
    // A unit that moved, and whose state key follows its path.
    pairing.by(|_, Found { deployment, .. }| {
        let inputs: BTreeSet<_> =
            deployment.input_names().map(|it| (it.clone(), deployment.input_digest(it))).collect();
        (deployment.is_unit() && !inputs.is_empty()).then(|| (deployment.root.clone(), inputs))
    });
    let Pairing { single: [old, new], mut pairs } = pairing;
    let single = old
        .into_iter()
        .flatten()
        .map(|it| [Some(it), None])
        .chain(new.into_iter().flatten().map(|it| [None, Some(it)]));
    pairs.extend(single.map(|found| Pair { found, ..Pair::default() }));

    let mut counts = FxHashMap::<_, usize>::default();
    pairs.iter().for_each(|pair| *counts.entry(pair.latest().dir.clone()).or_default() += 1);
    for pair in &mut pairs {
        let Deployment { dir, environment, .. } = &**pair.latest();
        pair.name = Deployment::name_of(name(dir), environment.as_deref().filter(|_| counts[dir] > 1));
    }
    pairs.sort_by(|a, b| (&a.name, a.found(NEW).is_some()).cmp(&(&b.name, b.found(NEW).is_some())));
    pairs
}
