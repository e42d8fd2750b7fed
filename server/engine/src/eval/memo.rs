//! Remembers the costly parts of expressions. Each instance of a block evaluates the same arguments, and would
//! otherwise build the same `a[*].id` or `keys(var.map)` again, which costs the square of their number.
//!
//! A result is reused when all that it read is still the same. Reading it again also keeps the scope's records whole.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Error, Value, fingerprint};
use crate::syntax::Span;
use crate::syntax::expr::{Access, Expr};

/// What takes fewer steps is not worth remembering.
pub(super) const MIN_STEPS: usize = 48;

/// By address, so the expressions must outlive it. A place without a record has been costly once.
#[derive(Default)]
pub(crate) struct Memo {
    pub(super) records: FxHashMap<Site, Option<Rc<Record>>>,
    conversions: FxHashMap<Site, (Identity, Value)>,
}

impl Memo {
    /// What `convert` makes of a value under a type constraint. Each instance of a module may be given the same list.
    pub(crate) fn converted(&mut self, constraint: &Expr, value: &Value, convert: impl FnOnce() -> Value) -> Value {
        let (site, identity) = (Site::of(constraint), Identity::of(value));
        match self.conversions.get(&site) {
            Some((given, converted)) if *given == identity => converted.clone(),
            _ if value.size() < MIN_STEPS => convert(),
            _ => self.conversions.entry(site).insert_entry((identity, convert())).get().1.clone(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Expression(usize),
    Splat(usize),
}

impl Site {
    pub fn of(expr: &Expr) -> Self {
        Self::Expression(std::ptr::from_ref(expr).addr())
    }

    pub fn of_splat(step: &Access) -> Self {
        Self::Splat(std::ptr::from_ref(step).addr())
    }
}

pub(super) struct Record {
    /// The operand of a splat, and whether its branch is taken.
    pub given: (Identity, bool),
    pub inputs: Vec<Input>,
    pub value: Value,
    pub doubts: usize,
}

/// Something that an evaluation took from outside.
#[derive(Clone)]
pub(super) enum Input {
    Lookup {
        root: SmolStr,
        steps: Vec<Value>,
        span: Span,
        taken: bool,
        found: Result<(Identity, usize), Error>,
    },
    /// The variable of a loop, by its position among those that are bound.
    Bound(usize, Identity),
    /// Nothing is found for a call that the scope leaves to the built-in functions.
    Call {
        name: SmolStr,
        arguments: Vec<Value>,
        found: Option<Result<Identity, Error>>,
    },
}

/// Tells apart even the values that count as equal, such as nulls of two types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Identity(u64);

impl Identity {
    pub fn of(value: &Value) -> Self {
        let summary = value.summary();
        Self(fingerprint((summary.fingerprint, summary.typing, summary.size, summary.pending)))
    }
}

/// Each input once, less the variables that were bound from `depth` on, and so within the expression.
pub(super) fn distinct(inputs: &[Input], depth: usize) -> Vec<Input> {
    let mut seen = FxHashSet::default();
    let is_new = |input: &&Input| match input {
        Input::Lookup { steps, span, taken, .. } => seen.insert(fingerprint((steps, span, taken))),
        Input::Bound(at, _) => *at < depth && seen.insert(fingerprint(at)),
        Input::Call { name, found: None, .. } => seen.insert(fingerprint(name)),
        Input::Call { name, arguments, .. } => seen.insert(fingerprint((name, arguments))),
    };
    inputs.iter().filter(is_new).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::Memo;
    use crate::eval::{Error, Lookup, Scope, Value, evaluate};
    use crate::syntax::parse_expression;

    struct Instance {
        all: Value,
        index: usize,
        steps_left: usize,
        memo: Memo,
    }

    impl Scope for Instance {
        fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
            Ok((if lookup.root == "all" { self.all.clone() } else { Value::count(self.index) }, 0))
        }

        fn steps_left(&mut self) -> Option<&mut usize> {
            Some(&mut self.steps_left)
        }

        fn memo(&mut self) -> Option<&mut Memo> {
            Some(&mut self.memo)
        }
    }

    #[test]
    fn steps_grow_with_the_number_of_instances_and_not_with_its_square() {
        const COUNT: usize = 1000;
        let all = Value::tuple((0..COUNT).map(|id| Value::object([("id".into(), Value::count(id))].into())).collect());
        for pick in [
            "element(all[*].id, index)",
            "all.*.id[index]",
            "flatten([all[*].id])[index]",
            "[for it in all : it.id][index]",
            "[for at in [index] : element(all[*].id, at)][0]",
        ] {
            let expr = parse_expression(pick);
            let mut scope = Instance { all: all.clone(), index: 0, steps_left: 40 * COUNT, memo: Memo::default() };
            for index in 0..COUNT {
                scope.index = index;
                assert_eq!(evaluate(&expr, &mut scope), Ok(Value::count(index)), "{pick}");
            }
        }
    }
}
