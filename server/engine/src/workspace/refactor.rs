//! Drafts a refactoring with every call of its module in view, and reviews the result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Snapshot, Workspace};
use crate::finding::{Finding, Fix, Refusal, Severity};
use crate::graph::{Graph, Instance};
use crate::model::{Deployment, InstanceAddress, Module, automatic_order};
use crate::refactor::{self, Draft, Note, Request, Surroundings, offers, review};
use crate::rules::fixes::for_each::{Counted, Version};
use crate::rules::fixes::scope::{Scope, callers};
use crate::syntax::{SourceFile, Span, parse_expression};

const COUNT_INDEX_SHIFT: &str = "count-index-shift";
/// Each costs a pass over the module, so only the first findings of a file have one.
const MAX_CONVERSIONS: usize = 8;

impl Snapshot<'_> {
    /// Refactors the module in `dir`. The folder of an extraction must be absolute, and loaded if it exists.
    ///
    /// With `applied`, a conversion to `for_each` starts from the positions that the list had in that version.
    pub fn refactor(
        self,
        dir: &Path,
        request: &Request,
        around: &Surroundings,
        applied: Option<Self>,
    ) -> Result<Draft, Refusal> {
        let workspace = self.workspace;
        if let Request::Extract { into, .. } = request
            && let Some(file) = workspace.module(into).and_then(|module| module.folder.files.first())
        {
            return Err(Refusal::at(file.locate(Span::at(0)), "that folder already holds a module; choose a new one"));
        }
        let graphs = workspace.deployed_with(dir, &around.var_files);
        let earlier = applied.map(|applied| applied.workspace.deployed_with(dir, &[])).unwrap_or_default();
        let [instances, earlier] = [&graphs, &earlier].map(|graphs| calls_in(graphs, dir));
        let scope = Scope::of(&instances).ok_or_else(|| Refusal::new("this folder holds no module"))?;
        let applied = applied.map(|applied| Version { instances: &earlier, files: applied.files });
        let draft = refactor::draft(Scope { tests: &around.tests, ..scope }, self.files, request, applied)?;
        let units = graphs.iter().filter(|it| it.deployment.root == dir).filter_map(|it| it.deployment.unit.as_ref());
        units.flat_map(|unit| &unit.files).try_for_each(|file| review::spares(file, &draft)).map(|()| draft)
    }
}

impl Snapshot<'_> {
    /// Gives the findings of `count-index-shift` their fix, which takes every deployment to work out.
    pub(super) fn offer_conversions(self, findings: &mut [Finding], applied: Option<Self>) {
        for of_file in findings.chunk_by_mut(|a, b| a.location.path == b.location.path) {
            for finding in of_file.iter_mut().filter(|finding| finding.rule == COUNT_INDEX_SHIFT).take(MAX_CONVERSIONS)
            {
                let Some((dir, request)) = self.workspace.conversion(finding) else { continue };
                let Ok(draft) = self.refactor(dir, &request, &Surroundings::default(), applied) else { continue };
                let effect = if applied.is_some() {
                    "the plan keeps the objects"
                } else {
                    "the state must hold the list as it is now"
                };
                finding
                    .fixes
                    .push(Fix::risky(format!("Convert to for_each with moved blocks ({effect})"), draft.edits));
            }
        }
    }
}

fn calls_in<'a>(graphs: &'a [Graph], dir: &Path) -> Vec<Instance<'a>> {
    graphs.iter().flat_map(|graph| graph.instances_of(dir)).collect()
}

impl Workspace {
    /// The graph of each deployment that reaches `dir`, and of each that one of `var_files` would make. Last, and
    /// without names, come those of the roots as they would be applied with no `-var-file`.
    fn deployed_with(&self, dir: &Path, var_files: &[(PathBuf, SourceFile)]) -> Vec<Graph> {
        let mut graphs: Vec<_> =
            self.deployed_above(dir).iter().flat_map(|root| self.deployed(root)).cloned().collect();
        graphs.retain(|graph| graph.instances_of(dir).next().is_some());
        graphs.extend(self.graph_of(dir).filter(|_| graphs.is_empty()).cloned());
        let is_read = |file: &SourceFile| {
            graphs.iter().flat_map(|it| it.deployment.var_files()).any(|own| own.path() == file.path())
        };
        let with = |(root, file): &(PathBuf, SourceFile)| {
            let graph = self.deployed(root).first()?;
            let mut deployment = Deployment::clone(&graph.deployment);
            deployment.add_var_file(file.clone());
            Some(graph.deployed(&Arc::new(deployment)))
        };
        let more: Vec<_> = var_files.iter().filter(|(_, file)| !is_read(file)).filter_map(with).collect();
        let plain = |root: &PathBuf| {
            let graph = self.deployed(root).first().filter(|graph| graph.deployment.unit.is_none())?;
            let mut deployment = Deployment::new(String::new(), root.clone());
            let automatic = graph.deployment.var_files().iter().filter(|file| automatic_order(file.name()).is_some());
            automatic
                .filter(|file| file.path().parent() == Some(root))
                .for_each(|file| deployment.add_var_file(file.clone()));
            Some(graph.deployed(&Arc::new(deployment)))
        };
        [graphs, more, self.deployed_above(dir).iter().filter_map(plain).collect()].concat()
    }

    /// `dir`, and the folder of each module from which calls lead to it.
    pub fn holders(&self, dir: &Path) -> Vec<PathBuf> {
        let above = callers(&self.instances(dir)).into_iter().map(|(module, _)| module.dir.to_path_buf());
        let mut folders: Vec<_> = [dir.to_owned()].into_iter().chain(above).collect();
        folders.dedup();
        folders
    }

    /// Judges this workspace as the result of a draft for `dir`. `planned` are the findings of its plans.
    ///
    /// A refusal has its location in `before`, and the notes have theirs here.
    pub fn review(&self, before: &Self, dir: &Path, draft: &Draft, planned: &[Finding]) -> Result<Vec<Note>, Refusal> {
        let require_no_error = |old: &[Finding], new: &[Finding]| match review::added(old, new, Severity::Error).first()
        {
            Some(error) => Err(Refusal::new(format!("the result would have an error: {}", error.message))),
            None => Ok(()),
        };
        let errors = planned.iter().filter(|finding| finding.severity == Severity::Error);
        let folders: BTreeSet<_> = errors.filter_map(|error| error.location.path.parent()).collect();
        require_no_error(&Vec::from_iter(folders.into_iter().flat_map(|folder| before.check(folder))), planned)?;
        let mut notes = Vec::new();
        if !draft.is_rename {
            for root in before.deployed_above(dir) {
                let Some((old, new)) = before.graph_of(&root).zip(self.graph_of(&root)) else { continue };
                review::keeps_flags(old.root(), new.root(), draft)?;
            }
            let folders =
                [self.holders(dir), Vec::from_iter(draft.extracted.iter().map(|(_, folder)| folder.clone()))].concat();
            let [old, new] =
                [before, self].map(|version| Vec::from_iter(folders.iter().flat_map(|it| version.check(it))));
            require_no_error(&old, &new)?;
            notes.extend(review::added(&old, &new, Severity::Warning).into_iter().map(|warning| Note {
                message: format!("`check` now has a warning of `{}`", warning.rule),
                location: Some(warning.location.clone()),
            }));
        }
        for file in self.module(dir).into_iter().flat_map(|module| &module.folder.files) {
            notes.extend(draft.gone.iter().flat_map(|address| review::mentions(file, address)));
        }
        Ok(notes)
    }

    fn editable(&self, path: &Path) -> Option<(&Module, &SourceFile)> {
        let module = self.module(path.parent()?).filter(|module| !module.folder.downloaded)?;
        Some((module, self.file(path)?))
    }

    /// The address of what can be renamed at an offset, and the span of its name there.
    pub fn symbol_at(&self, path: &Path, offset: u32) -> Option<(String, Span)> {
        let (module, file) = self.editable(path)?;
        offers::symbol_at(module, file, offset).map(|(address, name)| (address.to_string(), name))
    }

    /// The refactorings to offer for a selection, with their titles. Any of them may yet be refused.
    pub fn refactorings_at(&self, path: &Path, range: Span) -> Vec<(String, Request)> {
        let offered = |(module, file)| offers::at(module, file, range, &|folder| self.module(folder).is_none());
        self.editable(path).map(offered).unwrap_or_default()
    }

    /// For a finding at a `count` whose instances can shift: its module, and the refactoring that ends that.
    pub fn conversion<'f>(&self, finding: &'f Finding) -> Option<(&'f Path, Request)> {
        let location = Some(&finding.location).filter(|_| finding.rule == COUNT_INDEX_SHIFT)?;
        let (module, file) = self.editable(&location.path)?;
        let decl = module.declared_by(file.block_at(location.span.start)?)?;
        Counted::of(decl).filter(|counted| counted.attr.location() == *location)?;
        Some((location.path.parent()?, Request::ForEach { address: decl.address().to_string() }))
    }

    /// The blocks along the address of a change that are counted over a list: each one's folder, and its conversion.
    pub fn conversions_along(&self, root: &Path, address: &str) -> Vec<(PathBuf, Request)> {
        let Some((graph, address)) = self.graph_of(root).zip(InstanceAddress::parse(&parse_expression(address))) else {
            return Vec::new();
        };
        let counted = address.nodes(graph.root()).map(|node| node.decl).filter(|&decl| Counted::of(decl).is_some());
        counted
            .map(|it| (it.module.dir.to_path_buf(), Request::ForEach { address: it.address().to_string() }))
            .collect()
    }
}
