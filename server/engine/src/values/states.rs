//! Where a state is kept, and which blocks read the outputs of another.

use std::fmt;
use std::path::Path;

use smol_str::SmolStr;

use super::Object;
use crate::eval::{self, Error, Fields, Lookup, Scope, Value, fingerprint};
use crate::model::{Decl, Kind, Pattern};
use crate::syntax::{Attr, Block, Item, SourceFile, spelling};

const READERS: [&str; 2] = ["terraform_remote_state", "tfe_outputs"];

/// Two equal ones are surely the same state, provided that [`Self::has_key`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    backend: SmolStr,
    /// The bucket, or its like.
    store: Vec<Pattern>,
    key: Pattern,
    /// If the workspace is unknown: the key in any but the default one, which `key` is for.
    elsewhere: Option<Pattern>,
    /// A digest of the unknown values in it.
    unknowns: u64,
}

pub(crate) fn reads_state(decl: Decl<'_>) -> bool {
    decl.kind() == Kind::Data && READERS.contains(&&*decl.address().type_name)
}

fn field(config: &Value, name: &str) -> Option<Value> {
    config.get(&Value::string(name)).ok().filter(|value| !value.is_null())
}

impl State {
    /// A missing setting is taken to come from a script. `dir` is where Terraform runs.
    pub(crate) fn new(backend: &str, config: &Value, workspace: &Value, dir: &Path) -> Self {
        let backend = if backend == "cloud" { "remote" } else { backend };
        let mut unknowns = Vec::from_iter((!workspace.is_known()).then(|| workspace.fingerprint()));
        let workspaces = field(config, "workspaces").unwrap_or(Value::Null);
        let mut get = |name: &str| {
            let value = field(config, name).or_else(|| field(&workspaces, name))?;
            unknowns.extend((!value.is_known()).then(|| value.fingerprint()));
            Some(Pattern::of(&value).0)
        };
        let (store, keys): (&[&str], &[&str]) = match backend {
            "s3" => (&["bucket"], &["key"]),
            "gcs" => (&["bucket"], &["prefix"]),
            "azurerm" => (&["storage_account_name", "container_name"], &["key"]),
            "local" => (&[], &["path"]),
            "remote" => (&["organization"], &["name", "prefix"]),
            _ => (&["bucket", "namespace"], &["key", "path", "address", "secret_suffix", "schema_name", "prefix"]),
        };
        let store = store.iter().map(|name| get(name).map_or_else(Pattern::any, Pattern)).collect();
        let (key, has_name) = (keys.iter().find_map(|name| get(name)), get("name").is_some());
        let folder = get(if backend == "s3" { "workspace_key_prefix" } else { "workspace_dir" });
        let in_workspace = |workspace: &str| {
            let is_default = workspace == "default";
            let key = Pattern(match (backend, key.as_deref()) {
                ("local", path) if is_default => path.unwrap_or("terraform.tfstate").to_owned(),
                ("local", _) => {
                    format!("{}/{workspace}/terraform.tfstate", folder.as_deref().unwrap_or("terraform.tfstate.d"))
                }
                ("remote", None) if !is_default => workspace.to_owned(),
                (_, None) => return Pattern::any(),
                ("gcs", Some(prefix)) => format!("{}/{workspace}.tfstate", prefix.trim_matches('/')),
                ("remote", Some(prefix)) if !has_name => format!("{prefix}{workspace}"),
                (_, Some(key)) if is_default || backend == "remote" => key.to_owned(),
                ("s3", Some(key)) => format!("{}/{workspace}/{key}", folder.as_deref().unwrap_or("env:")),
                (_, Some(key)) => format!("{key}env:{workspace}"),
            });
            if backend == "local" { key.in_folder(dir) } else { key }
        };
        let name = Pattern::of(workspace);
        let key = in_workspace(if name.says_nothing() { "default" } else { &name.0 });
        // A local state with a path of its own is the same state wherever its root moves.
        let has_workspaces =
            backend != "local" || folder.is_some() || keys.iter().all(|name| field(config, name).is_none());
        let elsewhere =
            (name.says_nothing() && has_workspaces).then(|| in_workspace(&name.0)).filter(|it| !it.says_nothing());
        Self { backend: backend.into(), store, key, elsewhere, unknowns: fingerprint(unknowns) }
    }

    /// Of a root module that has no backend.
    pub fn local(dir: &Path) -> Self {
        Self::new("local", &Value::Null, &Value::opaque("workspace"), dir)
    }

    /// For the arguments of a data source that [`reads_state`].
    fn named_by(arguments: &Value, dir: &Path) -> Option<Self> {
        let workspace = field(arguments, "workspace").unwrap_or_else(|| Value::string("default"));
        Some(match field(arguments, "backend") {
            Some(backend) => {
                Self::new(backend.as_str()?, &field(arguments, "config").unwrap_or(Value::Null), &workspace, dir)
            }
            None => Self::new("remote", arguments, &workspace, dir),
        })
    }

    pub fn has_key(&self) -> bool {
        !self.key.says_nothing()
    }

    pub(crate) fn id(&self) -> u64 {
        fingerprint(self)
    }

    /// Whether a reader may get this state, and if so, whether it surely does.
    pub(crate) fn is_read_by(&self, reader: &Self) -> Option<bool> {
        let fits = self.has_key() && reader.has_key() && self.may_be_read_by(reader);
        let is_known = |it: &Self| it.store.iter().chain([&it.key]).all(Pattern::is_known);
        fits.then(|| self.key == reader.key && is_known(self) && is_known(reader) && reader.elsewhere.is_none())
    }

    /// The same, where a key that is not known at all may be any.
    pub fn may_be_read_by(&self, reader: &Self) -> bool {
        let keys = |it: &'_ Self| [Some(it.key.clone()), it.elsewhere.clone()].into_iter().flatten();
        self.backend == reader.backend
            && self.store.iter().zip(&reader.store).all(|(own, other)| own.may_equal(other))
            && keys(self).any(|own| keys(reader).any(|other| own.may_equal(&other)))
    }

    /// Such as `s3:acme/app.tfstate`. A local path starts at `top`, and an address loses its credentials.
    pub(crate) fn describe(&self, top: &Path) -> impl fmt::Display {
        let key = self.key.to_string();
        let key = match self.backend.as_str() {
            "local" => super::relative(Path::new(&key), top),
            _ => key.split('?').next().and_then(|key| key.rsplit('@').next()).unwrap_or_default().to_owned(),
        };
        let store = self.store.iter().filter(|it| !it.says_nothing()).map(|it| format!("{it}/"));
        format!("{}:{}{key}", self.backend, store.collect::<String>())
    }

    /// The name and the block of the backend in a `terraform` block.
    pub(crate) fn backend_in(settings: Block<'_>) -> Option<(&str, Block<'_>)> {
        let mut blocks = settings.items().filter_map(Item::block);
        let block = blocks.find(|block| matches!(block.name(), "backend" | "cloud"))?;
        Some((block.label(0).map_or(block.name(), SmolStr::as_str), block))
    }

    /// The arguments of a block, with one level of nested blocks as objects.
    pub(crate) fn settings_of<'a>(items: impl Iterator<Item = Item<'a>>, value: &impl Fn(Attr<'a>) -> Value) -> Fields {
        let object = |block: Block<'a>| Value::object(block.attrs().map(|it| (it.name().into(), value(it))).collect());
        let field = |item: Item<'a>| match item {
            Item::Attr(attr) => (attr.name().into(), value(attr)),
            Item::Block(block) => (block.name().into(), object(block)),
        };
        items.map(field).collect()
    }

    /// The value of an argument as far as it is written out.
    pub(crate) fn as_written(attr: Attr<'_>) -> Value {
        struct Unknowns;
        impl Scope for Unknowns {
            fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
                Ok((Value::opaque(lookup.root), 0))
            }
        }
        eval::evaluate(attr.expr(), &mut Unknowns).unwrap_or_else(|_| Value::opaque(spelling(attr, attr.expr())))
    }
}

impl SourceFile {
    /// The states that this file alone says its module writes, and those that it reads. Every reference is unknown.
    pub fn states(&self) -> (Vec<State>, Vec<State>) {
        let dir = self.path().parent().unwrap_or(self.path());
        let value = |block: Block<'_>| Value::object(State::settings_of(block.items(), &State::as_written));
        let backends = self.blocks().filter(|block| block.name() == "terraform").filter_map(State::backend_in);
        let written = backends.map(|(name, block)| State::new(name, &value(block), &Value::opaque("workspace"), dir));
        let is_reader =
            |block: &Block<'_>| block.name() == "data" && block.label(0).is_some_and(|it| READERS.contains(&&**it));
        let read = self.blocks().filter(is_reader).filter_map(|block| State::named_by(&value(block), dir));
        (written.collect(), read.collect())
    }
}

impl Object<'_> {
    /// The state that it reads, if it is such a data source.
    pub fn state(&self) -> Option<State> {
        State::named_by(
            Some(&self.config).filter(|_| reads_state(self.node.decl))?,
            &self.node.instance.graph.deployment.root,
        )
    }

    /// The outputs of that state, if the project writes it, and whether they hold a secret.
    pub(super) fn outputs(&self) -> Option<&(Value, bool)> {
        let states = Some(&self.node.instance.graph.deployment.states).filter(|states| !states.is_empty())?;
        states.get(&self.state()?.id())
    }

    pub(super) fn with_outputs(&self) -> Option<Value> {
        let (outputs, _) = self.outputs()?;
        let filled = field(&self.config, "defaults").and_then(|it| eval::call("merge", &[it, outputs.clone()]).ok());
        let names = ["outputs", "values", "nonsensitive_values"];
        let fields = names.map(|name| (name.into(), filled.clone().unwrap_or_else(|| outputs.clone())));
        Some(Value::open(fields.into(), Value::opaque(self.identity)))
    }
}
