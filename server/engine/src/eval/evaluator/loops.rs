//! `for` expressions, and templates with their directives.

use super::{Entries, Evaluator, Outcome};
use crate::eval::split::Split;
use crate::eval::{Error, Fields, Value};
use crate::syntax::expr::{For, Loop, Part};

impl Evaluator<'_> {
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

    pub(super) fn for_expression(&mut self, each: &For) -> Outcome {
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

    pub(super) fn template(&mut self, parts: &[Part]) -> Outcome {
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
