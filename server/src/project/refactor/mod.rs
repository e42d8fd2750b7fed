//! Carries out a refactoring in memory, and keeps it only if the plan of every deployment stays empty.

mod rekeyed;
mod repair;
mod surroundings;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lifecycle_engine::refactor::{Draft, Note, Request};
use lifecycle_engine::{Edit, Finding, Location, Refusal, Snapshot, SourceFile, apply_edits, is_config_file};

use super::inputs::Reading;
use super::paths::{folder_of, normalize, relative};
use super::source::Kind;
use super::transaction::UNFINISHED;
use super::{Base, Project};

/// Of one kind of note, no more are given.
const MAX_NOTES: usize = 20;

/// `None` stands for a file that does not exist. The texts have their byte order marks.
pub(crate) struct FileChange {
    pub(crate) path: PathBuf,
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
}

#[derive(Default)]
pub(crate) struct Refactored {
    /// In order of path.
    pub(crate) changes: Vec<FileChange>,
    /// Whole sentences.
    pub(crate) notes: Vec<String>,
}

fn is_configuration(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_config_file(&name.to_string_lossy()))
}

/// The files that some edits have changed so far.
#[derive(Clone, Default)]
struct Edited(BTreeMap<PathBuf, (Option<SourceFile>, SourceFile)>);

impl Edited {
    /// A file with nothing left in it goes, unless it may be a twin: their presence tells which tools are in use.
    fn changes(&self) -> Vec<FileChange> {
        let is_spent = |file: &SourceFile| {
            let name = file.path().to_string_lossy();
            let twin = name.strip_suffix(".tf").map(|stem| format!("{stem}.tofu"));
            let twin = twin.or_else(|| name.strip_suffix(".tf.json").map(|stem| format!("{stem}.tofu.json")));
            matches!(file.text().trim(), "" | "{}") && twin.is_some_and(|twin| !Path::new(&twin).exists())
        };
        let saved = |file: &SourceFile| file.saved(file.text());
        let change = |(path, (old, new)): (&PathBuf, &(Option<SourceFile>, SourceFile))| FileChange {
            path: path.clone(),
            old: old.as_ref().map(saved),
            new: (!is_spent(new)).then(|| saved(new)),
        };
        self.0.iter().map(change).filter(|change| change.old != change.new).collect()
    }
}

impl Project {
    /// Refactors the module in `dir`, with its unsaved text, and writes nothing. Its callers must be indexed.
    ///
    /// The error is a refusal. It names its place, as the notes do, by a path from `dir`.
    pub(crate) fn refactor(&self, dir: &Path, request: &Request) -> Result<Refactored, String> {
        let mut before = self.clone();
        before.load(dir);
        let dir = &before.real_folder(dir).to_owned();
        let mut edited = Edited::default();
        match before.planned(dir, request, &mut edited) {
            Ok((_, notes)) => Ok(Refactored { changes: edited.changes(), notes }),
            Err(refusal) => Err(before.placed(&refusal.reason, refusal.location.as_ref(), dir)),
        }
    }

    /// The project after every conversion to `for_each` that a finding in `targets` offers, and the plans bear out.
    pub(crate) fn converted(&self, targets: &[PathBuf]) -> (Self, Vec<FileChange>) {
        let (mut project, mut edited) = (self.clone(), Edited::default());
        let findings = self.check(targets, &|_, _| {}).findings;
        for (dir, request) in findings.iter().filter_map(|finding| self.workspace.conversion(finding)) {
            let mut trial = edited.clone();
            if let Ok((after, _)) = project.planned(dir, &request, &mut trial) {
                (project, edited) = (after, trial);
            }
        }
        (project, edited.changes())
    }

    /// The result, and its notes.
    fn planned(&mut self, dir: &Path, request: &Request, edited: &mut Edited) -> Result<(Self, Vec<String>), Refusal> {
        let mut request = request.clone();
        if let Request::Extract { into, .. } = &mut request {
            *into = self.new_folder(dir, into)?;
        }
        let (draft, mut after) = (self.draft(dir, &request, None)?, self.clone());
        after.apply(&draft.edits, edited)?;
        after.follow_calls(dir, &draft.calls);
        let findings = after.plan_since(self, dir)?;
        let remarks = after.workspace.review(&self.workspace, dir, &draft, &findings)?;

        let mut notes = [self.sentences(&draft.notes, dir), after.sentences(&remarks, dir)].concat();
        if !draft.calls.is_empty() || matches!(request, Request::Extract { .. }) {
            notes.push("Run `init` before the next plan, since a module call has a new name.".into());
        }
        Ok((after, notes))
    }

    /// Refuses unless the plan of every deployment is known to be empty if `before` is applied. Gives their findings.
    fn plan_since(&mut self, before: &Self, dir: &Path) -> Result<Vec<Finding>, Refusal> {
        let request =
            super::Request { modules: BTreeSet::from([dir.to_owned()]), named: Some(dir), ..Default::default() };
        let compared = self.compare(&mut Base::of(before.clone()), &request, &|_, _| {});
        let change =
            compared.impacts.iter().find_map(|impact| Some((&impact.deployment.name, impact.changes.first()?)));
        let (reason, location) = match (change, compared.not_analysed.first()) {
            (Some((name, change)), _) => {
                let place = if name == "." { String::new() } else { format!(" of `{name}`") };
                let causes: Vec<_> = change.chains.iter().take(1).flatten().take(3).map(|it| &*it.message).collect();
                let (address, verb, causes) = (&change.address, change.verb(), causes.join("; "));
                (format!("in the next plan{place}, `{address}` {verb}: {causes}"), &change.location)
            }
            (None, Some(gap)) => (format!("the next plan cannot be told: {}; {}", gap.reason, gap.help), &gap.location),
            (None, None) => return Ok(compared.impacts.into_iter().flat_map(|impact| impact.findings).collect()),
        };
        Err(Refusal { reason: self.placed(&reason, Some(location), dir), location: None })
    }

    fn draft(&self, dir: &Path, request: &Request, applied: Option<&Self>) -> Result<Draft, Refusal> {
        let holders = self.workspace.holders(dir);
        let refuse = |reason| Err(Refusal { reason, location: None });
        if let Some(it) = holders.iter().filter_map(|holder| self.folders.get(holder)?.unreadable.first()).next() {
            return refuse(format!(
                "cannot read {}, which may hold references: {}",
                relative(&it.path, dir),
                it.reason
            ));
        } else if self.workspace.file(&dir.join(UNFINISHED)).is_some() {
            return refuse("an earlier refactoring was cut short; run `lifecycle-ls refactor finish` first".into());
        }
        let [files, old_files] = [self, applied.unwrap_or(self)].map(Reading::new);
        let applied = applied.map(|applied| Snapshot { workspace: &applied.workspace, files: &old_files });
        Snapshot { workspace: &self.workspace, files: &files }.refactor(
            dir,
            request,
            &self.surroundings(&holders)?,
            applied,
        )
    }

    /// The real folder that an extraction fills, loaded.
    fn new_folder(&mut self, dir: &Path, given: &Path) -> Result<PathBuf, Refusal> {
        let folder = self.tree.resolve(&normalize(&dir.join(given)));
        let fault = match folder.ancestors().find_map(|above| self.tree.source.kind(above).ok()) {
            _ if !folder.starts_with(self.root()) || !self.encloses(&folder) => "lies outside the project",
            _ if folder.ancestors().take_while(|&above| above != self.root()).any(super::discover::is_skipped) => {
                "belongs to a tool"
            }
            Some(Kind::Folder) => {
                self.load_all(std::slice::from_ref(&folder), &|_, _| {});
                if self.folders.get(&folder).is_some_and(|contents| contents.unreadable.is_empty()) {
                    return Ok(folder);
                }
                "cannot be read"
            }
            _ => "is no folder",
        };
        Err(Refusal { reason: format!("{} {fault}; choose another", given.display()), location: None })
    }

    /// Makes sorted edits unsaved text.
    fn apply(&mut self, edits: &[Edit], edited: &mut Edited) -> Result<(), Refusal> {
        let mut overlays = Vec::new();
        for edits in edits.chunk_by(|a, b| a.location.path == b.location.path) {
            let Location { path, .. } = &edits[0].location;
            let refuse =
                |reason: &str| Err(Refusal { reason: reason.into(), location: Some(edits[0].location.clone()) });
            if self.is_excluded(path) {
                return refuse("this file would have to change, and `exclude` lists it");
            } else if self.tree.resolve(path) != **path || !self.encloses(path) {
                return refuse("this file would have to change, and it is a link or lies outside the project");
            }
            let (_, file) = edited.0.entry(path.to_path_buf()).or_insert_with(|| {
                let old = self.file(path);
                (old.clone(), old.unwrap_or_else(|| SourceFile::new(path, String::new())))
            });
            let text = apply_edits(file, edits);
            overlays.extend(is_configuration(path).then(|| (path.clone(), text.clone())));
            *file = file.edited(text);
        }
        let folders: Vec<_> = overlays.iter().map(|(path, _)| folder_of(path).to_owned()).collect();
        self.set_overlays(overlays);
        self.load_all(&folders, &|_, _| {});
        Ok(())
    }

    /// A message with `(file:line)` after it.
    fn placed(&self, message: &str, location: Option<&Location>, from: &Path) -> String {
        let Some(Location { path, span }) = location else { return message.to_owned() };
        let file = self.file(path);
        let before = file.as_ref().and_then(|file| file.text().get(..span.start as usize)).unwrap_or_default();
        format!("{message} ({}:{})", relative(path, from), 1 + before.matches('\n').count())
    }

    fn sentences(&self, notes: &[Note], from: &Path) -> Vec<String> {
        let sentences =
            notes.iter().take(MAX_NOTES).map(|note| self.placed(&note.message, note.location.as_ref(), from) + ".");
        let mut sentences: Vec<_> = sentences.collect();
        sentences.dedup();
        sentences.extend(
            (notes.len() > MAX_NOTES).then(|| format!("There are {} more like that.", notes.len() - MAX_NOTES)),
        );
        sentences
    }
}
