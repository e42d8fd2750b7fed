//! The files that are open while one unit is evaluated, and their values so far.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Repository;
use super::merge::Strategy;
use super::scope::Reader;
use crate::eval::Value;
use crate::model::{DefinitionKey, Definitions, NotAnalysed, Pattern, Place, normalize};
use crate::syntax::{Attr, Item, Location, SourceFile};

/// For all the expressions of one unit together.
const MAX_STEPS: usize = 4_000_000;
/// Of values that refer to values, and of files that read files.
const MAX_DEPTH: usize = 48;

pub(super) type FileId = usize;

/// A file as one unit evaluates it.
pub(super) struct Open {
    pub file: SourceFile,
    /// What `get_terragrunt_dir()` gives: the unit for its includes, and its own folder for a file that is read.
    pub dir: PathBuf,
    /// The file's folder as Terragrunt sees it, which in a stack is not on disk.
    pub folder: PathBuf,
    /// The file that includes it, or else itself.
    pub owner: FileId,
    pub includes: Vec<Include>,
    /// For each local value, the numbers of its block and of its argument.
    pub locals: FxHashMap<SmolStr, (usize, usize)>,
}

#[derive(Clone)]
pub(super) struct Include {
    pub label: SmolStr,
    pub file: FileId,
    pub strategy: Strategy,
}

pub(super) struct Session<'a> {
    pub repository: &'a dyn Repository,
    pub place: Arc<Place>,
    pub outputs: &'a dyn Fn(&Path) -> Option<Value>,
    pub open: Vec<Open>,
    pub watched: BTreeSet<PathBuf>,
    pub included: BTreeSet<PathBuf>,
    pub dependencies: BTreeSet<PathBuf>,
    pub unread: Vec<(Pattern, &'static str)>,
    pub faults: Vec<NotAnalysed>,
    pub failure: Option<Location>,
    /// Without it, nothing is recorded.
    pub definitions: Option<Definitions>,
    pub steps_left: usize,
    /// The results of `read_terragrunt_config`.
    pub configs: FxHashMap<PathBuf, Value>,
    depth: usize,
    /// By file and offset. `None` while it is being evaluated.
    values: FxHashMap<(FileId, u32), Option<Value>>,
}

impl<'a> Session<'a> {
    pub fn new(
        repository: &'a dyn Repository,
        place: Arc<Place>,
        outputs: &'a dyn Fn(&Path) -> Option<Value>,
        records: bool,
    ) -> Self {
        let (open, watched, included, dependencies, unread, faults, configs, values) = Default::default();
        Self {
            repository,
            place,
            outputs,
            open,
            watched,
            included,
            dependencies,
            unread,
            faults,
            configs,
            values,
            failure: None,
            definitions: records.then(Definitions::default),
            steps_left: MAX_STEPS,
            depth: 0,
        }
    }

    /// The path on disk. A change to it, or to anything in it, may change the unit.
    pub fn watch(&mut self, path: &Path) -> PathBuf {
        let path = self.place.on_disk(path);
        self.watched.insert(path.clone());
        path
    }

    pub fn exists(&mut self, path: &Path) -> bool {
        self.repository.exists(&self.watch(path))
    }

    pub fn read(&mut self, path: &Path) -> io::Result<SourceFile> {
        self.repository.file(&self.watch(path))
    }

    /// A file that the unit cannot do without.
    pub fn require(&mut self, path: &Path) -> Option<SourceFile> {
        let file = self.read(path).map_err(|error| NotAnalysed::unreadable(&self.place.on_disk(path), &error));
        let sound = file.and_then(|file| NotAnalysed::unparsed(&file).map_or(Ok(file), Err));
        sound.map_err(|fault| self.faults.push(fault)).ok()
    }

    /// Opens a file and those that it includes.
    pub fn open(&mut self, path: &Path) -> Option<FileId> {
        let id = self.open_one(path, path.parent()?.to_owned(), None)?;
        let file = self.open[id].file.clone();
        for block in file.blocks().filter(|block| block.name() == "include") {
            let label = block.label(0).cloned().unwrap_or_default();
            let mut setting =
                |name| block.attr(name).map(|attr| self.value(id, &format!("include.{label}.{name}"), attr));
            let (path, strategy) = (setting("path"), Strategy::named(setting("merge_strategy")));
            let dir = self.open[id].dir.clone();
            let Some(path) = path.and_then(|path| self.known_path(&path, &dir)) else {
                let reason = "the file that this `include` names is missing, or its path is not known";
                self.faults.push(NotAnalysed::new(block.header(), reason, NotAnalysed::PLAN));
                continue;
            };
            self.included.insert(self.place.on_disk(&path));
            if let Some(file) = self.open_one(&path, dir, Some(id)) {
                self.open[id].includes.push(Include { label, file, strategy });
            }
        }
        Some(id)
    }

    fn open_one(&mut self, path: &Path, dir: PathBuf, owner: Option<FileId>) -> Option<FileId> {
        let (file, id, mut locals) = (self.require(path)?, self.open.len(), FxHashMap::default());
        for (number, item) in file.numbered_items().filter(|(_, item)| item.name() == "locals") {
            let items = item.block().into_iter().flat_map(|block| block.items().enumerate());
            locals.extend(items.map(|(at, local)| (local.name().into(), (number, at))));
        }
        let folder = path.parent()?.to_owned();
        self.open.push(Open { file, dir, folder, owner: owner.unwrap_or(id), includes: Vec::new(), locals });
        Some(id)
    }

    /// The absolute form of a path. If a piece of it is unknown, every file that it could name counts as unread.
    pub fn known_path(&mut self, path: &Value, dir: &Path) -> Option<PathBuf> {
        if path.as_str().is_none() {
            self.cannot_read(path, dir, "a path with an unknown part could name it");
        }
        Some(normalize(&dir.join(path.as_str()?)))
    }

    pub fn cannot_read(&mut self, path: &Value, dir: &Path, why: &'static str) {
        if let Some(crate::eval::Shape::Choice { options, .. }) = path.shape() {
            return options.elements().for_each(|option| self.cannot_read(option, dir, why));
        }
        let pattern = Pattern::of(path);
        if !pattern.says_nothing() {
            let on_disk = self.place.on_disk(Path::new(&pattern.in_folder(dir).0));
            self.unread.push((Pattern::of_path(&on_disk), why));
        }
    }

    pub fn key(&self, file: FileId, name: &str) -> DefinitionKey {
        (self.open[file].file.path().clone(), name.into())
    }

    pub fn local(&mut self, id: FileId, name: &str) -> Option<Value> {
        let (file, &(block, at)) = (self.open[id].file.clone(), self.open[id].locals.get(name)?);
        let attr = file.item(block).and_then(Item::block)?.item(at).attr()?;
        Some(self.value(id, &format!("local.{name}"), attr))
    }

    /// The value of an argument of an open file, which goes by `name` in causes.
    pub fn value(&mut self, file: FileId, name: &str, attr: Attr<'_>) -> Value {
        let at = (file, attr.span().start);
        match self.values.get(&at) {
            Some(Some(value)) => return value.clone(),
            None if self.depth < MAX_DEPTH => self.values.insert(at, None),
            _ => {
                self.failure.get_or_insert_with(|| attr.key());
                return Value::opaque(attr.text());
            }
        };
        self.depth += 1;
        let mut reader = Reader { session: self, file, reads: Vec::new(), variables: None, depth: 0 };
        let (value, reads) = (reader.evaluate(attr, attr.expr()), reader.reads);
        self.depth -= 1;
        self.define_argument(self.key(file, name), attr, &value, &reads);
        self.values.insert(at, Some(value.clone()));
        value
    }
}
