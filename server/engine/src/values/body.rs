//! The arguments and nested blocks of one instance, as one value of the provider's types.

use std::collections::BTreeMap;

use smol_str::{SmolStr, format_smolstr};

use super::evaluation::{Binding, Context};
use super::{Evaluation, TraceId};
use crate::eval::{self, Fields, SequenceKind, Value};
use crate::graph::Node;
use crate::providers::{Member, Object as Schema, Type};
use crate::syntax::{Attr, Block, Item};

/// What a resource takes from its provider's configuration unless it says otherwise.
pub(crate) const PROVIDER_DEFAULTS: [&str; 3] = ["project", "region", "zone"];

struct Body<'r, 'a> {
    values: &'r mut Evaluation<'a>,
    node: Node<'a>,
    written: Vec<(SmolStr, TraceId)>,
}

/// The blocks of one name.
#[derive(Default)]
struct Blocks {
    contents: Vec<Value>,
    /// Of the `dynamic` blocks whose number is unknown. Each has one typical block among `contents`.
    extents: Vec<Value>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn body(&mut self, context: &Context, node: Node<'a>) -> (Value, Vec<(SmolStr, TraceId)>) {
        let (mut body, schema) = (Body { values: self, node, written: Vec::new() }, node.facts().schema);
        let mut fields = body.fields(context, &mut node.decl.arguments(), "", schema);
        for name in PROVIDER_DEFAULTS {
            if let Some(member) = schema.and_then(|schema| schema.get(name)).filter(|member| member.is_settable())
                && !fields.contains_key(name)
            {
                fields.extend(body.provider_default(context, member).map(|value| (name.into(), value)));
            }
        }
        (Value::object(fields), body.written)
    }
}

impl<'a> Body<'_, 'a> {
    fn fields(
        &mut self,
        context: &Context,
        items: &mut dyn Iterator<Item = Item<'a>>,
        prefix: &str,
        schema: Option<&Schema>,
    ) -> Fields {
        let (mut fields, mut nested) = (Fields::new(), BTreeMap::<&str, Blocks>::new());
        let member = |name: &str| schema.and_then(|schema| schema.get(name));
        for item in items {
            let name = item.effective_name();
            let path = format_smolstr!("{prefix}{name}");
            match item {
                Item::Attr(attr) => {
                    drop(fields.insert(name.into(), self.argument(context, self.node, attr, path, member(name))))
                }
                Item::Block(block) => {
                    let schema = member(name).and_then(|member| member.ty.object());
                    self.add_blocks(context, block, &path, schema, nested.entry(name).or_default());
                }
            }
        }
        fields.extend(nested.into_iter().map(|(name, blocks)| (name.into(), blocks.into_value(member(name)))));
        fields.retain(|_, value| !value.is_null());
        fields
    }

    fn argument(
        &mut self,
        context: &Context,
        node: Node<'a>,
        attr: Attr<'a>,
        path: SmolStr,
        member: Option<&Member>,
    ) -> Value {
        let mut trace = self.values.trace(context, node, attr);
        if let Some(member) = member {
            trace.is_secret |= member.sensitive;
            // JSON may give one block in place of a list of them.
            let is_bare =
                member.is_block && matches!(member.ty, Type::List(_) | Type::Set(_)) && trace.value.fields().is_ok();
            let value = if is_bare { Value::tuple(vec![trace.value]) } else { trace.value };
            self.values.steps_left = self.values.steps_left.saturating_sub(value.size() / 16);
            trace.value = match self.values.steps_left {
                0 => value,
                _ => value.convert(&value_type(&member.ty)).unwrap_or(value),
            };
        }
        let value = trace.value.clone();
        self.written.push((path, self.values.keep(trace)));
        value
    }

    fn provider_default(&mut self, context: &Context, member: &Member) -> Option<Value> {
        let provider = self.node.instance.provider(&self.node.decl.provider())?;
        let attr = provider.decl.attr(&member.name)?;
        let mut modules =
            std::iter::successors(Some(context.module), |&at| Some(self.values.modules[at].caller.as_ref()?.module));
        let module = modules.find(|&at| self.values.modules[at].instance.id == provider.instance.id)?;
        Some(self.argument(
            &Context { module, bindings: Vec::new() },
            provider,
            attr,
            member.name.clone(),
            Some(member),
        ))
    }

    fn add_blocks(
        &mut self,
        context: &Context,
        block: Block<'a>,
        path: &SmolStr,
        schema: Option<&Schema>,
        into: &mut Blocks,
    ) {
        let Some(content) = block.content() else { return };
        let prefix = format!("{path}.");
        let (Some(name), Some(for_each)) = (block.iterator(), block.attr("for_each")) else {
            return into.contents.push(Value::object(self.fields(context, &mut content.items(), &prefix, schema)));
        };
        let over = self.argument(context, self.node, for_each, path.clone(), None);
        let collection = self.values.traces.len() - 1;
        // Nested `dynamic` blocks multiply, so each block is paid for.
        let cost = over.elements().count() * 200;
        let known = over.entries().ok().filter(|_| !over.has_unknown_keys() && cost <= self.values.steps_left);
        self.values.steps_left = self.values.steps_left.saturating_sub(cost);
        into.extents.extend(known.is_none().then(|| over.extent()));
        for (key, value) in known.unwrap_or_else(|| vec![over.typical_entry(context.bindings.len())]) {
            let mut context = context.clone();
            context.bindings.push(Binding { name: name.into(), key, value, collection });
            into.contents.push(Value::object(self.fields(&context, &mut content.items(), &prefix, schema)));
        }
    }
}

impl Blocks {
    fn into_value(mut self, member: Option<&Member>) -> Value {
        if !self.extents.is_empty() {
            return Value::each(
                Value::derived("blocks", &self.extents),
                match self.contents.len() {
                    1 => self.contents.swap_remove(0),
                    _ => Value::choice(Value::opaque("block"), Value::tuple(self.contents)),
                },
            );
        }
        match member.map(|member| &member.ty) {
            _ if self.contents.is_empty() => Value::Null,
            Some(Type::Object(_)) => self.contents.swap_remove(0),
            Some(Type::Set(_)) => Value::sequence(SequenceKind::Set, self.contents),
            _ => Value::list(self.contents),
        }
    }
}

pub(super) fn value_type(ty: &Type) -> eval::Type {
    let boxed = |element: &Type| Box::new(value_type(element));
    match ty {
        Type::String => eval::Type::String,
        Type::Number => eval::Type::Number,
        Type::Bool => eval::Type::Bool,
        Type::List(element) => eval::Type::List(boxed(element)),
        Type::Set(element) => eval::Type::Set(boxed(element)),
        Type::Map(element) => eval::Type::Map(boxed(element)),
        Type::Object(object) => {
            eval::Type::with_optional(object.iter().map(|member| (member.name.clone(), value_type(&member.ty))))
        }
        Type::Dynamic | Type::Tuple(_) => eval::Type::Any,
    }
}
