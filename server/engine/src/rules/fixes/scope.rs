//! Everything that can name a block: its module, the callers above that, and their tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::uses::{Use, each_use};
use crate::edit::Patch;
use crate::edit::code::{Piece, pieces};
use crate::finding::{Edit, Refusal};
use crate::graph::Instance;
use crate::model::{Address, InstanceAddress, Kind, Module, Segment, Since, is_override, local_folder};
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Block, Item, Location, Problem, Reference, SourceFile, Span};

/// A file of tests or of mock data.
pub struct TestFile {
    pub file: SourceFile,
    /// The folder in which `test` runs.
    pub root: PathBuf,
}

/// A module in all its calls. It takes in both twins of a file, whichever tool is in use.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'s, 'a> {
    pub module: &'a Module,
    /// Never empty.
    pub instances: &'s [Instance<'a>],
    pub tests: &'a [TestFile],
}

/// An address in `import`, `removed`, `moved` or a test that leads to a block, or through it.
pub(crate) struct Pointer<'a> {
    pub block: Block<'a>,
    pub attr: Attr<'a>,
    /// The block with its key, then what lies in it.
    pub target: Vec<Segment>,
    /// It is written in the block's own module, where any expression of that module may be its key.
    pub is_local: bool,
    /// From the first name of the block's own address to the last.
    pub span: Span,
    pub name: Span,
    pub key: Option<Span>,
}

impl Pointer<'_> {
    pub fn location(&self) -> Location {
        self.attr.file.locate(self.span)
    }
}

/// Each module above some calls of another, with the calls that lead down from it.
pub(crate) fn callers<'a>(instances: &[Instance<'a>]) -> Vec<(&'a Module, Vec<&'a Address>)> {
    let mut found = BTreeMap::new();
    for instance in instances {
        let mut calls = Vec::new();
        for call in instance.callers().take_while(|call| !call.instance.module.folder.downloaded) {
            calls.insert(0, call.decl.address());
            found.insert((&*call.instance.module.dir, calls.clone()), call.instance.module);
        }
    }
    found.into_iter().map(|((_, calls), module)| (module, calls)).collect()
}

/// Far cheaper than going through a file's blocks. In JSON any letter may be an escape.
fn may_name(file: &SourceFile, name: &str) -> bool {
    file.text().contains(name) || (file.is_json() && file.text().contains("\\u")) || !file.is_exact()
}

impl TestFile {
    /// The top-level blocks that speak of the module in `dir`: its runs, and with them the settings of the whole file.
    fn blocks_about(&self, dir: &Path) -> Vec<Block<'_>> {
        let is_about =
            |run: Block<'_>| match run.blocks("module").find_map(|module| module.attr("source")?.expr().as_str()) {
                Some(source) if source != "." => local_folder(&self.root, source).is_some_and(|folder| folder == dir),
                _ => self.root == dir,
            };
        let (mut runs, settings): (Vec<_>, Vec<_>) = self.file.blocks().partition(|block| block.name() == "run");
        let is_mock_data = runs.is_empty() && self.root == dir;
        runs.retain(|&run| is_about(run));
        if runs.is_empty() && !is_mock_data { runs } else { [runs, settings].concat() }
    }
}

impl<'s, 'a> Scope<'s, 'a> {
    /// Without tests, which the engine does not hold.
    pub fn of(instances: &'s [Instance<'a>]) -> Option<Self> {
        Some(Self { module: instances.first()?.module, instances, tests: &[] })
    }

    /// The module itself, then its callers.
    fn holders(self) -> Vec<(&'a Module, Vec<&'a Address>)> {
        [vec![(self.module, Vec::new())], callers(self.instances)].concat()
    }

    fn blocks_naming(self, name: &str) -> impl Iterator<Item = Block<'a>> {
        self.module.folder.files.iter().filter(move |file| may_name(file, name)).flat_map(SourceFile::blocks)
    }

    /// Every block that declares or overrides an address, in order of file name.
    pub fn blocks(self, address: &Address) -> Vec<Block<'a>> {
        let scoped = |block: Block<'a>| block.blocks("data").filter(move |_| block.name() == "check").chain([block]);
        let blocks = self.blocks_naming(&address.name).flat_map(scoped);
        blocks.filter(|&block| Address::of_block(block).as_ref() == Some(address)).collect()
    }

    /// The references to an address, in the module and in its tests.
    pub fn uses(self, address: &Address) -> Vec<Use<'a>> {
        let runs = self.tests.iter().flat_map(|test| test.blocks_about(&self.module.dir));
        let is_it = |reference: Reference<'_>| Address::of_reference(reference).is_some_and(|it| it.0 == *address);
        let mut found = Vec::new();
        for block in self.blocks_naming(&address.name).chain(runs.filter(|block| block.name() == "run")) {
            each_use(block, &is_it, &mut |it| found.push(it));
        }
        found
    }

    /// Those that must follow the block. A `moved` block is history, and stays as it is.
    pub fn pointers(self, address: &Address) -> Vec<Pointer<'a>> {
        let mut found = self.statements(address, &[("import", "to"), ("removed", "from")]);
        for (holder, calls) in self.holders() {
            let mut pending: Vec<_> = self.tests.iter().flat_map(|test| test.blocks_about(&holder.dir)).collect();
            while let Some(block) = pending.pop() {
                pending.extend(block.items().filter_map(Item::block));
                let aims = block.name() == "plan_options" || block.name().starts_with("override_");
                for attr in block.attrs().filter(|attr| aims && matches!(attr.name(), "target" | "replace")) {
                    let entries = attr.expr().elements().unwrap_or(std::slice::from_ref(attr.expr()));
                    found.extend(entries.iter().filter_map(|entry| pointer(block, attr, entry, &calls, address)));
                }
            }
        }
        found
    }

    /// Those in some arguments of some kinds of top-level block.
    pub fn statements(self, address: &Address, ends: &[(&str, &str)]) -> Vec<Pointer<'a>> {
        let mut found = Vec::new();
        for (module, calls) in self.holders() {
            for block in (Self { module, ..self }).blocks_naming(&address.name) {
                for attr in ends.iter().filter(|end| end.0 == block.name()).filter_map(|end| block.attr(end.1)) {
                    let pointer = pointer(block, attr, attr.expr(), &calls, address);
                    found.extend(pointer.map(|pointer| Pointer { is_local: calls.is_empty(), ..pointer }));
                }
            }
        }
        found
    }

    /// Refuses a module in which a reference to `name` could go unseen, or which is not the user's to edit.
    pub fn require_readable(self, name: &str) -> Result<(), Refusal> {
        if self.module.folder.downloaded {
            return Err(Refusal::new("this module was downloaded, and `init` would undo the edit"));
        }
        let above = callers(self.instances).into_iter().flat_map(|(caller, _)| &caller.folder.files);
        let others = above.chain(self.tests.iter().map(|test| &test.file)).filter(|file| may_name(file, name));
        let is_harmless = |problem: &Problem| *problem == Problem::NotUtf8 { only_in_comments: true };
        for file in self.module.folder.files.iter().chain(others) {
            let is_named = || file.text().contains(name);
            if let Some((span, problem)) = file.problems().find(|(_, problem)| !is_harmless(problem) || is_named()) {
                let what = if problem.is_limit() { "was not read in full" } else { "has a syntax error" };
                let reason = format!("a file {what}, which can hide references: {problem}");
                return Err(Refusal::at(file.locate(span), reason));
            }
        }
        Ok(())
    }

    /// Refuses a feature that no release in use has, here or in a root.
    pub fn require(self, since: Since, feature: &str) -> Result<(), Refusal> {
        let roots = self.instances.iter().map(|instance| instance.graph.root().module);
        let Some(module) = [self.module].into_iter().chain(roots).find(|it| !it.tool().may_have(since)) else {
            return Ok(());
        };
        let location = module.settings().find_map(|settings| settings.attr("required_version")).map(Attr::location);
        Err(Refusal { reason: format!("{feature} {}", module.tool().explain_lack(since)), location })
    }

    /// Whether a block that is added to a file counts once, for both tools and for this module alone.
    pub fn takes_new_blocks(self, file: &SourceFile) -> bool {
        !file.is_json() && !is_override(file) && !file.is_linked() && !self.module.has_twin(file)
    }

    /// A file of the module, of a caller or of the tests.
    pub fn file(self, path: &Path) -> Option<&'a SourceFile> {
        let files = self.holders().into_iter().flat_map(|(module, _)| &module.folder.files);
        files.chain(self.tests.iter().map(|test| &test.file)).find(|file| **file.path() == *path)
    }

    /// The edits of a patch, unless they would reach into another module.
    pub fn edits(self, patch: &mut Patch<'a>, about: Location) -> Result<Vec<Edit>, Refusal> {
        let unusual =
            || Refusal::at(about, "the text here or at a reference is laid out in a way that cannot be edited");
        let edits = patch.edits().ok_or_else(unusual)?;
        let mut files = edits.chunk_by(|a, b| a.location.path == b.location.path).map(|edits| &edits[0].location);
        match files.find(|location| self.file(&location.path).is_some_and(SourceFile::is_linked)) {
            Some(shared) => Err(Refusal::at(shared.clone(), "other modules may share this file through a link")),
            None => Ok(edits),
        }
    }
}

fn pointer<'a>(
    block: Block<'a>,
    attr: Attr<'a>,
    entry: &Expr,
    calls: &[&Address],
    address: &Address,
) -> Option<Pointer<'a>> {
    let mut target = InstanceAddress::parse(entry)?.0;
    let wanted = calls.iter().copied().chain([address]);
    target.iter().map(|segment| &segment.address).take(calls.len() + 1).eq(wanted).then_some(())?;
    let text = attr.file.text();
    let pieces = pieces(text, attr.locate(entry).span);
    let mut names = (0..pieces.len()).filter(|&at| matches!(pieces[at], Piece::Name(_))).skip(2 * calls.len());
    let first = names.next()?;
    let has_prefix = address.kind != Kind::Call && matches!(&text[pieces[first].span().range()], "data" | "resource");
    let last = names.nth(usize::from(has_prefix))?;
    let (name, key) = (pieces[last].span(), pieces.get(last + 1).filter(|next| matches!(next, Piece::Key(_))));
    let (span, key) = (pieces[first].span().to(name), key.map(|key| key.span()));
    Some(Pointer { block, attr, target: target.split_off(calls.len()), is_local: false, span, name, key })
}
