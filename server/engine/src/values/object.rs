//! One instance of a resource or a data source, and what the plan does to it.

use std::cell::OnceCell;

use smol_str::SmolStr;

use super::evaluation::Context;
use super::file_readers::names_file;
use super::{Chain, Evaluation, TraceId, attributes};
use crate::eval::{Difference, Pending, Value, fingerprint};
use crate::graph::Node;
use crate::model::{InstanceAddress, Kind};
use crate::providers::ResourceType;

pub(crate) type ObjectId = usize;

/// One instance of a resource or a data source, or of a call whose module is not on disk.
pub(crate) struct Object<'a> {
    pub node: Node<'a>,
    pub place: InstanceAddress,
    /// Set when its `count` or `for_each`, or that of an enclosing call, is unknown. Equal values mean equal keys.
    pub extent: Option<u64>,
    /// Its arguments, after `ignore_changes`.
    pub config: Value,
    /// Every argument as it is written, by dotted path.
    pub written: Vec<(SmolStr, TraceId)>,
    /// Tells its computed attributes from those of other objects.
    pub identity: u64,
    /// For a data source: a digest of the files that it reads, if that is known.
    pub(super) contents: Option<Value>,
    pub outcome: Outcome,
    value: OnceCell<Value>,
}

/// What the plan does to an object. In the old version, nothing.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The same object in the old version.
    pub prior: Option<ObjectId>,
    /// For a data source: it is read only during the apply.
    pub create: Difference,
    pub replace: Difference,
    /// It may be replaced only because facts are lacking. Its readers take it as updated in place.
    pub is_unjudged: bool,
    /// Any change at all to an existing object, so at least `replace`.
    pub change: Difference,
    /// The arguments that differ, by dotted path.
    pub altered: Vec<(String, Difference)>,
    pub chains: Vec<Chain>,
}

impl<'a> Object<'a> {
    pub fn kind(&self) -> Kind {
        self.node.decl.kind()
    }

    pub fn is_managed(&self) -> bool {
        matches!(self.kind(), Kind::Resource | Kind::Call)
    }

    pub fn facts(&self) -> Option<&'a ResourceType> {
        self.node.facts().resource
    }

    /// What an expression that refers to it gets.
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| attributes::of(self))
    }

    /// Whether its computed attributes are known only after apply.
    pub fn computed_pending(&self) -> Pending {
        if self.outcome.is_unjudged { Pending::No } else { self.outcome.create.max(self.outcome.replace).into() }
    }

    /// A change to an object that may not exist is not certain.
    pub fn weigh(&self, difference: Difference) -> Difference {
        if self.extent.is_some() { difference.min(Difference::Possible) } else { difference }
    }
}

impl<'a> Evaluation<'a> {
    pub(super) fn add_object(
        &mut self,
        context: &Context,
        node: Node<'a>,
        place: InstanceAddress,
        extent: Option<u64>,
    ) -> ObjectId {
        let ((config, written), identity) = (self.body(context, node), fingerprint(&place));
        let mut object = Object {
            node,
            place,
            extent,
            config,
            written,
            identity,
            contents: None,
            outcome: Outcome::default(),
            value: OnceCell::new(),
        };
        if !object.is_managed() {
            self.identify_by_inputs(&mut object);
        }
        if let Some(planner) = self.planner.clone() {
            planner.decide(self, context.module, &mut object);
        }
        if node.is_resource() && names_file(node.decl) {
            self.identify_by_inputs(&mut object);
        }
        self.objects.push(object);
        self.objects.len() - 1
    }

    /// What is read is taken to give the same answer to the same arguments and files, whatever the block is called.
    fn identify_by_inputs(&mut self, object: &mut Object<'a>) {
        let files = self.files_behind(object);
        object.identity = fingerprint((&object.node.decl.address().type_name, object.config.fingerprint(), files));
    }
}
