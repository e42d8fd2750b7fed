//! The values of input variables.

use super::evaluation::Context;
use super::secrets::is_declared_sensitive;
use super::{Evaluation, ModuleId, Trace};
use crate::eval::{Difference, Type, Value, constant_bool};
use crate::graph::Node;

impl<'a> Evaluation<'a> {
    pub(crate) fn variable(&mut self, module: ModuleId, node: Node<'a>) -> Trace<'a> {
        let own = Context { module, bindings: Vec::new() };
        let name = &node.decl.address().name;
        let given = match self.modules[module].caller.clone() {
            Some(caller) => node.argument().map(|(_, attr)| self.trace(&caller, node, attr)),
            None => node
                .instance
                .graph
                .deployment
                .input(name)
                .map(|attr| Trace { is_secret: true, ..self.trace(&own, node, attr) }),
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
            (trace.sensitive, trace.is_secret) = (Difference::Certain, true);
        }
        trace
    }
}
