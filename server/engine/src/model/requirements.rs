//! The versions that a module asks for, and how well the built-in provider facts fit them.

use std::path::Path;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::address::Kind;
use super::decl::Decl;
use super::module::{Module, is_override};
use super::tool::Dialect;
use super::version::{Range, Version};
use crate::providers::{Object, ResourceType, provider_versions};
use crate::syntax::expr::Expr;
use crate::syntax::{Block, SourceFile};

/// A provider's namespace and type, in lower case and without the registry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    namespace: SmolStr,
    name: SmolStr,
}

impl Source {
    fn parse(text: &str) -> Self {
        let text = text.to_lowercase();
        let mut parts = text.rsplit('/');
        let name = parts.next().unwrap_or_default().into();
        let namespace = parts.next().filter(|&namespace| namespace != "opentofu").unwrap_or("hashicorp").into();
        Self { namespace, name }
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
    /// By local name.
    providers: FxHashMap<SmolStr, (Source, Range)>,
}

impl Requirements {
    pub fn read(module: &Module) -> Self {
        let range = |expr: &Expr| expr.as_str().map(|constraint| Range::parse(constraint));
        let mut found = Self::default();
        for settings in module.settings() {
            if let Some(required) = settings.attr("required_version").and_then(|attr| range(attr.expr())) {
                found.tool = if is_override(settings.file) { required } else { found.tool.and(required) };
            }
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

/// How far a schema can be trusted to be the one in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// Another major version, a newer release or the beta provider: an argument that we lack may exist.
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

    /// The name that `required_providers` gives a provider, if it lists it.
    pub fn provider_name(&self, source: &Source) -> Option<&SmolStr> {
        self.requirements().providers.iter().filter(|(_, (own, _))| own == source).map(|(name, _)| name).min()
    }

    /// The releases of a provider that this module allows.
    fn provider_releases(&self, source: &Source) -> Range {
        let required = self.requirements().providers.values().filter(|(own, _)| own == source);
        let locked = self.lock.versions.get(source).map(|&version| Range::exactly(version));
        locked.unwrap_or_else(|| required.map(|&(_, range)| range).fold(Range::default(), Range::and))
    }
}

impl<'a> Decl<'a> {
    /// Nothing is known about a type that comes from somebody else's provider of the same name.
    pub fn facts(self) -> Facts<'a> {
        let (catalog, type_name) = (self.module.catalog(), &self.address().type_name);
        let resource = if self.kind() == Kind::Resource { catalog.resource(type_name) } else { None };
        let schema = match self.kind() {
            Kind::Data => catalog.data_source(type_name),
            Kind::Ephemeral => catalog.ephemeral(type_name),
            _ => resource.and_then(ResourceType::schema),
        };
        let built_in = resource.is_none_or(|resource| resource.provider_version().is_some());
        let foreign = || {
            let required = self.module.requirements().providers.get(&self.provider().type_name);
            required.is_some_and(|(source, _)| !matches!(source.namespace.as_str(), "hashicorp" | "builtin"))
        };
        if schema.is_some() && built_in && foreign() {
            Facts { resource: None, schema: None }
        } else {
            Facts { resource, schema }
        }
    }

    /// How well the schema fits the provider that this module, and the roots that call it, ask for.
    pub fn fit(self, roots: impl IntoIterator<Item = &'a Module>) -> Fit {
        let source = self.module.provider_source(&self.provider().type_name);
        if self.facts().resource.is_some_and(|resource| resource.provider_version().is_none()) {
            return Fit::Exact;
        }
        let known = provider_versions()
            .find(|(name, _)| *name == source.name)
            .and_then(|(_, version)| version.parse::<Version>().ok());
        let Some(known) = known else { return if source.name == "terraform" { Fit::Exact } else { Fit::Loose } };
        let covered = Range::between(known.major(), known.next(2));
        let fits = |module: &Module| module.provider_releases(&source).overlaps(covered);
        if fits(self.module) && roots.into_iter().all(fits) { Fit::Exact } else { Fit::Loose }
    }
}
