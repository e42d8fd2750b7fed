//! Functions on known numbers.

use std::cmp::Ordering;

use dashu_int::IBig;

use super::{Outcome, within_limit};
use crate::eval::{Error, Number, Type, Value};

/// The real `range` fails on more.
const MAX_RANGE: usize = 1024;

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    let all = |values: &[Value]| values.iter().map(Value::to_number).collect::<Result<Vec<_>, _>>();
    let first_of = |wins: fn(Ordering) -> bool| {
        let numbers = all(arguments)?.into_iter();
        numbers.reduce(|best, next| if wins(next.order(&best)) { next } else { best }).ok_or(Error::Invalid)
    };
    let float = |value: &Value| value.to_number().map(|number| number.to_f64());
    let result = match (name, arguments) {
        ("abs", [value]) => value.to_number().and_then(|it| if it.has_minus() { it.negated() } else { Ok(it) }),
        ("ceil" | "floor", [value]) => value.to_number()?.round_towards(name == "ceil"),
        ("signum", [value]) => Ok(Number::count(value.to_integer()?.signum())),
        ("pow", [base, exponent]) => Number::from_float(power(float(base)?, float(exponent)?)?),
        ("log", [number, base]) => Number::from_float(logarithm(float(number)?)? / logarithm(float(base)?)?),
        ("min", _) => first_of(Ordering::is_lt),
        ("max", _) => first_of(Ordering::is_gt),
        ("sum", [list]) => {
            let mut numbers = all(list.items()?)?.into_iter();
            let first = numbers.next().ok_or(Error::Invalid)?;
            numbers.try_fold(first, |sum, next| sum.plus(&next))
        }
        ("parseint", [digits, base]) => parse_whole(digits.as_str().ok_or(Error::Invalid)?, base.to_index()?),
        ("range", _) => return range(&all(arguments)?),
        _ => Err(Error::Undecided),
    };
    result.map(Value::Number)
}

/// By repeated squaring, which rounds as Go does. Most fractional powers differ in their last digit between machines.
fn power(base: f64, exponent: f64) -> Result<f64, Error> {
    let result = match exponent.abs() {
        0.5 if base > 0.0 => base.sqrt(),
        whole if whole.fract() == 0.0 && whole < 1e9 => {
            let (mut result, mut square, mut left) = (1.0, base, whole as u32);
            while left > 0 {
                result *= if left % 2 == 1 { square } else { 1.0 };
                (square, left) = (square * square, left / 2);
            }
            result
        }
        _ => return Err(Error::Undecided),
    };
    match result {
        _ if !result.is_normal() && base != 0.0 => Err(Error::Undecided),
        _ => Ok(if exponent < 0.0 { 1.0 / result } else { result }),
    }
}

/// The series of fdlibm, which Go follows. The system's own logarithm can differ in the last digit.
fn logarithm(number: f64) -> Result<f64, Error> {
    const LN_2: (f64, f64) = (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10);
    const ODD: [f64; 4] =
        [0.666_666_666_666_673_5, 0.285_714_287_436_623_9, 0.181_835_721_616_180_5, 0.147_981_986_051_165_86];
    const EVEN: [f64; 3] = [0.399_999_999_994_094_2, 0.222_221_984_321_497_84, 0.153_138_376_992_093_73];
    if !number.is_normal() || number < 0.0 {
        return Err(Error::Undecided);
    }
    let bits = number.to_bits();
    let (mut mantissa, mut exponent) =
        (f64::from_bits(bits & ((1 << 52) - 1) | 1022 << 52), (bits >> 52) as f64 - 1022.0);
    if mantissa < std::f64::consts::FRAC_1_SQRT_2 {
        (mantissa, exponent) = (mantissa * 2.0, exponent - 1.0);
    }
    let excess = mantissa - 1.0;
    let ratio = excess / (2.0 + excess);
    let (square, half_square) = (ratio * ratio, 0.5 * excess * excess);
    let series = |terms: &[f64]| terms.iter().rfold(0.0, |rest, term| term + square * square * rest);
    let tail = square * series(&ODD) + square * square * series(&EVEN);
    Ok(exponent * LN_2.0 - ((half_square - (ratio * (half_square + tail) + exponent * LN_2.1)) - excess))
}

fn parse_whole(text: &str, base: usize) -> Result<Number, Error> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !(2..=62).contains(&base) || digits.is_empty() {
        return Err(Error::Invalid);
    }
    within_limit(digits.len().saturating_pow(2))?;
    let whole = digits.chars().try_fold(IBig::ZERO, |whole, digit| {
        let value = digit.to_digit(36)? as usize + if base > 36 && digit.is_ascii_uppercase() { 26 } else { 0 };
        (value < base).then(|| whole * base + value)
    });
    let whole = whole.ok_or(Error::Invalid)?;
    Number::whole(if text.starts_with('-') { -whole } else { whole })
}

fn range(arguments: &[Number]) -> Outcome {
    let towards = |start: Number, end| (Number::count(if start.order(end).is_gt() { -1 } else { 1 }), start, end);
    let (step, mut next, end) = match arguments {
        [end] => towards(Number::count(0), end),
        [start, end] => towards(start.clone(), end),
        [start, end, step] => (step.clone(), start.clone(), end),
        _ => return Err(Error::Invalid),
    };
    let onwards = if step.has_minus() && !step.is_zero() { Ordering::Greater } else { Ordering::Less };
    if next.order(end) == onwards.reverse() {
        return Err(Error::Invalid);
    }
    let mut numbers = Vec::new();
    while next.order(end) == onwards && next != *end {
        if numbers.len() == MAX_RANGE || step.is_zero() {
            return Err(Error::Invalid);
        }
        let following = next.plus(&step)?;
        numbers.push(Value::Number(std::mem::replace(&mut next, following)));
    }
    Ok(Value::list(numbers).or_empty_of(|| Type::Number))
}
