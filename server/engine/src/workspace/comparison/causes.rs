//! Leads the causes of a change on from a deployment's inputs to the edits behind them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::states::{Link, Target};
use super::{Comparison, NEW, OLD};
use crate::model::{Cause, Chain, DefinitionKey, Deployment, Input, Kind, Outside};
use crate::syntax::{Location, Span};
use crate::terragrunt::Explainer;

const MAX_CHAINS: usize = 4;
const MAX_LINKS: usize = 24;

fn single(message: String, location: Location) -> Vec<Chain> {
    vec![vec![Arc::new(Cause::new(message, location))]]
}

impl Comparison<'_> {
    /// Why one output that a link reads changes, or any of them.
    fn output_causes(&self, reader: usize, link: &Link, name: Option<&str>) -> Vec<Chain> {
        let mut all = Vec::new();
        for (writer, outputs) in self.followed(reader, link) {
            for (output, chains) in outputs.causes.iter().filter(|(own, _)| name.is_none_or(|name| name == *own)) {
                for mut chain in chains.iter().filter(|chain| !chain.is_empty()).cloned() {
                    let message = format!("output `{output}` of `{}` changes", self.pairs[writer].name);
                    chain[0] = Arc::new(Cause::new(message, chain[0].location.clone()));
                    chain.drain(1..chain.len().saturating_sub(MAX_LINKS).max(1));
                    all.push(chain);
                }
            }
        }
        all.truncate(MAX_CHAINS);
        all
    }

    fn in_unit(
        &self,
        number: usize,
        [old, new]: [&Deployment; 2],
        ask: impl Fn(Explainer<'_>) -> Vec<Chain>,
    ) -> Vec<Chain> {
        let output = |dir: &Path, name: &str| {
            let is_it = |link: &&Link| link.version == NEW && matches!(&link.target, Target::Unit(own) if own == dir);
            self.links(number)
                .iter()
                .filter(is_it)
                .flat_map(|link| self.output_causes(number, link, Some(name)))
                .collect()
        };
        old.unit
            .as_ref()
            .zip(new.unit.as_ref())
            .map_or_else(Vec::new, |(old, new)| ask(Explainer { old, new, output: &output }))
    }

    /// Why a named value of a Terragrunt unit changed.
    pub(super) fn definition_causes(&self, number: usize, key: &DefinitionKey) -> Vec<Chain> {
        let [Some(old), Some(new)] = self.resolved(number) else { return Vec::new() };
        self.in_unit(number, [old, new], |explainer| explainer.definition(key))
    }

    /// Empty for a line of a variable file that was edited, which the planner finds by itself.
    fn input_causes(&self, number: usize, [old, new]: [&Deployment; 2], name: &str) -> Vec<Chain> {
        let is_unedited = |attr: crate::syntax::Attr<'_>, version: &Deployment| {
            let file = version.var_files().iter().find(|file| file.path() == attr.file.path());
            file.is_some_and(|it| {
                it.items().filter_map(|it| it.attr()).any(|it| it.name() == name && it.text() == attr.text())
            })
        };
        let removed = |path: &Arc<Path>| {
            let message = format!("`{name}` is no longer set in `{}`", path.file_name().unwrap_or_default().display());
            single(message, Location { path: path.clone(), span: Span::default() })
        };
        match (old.input(name), new.input(name)) {
            (_, Some(Input::Written(attr))) if !is_unedited(attr, old) => Vec::new(),
            (_, Some(Input::Text(_, Some(place)))) => {
                single(format!("the value given for `{name}` changed"), place.clone())
            }
            (Some(Input::Written(attr)), _) if !is_unedited(attr, new) => removed(attr.file.path()),
            (Some(Input::Text(_, Some(place))), _) => removed(&place.path),
            _ => self.in_unit(number, [old, new], |explainer| explainer.input(name)),
        }
    }

    pub(super) fn causes(&self, number: usize, old: &Deployment, new: &Deployment) -> FxHashMap<Outside, Vec<Chain>> {
        let root = self.sides[NEW].workspace.module(&new.root);
        let declared = root.into_iter().flat_map(|root| root.decls_of(Kind::Variable)).map(|it| &it.address().name);
        let names: BTreeSet<&SmolStr> = old.input_names().chain(new.input_names()).chain(declared).collect();
        let mut causes = FxHashMap::default();
        for name in names.into_iter().filter(|name| old.input_digest(name) != new.input_digest(name)) {
            causes.insert(Outside::Variable(name.clone()), self.input_causes(number, [old, new], name));
        }
        for link in self.links(number).iter().filter(|link| link.version == NEW) {
            let Target::State(state) = &link.target else { continue };
            let changed = self.followed(number, link).flat_map(|(_, outputs)| outputs.causes.keys()).map(Some);
            for name in changed.chain([None]) {
                let chains = self.output_causes(number, link, name.map(SmolStr::as_str));
                causes.insert(Outside::Output(state.id(), name.cloned()), chains);
            }
        }
        causes.retain(|_, chains| !chains.is_empty());
        causes
    }

    /// The `generate` block that writes the file of a location, and its definition.
    pub(super) fn generator(&self, number: usize, location: &Location) -> Option<(Location, &DefinitionKey)> {
        let find = |version: usize| {
            let generated = &self.resolved(number)[version].as_ref()?.unit.as_ref()?.generated;
            generated.iter().find(|(path, ..)| *path == location.path)
        };
        let gone = || find(OLD).map(|(_, block, key)| (Location { span: Span::default(), ..block.clone() }, key));
        find(NEW).map(|(_, block, key)| (block.clone(), key)).or_else(gone)
    }

    /// A generated file is not on disk. Its causes move to the block that writes it, and go on to what that reads.
    pub(super) fn leave_generated(&self, number: usize, chain: &mut Vec<Cause>) {
        let behind = chain.last().and_then(|edit| self.generator(number, &edit.location));
        let more = behind.and_then(|(_, key)| self.definition_causes(number, key).into_iter().next());
        for cause in chain.iter_mut() {
            self.relocate(number, &mut cause.location);
        }
        chain.extend(more.into_iter().flatten().map(Arc::unwrap_or_clone));
    }

    pub(super) fn leave_generated_files(&self, number: usize, chains: &mut [Chain]) {
        for chain in chains {
            let mut causes = chain.drain(..).map(Arc::unwrap_or_clone).collect();
            self.leave_generated(number, &mut causes);
            chain.extend(causes.into_iter().map(Arc::new));
        }
    }

    pub(super) fn relocate(&self, number: usize, location: &mut Location) {
        if let Some((block, _)) = self.generator(number, location) {
            *location = block;
        }
    }
}
