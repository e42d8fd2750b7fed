//! Passes the outputs of one deployment to those that read them, by `terraform_remote_state` or by `dependency`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Comparison, NEW, OLD};
use crate::eval::{Value, fingerprint};
use crate::graph::Graph;
use crate::model::{Deployment, Kind};
use crate::planner::{self, Outputs};
use crate::terragrunt;
use crate::values::{Evaluation, State, reads_state};

/// Outputs are not passed on from a deployment that rests on more others than this.
const MAX_UPSTREAM: usize = 1000;

/// One state that a deployment reads in one version.
pub(super) struct Link {
    pub version: usize,
    pub target: Target,
    pub writers: Vec<usize>,
    /// Otherwise an unknown setting leaves open whether it reads that writer.
    pub is_sure: bool,
}

#[derive(PartialEq)]
pub(super) enum Target {
    Unit(PathBuf),
    State(State),
}

impl Comparison<'_> {
    fn states_read(&self, deployment: &Arc<Deployment>, version: usize) -> FxHashSet<State> {
        let side = &self.sides[version];
        let has_reader = |graph: &Graph| graph.modules().any(|module| module.decls().any(reads_state));
        let mut added = deployment.unit.iter().flat_map(|unit| &unit.files);
        let may_read = side.workspace.graph_of(&deployment.root).is_some_and(has_reader)
            || added.any(|it| !it.states().1.is_empty());
        let Some(graph) = may_read.then(|| side.workspace.graph_for(deployment)).flatten() else {
            return FxHashSet::default();
        };
        let files = self.files(version, Some(deployment));
        let mut values = Evaluation::new(Some(graph.root()), &files);
        values.evaluate(|node| reads_state(node.decl));
        values.objects.iter().filter_map(|object| object.state()).collect()
    }

    fn link_to(&self, state: State, reader: usize, version: usize) -> Link {
        let fit = |(at, pair): (usize, &super::Pair)| {
            // The state of a deployment that was deleted is still there.
            let backend = pair.backend(version, &self.sides).or_else(|| pair.backend(OLD, &self.sides))?;
            Some((at, backend.state.is_read_by(&state).filter(|_| at != reader)?))
        };
        let mut fits: Vec<_> = self.pairs.iter().enumerate().filter_map(fit).collect();
        let mut is_sure = fits.iter().filter(|(_, is_sure)| *is_sure).count() == 1;
        let environment = |at: usize| &self.pairs[at].latest().environment;
        let same_environment =
            |&(at, _): &(usize, bool)| environment(reader).is_some() && environment(at) == environment(reader);
        for narrower in [&(|fit: &(usize, bool)| fit.1) as &dyn Fn(&_) -> bool, &same_environment] {
            if fits.iter().any(narrower) {
                fits.retain(narrower);
            }
        }
        is_sure &= fits.len() == 1;
        Link { version, target: Target::State(state), writers: fits.into_iter().map(|(at, _)| at).collect(), is_sure }
    }

    pub(super) fn links(&self, number: usize) -> &[Link] {
        let pair = &self.pairs[number];
        let links = |version: usize| {
            let found = pair.found(version).into_iter();
            let units = found.clone().flat_map(|it| it.dependencies()).map(move |dir| {
                let writer = self.units[version].get(dir).or(self.units[OLD].get(dir));
                Link {
                    version,
                    target: Target::Unit(dir.clone()),
                    writers: Vec::from_iter(writer.copied()),
                    is_sure: true,
                }
            });
            units.chain(
                found
                    .flat_map(move |it| self.states_read(it, version))
                    .map(move |it| self.link_to(it, number, version)),
            )
        };
        pair.links.get_or_init(|| [OLD, NEW].into_iter().flat_map(links).collect())
    }

    /// The states that these deployments read by their keys, directly or through others. A caller may not have loaded
    /// every writer.
    pub fn states(&self, numbers: &BTreeSet<usize>) -> FxHashSet<&State> {
        let (mut pending, mut seen, mut states) =
            (Vec::from_iter(numbers.iter().copied()), numbers.clone(), FxHashSet::default());
        while let Some(number) = pending.pop() {
            for link in self.links(number) {
                states.extend(if let Target::State(state) = &link.target { Some(state) } else { None });
                pending.extend(link.writers.iter().filter(|&&writer| seen.insert(writer)));
            }
        }
        states
    }

    /// The state of a deployment, if the edit changes its outputs.
    pub fn changed_state(&self, number: usize) -> Option<&State> {
        let backend = self.pairs[number]
            .backend(OLD, &self.sides)
            .filter(|it| it.state.has_key() || self.pairs[number].latest().is_unit());
        let root = self.pairs[number].found(OLD).and_then(|old| self.sides[OLD].workspace.module(&old.root));
        let has_outputs = self.pairs[number].latest().extends_root()
            || root.is_some_and(|it| it.decls_of(Kind::Output).next().is_some());
        backend
            .filter(|_| has_outputs && self.reaches_outputs(number) && !self.outputs(number).causes.is_empty())
            .map(|backend| &backend.state)
    }

    fn reaches_outputs(&self, number: usize) -> bool {
        let pair = &self.pairs[number];
        let find = || self.with_versions(number, |it| Outputs::are_reached(it, &pair.untouched)) == Some(true);
        *pair.reaches_outputs.get_or_init(find)
    }

    /// Whether any deployment may read the outputs of another. It errs towards yes.
    pub fn has_readers(&self) -> bool {
        let is_reader = |it: &Deployment| it.dependencies().next().is_some() || it.extends_root();
        self.deployments().any(|(_, it)| is_reader(it)) || self.sides[NEW].workspace.reads_states()
    }

    /// The deployments that read its outputs.
    pub fn readers(&self, number: usize) -> &[usize] {
        let all = || {
            let mut readers = vec![Vec::new(); self.pairs.len()];
            for reader in 0..self.pairs.len() {
                self.writers(reader).into_iter().for_each(|writer| readers[writer].push(reader));
            }
            readers
        };
        &self.readers.get_or_init(all)[number]
    }

    fn writers(&self, number: usize) -> BTreeSet<usize> {
        self.links(number).iter().flat_map(|link| &link.writers).copied().collect()
    }

    /// Whether a writer itself rests on its reader, or on too many others.
    pub(super) fn is_cut(&self, reader: usize, writer: usize) -> bool {
        let (mut pending, mut seen) = (vec![writer], FxHashSet::default());
        while let Some(at) = pending.pop() {
            if at == reader || seen.len() > MAX_UPSTREAM {
                return true;
            }
            pending.extend(self.writers(at).into_iter().filter(|&next| seen.insert(next)));
        }
        false
    }

    /// The outputs of the writers that a link can be followed to.
    pub(super) fn followed<'s>(&'s self, reader: usize, link: &'s Link) -> impl Iterator<Item = (usize, &'s Outputs)> {
        link.writers
            .iter()
            .filter(move |&&writer| !self.is_cut(reader, writer))
            .map(|&writer| (writer, self.outputs(writer)))
    }

    /// What a link gives its reader, and whether that holds a secret.
    fn read(&self, reader: usize, link: &Link) -> Option<(Value, bool)> {
        let all: Vec<_> = self
            .followed(reader, link)
            .filter_map(|(_, it)| Some((it.values[link.version].as_ref()?, it.is_secret)))
            .collect();
        if link.is_sure || all.is_empty() {
            return all.first().map(|&(value, is_secret)| (value.clone(), is_secret));
        }
        // Each output is unknown, and differs where that of any writer does.
        let names: BTreeSet<_> =
            all.iter().flat_map(|(value, _)| value.fields().into_iter().flatten()).map(|(name, _)| name).collect();
        let blurred = |name| {
            let values = all.iter().filter_map(|(value, _)| value.fields().ok()?.get(name));
            (smol_str::SmolStr::clone(name), Value::derived("output", values))
        };
        Some((Value::open(names.into_iter().map(blurred).collect(), Value::opaque("outputs")), false))
    }

    /// Both versions with the outputs that they read, and the new one with its causes.
    pub(super) fn resolved(&self, number: usize) -> &[Option<Arc<Deployment>>; 2] {
        let pair = &self.pairs[number];
        let resolve = |version: usize| {
            let (found, links) =
                (pair.found(version)?, || self.links(number).iter().filter(|it| it.version == version));
            let outputs = |dir: &Path| {
                let link = links().find(|link| matches!(&link.target, Target::Unit(own) if own == dir))?;
                Some(self.read(number, link)?.0)
            };
            let unit = found.unit.as_ref().filter(|unit| !unit.input_definitions.is_empty());
            let again = unit.and_then(|unit| terragrunt::resolve(unit, self.sides[version].repository, &outputs));
            let mut deployment = again.unwrap_or_else(|| Deployment::clone(found));
            for link in links() {
                if let Target::State(state) = &link.target {
                    deployment.states.extend(self.read(number, link).map(|outputs| (state.id(), outputs)));
                }
            }
            deployment.name.clone_from(&pair.name);
            Some(deployment)
        };
        pair.resolved.get_or_init(|| {
            let (old, mut new) = (resolve(OLD), resolve(NEW));
            if let Some((old, new)) = old.as_ref().zip(new.as_mut()) {
                new.causes = self.causes(number, old, new);
            }
            [old, new].map(|it| it.map(Arc::new))
        })
    }

    /// Nothing if a version cannot be read.
    fn with_versions<T>(&self, number: usize, ask: impl FnOnce([Option<planner::Snapshot<'_>>; 2]) -> T) -> Option<T> {
        let versions = self.resolved(number);
        let [mut old, mut new] = [OLD, NEW].map(|it| self.sides[it].workspace.graph_for(versions[it].as_ref()?));
        let is_read = |version: usize, graph: &Option<Graph>| match graph {
            Some(graph) => {
                graph.deployment.all_faults().next().is_none()
                    && graph.modules().all(|module| module.files.iter().all(|it| it.first_fault().is_none()))
            }
            None => versions[version].is_none(),
        };
        if !is_read(OLD, &old) || !is_read(NEW, &new) {
            return None;
        }
        old.iter_mut().zip(&mut new).for_each(|(old, new)| new.align_calls(old));
        let (graphs, files) = ([old, new], [OLD, NEW].map(|it| self.files(it, versions[it].as_deref())));
        Some(ask([OLD, NEW].map(|it| Some(planner::Snapshot { graph: graphs[it].as_ref()?, files: &files[it] }))))
    }

    pub(super) fn outputs(&self, number: usize) -> &Outputs {
        let pair = &self.pairs[number];
        pair.outputs.get_or_init(|| {
            let id = fingerprint(&pair.name);
            let Some(mut outputs) = self.with_versions(number, |it| Outputs::of(it, &pair.untouched, id)) else {
                // Its own report says that it was not analysed. Nothing cascades from that.
                let unknown = Some(Value::opaque(("outputs", id)));
                return Outputs { values: [unknown.clone(), unknown], is_secret: false, causes: Default::default() };
            };
            outputs.causes.values_mut().for_each(|chains| self.leave_generated_files(number, chains));
            outputs
        })
    }
}
