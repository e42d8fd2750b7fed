//! The values of input variables.

use super::evaluation::Context;
use super::secrets::is_declared_sensitive;
use super::{Evaluation, ModuleId, Trace};
use crate::eval::{self, Difference, Type, Value, constant, constant_bool};
use crate::graph::Node;
use crate::model::Input;
use crate::syntax::{Attr, parse_expression, spelling};

/// `-var` and `TF_VAR_` pass text. A variable with no type or a primitive one takes that; any other parses it.
fn from_text(value: &Value, variable: Node<'_>) -> Value {
    let is_primitive = |ty: Attr<'_>| matches!(ty.text().trim_matches('"'), "string" | "number" | "bool");
    match (value, variable.decl.attr("type").is_none_or(is_primitive)) {
        _ if value.is_null() => Value::Null,
        (Value::String(_) | Value::Unknown(_), true) => value.clone(),
        (_, true) => eval::call("jsonencode", std::slice::from_ref(value)).unwrap_or_else(|_| value.clone()),
        (Value::String(text), false) => constant(&parse_expression(text)).unwrap_or_else(|_| value.clone()),
        (_, false) if value.is_string() => Value::derived("parsed", [value]),
        (_, false) => as_json_has_it(value),
    }
}

/// JSON has tuples and objects, and no lists, sets or maps.
fn as_json_has_it(value: &Value) -> Value {
    match value {
        Value::Sequence(_, items) => Value::tuple(items.iter().map(as_json_has_it).collect()),
        Value::Mapping(_, fields) => {
            Value::object(fields.iter().map(|(key, it)| (key.clone(), as_json_has_it(it))).collect())
        }
        other => other.clone(),
    }
}

impl<'a> Evaluation<'a> {
    /// What the deployment gives a variable of the root module.
    fn input(&mut self, own: &Context, node: Node<'a>) -> Option<Trace<'a>> {
        let (deployment, name) = (&node.instance.graph.deployment, &node.decl.address().name);
        Some(match deployment.input(name) {
            Some(Input::Written(attr)) => self.trace(own, node, attr),
            Some(Input::Text(value, _)) => Trace::plain(node, from_text(value, node)),
            None => {
                let given = Value::derived(name, [deployment.unknown_inputs()?]);
                let Some(attr) = node.decl.attr("default") else { return Some(Trace::plain(node, given)) };
                let default = self.trace(own, node, attr);
                Trace { value: Value::either(Value::derived("set", [&given]), given, default.value.clone()), ..default }
            }
        })
    }
    pub(crate) fn variable(&mut self, module: ModuleId, node: Node<'a>) -> Trace<'a> {
        let own = Context { module, bindings: Vec::new() };
        let name = &node.decl.address().name;
        let given = match self.modules[module].caller.clone() {
            Some(caller) => node.argument().map(|(_, attr)| self.trace(&caller, node, attr)),
            None => self.input(&own, node).map(|trace| Trace { is_secret: true, ..trace }),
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
        let name = |value: &Value, constraint: Attr<'_>| (value.fingerprint(), spelling(constraint, constraint.expr()));
        let is_done = |it: &Attr<'_>| !trace.value.is_known() && self.converted.contains(&name(&trace.value, *it));
        if let Some(constraint) = node.decl.attr("type").filter(|it| !is_done(it)) {
            let given = &trace.value;
            trace.value = self.memo.converted(constraint.expr(), given, || {
                self.steps_left = self.steps_left.saturating_sub(given.size() / 4);
                let converted = (self.steps_left > 0).then(|| given.convert(&Type::from_constraint(constraint.expr())));
                converted.and_then(Result::ok).unwrap_or_else(|| given.clone())
            });
            self.converted.extend((!trace.value.is_known()).then(|| name(&trace.value, constraint)));
        }
        if is_declared_sensitive(node) {
            (trace.sensitive, trace.is_secret) = (Difference::Certain, true);
        }
        trace
    }
}
