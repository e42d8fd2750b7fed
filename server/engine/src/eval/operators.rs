//! Binary operators.

use super::compare::are_unequal;
use super::{Error, Pending, Shape, Value};
use crate::syntax::expr::Operator;

/// `&&` and `||`. An operand that decides the result hides a failure of the other.
pub(super) fn logical(operator: Operator, operands: [Result<Value, Error>; 2]) -> Result<Value, Error> {
    let decisive = operator == Operator::Or;
    let truth = |operand: &Result<Value, Error>| operand.as_ref().ok().and_then(|value| value.to_bool().ok());
    if operands.iter().any(|operand| truth(operand) == Some(decisive)) {
        return Ok(Value::Bool(decisive));
    }
    match operands {
        [Ok(left), Ok(right)] if left.is_unknown() && right.is_unknown() => {
            Ok(Value::loosely_derived(operator.as_str(), [&left, &right]))
        }
        [Ok(unknown @ Value::Unknown(_)), Err(Error::Invalid)] => Ok(unknown),
        [left, right] => match (left?, right?) {
            (unknown @ Value::Unknown(_), other) | (other, unknown @ Value::Unknown(_)) => {
                other.to_bool().map(|_| unknown)
            }
            (left, right) => left.to_bool().and(right.to_bool()).map(Value::Bool),
        },
    }
}

pub(super) fn equal(left: &Value, right: &Value) -> Value {
    let mut operands = [left, right];
    if left.is_known() && right.is_known() {
        return Value::Bool(left == right);
    }
    let pending = left.pending().max(right.pending());
    let is_composed = |value: &Value| matches!(value.shape(), None | Some(Shape::Text(_)));
    let is_null_test = left.is_null() || right.is_null();
    if (pending == Pending::No && are_unequal(left, right)) || (is_null_test && is_composed(left) && is_composed(right))
    {
        return Value::Bool(false);
    }
    operands.sort_by_key(|operand| operand.fingerprint());
    // A plan knows enough of some pending values, such as a prefix or that they are not null, to decide this.
    let is_bare = |value: &Value| value.is_known() || matches!(value.shape(), Some(Shape::Any | Shape::String));
    if !is_null_test && is_bare(left) && is_bare(right) {
        Value::derived("==", operands)
    } else {
        Value::loosely_derived("==", operands)
    }
}

pub(super) fn not(value: &Value) -> Result<Value, Error> {
    if value.is_unknown() { Ok(Value::derived("not", [value])) } else { Ok(Value::Bool(!value.to_bool()?)) }
}

/// Every operator but `&&` and `||`.
pub(super) fn binary(left: &Value, operator: Operator, right: &Value) -> Result<Value, Error> {
    match operator {
        Operator::Eq => return Ok(equal(left, right)),
        Operator::NotEq => return not(&equal(left, right)),
        Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq
            if left.is_unknown() || right.is_unknown() =>
        {
            return Ok(Value::loosely_derived(operator.as_str(), [left, right]));
        }
        _ if left.is_unknown() || right.is_unknown() => return Ok(Value::derived(operator.as_str(), [left, right])),
        _ => {}
    }
    let (a, b) = (left.to_number()?, right.to_number()?);
    let result = match operator {
        Operator::Less => return Ok(Value::Bool(a < b)),
        Operator::LessEq => return Ok(Value::Bool(a <= b)),
        Operator::Greater => return Ok(Value::Bool(a > b)),
        Operator::GreaterEq => return Ok(Value::Bool(a >= b)),
        Operator::Plus => a + b,
        Operator::Minus => a - b,
        Operator::Mul => a * b,
        Operator::Div => a / b,
        _ => a % b,
    };
    Ok(number(result).unwrap_or_else(|| Value::derived(operator.as_str(), [left, right])))
}

/// The real tools compute with 512 bits. Rounding makes `0.1 + 0.2` come out as theirs does; a result too large for
/// that has no value here.
pub(super) fn number(result: f64) -> Option<Value> {
    const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let rounded = if result.fract() == 0.0 { result } else { format!("{result:.14e}").parse().ok()? };
    (rounded.abs() < MAX_EXACT).then_some(Value::Number(rounded))
}
