//! Functions on known numbers.

use super::Outcome;
use crate::eval::operators::number;
use crate::eval::{Error, Value};

/// The real `range` fails on more.
const MAX_RANGE: usize = 1024;

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    let all = |values: &[Value]| values.iter().map(Value::to_number).collect::<Result<Vec<f64>, _>>();
    let reduce = |values, step: fn(f64, f64) -> f64| all(values)?.into_iter().reduce(step).ok_or(Error::Invalid);
    let result = match (name, arguments) {
        ("abs", [value]) => value.to_number()?.abs(),
        ("ceil", [value]) => value.to_number()?.ceil(),
        ("floor", [value]) => value.to_number()?.floor(),
        ("signum", [value]) => value.to_integer()?.signum() as f64,
        ("pow", [base, power]) if power.to_index().is_ok() => base.to_number()?.powf(power.to_number()?),
        ("min", _) => reduce(arguments, f64::min)?,
        ("max", _) => reduce(arguments, f64::max)?,
        ("sum", [list]) => reduce(list.items()?, |sum, next| sum + next)?,
        ("parseint", [Value::String(digits), base]) => match base.to_index()? {
            base @ 2..=36 => i128::from_str_radix(digits, base as u32).map_err(|error| match error.kind() {
                std::num::IntErrorKind::InvalidDigit | std::num::IntErrorKind::Empty => Error::Invalid,
                _ => Error::Undecided,
            })? as f64,
            _ => return Err(Error::Undecided),
        },
        ("range", _) => return range(&all(arguments)?),
        _ => return Err(Error::Undecided),
    };
    number(result).ok_or(Error::Undecided)
}

fn range(arguments: &[f64]) -> Outcome {
    let towards = |start: f64, end: f64| (start, end, if end < start { -1.0 } else { 1.0 });
    let (start, end, step) = match *arguments {
        [end] => towards(0.0, end),
        [start, end] => towards(start, end),
        [start, end, step] if step != 0.0 && (end - start) * step >= 0.0 => (start, end, step),
        _ => return Err(Error::Invalid),
    };
    let numbers = (0..=MAX_RANGE).map(|at| start + step * at as f64).take_while(|next| (end - next) * step > 0.0);
    let numbers = numbers.map(number).collect::<Option<Vec<_>>>().ok_or(Error::Undecided)?;
    if numbers.len() > MAX_RANGE { Err(Error::Invalid) } else { Ok(Value::list(numbers)) }
}
