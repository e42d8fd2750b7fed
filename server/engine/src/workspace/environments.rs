//! What the search for deployments asks of a root module.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::Workspace;
use crate::model::{Address, Bearing, Deployment, Kind, NotAnalysed, Setting};
use crate::syntax::{SourceFile, spelling};
use crate::values::{Given, Values, indexed_by_workspace};

impl Workspace {
    /// The keys of the maps that `terraform.workspace` indexes in a root. What the other workspaces get, which have no
    /// names, becomes a setting of `deployment`.
    pub fn workspaces(&self, deployment: &mut Deployment) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let all = self.module(&deployment.root).map(|module| indexed_by_workspace(module)).unwrap_or_default();
        let Some(graph) = (!all.is_empty()).then(|| self.graph_for(&Arc::new(deployment.clone()))).flatten() else {
            return names;
        };
        let values = Values::default();
        for indexed in all {
            let map = values.of(graph.root(), &indexed.map, Given::Defaults);
            names.extend(map.fields().into_iter().flatten().map(|(name, _)| name.to_string()));
            let Some(default) = indexed.default else { continue };
            let value = values.of(graph.root(), default, Given::Defaults);
            let reason = "the value for workspaces that the map lacks changed, and those have no names here";
            let setting = Setting {
                digest: if value.is_known() { value.fingerprint() } else { spelling(indexed.attr, default) },
                if_changed: NotAnalysed::new(indexed.attr.locate(default), reason, "list them under `[[deployments]]`"),
                definition: None,
                bearing: Bearing::Value,
            };
            let name = format!("default {} {}", indexed.attr.name(), spelling(indexed.attr, &indexed.map));
            deployment.settings.insert(name, setting);
        }
        if names.is_empty() {
            deployment.settings.retain(|_, setting| setting.bearing != Bearing::Value);
        }
        names
    }

    /// Whether [`Self::workspaces`] has any map to read.
    pub fn is_indexed_by_workspace(&self, dir: &Path) -> bool {
        self.module(dir).is_some_and(|module| !indexed_by_workspace(module).is_empty())
    }

    /// A folder with no resource and no module call only stores files for others.
    pub fn manages_objects(&self, dir: &Path) -> bool {
        self.module(dir).is_some_and(|it| it.decls().any(|decl| matches!(decl.kind(), Kind::Resource | Kind::Call)))
    }

    /// Whether a variable file sets a variable that has neither a default nor an input of `deployment`.
    pub fn completes(&self, deployment: &Deployment, file: &SourceFile) -> bool {
        let declared = |name| self.module(&deployment.root)?.find(&Address::untyped(Kind::Variable, name));
        let lacks_value = |name| declared(name).is_some_and(|it| it.attr("default").is_none());
        file.assigned().any(|name| lacks_value(name) && deployment.input(name).is_none())
    }
}

impl SourceFile {
    /// Whether it is a Jinja or Go template from which variable files are made, and is none itself.
    pub fn is_template(&self) -> bool {
        let starts_with_tag = |line: &str| line.trim_start().starts_with("{%") || line.trim_start().starts_with("{{");
        self.first_fault().is_some() && self.text().lines().any(starts_with_tag)
    }

    /// The variables that a variable file sets.
    pub fn assigned(&self) -> impl Iterator<Item = &str> {
        self.items().map(|item| item.name())
    }
}
