//! Numbers as the real tools have them: binary fractions, each with its own precision.
//!
//! A literal has 512 bits, a count 64 and the result of `pow` 53. That shows in the digits of a result, so
//! `length(x) / length(y)` need not equal the same division of literals. An infinity has no value here.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use smol_str::{SmolStr, ToSmolStr};

use super::Error;
use super::decimal::Decimal;

const LITERAL_BITS: usize = 512;
const COUNT_BITS: usize = 64;
const FLOAT_BITS: usize = 53;
/// Past this power of two, either way, the digits cost too much to work out.
const MAX_EXPONENT: usize = 2048;
const MAX_DIGITS: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) enum Number {
    /// A whole number that every precision holds, with its own.
    Small(i64, u16),
    Other(Arc<Float>),
}

/// `mantissa * 2^exponent`, with an odd mantissa or zero.
#[derive(Clone, Debug)]
pub(crate) struct Float {
    negative: bool,
    mantissa: UBig,
    exponent: isize,
    precision: usize,
    /// The fewest digits that tell it from its neighbours. The real tools compare fractions by them.
    text: SmolStr,
}

impl Float {
    fn signed(&self) -> IBig {
        if self.negative { -IBig::from(self.mantissa.clone()) } else { self.mantissa.clone().into() }
    }

    /// Both as multiples of one power of two.
    fn aligned(&self, other: &Self) -> (IBig, IBig, isize) {
        let exponent = self.exponent.min(other.exponent);
        let scaled = |it: &Self| it.signed() << (it.exponent - exponent) as usize;
        (scaled(self), scaled(other), exponent)
    }

    fn shortest(&self) -> Decimal {
        Decimal::shortest(&self.mantissa, self.exponent, self.precision)
    }
}

impl Number {
    pub(crate) fn count(number: i64) -> Self {
        Self::Small(number, COUNT_BITS as u16)
    }

    /// The nearest number to `numerator / denominator * 2^exponent`, with ties going to the even one.
    fn nearest(negative: bool, (numerator, denominator): (UBig, &UBig), exponent: isize, bits: usize) -> Outcome {
        let shift = (bits + 2 + denominator.bit_len()).saturating_sub(numerator.bit_len());
        let (quotient, remainder) = (numerator << shift).div_rem(denominator);
        let Some(zeros) = quotient.trailing_zeros() else { return Self::exact(negative, UBig::ZERO, 0, bits) };
        let excess = quotient.bit_len() - bits;
        let kept = &quotient >> excess;
        let rounds_up = quotient.bit(excess - 1) && (zeros < excess - 1 || !remainder.is_zero() || kept.bit(0));
        Self::exact(negative, kept + u8::from(rounds_up), exponent - shift as isize + excess as isize, bits)
    }

    fn exact(negative: bool, mantissa: UBig, exponent: isize, precision: usize) -> Outcome {
        let (mantissa, exponent) = match mantissa.trailing_zeros() {
            Some(zeros) => (mantissa >> zeros, exponent + zeros as isize),
            None => (mantissa, 0),
        };
        let magnitude = exponent + mantissa.bit_len() as isize;
        if magnitude.unsigned_abs() > MAX_EXPONENT {
            return Err(Error::Undecided);
        }
        if exponent >= 0
            && magnitude < FLOAT_BITS as isize
            && !(negative && mantissa.is_zero())
            && let Ok(small) = i64::try_from(&mantissa)
        {
            return Ok(Self::Small(if negative { -small } else { small } << exponent, precision as u16));
        }
        let mut float = Float { negative, mantissa, exponent, precision, text: SmolStr::default() };
        float.text = [if negative { "-" } else { "" }, &float.shortest().positional(None)].concat().into();
        Ok(Self::Other(Arc::new(float)))
    }

    fn rounded(value: IBig, exponent: isize, bits: usize) -> Outcome {
        Self::nearest(value < IBig::ZERO, (value.unsigned_abs(), &UBig::ONE), exponent, bits)
    }

    /// The result of arithmetic on small numbers, unless it is a zero whose sign takes more thought.
    fn small(result: Option<i64>, bits: usize) -> Option<Self> {
        let is_small = |result: &i64| *result != 0 && result.unsigned_abs() < 1 << (FLOAT_BITS - 1);
        result.filter(is_small).map(|result| Self::Small(result, bits as u16))
    }

    pub(super) fn whole(value: IBig) -> Outcome {
        let bits = (&value).unsigned_abs().bit_len().max(COUNT_BITS);
        Self::rounded(value, 0, bits)
    }

    /// Reads a decimal number, with a sign, a fraction and an exponent if it has them.
    pub(crate) fn parse(text: &str) -> Outcome {
        if let Some(small) = Self::small(text.parse().ok(), LITERAL_BITS) {
            return Ok(small);
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (digits, exponent) = unsigned.split_once(['e', 'E', 'p', 'P']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = [whole, fraction].concat();
        let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if !are_digits(&digits) || !are_digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent)) {
            return Err(if matches!(unsigned, "inf" | "Inf") { Error::Undecided } else { Error::Invalid });
        }
        let exponent = exponent.parse::<i16>().map_err(|_| Error::Undecided)? as isize - fraction.len() as isize;
        if digits.len().max(exponent.unsigned_abs()) > MAX_DIGITS || text.contains(['p', 'P']) {
            return Err(Error::Undecided);
        }
        let digits: UBig = digits.parse().map_err(|_| Error::Invalid)?;
        let power = UBig::from(5u8).pow(exponent.unsigned_abs());
        let fraction = if exponent < 0 { (digits, &power) } else { (digits * &power, &UBig::ONE) };
        Self::nearest(text.starts_with('-'), fraction, exponent, LITERAL_BITS)
    }

    /// A literal that the parser gives as a float, which it does only if no digit is lost.
    pub(super) fn literal(number: f64) -> Outcome {
        let is_whole = number.fract() == 0.0 && number.is_sign_positive() && number < 1e15;
        if is_whole { Ok(Self::Small(number as i64, LITERAL_BITS as u16)) } else { Self::parse(&format!("{number:e}")) }
    }

    pub(super) fn from_float(number: f64) -> Outcome {
        let (bits, stored) = (number.to_bits(), FLOAT_BITS - 1);
        if number != 0.0 && !number.is_normal() {
            return Err(Error::Undecided);
        }
        let mantissa = bits & ((1 << stored) - 1) | u64::from(number != 0.0) << stored;
        Self::exact(number.is_sign_negative(), mantissa.into(), (bits >> stored & 0x7ff) as isize - 1075, FLOAT_BITS)
    }

    fn float(&self) -> Arc<Float> {
        match *self {
            Self::Other(ref float) => float.clone(),
            Self::Small(value, precision) => Arc::new(Float {
                negative: value < 0,
                mantissa: value.unsigned_abs().into(),
                exponent: 0,
                precision: precision.into(),
                text: SmolStr::default(),
            }),
        }
    }

    fn precision(&self) -> usize {
        match self {
            Self::Small(_, precision) => usize::from(*precision),
            Self::Other(float) => float.precision,
        }
    }

    /// Also true for a zero with a minus sign.
    pub(super) fn has_minus(&self) -> bool {
        match self {
            Self::Small(value, _) => *value < 0,
            Self::Other(float) => float.negative,
        }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// What it counts towards the size of a value, and so towards the cost of working with it.
    pub(super) fn size(&self) -> usize {
        if matches!(self, Self::Small(..)) { 1 } else { 256 }
    }

    pub(super) fn text(&self) -> SmolStr {
        match self {
            Self::Small(value, _) => value.to_smolstr(),
            Self::Other(float) => float.text.clone(),
        }
    }

    /// Its digits without the sign: all of them, or as few as tell it from its neighbours.
    pub(super) fn digits(&self, all: bool) -> Decimal {
        let float = self.float();
        if all { Decimal::of(&float.mantissa, float.exponent) } else { float.shortest() }
    }

    pub(crate) fn to_f64(&self) -> f64 {
        match self {
            Self::Small(value, _) => *value as f64,
            Self::Other(float) => float.text.parse().unwrap_or(f64::NAN),
        }
    }

    fn truncated(&self) -> IBig {
        let float = self.float();
        let shift = float.exponent.unsigned_abs();
        let whole = IBig::from(if float.exponent < 0 { &float.mantissa >> shift } else { &float.mantissa << shift });
        if float.negative { -whole } else { whole }
    }

    pub(super) fn to_whole(&self) -> Option<IBig> {
        (!matches!(self, Self::Other(float) if float.exponent < 0)).then(|| self.truncated())
    }

    pub(super) fn to_i64(&self) -> Option<i64> {
        match self {
            Self::Small(value, _) => Some(*value),
            Self::Other(_) => self.to_whole()?.try_into().ok(),
        }
    }

    /// The next whole number, upwards or downwards.
    pub(super) fn round_towards(&self, up: bool) -> Outcome {
        let away = self.to_whole().is_none() && up != self.has_minus();
        Self::rounded(self.truncated() + if up { i8::from(away) } else { -i8::from(away) }, 0, self.precision())
    }

    pub(super) fn negated(&self) -> Outcome {
        let float = self.float();
        Self::exact(!float.negative, float.mantissa.clone(), float.exponent, float.precision)
    }

    pub(super) fn plus(&self, other: &Self) -> Outcome {
        self.sum(other, self.precision().max(other.precision()))
    }

    fn sum(&self, other: &Self, bits: usize) -> Outcome {
        if let (Self::Small(left, _), Self::Small(right, _)) = (self, other)
            && let Some(sum) = Self::small(left.checked_add(*right), bits)
        {
            return Ok(sum);
        }
        let (left, right, exponent) = self.float().aligned(&other.float());
        let sum = left + right;
        let negative = sum < IBig::ZERO || (self.has_minus() && other.has_minus());
        Self::nearest(negative, (sum.unsigned_abs(), &UBig::ONE), exponent, bits)
    }

    /// A product takes as many bits as it needs, up to those of a literal.
    pub(super) fn times(&self, other: &Self) -> Outcome {
        let bits = self.precision().max(other.precision());
        if let (Self::Small(left, _), Self::Small(right, _)) = (self, other)
            && let Some(product) = Self::small(left.checked_mul(*right), bits)
        {
            return Ok(product);
        }
        let product = self.product(other, LITERAL_BITS)?.float();
        let needed = product.mantissa.bit_len() - product.mantissa.trailing_zeros().unwrap_or(0);
        Self::exact(product.negative, product.mantissa.clone(), product.exponent, bits.max(needed))
    }

    fn product(&self, other: &Self, bits: usize) -> Outcome {
        let (left, right) = (self.float(), other.float());
        let product = (&left.mantissa * &right.mantissa, &UBig::ONE);
        Self::nearest(left.negative != right.negative, product, left.exponent + right.exponent, bits)
    }

    pub(super) fn over(&self, other: &Self) -> Outcome {
        if other.is_zero() {
            return Err(if self.is_zero() { Error::Invalid } else { Error::Undecided });
        }
        let (left, right, bits) = (self.float(), other.float(), self.precision().max(other.precision()));
        let fraction = (left.mantissa.clone(), &right.mantissa);
        Self::nearest(left.negative != right.negative, fraction, left.exponent - right.exponent, bits)
    }

    /// Goes by the rounded quotient, with the precision of the dividend. Dividing by zero leaves all of it.
    pub(super) fn modulo(&self, other: &Self) -> Outcome {
        match (self, other) {
            _ if other.is_zero() => Ok(self.clone()),
            (Self::Small(left, bits), Self::Small(right, _)) => Ok(Self::Small(left % right, *bits)),
            _ => {
                let times = Self::rounded(self.over(other)?.truncated(), 0, self.precision())?;
                self.sum(&other.product(&times, self.precision())?.negated()?, self.precision())
            }
        }
    }

    /// By exact value, so two numbers can be equal and still have an order.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        if let (Self::Small(left, _), Self::Small(right, _)) = (self, other) {
            return left.cmp(right);
        }
        let (left, right, _) = self.float().aligned(&other.float());
        left.cmp(&right)
    }

    /// What two numbers are compared by.
    fn identity(&self) -> Result<IBig, SmolStr> {
        self.to_whole().ok_or_else(|| self.text())
    }
}

type Outcome = Result<Number, Error>;

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.to_i64() {
            Some(whole) => whole.hash(state),
            None => self.identity().hash(state),
        }
    }
}
