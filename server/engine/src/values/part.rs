//! The value of a part of an argument, such as the list in a `count`.

use super::evaluation::Context;
use super::{Evaluation, Read, Source};
use crate::eval::{Difference, Value, evaluate};
use crate::graph::Node;
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Location, is_config_file};

/// How many locals and variables are searched for the place where a value is written.
const MAX_SEARCHED: usize = 64;

/// As one instance of the module has it.
pub(crate) struct Part {
    pub value: Option<Value>,
    /// It, or the rest of its argument, may be marked as sensitive.
    pub is_sensitive: bool,
    /// The whole argument is known.
    pub is_decided: bool,
    /// It may not be shown.
    pub is_secret: bool,
    /// Where its value is given, as far as references lead.
    pub origin: Location,
}

impl<'a> Evaluation<'a> {
    /// A part of an argument of `node` that reads neither `count` nor `each`, in every instance of its module.
    pub fn parts(&mut self, node: Node<'a>, attr: Attr<'a>, part: &Expr) -> Vec<Part> {
        let (mut calls, mut modules): (Vec<_>, _) = (node.instance.callers().collect(), vec![0]);
        while let Some(call) = calls.pop() {
            let groups = modules.iter().filter_map(|&at| self.settled(|values| values.need_instances(at, call)));
            let groups: Vec<_> = groups.filter(|group| group.has_modules).collect();
            modules = groups.iter().flat_map(|group| group.members.values().copied()).collect();
        }
        let contexts = modules.into_iter().map(|module| Context { module, bindings: Vec::new() });
        contexts.map(|context| self.settled(|values| values.part(&context, node, attr, part))).collect()
    }

    fn part(&mut self, context: &Context, node: Node<'a>, attr: Attr<'a>, part: &Expr) -> Part {
        let whole = self.trace(context, node, attr);
        let mut reader = self.reader(context);
        let value = evaluate(part, &mut reader).ok();
        let (is_secret, reads) = (reader.is_secret, reader.reads);
        let traces = |reads: &[Read]| -> Vec<_> {
            let id = |read: &Read| if let Source::Trace(id) = read.source { Some(id) } else { None };
            reads.iter().filter_map(id).map(|id| &self.traces[id]).collect()
        };
        let mut behind = traces(&reads);
        let is_sensitive = behind.iter().copied().chain([&whole]).any(|trace| trace.sensitive != Difference::None);
        for at in 0..MAX_SEARCHED {
            let Some(trace) = behind.get(at) else { break };
            behind.extend(traces(&trace.reads));
        }
        let written = || behind.iter().filter_map(|trace| trace.attr);
        let input = written().find(|attr| !is_config_file(attr.file.name()));
        let origin = input.or_else(|| written().find(|attr| attr.expr().unwrapped().traversal().is_none()));
        Part {
            value,
            is_sensitive,
            is_decided: whole.value.is_known(),
            is_secret,
            origin: origin.unwrap_or(attr).key(),
        }
    }
}
