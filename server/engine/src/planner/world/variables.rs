//! The values of input variables.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::reader::is_declared_sensitive;
use super::{Context, FrameId, World};
use crate::eval::{Difference, Type, Value, constant_bool};
use crate::graph::Node;
use crate::planner::trace::Trace;
use crate::syntax::{Attr, Item, SourceFile};

/// What the root's variable files set.
pub(super) struct Inputs<'a>(FxHashMap<SmolStr, Input<'a>>);

#[derive(Clone)]
enum Input<'a> {
    Native(Attr<'a>),
    Json(Value),
}

pub(crate) fn json_inputs(file: &SourceFile) -> Option<serde_json::Map<String, serde_json::Value>> {
    serde_json::from_str(file.text()).ok()
}

impl<'a> Inputs<'a> {
    pub fn read(files: &'a [SourceFile]) -> Self {
        let mut inputs = FxHashMap::default();
        for file in files {
            if file.is_json() {
                let json = json_inputs(file);
                inputs.extend(
                    json.iter().flatten().map(|(name, value)| (name.into(), Input::Json(Value::from_json(value)))),
                );
            } else {
                inputs
                    .extend(file.items().filter_map(Item::attr).map(|attr| (attr.name().into(), Input::Native(attr))));
            }
        }
        Self(inputs)
    }
}

impl<'a> World<'a> {
    pub(super) fn variable(&mut self, frame: FrameId, node: Node<'a>) -> Trace<'a> {
        let own = Context { frame, bindings: Vec::new() };
        let name = &node.decl.address().name;
        let given = match (self.frames[frame].caller.clone(), self.inputs.0.get(name).cloned()) {
            (Some(caller), _) => node.argument().map(|(_, attr)| self.trace(&caller, node, attr)),
            (None, Some(Input::Native(attr))) => Some(self.trace(&own, node, attr)),
            (None, Some(Input::Json(value))) => Some(Trace::plain(node, value)),
            (None, None) => None,
        };
        let refuses_null = node.decl.attr("nullable").is_some_and(|attr| constant_bool(attr.expr()) == Ok(false));
        let mut default = || node.decl.attr("default").map(|attr| self.trace(&own, node, attr));
        let mut trace = match given {
            Some(given) if refuses_null && given.value.is_null() => default().unwrap_or(given),
            Some(mut given) if refuses_null && given.value.may_be_null() => {
                if let Some(default) = default() {
                    given.value = Value::either(Value::derived("null", [&given.value]), default.value, given.value);
                }
                given
            }
            Some(given) => given,
            None => default().unwrap_or_else(|| Trace::plain(node, Value::opaque(("var", name)))),
        };
        if let Some(constraint) = node.decl.attr("type") {
            self.steps_left = self.steps_left.saturating_sub(trace.value.size() / 4);
            let converted =
                (self.steps_left > 0).then(|| trace.value.convert(&Type::from_constraint(constraint.expr())));
            trace.value = converted.and_then(Result::ok).unwrap_or(trace.value);
        }
        if is_declared_sensitive(node) {
            trace.sensitive = Difference::Certain;
        }
        trace
    }
}
