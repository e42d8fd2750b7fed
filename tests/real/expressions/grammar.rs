//! Draws expressions from `grammar.txt`.

use std::collections::BTreeMap;

use fastrand::Rng;

/// The sorts that are whole expressions. Now and then one stands in for another, to try conversions and failures.
const EXPRESSIONS: [char; 6] = ['S', 'N', 'B', 'L', 'M', 'A'];

pub struct Grammar {
    forms: BTreeMap<char, Vec<&'static str>>,
    rng: Rng,
}

impl Grammar {
    pub fn new(seed: u64) -> Self {
        let mut forms = BTreeMap::<_, Vec<_>>::new();
        for line in include_str!("grammar.txt").lines().filter(|line| !line.starts_with('#')) {
            forms.entry(line.chars().next().unwrap()).or_default().extend(line[2..].split(" | "));
        }
        Self { forms, rng: Rng::with_seed(seed) }
    }

    pub fn expression(&mut self) -> String {
        let (sort, depth) =
            (self.rng.choice(['S', 'S', 'S', 'N', 'B', 'L', 'L', 'M', 'A']).unwrap(), self.rng.u8(1..4));
        self.draw(sort, depth, true)
    }

    fn draw(&mut self, sort: char, depth: u8, is_composed: bool) -> String {
        let is_swapped = EXPRESSIONS.contains(&sort) && self.rng.u8(..20) == 0;
        let sort = if is_swapped { 'A' } else { sort };
        let fits = |form: &&&str| match form.contains('@') {
            true => depth > 0 || form.len() == 2,
            false => !is_composed,
        };
        let fitting: Vec<&str> = self.forms[&sort].iter().filter(fits).copied().collect();
        let mut pieces = self.rng.choice(fitting).unwrap().split('@');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &self.draw(piece.chars().next().unwrap(), depth.saturating_sub(1), false);
            text += &piece[1..];
        }
        text
    }
}
