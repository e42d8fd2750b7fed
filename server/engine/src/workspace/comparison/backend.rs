//! Where a deployment keeps its state.

use std::sync::Arc;

use crate::eval::Value;
use crate::model::Deployment;
use crate::syntax::{Attr, Block, Location, SourceFile};
use crate::values::{Given, State, Values};
use crate::workspace::Workspace;

pub(super) struct Backend {
    pub state: State,
    /// The block, and then each setting, with its text.
    places: Vec<(Location, String)>,
}

impl Backend {
    pub fn of(deployment: &Arc<Deployment>, workspace: &Workspace) -> Self {
        let module = workspace.module(&deployment.root).filter(|_| deployment.has_module());
        let added = deployment.unit.iter().flat_map(|unit| &unit.files).flat_map(SourceFile::blocks);
        let settings =
            module.into_iter().flat_map(|it| it.settings()).chain(added.filter(|it| it.name() == "terraform"));
        let (mut kind, block) = settings.filter_map(State::backend_in).last().unzip();
        let items = || {
            block.into_iter().flat_map(Block::items).chain(deployment.backend_files.iter().flat_map(SourceFile::items))
        };
        // OpenTofu allows variables here.
        let value = |attr: Attr<'_>| {
            let graph = attr.references().next().and_then(|_| workspace.graph_for(deployment));
            let value = graph.map(|graph| Values::default().of(graph.root(), attr.expr(), Given::Defaults));
            value.filter(Value::is_known).unwrap_or_else(|| State::as_written(attr))
        };
        let mut config = State::settings_of(items(), &value);
        let mut places = Vec::from_iter(block.map(|block| (block.header(), kind.unwrap_or_default().to_owned())));
        places.extend(items().map(|item| (item.key(), item.file().text()[item.span().range()].to_owned())));

        let remote_state = deployment.unit.as_ref().and_then(|unit| unit.remote_state.as_ref());
        let field = |name| remote_state?.value.get(&Value::string(name)).ok();
        let named = field("backend");
        kind = named.as_ref().map(|name| name.as_str().unwrap_or("unknown")).or(kind);
        match field("config") {
            Some(given) if given.is_unknown() => {
                return Self::new(kind, &Value::open(config, given), places, deployment);
            }
            given => config.extend(given.and_then(|it| it.fields().ok().cloned()).unwrap_or_default()),
        }
        Self::new(kind, &Value::object(config), places, deployment)
    }

    fn new(kind: Option<&str>, config: &Value, places: Vec<(Location, String)>, deployment: &Deployment) -> Self {
        let workspace = match &deployment.workspace {
            None if !deployment.is_unit() => Value::opaque("workspace"),
            name => Value::string(name.as_deref().unwrap_or("default")),
        };
        Self { state: State::new(kind.unwrap_or("local"), config, &workspace, &deployment.dir), places }
    }

    /// The first place that is written otherwise than in `old`, or else any.
    pub fn edit_since(&self, old: &Self) -> Option<Location> {
        let is_new = |(_, text): &&(Location, String)| old.places.iter().all(|(_, was)| was != text);
        let gone = || old.places.first().map(|(it, _)| Location { span: Default::default(), ..it.clone() });
        self.places.iter().find(is_new).or(self.places.first()).map(|(place, _)| place.clone()).or_else(gone)
    }
}
