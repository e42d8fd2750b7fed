//! The answer for one deployment: its plan, and all about it that changed and could not be followed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Comparison, NEW, OLD};
use crate::graph::{Instance, Node, Refusal};
use crate::model::{Bearing, Chain, Deployment, Input, NotAnalysed, Outside, Section};
use crate::planner::Impact;
use crate::syntax::{Location, SourceFile, Span};
use crate::workspace::{Snapshot, Workspace};

/// The file that stands for a deployment.
fn home(deployment: &Deployment, workspace: &Workspace) -> Location {
    let first = || Some(workspace.module(&deployment.root)?.files.first()?.path().clone());
    let named = deployment
        .found_by
        .as_ref()
        .map(|(_, file)| file.as_path())
        .filter(|file| *file != deployment.root)
        .map(Arc::from);
    Location { path: named.or_else(first).unwrap_or_else(|| deployment.dir.as_path().into()), span: Span::default() }
}

impl Comparison<'_> {
    /// What a plan would do if the base version were applied and had not drifted.
    ///
    /// Locations lie in the new version's files, or in those of the base where a whole file was deleted.
    pub fn impact(&self, number: usize) -> Impact {
        let mut impact = match self.resolved(number) {
            [old, Some(new)] => self.planned(number, old.as_ref(), new),
            [old, None] => self.deleted(old.clone().unwrap_or_default()),
        };
        for change in &mut impact.changes {
            self.relocate(number, &mut change.location);
            change.chains.iter_mut().for_each(|chain| self.leave_generated(number, chain));
        }
        for finding in &mut impact.findings {
            self.relocate(number, &mut finding.location);
            finding.related.iter_mut().for_each(|related| self.relocate(number, &mut related.location));
            finding.fixes.retain(|fix| fix.edits.iter().all(|edit| self.generator(number, &edit.location).is_none()));
            finding.deployments = vec![impact.deployment.name.clone()];
        }
        for line in &mut impact.not_analysed {
            if let Some((block, key)) = self.generator(number, &line.location) {
                line.location = NotAnalysed::behind(&self.definition_causes(number, key), block, "", "").location;
            }
            line.deployments = vec![impact.deployment.name.clone()];
        }
        impact
    }

    fn deleted(&self, old: Arc<Deployment>) -> Impact {
        let reason =
            format!("`{}` is no longer deployed from here; if it was applied, its objects stay, unmanaged", old.name);
        let help = "destroy them from the base version first, or move them to another state";
        let line = NotAnalysed::new(home(&old, self.sides[OLD].workspace), reason, help);
        Impact { deployment: old, not_analysed: vec![line], ..Impact::default() }
    }

    fn planned(&self, number: usize, old: Option<&Arc<Deployment>>, new: &Arc<Deployment>) -> Impact {
        let mut impact = Impact { deployment: new.clone(), ..Impact::default() };
        impact
            .not_analysed
            .extend(self.unread_edits(new).map(|(file, why)| NotAnalysed::file(file, why, NotAnalysed::PLAN)));
        let is_edited = self.has_edits(number) || !new.causes.is_empty();
        let faults =
            old.into_iter().flat_map(|old| base_faults(old, new)).chain(new.faults.iter().cloned()).collect::<Vec<_>>();
        if !faults.is_empty() {
            impact.not_analysed.extend(faults.into_iter().filter(|_| is_edited));
            return impact;
        }
        let has_module = |(version, it): (usize, &Arc<Deployment>)| {
            it.has_module() && self.sides[version].workspace.module(&it.root).is_some()
        };
        if old.map(|old| (OLD, old)).into_iter().chain([(NEW, new)]).all(has_module) {
            let files = [(OLD, old), (NEW, Some(new))].map(|(at, it)| self.files(at, it.map(|it| &**it)));
            let [before, after] =
                [OLD, NEW].map(|at| Snapshot { workspace: self.sides[at].workspace, files: &files[at] });
            let unread = std::mem::take(&mut impact.not_analysed);
            impact = after.impact_sharing(before, old, new, &self.pairs[number].untouched);
            impact.not_analysed.extend(unread.into_iter().chain(self.unfollowed_edit(new)));
        } else {
            impact.not_analysed.extend(self.without_module(number, old.map(|old| &**old), new));
        }
        if let Some(old) = old {
            self.add_settings(number, old, &mut impact);
            self.add_state(number, &mut impact);
            self.add_renaming(old, &mut impact);
            self.add_cycles(number, &mut impact);
        }
        if new.unit.as_ref().is_some_and(|unit| unit.is_source_unsure) {
            impact.make_unsure("the unit's `source` is not known, and may be another module than the one on disk");
        }
        impact
    }

    /// The first call that is past a limit and leads to an edited module.
    fn unfollowed_edit(&self, deployment: &Deployment) -> Option<NotAnalysed> {
        let graph = self.sides[NEW].workspace.graph_of(&deployment.root)?;
        let is_past_limit = |call: &Node<'_>| call.refusal().is_some_and(|why| why != Refusal::CallsItself);
        let leads_to_edit = |call: &Node<'_>| {
            call.call().and_then(|it| it.folder.as_deref()).is_some_and(|dir| self.edited_roots.contains(dir))
        };
        let call = graph.instances().flat_map(Instance::calls).filter(is_past_limit).find(leads_to_edit)?.decl;
        let reason = format!("`{}` leads to an edited module, and is past the limit of module calls", call.address());
        Some(NotAnalysed::new(call.location(), reason, NotAnalysed::PLAN))
    }

    fn section_causes(&self, number: usize, section: Option<&Section>) -> Vec<Chain> {
        section.map_or_else(Vec::new, |section| self.definition_causes(number, &section.definition))
    }

    /// For a unit whose module is not on disk in both versions.
    fn without_module(&self, number: usize, old: Option<&Deployment>, new: &Deployment) -> Option<NotAnalysed> {
        let source = new.unit.as_ref().and_then(|unit| unit.source.as_ref());
        let digests = |it: &Deployment| {
            let (unit, inputs) = (it.unit.as_ref(), it.input_names().map(|name| (name.clone(), it.input_digest(name))));
            let files = unit.into_iter().flat_map(|unit| &unit.files).map(|file| file.text().to_owned());
            let source = unit.and_then(|unit| unit.source.as_ref()).map(|source| source.value.fingerprint());
            (source, (inputs.collect::<BTreeSet<_>>(), it.unknown_inputs().cloned()), files.collect::<Vec<_>>())
        };
        let (is, home) = (digests(new), home(new, self.sides[NEW].workspace));
        let (what, chains, place) = match old.map(digests) {
            None => ("is new".to_owned(), Vec::new(), home),
            Some(was) if was.0 != is.0 => {
                ("has another `source`".to_owned(), self.section_causes(number, source), home)
            }
            Some(was) if was.1 != is.1 => {
                let names = old.into_iter().chain([new]).flat_map(Deployment::input_names);
                let name =
                    names.filter(|name| old.and_then(|old| old.input_digest(name)) != new.input_digest(name)).min();
                let chains = name.and_then(|name| new.causes.get(&Outside::Variable(name.clone()))).cloned();
                let written = name.and_then(|name| match new.input(name)? {
                    Input::Written(attr) => Some(attr.key()),
                    Input::Text(..) => None,
                });
                let what = name.map_or("has other inputs".to_owned(), |name| format!("has another value for `{name}`"));
                (what, chains.unwrap_or_default(), written.unwrap_or(home))
            }
            Some(was) if was.2 != is.2 => {
                let edited =
                    new.unit.iter().flat_map(|unit| &unit.files).find(|file| !was.2.iter().any(|it| it == file.text()));
                ("has other files".to_owned(), Vec::new(), edited.map_or(home, |file| file.locate(Span::default())))
            }
            Some(_) if self.edited.modules.contains(&new.root) => ("lost its module".to_owned(), Vec::new(), home),
            Some(_) => return None,
        };
        let is_remote = old.into_iter().chain([new]).any(|it| it.remote_source().is_some());
        let help = if is_remote { NotAnalysed::FETCH } else { "give the unit a `source` that is known and exists" };
        Some(NotAnalysed::behind(
            &chains,
            place,
            format!("a Terragrunt unit {what}, and its module is not on disk"),
            help,
        ))
    }

    fn add_settings(&self, number: usize, old: &Deployment, impact: &mut Impact) {
        let new = impact.deployment.clone();
        for name in old.settings.keys().chain(new.settings.keys()).collect::<BTreeSet<_>>() {
            let (setting, mut line) = match (old.settings.get(name), new.settings.get(name)) {
                (Some(was), Some(is)) if was.digest == is.digest => continue,
                (Some(only), None) | (None, Some(only)) if only.bearing == Bearing::Value => continue,
                (_, Some(is)) => (is, is.if_changed.clone()),
                (Some(was), None) => (
                    was,
                    NotAnalysed::file(&was.if_changed.location.path, &was.if_changed.reason, &was.if_changed.help),
                ),
                (None, None) => continue,
            };
            let chains = setting.definition.as_ref().map(|key| self.definition_causes(number, key));
            line.location = NotAnalysed::behind(&chains.unwrap_or_default(), line.location, "", "").location;
            impact.not_analysed.push(line);
            if setting.bearing == Bearing::Account {
                impact.make_unsure(Impact::OTHER_ACCOUNT);
            }
        }
    }

    fn add_state(&self, number: usize, impact: &mut Impact) {
        let [Some(old), Some(new)] = [OLD, NEW].map(|it| self.pairs[number].backend(it, &self.sides)) else { return };
        let unit = impact.deployment.unit.clone();
        if old.state == new.state
            || self.pairs[number]
                .found(OLD)
                .is_some_and(|old| old.workspace.is_none() != impact.deployment.workspace.is_none())
        {
            return;
        }
        let [from, to] = [old, new].map(|it| it.state.describe(self.sides[NEW].repository.top()).to_string());
        let change = if from == to { format!("`{from}` may move") } else { format!("moves from `{from}` to `{to}`") };
        let reason =
            format!("the state {change}; a fresh checkout plans to create everything, and the old objects stay");
        let has_moved = self.pairs[number].found(OLD).is_some_and(|old| old.dir != impact.deployment.dir);
        let section = unit.as_ref().and_then(|unit| unit.remote_state.as_ref());
        let edit = new.edit_since(old).filter(|_| !has_moved && section.is_none());
        let chains = self.section_causes(number, section.filter(|_| !has_moved));
        let place = edit.unwrap_or_else(|| home(&impact.deployment, self.sides[NEW].workspace));
        let help = "move the state first, as with `init -migrate-state`, or keep the old key";
        impact.not_analysed.push(NotAnalysed::behind(&chains, place, reason, help));
        impact.make_unsure("the state moves, and the plan may not find the objects");
    }

    /// A script may choose the state by the name of the variable file, unless a workspace or a backend file does.
    fn add_renaming(&self, old: &Deployment, impact: &mut Impact) {
        let new = impact.deployment.clone();
        let names = old.environment.as_ref().zip(new.environment.as_ref()).filter(|(from, to)| from != to);
        let Some((from, to)) = names.filter(|_| new.workspace.is_none() && new.backend_files.is_empty()) else {
            return;
        };
        let reason = format!("the environment `{from}` is gone and `{to}` is new; they were compared as one state");
        let help = format!("if `{to}` has a state of its own, it creates everything, and the old objects stay");
        impact.not_analysed.push(NotAnalysed::new(home(&new, self.sides[NEW].workspace), reason, help));
        impact.make_unsure("the renamed environment may have another state");
    }

    /// Outputs are not passed on around a cycle, so a change to them ends here.
    fn add_cycles(&self, number: usize, impact: &mut Impact) {
        let writers: BTreeSet<_> = self.links(number).iter().flat_map(|link| &link.writers).collect();
        for &writer in writers.into_iter().filter(|&&writer| self.is_cut(number, writer)) {
            if let Some((name, chains)) = self.outputs(writer).causes.first_key_value() {
                let (own, other) = (&impact.deployment.name, &self.pairs[writer].name);
                let reason = format!(
                    "output `{name}` of `{other}` changes, and `{own}` reads that state in a cycle or past a limit"
                );
                let place = home(&impact.deployment, self.sides[NEW].workspace);
                impact.not_analysed.push(NotAnalysed::behind(chains, place, reason, NotAnalysed::PLAN));
            }
        }
    }
}

/// What the base version needs and cannot use. It has no place in the new text.
fn base_faults<'a>(old: &'a Deployment, new: &'a Deployment) -> impl Iterator<Item = NotAnalysed> {
    let is_mended =
        |file: &&SourceFile| new.var_files().iter().all(|it| it.path() != file.path() || it.first_fault().is_none());
    let unparsed = old.var_files().iter().filter(is_mended).filter_map(NotAnalysed::unparsed);
    let all = old.faults.iter().filter(|fault| !new.faults.contains(fault)).cloned().chain(unparsed);
    all.map(|it| NotAnalysed::file(&it.location.path, format!("in the base version, {}", it.reason), NotAnalysed::PLAN))
}
