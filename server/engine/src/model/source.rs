//! Where the module of a `module` block lies.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Address, Decl, DeclId, Kind, Module};
use crate::eval::{Error, Lookup, Scope, Value, evaluate};
use crate::syntax::SourceFile;
use crate::syntax::expr::Expr;

/// A source that lies behind more local values than this is unknown.
const MAX_DEPTH: usize = 16;
const MAX_STEPS: usize = 20_000;

/// The `source` and `version` of a module that has to be downloaded. It is displayed without credentials.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RemoteSource {
    pub source: String,
    pub version: Option<String>,
}

impl fmt::Display for RemoteSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (address, query) = self.source.split_once('?').unwrap_or((&self.source, ""));
        let (scheme, rest) = address.split_at(address.find("://").map_or(0, |at| at + 3));
        let is_secret = |user: &str| user != "git" && (user.contains(':') || !user.contains('/'));
        let rest = rest.rsplit_once('@').filter(|(user, _)| is_secret(user)).map_or(rest, |(_, host)| host);
        write!(f, "{scheme}{rest}")?;
        let pin = query.split('&').find(|pair| pair.starts_with("ref=") || pair.starts_with("version="));
        pin.iter().try_for_each(|pin| write!(f, "?{pin}"))?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}

/// A `module` block. It has neither a folder nor a remote source if its `source` or `version` is unknown.
#[derive(Debug, Default)]
pub(crate) struct Call {
    pub decl: DeclId,
    /// The folder of a local source.
    pub folder: Option<Arc<Path>>,
    pub remote: Option<RemoteSource>,
    /// Its `source` or `version` reads a variable or a local value.
    pub is_computed: bool,
    /// The variables whose defaults decided the source. Where one is set, the call leads elsewhere.
    pub defaults: Vec<SmolStr>,
}

impl Call {
    pub(super) fn of(decl: Decl<'_>) -> Self {
        let call = Self { decl: decl.id, ..Self::default() };
        let mut scope = Constants { module: decl.module, call, depth: 0, steps: MAX_STEPS };
        let [source, version] = ["source", "version"]
            .map(|name| decl.attr(name).map_or(Ok(Value::Null), |it| evaluate(it.expr(), &mut scope)));
        let mut call = scope.call;
        let Some(source) = source.as_ref().ok().and_then(Value::as_str) else { return call };
        call.folder = local_folder(&decl.module.dir, source).map(Into::into);
        let version = version.and_then(|it| if it.is_null() { Ok(None) } else { Ok(Some(it.to_text()?.to_string())) });
        if let (None, Ok(version)) = (&call.folder, version) {
            call.remote = Some(RemoteSource { source: source.to_owned(), version });
        }
        call
    }
}

/// What `init` can read in a module: its local values and the defaults of its variables.
struct Constants<'a> {
    module: &'a Module,
    call: Call,
    depth: usize,
    steps: usize,
}

impl Scope for Constants<'_> {
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        self.call.is_computed = true;
        let name = lookup.name(0).filter(|_| self.depth < MAX_DEPTH).ok_or(Error::Undecided)?;
        let find = |kind| self.module.find(&Address::untyped(kind, name));
        let written = match lookup.root {
            "local" => find(Kind::Local).and_then(Decl::value),
            "var" => find(Kind::Variable).and_then(|variable| variable.attr("default")),
            _ => None,
        };
        let written = written.ok_or(Error::Undecided)?;
        self.call.defaults.extend((lookup.root == "var").then(|| name.into()));
        self.depth += 1;
        let value = evaluate(written.expr(), self);
        self.depth -= 1;
        Ok((value?, 1))
    }

    fn steps_left(&mut self) -> Option<&mut usize> {
        Some(&mut self.steps)
    }
}

/// The folder of a local source, as seen from the module in `dir`.
pub(crate) fn local_folder(dir: &Path, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    if !(source.starts_with("./") || source.starts_with("../")) {
        return None;
    }
    let mut folder = dir.to_owned();
    for component in Path::new(&source).components() {
        match component {
            Component::ParentDir => drop(folder.pop()),
            Component::Normal(name) => folder.push(name),
            _ => {}
        }
    }
    Some(folder)
}

impl SourceFile {
    /// The folders of the local modules that this file calls with a literal source.
    pub fn called_folders(&self) -> Vec<PathBuf> {
        self.called_from(self.path().parent().unwrap_or(self.path()))
    }

    /// The same if it were a file of the module in `dir`.
    pub(super) fn called_from(&self, dir: &Path) -> Vec<PathBuf> {
        self.sources().filter_map(|source| local_folder(dir, source.as_str()?)).collect()
    }

    /// Whether it has a call whose source is no literal. Only its whole module can tell where that leads.
    pub fn computes_source(&self) -> bool {
        self.sources().any(|source| source.as_str().is_none())
    }

    fn sources(&self) -> impl Iterator<Item = &Expr> {
        let calls = self.blocks().filter(|block| block.name() == "module");
        calls.filter_map(|call| Some(call.attr("source")?.expr()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Folder;

    #[test]
    fn a_call_follows_an_edit_to_the_local_value_that_it_reads() {
        let file = |tag: &str| {
            let text = format!("locals {{ tag = \"{tag}\" }}\nmodule \"a\" {{ source = \"x?ref=${{local.tag}}\" }}\n");
            SourceFile::new(Path::new("/main.tf"), text)
        };
        let source = |module: &Module| module.calls()[0].remote.as_ref().map(ToString::to_string);
        let module = Module::new(Path::new("/").into(), Folder { files: vec![file("v1")], ..Folder::default() });
        assert_eq!(source(&module).unwrap(), "x?ref=v1");
        assert_eq!(source(&module.with_file(file("v2"))).unwrap(), "x?ref=v2");
    }
}
