//! Function calls, with `try` and `can`, which see the failures of their arguments.

use super::{Evaluator, Outcome};
use crate::eval::{Error, Pending, Type, Value, functions};
use crate::syntax::Span;
use crate::syntax::expr::Expr;

impl Evaluator<'_> {
    pub(super) fn call(&mut self, name: &str, arguments: &[Expr], expand_last: bool, span: Span) -> Outcome {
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
}
