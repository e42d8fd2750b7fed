//! The versions that a module asks for, and the provider facts that go with them.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, StrExt};

use super::address::Kind;
use super::decl::Decl;
use super::module::{Module, is_opentofu_only, is_override};
use super::tool::{Dialect, LANGUAGE_BLOCK};
use super::version::{Range, Version};
use crate::providers::{Object, ResourceType, TypeKind, namespace_and_name};
use crate::syntax::expr::Expr;
use crate::syntax::{Block, Location, SourceFile};

/// A provider's namespace and type, in lower case and without the registry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Source {
    namespace: SmolStr,
    name: SmolStr,
}

impl Source {
    fn parse(text: &str) -> Self {
        let (namespace, name) = namespace_and_name(&text.to_lowercase_smolstr());
        Self { namespace, name }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// `.terraform.lock.hcl`
#[derive(Debug, Default)]
pub(super) struct Lock {
    pub dialect: Option<Dialect>,
    versions: FxHashMap<Source, Version>,
}

impl Lock {
    pub fn read(text: &str) -> Self {
        let file = SourceFile::new(Path::new(".terraform.lock.hcl"), text.to_owned());
        let locked = |block: Block<'_>| {
            Some((Source::parse(block.label(0)?), block.attr("version")?.expr().as_str()?.parse().ok()?))
        };
        // Each tool signs the file in its first line and prefers its own registry.
        let dialect = match () {
            _ if text.contains("tofu init") || text.contains("opentofu.org/") => Some(Dialect::OpenTofu),
            _ if text.contains("terraform init") || text.contains("terraform.io/") => Some(Dialect::Terraform),
            _ => None,
        };
        Self { dialect, versions: file.blocks().filter_map(locked).collect() }
    }
}

#[derive(Debug, Default)]
pub(super) struct Requirements {
    pub tool: Range,
    /// The part of that which binds the releases of OpenTofu that have the `language` block.
    pub opentofu: Range,
    pub has_language_block: bool,
    /// By local name.
    providers: FxHashMap<SmolStr, (Source, Range)>,
    /// What `init` may install if the module is the root and calls no other.
    alone: OnceLock<Providers>,
}

impl Requirements {
    pub fn read(module: &Module) -> Self {
        let range = |expr: &Expr| expr.as_str().map(|constraint| Range::parse(constraint));
        let mut found = Self::default();
        for settings in module.settings() {
            let is_language = settings.name() == "language";
            let written = match is_language {
                true => settings.blocks("compatible_with").find_map(|tools| tools.attr("opentofu")),
                false => settings.attr("required_version"),
            };
            let required = written.and_then(|attr| attr.expr().as_str()).map(|it| Range::parse_for_tool(it));
            let required = match is_language {
                true => Some(required.unwrap_or_default().and(Range::from(LANGUAGE_BLOCK))),
                false => required,
            };
            if let Some(required) = required {
                let merge = |known: Range| if is_override(settings.file) { required } else { known.and(required) };
                found.tool = merge(found.tool);
                if is_language || is_opentofu_only(settings.file) {
                    found.opentofu = merge(found.opentofu);
                }
            }
            found.has_language_block |= is_language;
            for provider in settings.blocks("required_providers").flat_map(Block::attrs) {
                let entry = provider.expr();
                let source = Source::parse(
                    entry.entry("source").and_then(Expr::as_str).map_or(provider.name(), SmolStr::as_str),
                );
                let versions = range(entry.entry("version").unwrap_or(entry)).unwrap_or_default();
                found.providers.insert(provider.name().into(), (source, versions));
            }
        }
        for provider in module.decls_of(Kind::Provider) {
            let Some(versions) = provider.attr("version").and_then(|attr| range(attr.expr())) else { continue };
            let name = &provider.address().type_name;
            let entry = found.providers.entry(name.clone()).or_insert_with(|| (Source::parse(name), versions));
            entry.1 = entry.1.and(versions);
        }
        found
    }
}

/// The releases of each provider that `init` may install for one root.
#[derive(Debug, Default)]
pub(crate) struct Providers(FxHashMap<Source, Range>);

impl Providers {
    /// The root's lock file decides, unless the constraints have moved on. `modules` includes the root.
    pub fn select<'a>(root: &Module, modules: impl IntoIterator<Item = &'a Module>) -> Self {
        let mut allowed = FxHashMap::<Source, Range>::default();
        for (source, range) in modules.into_iter().flat_map(|module| module.requirements().providers.values()) {
            allowed.entry(source.clone()).and_modify(|known| *known = known.and(*range)).or_insert(*range);
        }
        for (source, &version) in &root.lock.versions {
            let (range, locked) = (allowed.entry(source.clone()).or_default(), Range::exactly(version));
            *range = if range.overlaps(locked) { locked } else { *range };
        }
        Self(allowed)
    }

    /// Each provider for which `init` installs another major version than for `old`, with the two. None stands for the
    /// newest. A first upper bound is taken to pin what was in use, if that was allowed.
    pub fn moved_from<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = (&'a Source, Option<u32>, Option<u32>)> {
        old.0.iter().filter_map(|(source, was)| {
            let [was, is] = [*was, self.0.get(source).copied().unwrap_or_default()].map(Range::majors);
            let [from, to] = [&was, &is].map(|majors| Some(*majors.end()).filter(|&major| major != u32::MAX));
            (from != to && (from.is_some() || is.end() < was.start())).then_some((source, from, to))
        })
    }
}

/// How far a schema can be trusted to be the one in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// Another major version, a newer release, a fork or the beta provider: an argument that we lack may exist.
    Loose,
    Exact,
}

/// What is known about the type of a resource, a data source or an ephemeral resource.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    /// Only for a managed resource.
    pub resource: Option<&'a ResourceType>,
    pub schema: Option<&'a Object>,
}

impl Module {
    /// The provider that a local name stands for.
    pub fn provider_source(&self, local_name: &str) -> Source {
        self.requirements()
            .providers
            .get(local_name)
            .map_or_else(|| Source::parse(local_name), |(source, _)| source.clone())
    }

    /// Whether a local name stands for the official provider of that name.
    pub fn is_official(&self, local_name: &str) -> bool {
        self.provider_source(local_name) == Source::parse(local_name)
    }

    /// The releases of a provider that this module's own constraints allow.
    pub fn allowed(&self, source: &Source) -> Range {
        let own = self.requirements().providers.values().filter(|(own, _)| own == source);
        own.fold(Range::default(), |all, (_, range)| all.and(*range))
    }

    /// The entry of `required_providers` for a provider.
    pub fn requirement(&self, source: &Source) -> Option<Location> {
        let name = self.provider_name(source)?;
        let lists = self.settings().flat_map(|settings| settings.blocks("required_providers"));
        lists.filter_map(|list| list.attr(name)).last().map(|entry| entry.key())
    }

    /// The name that `required_providers` gives a provider, if it lists it.
    pub fn provider_name(&self, source: &Source) -> Option<&SmolStr> {
        self.requirements().providers.iter().filter(|(_, (own, _))| own == source).map(|(name, _)| name).min()
    }
}

impl<'a> Decl<'a> {
    /// The facts for what its own module pins. `Node::facts` also knows what the root and the other modules pin.
    pub fn facts(self) -> Facts<'a> {
        self.facts_under(self.module.requirements().alone.get_or_init(|| Providers::select(self.module, [self.module])))
    }

    pub fn facts_under(self, providers: &Providers) -> Facts<'a> {
        let found = self.type_under(providers).map(|(found, ..)| found);
        Facts {
            resource: found.filter(|_| self.kind() == Kind::Resource),
            schema: found.and_then(ResourceType::schema),
        }
    }

    /// Its type, its provider, and the releases of that which may be in use. A mirror or a fork keeps the facts of the
    /// provider of its name. Under another name, its version numbers tell nothing.
    fn type_under(self, providers: &Providers) -> Option<(&'a ResourceType, Source, Range)> {
        let kind = match self.kind() {
            Kind::Resource => TypeKind::Resource,
            Kind::Data => TypeKind::DataSource,
            Kind::Ephemeral => TypeKind::Ephemeral,
            _ => return None,
        };
        let (type_name, source) = (&self.address().type_name, self.module.provider_source(&self.provider().type_name));
        let allowed = providers.0.get(&source).copied().unwrap_or_default();
        let found = self.module.catalog().find(kind, type_name, allowed.majors())?;
        fn stable(name: &str) -> &str {
            name.strip_suffix("-beta").unwrap_or(name)
        }
        let is_renamed = found.release().is_some_and(|release| stable(&release.name) != stable(&source.name));
        // The facts on `terraform_data` are older than this block.
        let is_newer = type_name == "terraform_data" && self.items().any(|item| item.effective_name() == "store");
        Some((if is_renamed || is_newer { found.doubted() } else { found }, source, allowed))
    }

    /// How well the schema fits the provider that this module, and the roots that call it, ask for.
    pub fn fit(self, roots: impl IntoIterator<Item = &'a Module>) -> Fit {
        let is_exact = |root: &Module| {
            let providers = Providers::select(root, [root, self.module]);
            let Some((found, source, allowed)) = self.type_under(&providers) else { return false };
            let is_published = source.namespace == "builtin"
                || found.release().is_some_and(|it| (&it.namespace, &it.name) == (&source.namespace, &source.name));
            let is_same = |version: Version| {
                is_published
                    && !found.is_doubted()
                    && allowed.overlaps(Range::between(version.major(), version.next(2)))
            };
            found.provider_version().is_none_or(|version| version.parse().is_ok_and(is_same))
        };
        if roots.into_iter().chain([self.module]).all(is_exact) { Fit::Exact } else { Fit::Loose }
    }
}
