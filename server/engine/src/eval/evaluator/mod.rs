//! The walk over an expression.

mod calls;
mod conditionals;
mod loops;

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::memo::{Identity, Input, MIN_STEPS, Record, Site, distinct};
use super::{Error, Fields, Lookup, Number, Scope, SequenceKind, Shape, Type, Value, operators};
use crate::syntax::Span;
use crate::syntax::expr::{Access, Expr, ExprKind, Operator, Part};

const MAX_NESTING: usize = 160;
/// Going through this much of a value costs one step.
pub(super) const SIZE_PER_STEP: usize = 16;

type Outcome = Result<Value, Error>;

pub(super) struct Evaluator<'a> {
    scope: &'a mut dyn Scope,
    pub steps_left: usize,
    nesting: usize,
    bound: Vec<(SmolStr, Value)>,
    taken: bool,
    /// Counts the unknown results that may hide a failure, which is what `try` and `can` ask about.
    doubts: usize,
    /// What was read, while a part is evaluated in order to be remembered.
    inputs: Option<Vec<Input>>,
    /// Some value was too large to keep.
    pub has_overflowed: bool,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(scope: &'a mut dyn Scope, steps_left: usize) -> Self {
        Self {
            scope,
            steps_left,
            nesting: 0,
            bound: Vec::new(),
            taken: true,
            doubts: 0,
            inputs: None,
            has_overflowed: false,
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Outcome {
        let value = self.nested(|this| match expr.kind {
            ExprKind::Call { .. } | ExprKind::Conditional(_) | ExprKind::For(_) => {
                this.remembered(Site::of(expr), &Value::Null, |this| this.kind(expr))
            }
            _ => this.kind(expr),
        })?;
        self.has_overflowed |= matches!(value.shape(), Some(Shape::TooLarge));
        if matches!(value, Value::String(_) | Value::Number(_)) {
            self.spend_on(&value)?;
        }
        Ok(value)
    }

    /// The result of `work`, or of its last run at this site if that had the same operand and read the same.
    fn remembered(&mut self, site: Site, operand: &Value, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (steps, doubts) = (self.steps_left, self.doubts);
        let Some(known) = self.scope.memo().and_then(|memo| memo.records.get(&site).cloned()) else {
            let outcome = work(self);
            if let Some(memo) = self.scope.memo().filter(|_| steps - self.steps_left >= MIN_STEPS) {
                memo.records.insert(site, None);
            }
            return outcome;
        };
        let given = (Identity::of(operand), self.taken);
        if let Some(record) =
            known.filter(|it| it.given == given && it.inputs.iter().all(|input| self.still_holds(input)))
        {
            self.doubts += record.doubts;
            return self.spend(record.inputs.len()).map(|()| record.value.clone());
        }
        let outer = self.inputs.replace(Vec::new());
        let outcome = work(self);
        let inputs = distinct(&std::mem::replace(&mut self.inputs, outer).unwrap_or_default(), self.bound.len());
        self.inputs.iter_mut().for_each(|outer| outer.extend_from_slice(&inputs));
        let record = |value| Record { given, inputs, value, doubts: self.doubts - doubts }.into();
        match self.scope.memo() {
            Some(memo) if steps - self.steps_left >= MIN_STEPS => {
                memo.records.insert(site, outcome.clone().ok().map(record))
            }
            memo => memo.and_then(|memo| memo.records.remove(&site)),
        };
        outcome
    }

    fn still_holds(&mut self, input: &Input) -> bool {
        match input {
            Input::Lookup { root, steps, span, taken, found } => {
                let now = self.look_up(&Lookup { root, steps, span: *span, taken: *taken });
                now.map(|(value, used)| (Identity::of(&value), used)) == *found
            }
            Input::Bound(at, found) => Identity::of(&self.bound_at(*at)) == *found,
            Input::Call { name, arguments, found } => {
                self.ask(name, arguments).map(|now| now.map(|value| Identity::of(&value))) == *found
            }
        }
    }

    fn look_up(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        let (outcome, &Lookup { root, steps, span, taken }) = (self.scope.lookup(lookup), lookup);
        if let Some(inputs) = &mut self.inputs {
            let found = outcome.clone().map(|(value, used)| (Identity::of(&value), used));
            inputs.push(Input::Lookup { root: root.into(), steps: steps.to_vec(), span, taken, found });
        }
        outcome
    }

    fn bound_at(&mut self, at: usize) -> Value {
        let value = self.bound[at].1.clone();
        self.inputs.iter_mut().for_each(|inputs| inputs.push(Input::Bound(at, Identity::of(&value))));
        value
    }

    fn ask(&mut self, name: &str, arguments: &[Value]) -> Option<Outcome> {
        let answer = self.scope.call(name, arguments);
        if let Some(inputs) = &mut self.inputs {
            let found = answer.clone().map(|outcome| outcome.map(|value| Identity::of(&value)));
            inputs.push(Input::Call { name: name.into(), arguments: arguments.to_vec(), found });
        }
        answer
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.spend(1)?;
        if self.nesting == MAX_NESTING {
            return Err(Error::Undecided);
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    fn spend(&mut self, steps: usize) -> Result<(), Error> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.unwrap_or(0);
        left.map(drop).ok_or(Error::Undecided)
    }

    fn spend_on(&mut self, value: &Value) -> Result<(), Error> {
        self.spend(value.size() / SIZE_PER_STEP)
    }

    fn kind(&mut self, expr: &Expr) -> Outcome {
        match &expr.kind {
            ExprKind::Unparsed => Err(Error::Undecided),
            ExprKind::Null => Ok(Value::Null),
            ExprKind::Bool(value) => Ok(Value::Bool(*value)),
            ExprKind::Number(number) => Number::literal(*number).map(Value::Number),
            ExprKind::LongNumber(digits) => Value::number(digits),
            ExprKind::String(text) => Ok(Value::literal(text)),
            ExprKind::Template(parts) => match &parts[..] {
                [Part::Interpolation(only)] => self.value(only),
                _ => self.template(parts),
            },
            ExprKind::Tuple(items) => self.values(items).map(Value::tuple),
            ExprKind::Object(entries) => self.object(entries, Self::value),
            ExprKind::Variable(name) => self.reference(name, &[], expr.span),
            ExprKind::Traversal(base, steps) => match &base.kind {
                ExprKind::Variable(name) => self.reference(name, steps, expr.span),
                _ => self.value(base).and_then(|base| self.traverse(base, steps)),
            },
            ExprKind::Call { name, arguments, expand_last } => self.call(name, arguments, *expand_last, expr.span),
            ExprKind::Parenthesised(inner) => self.value(inner),
            ExprKind::Not(inner) => operators::not(&self.value(inner)?),
            ExprKind::Negate(inner) => operators::negate(&self.value(inner)?),
            ExprKind::Binary(left, operator, right) => self.binary(left, *operator, right),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::For(each) => self.for_expression(each),
        }
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Value>, Error> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn object(&mut self, entries: &[(Expr, Expr)], evaluate: fn(&mut Self, &Expr) -> Outcome) -> Outcome {
        let mut object = Entries::default();
        for (key, value) in entries {
            object.add(self.value(key)?, evaluate(self, value)?)?;
        }
        Ok(object.finish(|mut values| values.pop().unwrap_or(Value::Null)))
    }

    fn binary(&mut self, left: &Expr, operator: Operator, right: &Expr) -> Outcome {
        if matches!(operator, Operator::And | Operator::Or) {
            return operators::logical(operator, [self.value(left), self.value(right)]);
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        if !left.is_known() || !right.is_known() {
            self.doubts += 1;
            self.spend_on(&left)?;
            self.spend_on(&right)?;
        }
        operators::binary(&left, operator, &right)
    }

    fn reference(&mut self, root: &SmolStr, steps: &[Access], span: Span) -> Outcome {
        if let Some(at) = self.bound.iter().rposition(|(name, _)| name == root) {
            let value = self.bound_at(at);
            return self.traverse(value, steps);
        }
        let mut keys = Vec::new();
        for step in steps {
            match step {
                Access::Attribute(name) => keys.push(Value::literal(name)),
                Access::Index(key) => keys.push(self.value(key)?),
                Access::AttributeSplat(_) | Access::FullSplat => break,
            }
        }
        let (mut value, used) = self.look_up(&Lookup { root, steps: &keys, span, taken: self.taken })?;
        for key in keys.iter().skip(used) {
            value = self.get(&value, key)?;
        }
        self.traverse(value, &steps[keys.len()..])
    }

    fn get(&mut self, value: &Value, key: &Value) -> Outcome {
        if value.may_lack(key) {
            self.doubts += 1;
            self.spend_on(value)?;
        }
        value.get(key)
    }

    fn traverse(&mut self, mut value: Value, steps: &[Access]) -> Outcome {
        for (at, step) in steps.iter().enumerate() {
            value = match step {
                Access::Attribute(name) => self.get(&value, &Value::literal(name))?,
                Access::Index(key) => self.value(key).and_then(|key| self.get(&value, &key))?,
                Access::AttributeSplat(inner) => {
                    self.remembered(Site::of_splat(step), &value, |this| this.splat(value.clone(), inner))?
                }
                Access::FullSplat => {
                    return self
                        .remembered(Site::of_splat(step), &value, |this| this.splat(value.clone(), &steps[at + 1..]));
                }
            };
        }
        Ok(value)
    }

    fn splat(&mut self, value: Value, steps: &[Access]) -> Outcome {
        if value.has_unknown_keys() {
            let value = value.convert(&Type::List(Box::new(Type::Any))).unwrap_or(value);
            self.spend_on(&value)?;
            let element = self.nested(|this| this.traverse(value.typical_entry(0).1, steps));
            return Ok(Value::each(value.extent(), self.or_missing(element)?));
        }
        let (kind, items) = match &value {
            Value::NullOf(ty) if matches!(**ty, Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(Error::Invalid);
            }
            Value::Null | Value::NullOf(_) => (SequenceKind::Tuple, &[][..]),
            Value::Sequence(SequenceKind::Tuple, items) => (SequenceKind::Tuple, &items[..]),
            Value::Sequence(_, items) => (SequenceKind::List, &items[..]),
            single => (SequenceKind::Tuple, std::slice::from_ref(single)),
        };
        let items = items.iter().map(|item| self.nested(|this| this.traverse(item.clone(), steps)));

        let items: Vec<Value> = items.collect::<Result<_, _>>()?;
        if items.is_empty() && kind == SequenceKind::List {
            let element = value.element_type().after(steps).ok_or(Error::Invalid)?;
            return Ok(Value::list(items).or_empty_of(|| element));
        }
        Ok(Value::sequence(kind, items))
    }
}

/// An object being built, with all the values given for each key.
#[derive(Default)]
struct Entries {
    known: BTreeMap<SmolStr, Vec<Value>>,
    unknown: Vec<(Value, Value)>,
}

impl Entries {
    /// Returns how often the key has been given.
    fn add(&mut self, key: Value, value: Value) -> Result<usize, Error> {
        if key.is_unknown() {
            self.unknown.push((key, value));
            return Ok(1);
        }
        let values = self.known.entry(key.to_text()?).or_default();
        values.push(value);
        Ok(values.len())
    }

    fn finish(self, merge: impl Fn(Vec<Value>) -> Value) -> Value {
        let fields: Fields = self.known.into_iter().map(|(key, values)| (key, merge(values))).collect();
        let known = Value::object(fields);
        if self.unknown.is_empty() {
            return known;
        }
        let (keys, mut values): (Vec<_>, Vec<_>) = self.unknown.into_iter().unzip();
        let extent = Value::derived("object", keys.iter().chain([&known.extent()]));
        values.extend(known.elements().cloned());
        Value::in_unknown_order(extent, values)
    }
}
