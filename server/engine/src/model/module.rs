//! One folder's files, chosen and ordered as the real tools do it.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Address, Borrowed, Kind};
use super::decl::{Decl, DeclId};
use super::folder::Folder;
use super::links::{Links, Site};
use super::requirements::{Lock, Requirements};
use super::source::Call;
use super::tool::{Dialect, Tool};
use crate::providers::Catalog;
use crate::syntax::{Block, Item, Reference, SourceFile, Step};

#[derive(Debug)]
pub(crate) struct Module {
    pub dir: Arc<Path>,
    pub folder: Folder,
    /// The files that count: the ordinary ones by name, then the override files by name.
    pub files: Vec<SourceFile>,
    /// Some `.tofu` file hides a `.tf` twin, and nothing says which tool is in use.
    pub has_twins: bool,
    pub(super) lock: Arc<Lock>,
    pub(super) links: Arc<Links>,
    outline: Arc<Outline>,
    derived: Arc<Derived>,
    complete: OnceLock<bool>,
    volatile: OnceLock<Vec<DeclId>>,
}

/// More that lasts as long as the links do, found on first use.
#[derive(Debug, Default)]
struct Outline {
    calls: OnceLock<Vec<Call>>,
    imports: OnceLock<FxHashMap<DeclId, Vec<Site>>>,
    requirements: OnceLock<Requirements>,
}

/// What depends on all the facts of the files, found on first use.
#[derive(Debug, Default)]
struct Derived {
    flagged: OnceLock<Vec<DeclId>>,
    readers: OnceLock<Vec<Vec<DeclId>>>,
}

/// The name without `.tf` or `.tofu`, whether it is JSON, and whether it is OpenTofu's.
fn parts(file: &SourceFile) -> (&str, bool, bool) {
    let name = file.name();
    let native = name.strip_suffix(".json").unwrap_or(name);
    let tofu = native.strip_suffix(".tofu");
    (tofu.or(native.strip_suffix(".tf")).unwrap_or(native), file.is_json(), tofu.is_some())
}

pub(super) fn is_opentofu_only(file: &SourceFile) -> bool {
    parts(file).2
}

pub(crate) fn is_override(file: &SourceFile) -> bool {
    let (stem, ..) = parts(file);
    stem == "override" || stem.ends_with("_override")
}

impl SourceFile {
    /// Whether it holds blocks and nothing else, and has no syntax error.
    pub fn is_plain_configuration(&self) -> bool {
        self.problems().next().is_none() && self.items().all(|item| item.block().is_some())
    }
}

impl Module {
    pub fn new(dir: Arc<Path>, folder: Folder) -> Self {
        let lock = Arc::new(folder.lock_file.as_deref().map(Lock::read).unwrap_or_default());
        Self::with_lock(dir, folder, lock)
    }

    fn with_lock(dir: Arc<Path>, folder: Folder, lock: Arc<Lock>) -> Self {
        let tofu: FxHashSet<_> = folder.files.iter().map(parts).filter(|parts| parts.2).collect();
        let hidden =
            |file: &SourceFile| matches!(parts(file), (stem, json, false) if tofu.contains(&(stem, json, true)));
        let has_twins = folder.settings.dialect.is_none() && folder.files.iter().any(hidden);
        let terraform = folder.settings.dialect == Some(Dialect::Terraform);
        let counts = |file: &&SourceFile| if terraform { !parts(file).2 } else { !hidden(file) };
        let mut files: Vec<_> = folder.files.iter().filter(counts).cloned().collect();
        files.sort_by(|a, b| (is_override(a), a.name()).cmp(&(is_override(b), b.name())));
        let links = Arc::new(Links::new(&files));
        Self {
            dir,
            folder,
            files,
            has_twins,
            lock,
            links,
            outline: Arc::default(),
            derived: Arc::default(),
            complete: OnceLock::new(),
            volatile: OnceLock::new(),
        }
    }

    /// The module with a file added or replaced. It shares with this one all that the change leaves true.
    pub fn with_file(&self, file: SourceFile) -> Self {
        let same = |own: &SourceFile| own.path().as_os_str() == file.path().as_os_str();
        let replaced =
            |files: &[SourceFile]| files.iter().map(|own| if same(own) { &file } else { own }.clone()).collect();
        let mut folder = Folder { files: replaced(&self.folder.files), ..self.folder.clone() };
        let (dir, lock) = (self.dir.clone(), self.lock.clone());
        let Some(old) = self.folder.files.iter().find(|own| same(own)) else {
            folder.files.push(file);
            return Self::with_lock(dir, folder, lock);
        };
        let files: Vec<_> = replaced(&self.files);
        let (was, is) = (old.digests(), file.digests());
        // Any value may decide where a computed source leads.
        let is_same_outline = was.outline == is.outline && !self.calls().iter().any(|call| call.is_computed);
        let (links, outline) = match is_same_outline {
            true => (self.links.clone(), self.outline.clone()),
            false => (Arc::new(Links::new(&files)), Arc::default()),
        };
        let derived = if is_same_outline && was.facts == is.facts { self.derived.clone() } else { Arc::default() };
        Self {
            dir,
            folder,
            files,
            has_twins: self.has_twins,
            lock,
            links,
            outline,
            derived,
            complete: OnceLock::new(),
            volatile: OnceLock::new(),
        }
    }

    /// The same folder as one tool would load it.
    pub fn for_dialect(&self, dialect: Dialect) -> Self {
        let mut folder = self.folder.clone();
        folder.settings.dialect = Some(dialect);
        Self::with_lock(self.dir.clone(), folder, self.lock.clone())
    }

    /// Whether a graph that was built with `other` holds for this version too.
    pub fn has_facts_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.derived, &other.derived)
    }

    /// Whether it declares and calls what `other` does.
    pub fn has_outline_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.links, &other.links)
    }

    pub fn catalog(&self) -> &Catalog {
        &self.folder.settings.catalog
    }

    /// Whether every declaration was seen, so that a missing one is really missing.
    pub fn is_complete(&self) -> bool {
        *self.complete.get_or_init(|| {
            !self.folder.unreadable && !self.folder.is_extended && self.files.iter().all(SourceFile::is_complete)
        })
    }

    /// What the module's own files and settings say about the tool.
    pub fn tool(&self) -> Tool {
        let requirements = self.requirements();
        let only_tofu =
            (requirements.has_language_block || self.files.iter().any(is_opentofu_only)).then_some(Dialect::OpenTofu);
        let detected = if self.has_twins { None } else { only_tofu.or(self.lock.dialect) };
        let settings = &self.folder.settings;
        Tool {
            dialect: settings.dialect.or(detected),
            version: settings.version,
            required: requirements.tool,
            required_of_opentofu: requirements.opentofu,
        }
    }

    /// A module that does not say which tool it is for follows its roots, if they agree.
    pub fn tool_under(&self, roots: &[&Self]) -> Tool {
        let (own, mut dialects) = (self.tool(), roots.iter().map(|root| root.tool().dialect));
        let shared =
            dialects.next().flatten().filter(|&first| !self.has_twins && dialects.all(|other| other == Some(first)));
        Tool { dialect: own.dialect.or(shared), ..own }
    }

    pub(super) fn requirements(&self) -> &Requirements {
        self.outline.requirements.get_or_init(|| Requirements::read(self))
    }

    /// Every top-level block as it is written, before override files are merged.
    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.files.iter().flat_map(SourceFile::blocks)
    }

    pub fn decl(&self, id: DeclId) -> Decl<'_> {
        Decl { module: self, id }
    }

    pub fn decls(&self) -> impl ExactSizeIterator<Item = Decl<'_>> {
        (0..self.links.entries.len() as DeclId).map(|id| self.decl(id))
    }

    pub fn decls_of(&self, kind: Kind) -> impl Iterator<Item = Decl<'_>> {
        self.decls().filter(move |decl| decl.kind() == kind)
    }

    /// Those with a `lifecycle` block, and the outputs with a precondition.
    pub fn with_lifecycle(&self) -> impl Iterator<Item = Decl<'_>> {
        self.links.with_lifecycle.iter().map(|&id| self.decl(id))
    }

    /// The declarations that some of [`Self::files`] are the first to make.
    pub fn declared_in(&self, files: Range<usize>) -> Range<DeclId> {
        self.links.starts[files.start]..self.links.starts[files.end]
    }

    /// The `terraform` blocks, and OpenTofu's `language` blocks.
    pub fn settings(&self) -> impl Iterator<Item = Block<'_>> {
        self.links.settings.iter().filter_map(|site| site.item(&self.files).block())
    }

    /// The declarations whose arguments refer to `decl`.
    pub fn readers(&self, decl: DeclId) -> impl Iterator<Item = Decl<'_>> {
        let index = || {
            let mut readers = vec![Vec::new(); self.decls().len()];
            for reader in self.decls() {
                let local = reader.value().filter(|_| reader.kind() == Kind::Local).map(Item::Attr);
                for item in reader.items().chain(local) {
                    item.each_reference(&mut |reference| {
                        let own = self.resolve(reference).map(|(read, _)| &mut readers[read.id as usize]);
                        own.filter(|own| own.last() != Some(&reader.id))
                            .into_iter()
                            .for_each(|own| own.push(reader.id));
                    });
                }
            }
            readers
        };
        self.derived.readers.get_or_init(index)[decl as usize].iter().map(|&id| self.decl(id))
    }

    pub fn find(&self, address: &Address) -> Option<Decl<'_>> {
        self.links.find(address.borrowed()).map(|id| self.decl(id))
    }

    /// The declaration that a top-level block makes or overrides.
    pub fn declared_by(&self, block: Block<'_>) -> Option<Decl<'_>> {
        self.find(&Address::of_block(block)?)
    }

    /// What a reference names here, and the steps that go on from there.
    pub fn resolve<'r>(&self, reference: Reference<'r>) -> Option<(Decl<'_>, &'r [Step])> {
        self.resolve_path(reference.root, reference.steps)
    }

    pub fn resolve_path<'r>(&self, root: &str, steps: &'r [Step]) -> Option<(Decl<'_>, &'r [Step])> {
        let (address, used) = Borrowed::of_path(root, steps)?;
        Some((self.decl(self.links.find(address)?), &steps[used..]))
    }

    /// In order of declaration.
    pub fn calls(&self) -> &[Call] {
        self.outline.calls.get_or_init(|| self.decls_of(Kind::Call).map(Call::of).collect())
    }

    /// The resources that write `create_before_destroy = true`, in order of declaration.
    pub fn flagged(&self) -> &[DeclId] {
        self.derived.flagged.get_or_init(|| {
            self.with_lifecycle()
                .filter(|decl| decl.kind() == Kind::Resource && decl.lifecycle().flag() == Some(true))
                .map(|decl| decl.id)
                .collect()
        })
    }

    /// The declarations that call a function such as `timestamp`.
    pub fn volatile(&self) -> impl Iterator<Item = Decl<'_>> {
        let find = || {
            let calls = |item: Item<'_>| item.calls_volatile_function();
            let files = self.files.iter().enumerate().filter(|(_, file)| file.items().any(calls));
            let decls = files.flat_map(|(at, _)| self.declared_in(at..at + 1)).map(|id| self.decl(id));
            decls.filter(|it| it.items().chain(it.value().map(Item::Attr)).any(calls)).map(|it| it.id).collect()
        };
        self.volatile.get_or_init(find).iter().map(|&id| self.decl(id))
    }

    /// The `import` blocks that aim at a resource of this module.
    pub fn imports_of(&self, resource: DeclId) -> impl Iterator<Item = Block<'_>> {
        let imports = self.outline.imports.get_or_init(|| {
            let target = |site: Site| self.resolve(site.item(&self.files).block()?.attr("to")?.references().next()?);
            let mut imports = FxHashMap::<_, Vec<_>>::default();
            for &site in &self.links.imports {
                target(site).into_iter().for_each(|(decl, _)| imports.entry(decl.id).or_default().push(site));
            }
            imports
        });
        imports.get(&resource).into_iter().flatten().filter_map(|site| site.item(&self.files).block())
    }
}
