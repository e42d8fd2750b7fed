//! Binary operators.

use super::compare::{are_unequal, have_same_types};
use super::{Error, Number, Pending, Shape, Type, Value};
use crate::syntax::expr::Operator;

/// `&&` and `||`. An operand that decides the result hides a failure of the other.
pub(super) fn logical(operator: Operator, operands: [Result<Value, Error>; 2]) -> Result<Value, Error> {
    let decisive = operator == Operator::Or;
    let is_no_bool = |value: &Value| value.is_known() && value.convert(&Type::Bool).is_err();
    if operands.iter().flatten().any(is_no_bool) {
        return Err(Error::Invalid);
    }
    // Null fails only where the result rests on it, and counts as false until then.
    let truth = |operand: &Result<Value, Error>| {
        operand.as_ref().ok().and_then(|value| if value.is_null() { Some(false) } else { value.to_bool().ok() })
    };
    if operands.iter().any(|operand| truth(operand) == Some(decisive)) {
        return Ok(Value::Bool(decisive));
    }
    match operands {
        [Ok(left), Ok(right)] if left.is_unknown() && right.is_unknown() => {
            Ok(Value::loosely_derived(operator.as_str(), [&left, &right]))
        }
        [Ok(unknown @ Value::Unknown(_)), Err(Error::Invalid)] => Ok(unknown),
        [left, right] => match (left?, right?) {
            (unknown @ Value::Unknown(_), _) | (_, unknown @ Value::Unknown(_)) => Ok(unknown),
            (left, right) => left.to_bool().and(right.to_bool()).map(Value::Bool),
        },
    }
}

pub(super) fn equal(left: &Value, right: &Value) -> Value {
    let mut operands = [left, right];
    if left.is_known() && right.is_known() {
        if left != right || have_same_types(left, right) {
            return Value::Bool(left == right);
        }
        let is_told = |value| !Type::of(value).holds(&Type::Unknown);
        return if is_told(left) && is_told(right) { Value::Bool(false) } else { Value::derived("==", operands) };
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
    let is_bare =
        |value: &Value| value.is_known() || matches!(value.shape(), Some(Shape::Any | Shape::TooLarge | Shape::String));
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
    match compute(left, operator, right) {
        Err(Error::Undecided) => Ok(Value::derived(operator.as_str(), [left, right])),
        result => result,
    }
}

fn compute(left: &Value, operator: Operator, right: &Value) -> Result<Value, Error> {
    let (left, right) = (left.to_number()?, right.to_number()?);
    let result = match operator {
        Operator::Less => return Ok(Value::Bool(left.order(&right).is_lt())),
        Operator::LessEq => return Ok(Value::Bool(left.order(&right).is_lt() || left == right)),
        Operator::Greater => return Ok(Value::Bool(left.order(&right).is_gt())),
        Operator::GreaterEq => return Ok(Value::Bool(left.order(&right).is_gt() || left == right)),
        Operator::Plus => left.plus(&right),
        Operator::Minus => left.plus(&right.negated()?),
        Operator::Mul => left.times(&right),
        Operator::Div => left.over(&right),
        _ => left.modulo(&right),
    };
    result.map(Value::Number)
}

pub(super) fn negate(value: &Value) -> Result<Value, Error> {
    match value.to_number().and_then(|number| Number::negated(&number)) {
        Err(error) if value.is_unknown() || error == Error::Undecided => Ok(Value::derived("negate", [value])),
        result => result.map(Value::Number),
    }
}
