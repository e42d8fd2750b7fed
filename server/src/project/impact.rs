//! Compares the project, with its unsaved text, with an earlier version of itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use lifecycle_engine::{Comparison, Deployment, Edited, Finding, Impact, NotAnalysed, ProjectVersion};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::deployments::SELECTED;
use super::edits::is_other_file;
use super::inputs::Reading;
use super::omissions::{merged, withheld_edits};
use super::paths::folder_of;
use super::{Base, Progress, Project, Unreadable};

/// Which deployments to compare. Those that read the outputs of one of them are compared too.
#[derive(Default)]
pub(crate) struct Request<'a> {
    /// Those that use a module, a unit or a variable file in one of these folders.
    pub(crate) modules: BTreeSet<PathBuf>,
    /// Those under this folder, in either version. It counts as a root even inside another.
    pub(crate) named: Option<&'a Path>,
    /// Loads no module just because it may read an edited file with `file()` or its kin.
    pub(crate) is_quick: bool,
    /// Once it is set, the result is no longer wanted and may be partial.
    pub(crate) cancelled: Option<&'a AtomicBool>,
}

#[derive(Default)]
pub(crate) struct Compared {
    /// One for each deployment that the edit may reach, in order of name.
    pub(crate) impacts: Vec<Impact>,
    /// How many were asked about, reached or not.
    pub(crate) deployments: usize,
    /// In order of place. It holds those of `impacts` too, each once.
    pub(crate) not_analysed: Vec<NotAnalysed>,
    pub(crate) notes: Vec<String>,
    /// A configuration file, or one that the user named, could not be read. `not_analysed` names it.
    pub(crate) has_unreadable: bool,
}

impl Compared {
    /// Takes them out of the impacts. One that several deployments share is given once.
    pub(crate) fn take_findings(&mut self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.impacts.iter_mut().flat_map(|impact| impact.findings.drain(..)).collect();
        findings.sort_by(|a, b| (&a.location, a.rule, &a.message).cmp(&(&b.location, b.rule, &b.message)));
        findings.dedup_by(|later, first| {
            let is_same =
                (&later.location, later.rule, &later.message) == (&first.location, first.rule, &first.message);
            if is_same {
                first.deployments.append(&mut later.deployments);
            }
            is_same
        });
        for finding in &mut findings {
            finding.deployments.sort();
            finding.deployments.dedup();
        }
        findings
    }
}

/// `start`, and the deployments that read changed outputs of those, to any depth.
fn with_readers(comparison: &Comparison<'_>, start: Vec<usize>) -> BTreeSet<usize> {
    let (mut reached, mut wave) = (BTreeSet::new(), start);
    let has_readers = comparison.has_readers();
    while !wave.is_empty() {
        reached.extend(&wave);
        let writers: Vec<_> =
            wave.into_par_iter().filter(|&it| has_readers && comparison.changed_state(it).is_some()).collect();
        let readers: BTreeSet<_> = writers.into_iter().flat_map(|writer| comparison.readers(writer)).copied().collect();
        wave = readers.difference(&reached).copied().collect();
    }
    reached
}

impl Project {
    /// What a plan of each deployment would do, if `base` is what was applied.
    pub(crate) fn compare(&mut self, base: &mut Base, request: &Request<'_>, progress: Progress<'_>) -> Compared {
        let modules: Vec<_> =
            request.modules.iter().filter(|dir| !self.deployments.layout.is_bare_unit(dir)).cloned().collect();
        rayon::join(|| self.load_all(&modules, progress), || base.prepare());
        loop {
            let edited = self.load_both(base, request.named == Some(self.root()) && !request.is_quick, progress);
            match self.compare_loaded(base, &edited, request) {
                Ok(compared) => return compared,
                Err(lacking) => self.load_all(&lacking, progress),
            }
        }
    }

    /// Makes `base.project` the earlier version of all that is loaded or edited.
    pub(crate) fn load_base(&mut self, base: &mut Base, progress: Progress<'_>) -> Edited {
        self.load_both(base, false, progress)
    }

    /// Loads all that the edit may reach directly, and with `is_whole` all that may read an edited file.
    fn load_both(&mut self, base: &mut Base, is_whole: bool, progress: Progress<'_>) -> Edited {
        self.load_all(&self.unit_folders(), progress);
        let mut edited = self.edits_since(base);
        let tracked = base.saved.iter().flat_map(|saved| &saved.inputs);
        self.widen_layout(edited.files.iter().chain(tracked).map(PathBuf::as_path));
        self.deploy();
        let loaded = self.folders.len();
        self.load_all(&self.folders_for(&edited, is_whole), progress);
        if self.folders.len() != loaded {
            edited = self.edits_since(base);
        }
        self.rewind(base, &edited);
        let earlier = base.project.folders_for(&edited, is_whole);
        base.project.load_all(&earlier, progress);
        // A root that only the base lists is still there.
        if earlier.iter().any(|dir| !self.folders.contains_key(dir)) {
            self.load_all(&earlier, progress);
        }
        edited
    }

    fn unit_folders(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.deployments.units.all().iter().flat_map(|unit| unit.folders()).collect::<BTreeSet<_>>())
    }

    fn folders_for(&self, edited: &Edited, is_whole: bool) -> Vec<PathBuf> {
        let mut all: BTreeSet<_> = edited.files.iter().flat_map(|file| self.roots_for(file)).collect();
        all.extend(edited.modules.iter().filter(|dir| self.is_own(&dir.join("main.tf"))).cloned());
        all.extend(self.unit_folders());
        if let Some(index) = self.index.as_ref().filter(|_| is_whole) {
            all.extend(
                index
                    .reading(&Vec::from_iter(edited.files.iter().map(PathBuf::as_path).filter(|it| is_other_file(it)))),
            );
        }
        all.into_iter().collect()
    }

    /// Gives the folders that must be loaded first, if a state leads to any.
    fn compare_loaded(&self, base: &Base, edited: &Edited, request: &Request<'_>) -> Result<Compared, Vec<PathBuf>> {
        let (old, new) = (&base.project, self);
        let readings = [old, new].map(Reading::new);
        let version = |at: usize, project: &'_ Self| {
            // A module that lost its last caller, or gained its first, was no root either before or after.
            let is_plain = |it: &Deployment| it.found_by.is_none() && !project.workspace.looks_deployed(&it.root);
            let counts = |it: &Deployment| !([old, new][1 - at].workspace.is_called(&it.root) && is_plain(it));
            project.deployments().filter(|it| counts(it) && !self.is_in_base_copy(&it.dir)).cloned().collect()
        };
        let versions = [(0, old), (1, new)].map(|(at, it)| ProjectVersion {
            workspace: &it.workspace,
            repository: &readings[at],
            deployments: version(at, it),
        });
        let comparison = Comparison::new(versions, edited, &|dir| self.name_of(dir));

        let users = [old, new].map(|it| it.workspace.above(request.modules.iter().map(PathBuf::as_path)));
        let is_named = |path: &Path| {
            request.named.is_some_and(|named| path.starts_with(named)) || request.modules.contains(folder_of(path))
        };
        let is_wanted = |it: &Deployment| {
            request.named.is_some_and(|named| it.dir.starts_with(named))
                || request.modules.contains(&it.dir)
                || users.iter().any(|users| users.contains(it.root.as_path()))
                || it.var_files().iter().any(|file| is_named(file.path()))
        };
        let wanted: BTreeSet<_> =
            comparison.deployments().filter(|(_, it)| is_wanted(it)).map(|(number, _)| number).collect();
        let edited_ones: Vec<_> =
            (0..comparison.deployments().count()).into_par_iter().filter(|&it| comparison.is_edited(it)).collect();
        let mut reached =
            with_readers(&comparison, edited_ones.iter().copied().filter(|it| wanted.contains(it)).collect());
        let changed = with_readers(&comparison, edited_ones);
        reached.extend(&changed & &wanted);
        if let Some(lacking) =
            Some(self.lacking_states(&comparison, &reached, &changed)).filter(|lacking| !lacking.is_empty())
        {
            return Err(lacking);
        }

        let mut compared = Compared { deployments: (&wanted | &reached).len(), ..Compared::default() };
        let unreadable: Vec<&Unreadable> =
            [old, new].into_iter().flat_map(|it| it.folders.keys().flat_map(|dir| it.unreadable(dir))).collect();
        let spoilt = |it: &Unreadable| {
            [old, new]
                .into_iter()
                .flat_map(|project| project.workspace.above([&*it.path, folder_of(&it.path)].into_iter()))
                .map(Path::to_owned)
                .collect::<Vec<_>>()
        };
        let wanted_roots: FxHashSet<_> =
            comparison.deployments().filter(|(number, _)| wanted.contains(number)).map(|(_, it)| &it.root).collect();
        let mut spoilt_roots = FxHashSet::default();
        for (it, roots) in unreadable
            .iter()
            .map(|it| (it, spoilt(it)))
            .filter(|(it, roots)| is_named(&it.path) || roots.iter().any(|root| wanted_roots.contains(root)))
        {
            compared.not_analysed.push(NotAnalysed::file(
                &it.path,
                format!("cannot read it: {}", it.reason),
                "make it readable",
            ));
            compared.has_unreadable = true;
            spoilt_roots.extend(roots);
        }
        let mut faults = [old, new].into_iter().flat_map(|it| it.deployments()).flat_map(|it| &it.faults);
        compared.has_unreadable |=
            faults.any(|fault| self.overrides.var_files.iter().any(|file| **file == *fault.location.path));
        let is_sound =
            |(number, it): &(usize, &Deployment)| reached.contains(number) && !spoilt_roots.contains(&it.root);
        let numbers: Vec<_> = comparison.deployments().filter(is_sound).map(|(number, _)| number).collect();
        let is_current = |_: &usize| request.cancelled.is_none_or(|it| !it.load(Ordering::Relaxed));
        let impacts: Vec<_> =
            numbers.into_par_iter().with_max_len(1).filter(is_current).map(|it| comparison.impact(it)).collect();
        impacts.into_iter().for_each(|impact| self.add_impact(impact, old, request, &mut compared));

        drop(comparison);
        let (withheld, reads_outside) = withheld_edits(readings, edited, &self.tree.boundary.top);
        let obstacles = base.saved.iter().flat_map(|saved| &saved.obstacles).cloned();
        let is_near = |file: &Path| {
            is_named(file)
                || self.roots_for(file).iter().any(|root| request.modules.contains(root))
                || self.roots_for(file).is_empty()
        };
        compared
            .not_analysed
            .extend(withheld.into_iter().chain(obstacles).chain(self.unread_inputs(old, edited, is_near)));
        compared.not_analysed = merged(compared.not_analysed);
        compared
            .notes
            .extend(reads_outside.then(|| "Files outside the repository are read, and were not compared.".to_owned()));
        Ok(compared)
    }

    /// The folders, not loaded yet, that may write a state which `reached` read, or read one that `changed` change.
    fn lacking_states(
        &self,
        comparison: &Comparison<'_>,
        reached: &BTreeSet<usize>,
        changed: &BTreeSet<usize>,
    ) -> Vec<PathBuf> {
        let Some(index) = self.index.as_ref().filter(|index| index.has_state_readers()) else { return Vec::new() };
        let read = Vec::from_iter(comparison.states(reached));
        let written: Vec<_> = changed.iter().filter_map(|&number| comparison.changed_state(number)).collect();
        index.sharing_states(&read, &written).filter(|dir| !self.folders.contains_key(dir)).collect()
    }

    fn add_impact(&self, mut impact: Impact, old: &Self, request: &Request<'_>, compared: &mut Compared) {
        let deployment = impact.deployment.clone();
        let version = if self.has_files(&deployment.root) { self } else { old };
        if request.named != Some(&deployment.dir) && version.is_spare(&deployment) {
            let reason = format!("`{}` changed, but nothing calls it", deployment.name);
            let edit = impact.changes.iter().flat_map(|change| &change.chains).find_map(|chain| chain.last());
            let line = edit
                .map(|edit| NotAnalysed::new(edit.location.clone(), reason, "give that folder to see it as a root"));
            return compared.not_analysed.extend(line);
        }
        if let Some(((SELECTED, _), workspace)) = deployment.found_by.as_ref().zip(deployment.workspace.as_ref()) {
            impact.notes.push(format!("Only the selected workspace, `{workspace}`, was compared."));
        }
        if !impact.is_broken {
            self.configure(&mut impact.findings);
        }
        compared.not_analysed.extend(impact.not_analysed.iter().cloned());
        compared.impacts.push(impact);
    }

    /// Gives findings their configured severity, and drops those that are switched off.
    pub(crate) fn configure(&self, findings: &mut Vec<Finding>) {
        findings.iter_mut().for_each(|finding| finding.fixes.retain(|fix| self.may_apply(fix)));
        findings.retain_mut(|finding| self.severity(finding).map(|severity| finding.severity = severity).is_some());
    }
}
