//! Conditionals, whose two results must agree on a type, also where the condition is unknown.

use super::{Evaluator, Outcome};
use crate::eval::convert::are_uniform;
use crate::eval::{Error, MappingKind, SequenceKind, Type, Value};
use crate::syntax::expr::{Expr, ExprKind, Operator};

impl Evaluator<'_> {
    pub(super) fn conditional(&mut self, [condition, yes, no]: &[Expr; 3]) -> Outcome {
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
    pub(super) fn stand_in(&mut self, expr: &Expr) -> Value {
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
    pub(super) fn option(&mut self, expr: &Expr) -> Outcome {
        let outcome = self.value(expr);
        self.or_missing(outcome)
    }

    pub(super) fn or_missing(&mut self, outcome: Outcome) -> Outcome {
        if outcome == Err(Error::Invalid) {
            self.doubts += 1;
            return Ok(Value::missing());
        }
        outcome
    }
}
