//! What a deployment's state offers its readers, before a change and once that is applied.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::Snapshot;
use super::Untouched;
use super::explain::prefixed;
use super::predicted::evaluate;
use crate::eval::{Pending, Value, fingerprint};
use crate::graph::Node;
use crate::model::{Chain, Kind};
use crate::values::{Evaluation, TraceId};

pub(crate) struct Outputs {
    /// An object for the old version and one for the new, where that version has the deployment.
    pub values: [Option<Value>; 2],
    pub is_secret: bool,
    /// Why each output changes that does.
    pub causes: BTreeMap<SmolStr, Vec<Chain>>,
}

fn is_root_output(node: Node<'_>) -> bool {
    node.instance.id == 0 && node.decl.kind() == Kind::Output
}

fn traces(values: &Evaluation<'_>) -> BTreeMap<SmolStr, TraceId> {
    let outputs = values.root().into_iter().flat_map(|root| root.module.decls_of(Kind::Output));
    outputs.filter_map(|it| Some((it.address().name.clone(), values.value_of(0, it.id)?))).collect()
}

/// By the time that a reader plans, nothing is pending: the value is known, and may be the old one.
fn applied(value: &Value, state: u64) -> Value {
    match value.pending() {
        Pending::No => value.for_key(state),
        _ if value.is_unknown() => Value::opaque(fingerprint((value.fingerprint(), state, "applied"))),
        _ => value.map_elements(|element| applied(element, state)),
    }
}

impl Outputs {
    /// Whether the edit may change one of them. This evaluates none.
    pub fn are_reached([before, after]: [Option<Snapshot<'_>>; 2], untouched: &Untouched) -> bool {
        let Some((before, after)) = before.zip(after) else { return false };
        let Some((new, old)) = untouched.between(Some(before), after, None) else { return false };
        [(after.graph.root(), new), (before.graph.root(), old)].iter().any(|(root, unreached)| {
            root.module.decls_of(Kind::Output).any(|output| !unreached.contains(&root.node(output).vertex()))
        })
    }

    /// `state` tells the unknown values of this deployment from those of every other.
    pub fn of([before, after]: [Option<Snapshot<'_>>; 2], untouched: &Untouched, state: u64) -> Self {
        let object = |values: &Evaluation<'_>| {
            let all =
                traces(values).into_iter().map(|(name, trace)| (name, applied(&values.traces[trace].value, state)));
            // A state does not keep an output that is null.
            Value::object(all.filter(|(_, value)| !value.is_null()).collect())
        };
        let is_secret = |values: &Evaluation<'_>| traces(values).values().any(|&trace| values.traces[trace].is_secret);
        let Some((new, prior)) = after.and_then(|after| evaluate(before, after, None, untouched, is_root_output))
        else {
            let only = before.map(|it| Evaluation::new(Some(it.graph.root()), it.files));
            let mut only = only.unwrap_or_else(|| Evaluation::new(None, &crate::values::NoFiles));
            only.evaluate(is_root_output);
            // The state of a deployment that was deleted stays as it is.
            let values = [(); 2].map(|()| before.map(|_| object(&only)));
            return Self { values, is_secret: is_secret(&only), causes: BTreeMap::new() };
        };
        let (old, explain) = (&prior.values, prior.explain(&new));
        let (values, was, is) = ([before.map(|_| object(old)), Some(object(&new))], traces(old), traces(&new));
        let mut causes = BTreeMap::new();
        for name in was.keys().chain(is.keys()).filter(|_| before.is_some()) {
            let [from, to] = values.each_ref().map(|it| it.as_ref().and_then(|it| it.fields().ok()?.get(name)));
            if from != to && !causes.contains_key(name) {
                causes.insert(
                    name.clone(),
                    match is.get(name) {
                        Some(&trace) => explain.explain_value(was.get(name).copied(), trace),
                        None => {
                            let place = old.traces[was[name]].node.decl.location();
                            let whole = crate::syntax::Location { span: Default::default(), ..place };
                            prefixed(format!("`output.{name}` was deleted"), whole, Vec::new())
                        }
                    },
                );
            }
        }
        Self { values, is_secret: is_secret(old) || is_secret(&new), causes }
    }
}
