//! The walk over an expression.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::convert::are_uniform;
use super::memo::{Identity, Input, MIN_STEPS, Record, Site, distinct};
use super::split::Split;
use super::{
    Error, Fields, Lookup, MappingKind, Number, Pending, Scope, SequenceKind, Shape, Type, Value, functions, operators,
};
use crate::syntax::Span;
use crate::syntax::expr::{Access, Expr, ExprKind, For, Loop, Operator, Part};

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

    fn conditional(&mut self, [condition, yes, no]: &[Expr; 3]) -> Outcome {
        let condition = self.value(condition)?;
        if condition.is_unknown() {
            return Ok(Value::either(condition, self.option(yes)?, self.option(no)?));
        }
        let (chosen, other) = if condition.to_bool()? { (yes, no) } else { (no, yes) };
        let chosen = self.value(chosen)?;
        let (taken, doubts) = (std::mem::replace(&mut self.taken, false), self.doubts);
        let other = self.stand_in(other);
        (self.taken, self.doubts) = (taken, doubts);
        if matches!(other, Value::Null) || chosen.is_unknown() {
            return Ok(chosen);
        }
        self.spend_on(&chosen)?;
        self.spend_on(&other)?;
        if matches!(chosen, Value::Null) {
            return Ok(Value::null_of(Type::of(&other)));
        }
        let both = if condition.to_bool()? { [&chosen, &other] } else { [&other, &chosen] };
        let is_collection =
            matches!(other, Value::Sequence(SequenceKind::List, _) | Value::Mapping(MappingKind::Map, _));
        let convert = |shared: Type| match &shared {
            // Here the real tools do not look for a type that the elements share.
            Type::List(element) | Type::Map(element)
                if **element == Type::Any && is_collection && !are_uniform(chosen.elements()) =>
            {
                Err(Error::Invalid)
            }
            _ => chosen.convert(&shared),
        };
        match Type::shared_by(both).map(convert) {
            Some(Ok(converted)) => Ok(converted),
            // The type of a value that is partly unknown is a guess.
            _ if both.iter().any(|it| !it.is_known()) => Ok(chosen),
            _ => Err(Error::Invalid),
        }
    }

    /// A value with the type of a branch that is not taken. What fails there still has as much type as its form shows.
    fn stand_in(&mut self, expr: &Expr) -> Value {
        let expr = expr.unwrapped();
        let ty = match &expr.kind {
            ExprKind::Tuple(items) => {
                let items = self.nested(|this| Ok(items.iter().map(|item| this.stand_in(item)).collect()));
                return items.map_or(Value::Null, Value::tuple);
            }
            ExprKind::Object(entries) => {
                let object = self.nested(|this| this.object(entries, |this, value| Ok(this.stand_in(value))));
                return object.unwrap_or(Value::Null);
            }
            ExprKind::Template(_) => Type::String,
            ExprKind::Negate(_)
            | ExprKind::Binary(
                _,
                Operator::Plus | Operator::Minus | Operator::Mul | Operator::Div | Operator::Mod,
                _,
            ) => Type::Number,
            ExprKind::Not(_) | ExprKind::Binary(..) => Type::Bool,
            _ => return self.value(expr).unwrap_or(Value::Null),
        };
        Value::null_of(ty)
    }

    /// Evaluates what the real tools may never evaluate, so that its failure proves nothing.
    fn option(&mut self, expr: &Expr) -> Outcome {
        let outcome = self.value(expr);
        self.or_missing(outcome)
    }

    fn or_missing(&mut self, outcome: Outcome) -> Outcome {
        if outcome == Err(Error::Invalid) {
            self.doubts += 1;
            return Ok(Value::missing());
        }
        outcome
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

    fn call(&mut self, name: &str, arguments: &[Expr], expand_last: bool, span: Span) -> Outcome {
        if !self.scope.allows_calls() {
            return Err(Error::Call(span));
        }
        let name = name.strip_prefix("core::").unwrap_or(name);
        match (name, arguments) {
            ("try", _) if !expand_last => return self.first_that_works(arguments),
            ("can", [only]) => return self.works(only),
            ("convert", [value, ty]) => {
                let value = self.value(value)?;
                self.spend_on(&value)?;
                self.doubts += usize::from(!value.is_known());
                return value.convert(&Type::from_constraint(ty));
            }
            _ => {}
        }
        let mut arguments = self.values(arguments)?;
        if expand_last && let Some(last) = arguments.pop() {
            if last.has_unknown_keys() {
                self.doubts += 1;
                self.spend_on(&last)?;
                return Ok(functions::call_spread(name, arguments, last));
            }
            arguments.extend_from_slice(last.items()?);
        }
        let is_cheap = functions::takes_constant_time(name, &arguments);
        if !is_cheap {
            arguments.iter().try_for_each(|argument| self.spend_on(argument))?;
        }
        let answer = self.ask(name, &arguments);
        let result = answer.unwrap_or_else(|| functions::call(name, &arguments, &mut self.steps_left))?;
        if !is_cheap {
            self.spend_on(&result)?;
        }
        // An unknown argument may be null, or of a type that the function refuses.
        self.doubts += usize::from(result.is_unknown() || arguments.iter().any(Value::is_unknown));
        Ok(result)
    }

    /// The value unless it fails, and whether it might fail after all.
    fn attempt(&mut self, expr: &Expr) -> Result<Option<(Value, bool)>, Error> {
        let before = self.doubts;
        let outcome = self.value(expr);
        let doubtful = std::mem::replace(&mut self.doubts, before) != before;
        match outcome {
            Ok(value) => Ok(Some((value, doubtful))),
            Err(Error::Invalid) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn first_that_works(&mut self, arguments: &[Expr]) -> Outcome {
        let mut candidates = Vec::new();
        let mut last = None;
        for argument in arguments {
            match self.attempt(argument)? {
                Some((value, true)) if value.pending() != Pending::Yes => candidates.push(value),
                // The real `try` gives up on a value that is pending in any part.
                Some((value, _)) => {
                    last = Some(value.clone().unless(value.pending()));
                    break;
                }
                None => {}
            }
        }
        self.doubts += usize::from(last.is_none());
        let last = last.or_else(|| candidates.pop()).ok_or(Error::Invalid)?;
        Ok(candidates
            .into_iter()
            .rfold(last, |rest, value| Value::either(Value::derived("can", [&value]), value, rest)))
    }

    fn works(&mut self, expr: &Expr) -> Outcome {
        Ok(match self.attempt(expr)? {
            Some((value, true)) => Value::derived("can", [&value]),
            Some((value, false)) => Value::Bool(true).unless(value.pending()),
            None => Value::Bool(false),
        })
    }

    fn with<T>(&mut self, over: &Loop, (key, value): (Value, Value), work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bound.len();
        self.bound.extend(over.key.clone().map(|name| (name, key)));
        self.bound.push((over.value.clone(), value));
        let result = work(self);
        self.bound.truncate(outer);
        result
    }

    fn typical_entry(&mut self, collection: &Value) -> Result<(Value, Value), Error> {
        self.doubts += 1;
        self.spend_on(collection)?;
        Ok(collection.typical_entry(self.bound.len()))
    }

    fn entries(&mut self, collection: &Value) -> Result<Vec<(Value, Value)>, Error> {
        let entries = collection.entries()?;
        self.spend(entries.len())?;
        Ok(entries)
    }

    fn for_expression(&mut self, each: &For) -> Outcome {
        let collection = self.value(&each.over.collection)?;
        let Some(Split { known, rest }) = collection.split().filter(|_| !each.grouped) else {
            return self.for_each_of(each, &collection);
        };
        self.spend_on(&collection)?;
        let whole = self.for_unknown(each, &collection)?;
        // An index depends on all that comes before it.
        if known.items().is_ok() && each.over.key.is_some() {
            return Ok(whole);
        }
        let (own, rest) = (self.for_each_of(each, &known)?, self.for_unknown(each, &rest)?);
        // A known entry of a map hides any other of its key, so it has to go on hiding it.
        let hides_all = |own: &Fields| known.fields().into_iter().flatten().all(|(key, _)| own.contains_key(key));
        Ok(match own.fields() {
            Ok(own) if hides_all(own) => Value::open(own.clone(), rest),
            Err(_) if known.items().is_ok() => whole.with_split(Split { known: own, rest }),
            _ => whole,
        })
    }

    fn for_each_of(&mut self, each: &For, collection: &Value) -> Outcome {
        if collection.has_unknown_keys() && collection.pending() == collection.pending_itself()
            || collection.is_unknown()
        {
            return self.for_unknown(each, collection);
        }
        let mut rows = Vec::new();
        for entry in self.entries(collection)? {
            rows.extend(self.with(&each.over, entry, |this| this.row(each))?);
        }
        if rows.iter().any(|[filter, ..]| filter.is_unknown()) {
            let extent = Value::derived(("for", each.grouped), rows.iter().flat_map(|row| &row[..2]));
            return Ok(Value::in_unknown_order(extent, rows.into_iter().map(|[.., value]| value).collect()));
        }
        if each.key.is_none() {
            return Ok(Value::tuple(rows.into_iter().map(|[.., value]| value).collect()));
        }
        let mut object = Entries::default();
        for [_, key, value] in rows {
            if object.add(key, value)? > 1 && !each.grouped {
                return Err(Error::Invalid);
            }
        }
        Ok(object.finish(|mut values| if each.grouped { Value::tuple(values) } else { values.swap_remove(0) }))
    }

    /// The filter, key and value for one element, unless the filter leaves it out.
    fn row(&mut self, each: &For) -> Result<Option<[Value; 3]>, Error> {
        let filter = each.filter.as_ref().map_or(Ok(Value::Bool(true)), |filter| self.value(filter))?;
        if !filter.is_unknown() && !filter.to_bool()? {
            return Ok(None);
        }
        let evaluate = if filter.is_unknown() { Self::option } else { Self::value };
        let key = each.key.as_ref().map_or(Ok(Value::Null), |key| evaluate(self, key))?;
        Ok(Some([filter, key, evaluate(self, &each.value)?]))
    }

    fn for_unknown(&mut self, each: &For, collection: &Value) -> Outcome {
        let entry = self.typical_entry(collection)?;
        let row = match self.with(&each.over, entry, |this| this.row(each)) {
            Err(Error::Invalid) => None,
            row => row?,
        };
        let [filter, key, value] = row.unwrap_or([Value::Bool(false), Value::Null, Value::Null]);
        let extent = collection.extent();
        let keys = Value::loosely_derived("keys", [&filter, &key]);
        let keeps_keys = each.filter.is_none() && each.key.is_none();
        let extent = if keeps_keys { extent } else { Value::derived("for", [&extent, &keys]) };
        Ok(Value::each(extent, if each.grouped { Value::derived("group", [&value]) } else { value }))
    }

    fn template(&mut self, parts: &[Part]) -> Outcome {
        let pieces = parts.iter().map(|part| self.nested(|this| this.part(part))).collect::<Result<Vec<_>, _>>()?;
        pieces.iter().try_for_each(|piece| self.spend_on(piece))?;
        self.doubts += usize::from(pieces.iter().any(Value::may_be_null));
        Value::text(&pieces)
    }

    fn part(&mut self, part: &Part) -> Outcome {
        match part {
            Part::Literal(text) => Ok(Value::literal(text)),
            Part::Interpolation(expr) => self.value(expr),
            Part::If(condition, yes, no) => {
                let condition = self.value(condition)?;
                if !condition.is_unknown() {
                    return self.template(if condition.to_bool()? { yes } else { no });
                }
                let (yes, no) = (self.template(yes), self.template(no));
                Ok(Value::either(condition, self.or_missing(yes)?, self.or_missing(no)?))
            }
            Part::For(over, body) => self.repeated(over, body),
        }
    }

    fn repeated(&mut self, over: &Loop, body: &[Part]) -> Outcome {
        let collection = self.value(&over.collection)?;
        if collection.has_unknown_keys() {
            let entry = self.typical_entry(&collection)?;
            let text = self.with(over, entry, |this| this.template(body));
            return Ok(Value::derived("repeated", [&Value::each(collection.extent(), self.or_missing(text)?)]));
        }
        let texts = self.entries(&collection)?.into_iter().map(|entry| self.with(over, entry, |it| it.template(body)));
        Value::text(&texts.collect::<Result<Vec<_>, _>>()?)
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
