//! The decimal digits of a number, and the ways in which Go writes them.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

/// `0.digits * 10^point`. The digits end in no zero, so zero has none.
pub(super) struct Decimal {
    digits: Vec<u8>,
    point: isize,
}

impl Decimal {
    /// Every digit of `mantissa * 2^exponent`.
    pub fn of(mantissa: &UBig, exponent: isize) -> Self {
        let shift = exponent.unsigned_abs();
        let scaled = if exponent < 0 { mantissa * UBig::from(5u8).pow(shift) } else { mantissa << shift };
        let digits = scaled.to_string().into_bytes();
        let (point, count) = (digits.len() as isize + exponent.min(0), digits.len());
        Self { digits, point }.cut(count)
    }

    /// Stops at the first digit where the number parts from the points halfway to its neighbours.
    pub fn shortest(mantissa: &UBig, exponent: isize, precision: usize) -> Self {
        let all = Self::of(mantissa, exponent);
        if mantissa.is_zero() {
            return all;
        }
        let shift = precision + 1 - mantissa.bit_len();
        let (doubled, exponent) = (mantissa << shift, exponent - shift as isize);
        let (lower, upper) = (Self::of(&(&doubled - 1u8), exponent), Self::of(&(&doubled + 1u8), exponent));
        let owns_bounds = !doubled.bit(1);
        for (at, &digit) in all.digits.iter().enumerate() {
            let (low, high, count) = (lower.digit(at as isize), upper.digit(at as isize), at + 1);
            let may_fall = low != digit || (owns_bounds && count == lower.digits.len());
            let may_rise = high != digit && (owns_bounds || digit + 1 < high || count < upper.digits.len());
            match (may_fall, may_rise) {
                (true, true) => return all.rounded(count as isize),
                (true, false) => return all.cut(count),
                (false, true) => return all.raised(count),
                (false, false) => {}
            }
        }
        all
    }

    fn digit(&self, at: isize) -> u8 {
        usize::try_from(at).ok().and_then(|at| self.digits.get(at).copied()).unwrap_or(b'0')
    }

    fn cut(mut self, count: usize) -> Self {
        self.digits.truncate(self.digits[..count].iter().rposition(|digit| *digit != b'0').map_or(0, |at| at + 1));
        if self.digits.is_empty() { Self { point: 0, ..self } } else { self }
    }

    fn raised(mut self, count: usize) -> Self {
        let Some(at) = self.digits[..count].iter().rposition(|digit| *digit != b'9') else {
            return Self { digits: vec![b'1'], point: self.point + 1 };
        };
        self.digits[at] += 1;
        self.cut(at + 1)
    }

    /// To so many digits, with ties going to the even one.
    fn rounded(self, count: isize) -> Self {
        let Some(kept) = usize::try_from(count).ok().filter(|kept| *kept < self.digits.len()) else { return self };
        let rises = match &self.digits[kept..] {
            [b'5'] => self.digit(count - 1) % 2 == 1,
            rest => rest[0] >= b'5',
        };
        if rises { self.raised(kept) } else { self.cut(kept) }
    }

    fn run(&self, from: isize, count: isize) -> String {
        (from..from + count).map(|at| char::from(self.digit(at))).collect()
    }

    /// As `%f` writes it, with so many digits after the point or with all.
    pub fn positional(self, places: Option<usize>) -> String {
        let places = places.map_or(self.digits.len() as isize - self.point, |places| places as isize);
        let count = self.point + places;
        let number = self.rounded(count);
        let whole = if number.point > 0 { number.run(0, number.point) } else { "0".into() };
        if places > 0 { format!("{whole}.{}", number.run(number.point, places)) } else { whole }
    }

    /// As `%e` writes it.
    pub fn scientific(self, places: usize) -> String {
        let number = self.rounded(places as isize + 1);
        let exponent = if number.digits.is_empty() { 0 } else { number.point - 1 };
        let dot = if places > 0 { "." } else { "" };
        format!("{}{dot}{}e{exponent:+03}", number.run(0, 1), number.run(1, places as isize))
    }

    /// As `%g` writes it, with at most so many digits or with all.
    pub fn general(self, most: Option<usize>) -> String {
        let most = most.map(|most| most.max(1) as isize);
        let number = self.rounded(most.unwrap_or(isize::MAX));
        let is_plain = (-4..most.unwrap_or(6)).contains(&(number.point - 1));
        let places = number.digits.len().saturating_sub(1);
        if is_plain { number.positional(None) } else { number.scientific(places) }
    }
}
