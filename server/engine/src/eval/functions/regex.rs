//! Regular expressions. A search pays for the worst that it could cost before it starts.

use regex_automata::Input;
use regex_automata::nfa::thompson::Config;
use regex_automata::nfa::thompson::pikevm::{Cache, PikeVM};
use regex_automata::util::captures::Captures;

use super::{Outcome, go_regex, within_limit};
use crate::eval::evaluator::SIZE_PER_STEP;
use crate::eval::{Error, Type, Value};

const MAX_COMPILED_BYTES: usize = 1 << 20;
const STEPS_TO_COMPILE: usize = 200;

pub(super) fn call(name: &str, arguments: &[Value], steps_left: &mut usize) -> Outcome {
    match (name, arguments) {
        ("regex" | "regexall", [pattern, text]) => {
            let (pattern, text) = (pattern.to_text()?, text.to_text()?);
            let mut search = Search::new(&pattern, &text, steps_left)?;
            let (mut found, mut size, empty) = (Vec::new(), 0, search.value()?);
            while (name == "regexall" || found.is_empty()) && search.advance()? {
                let value = search.value()?;
                size += value.size();
                within_limit(size)?;
                found.push(value);
            }
            match name {
                "regex" => found.pop().ok_or(Error::Invalid),
                _ => Ok(Value::list(found).or_empty_of(|| Type::of(&empty))),
            }
        }
        ("replace", [text, pattern, with]) => {
            let (text, pattern) = (text.to_text()?, pattern.to_text()?);
            Search::new(between_slashes(&pattern).ok_or(Error::Undecided)?, &text, steps_left)?
                .replace(&with.to_text()?)
        }
        _ => Err(Error::Undecided),
    }
}

pub(super) fn between_slashes(pattern: &str) -> Option<&str> {
    pattern.strip_prefix('/')?.strip_suffix('/')
}

struct Search<'a> {
    machine: PikeVM,
    cache: Cache,
    found: Captures,
    text: &'a str,
    /// Where the last match ended.
    end: Option<usize>,
    steps_left: &'a mut usize,
}

impl<'a> Search<'a> {
    /// A pattern that this library rejects may still be one that Go accepts.
    fn new(pattern: &str, text: &'a str, steps_left: &'a mut usize) -> Result<Self, Error> {
        spend(steps_left, STEPS_TO_COMPILE + pattern.len() * 8)?;
        let limit = Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES.min(*steps_left * SIZE_PER_STEP)));
        let Ok(machine) = PikeVM::builder().thompson(limit).build(&go_regex::translate(pattern)?) else {
            spend(steps_left, MAX_COMPILED_BYTES / SIZE_PER_STEP)?;
            return Err(Error::Undecided);
        };
        spend(steps_left, machine.get_nfa().memory_usage() / SIZE_PER_STEP + work_per_byte(&machine))?;
        Ok(Self {
            cache: machine.create_cache(),
            found: machine.create_captures(),
            machine,
            text,
            end: None,
            steps_left,
        })
    }

    /// Finds the next match. An empty one does not count where the one before ends.
    fn advance(&mut self) -> Result<bool, Error> {
        let mut from = self.end.unwrap_or(0);
        loop {
            spend(self.steps_left, work_per_byte(&self.machine).saturating_mul(self.text.len() - from) / 64 + 1)?;
            self.machine.search(&mut self.cache, &Input::new(self.text).range(from..), &mut self.found);
            let Some(found) = self.found.get_match() else { return Ok(false) };
            if self.end.replace(found.end()) != Some(found.end()) {
                return Ok(true);
            }
            let Some(skipped) = self.text[from..].chars().next() else { return Ok(false) };
            from += skipped.len_utf8();
        }
    }

    fn group(&self, at: usize) -> Option<&'a str> {
        self.found.get_group(at).map(|span| &self.text[span.range()])
    }

    /// The present match, as `regex` gives it.
    fn value(&self) -> Outcome {
        let group = |at| self.group(at).map_or_else(|| Value::null_of(Type::String), Value::string);
        let names: Vec<_> = self.found.group_info().all_names().skip(1).map(|(.., name)| name).collect();
        match names.iter().copied().collect::<Option<Vec<&str>>>() {
            _ if names.is_empty() => Ok(group(0)),
            Some(names) => Ok(Value::object(names.into_iter().map(Into::into).zip((1..).map(group)).collect())),
            None if names.iter().any(Option::is_some) => Err(Error::Invalid),
            None => Ok(Value::tuple((1..=names.len()).map(group).collect())),
        }
    }

    fn replace(mut self, with: &str) -> Outcome {
        let (mut result, mut copied) = (String::new(), 0);
        while self.advance()? {
            spend(self.steps_left, with.len() / SIZE_PER_STEP)?;
            let span = self.found.get_match().ok_or(Error::Undecided)?.span();
            result.push_str(&self.text[std::mem::replace(&mut copied, span.end)..span.start]);
            self.expand(with, &mut result)?;
        }
        Ok(Value::string(result + &self.text[copied..]))
    }

    /// Fills in `$1`, `$name` and `${name}`.
    fn expand(&self, mut with: &str, into: &mut String) -> Result<(), Error> {
        while let Some((literal, rest)) = with.split_once('$') {
            into.push_str(literal);
            let inner = rest.strip_prefix('{').unwrap_or(rest);
            let (name, after) =
                inner.split_at(inner.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(inner.len()));
            let after = if rest.starts_with('{') { after.strip_prefix('}') } else { Some(after) };
            let Some(after) = after.filter(|_| !name.is_empty()) else {
                into.push('$');
                with = rest.strip_prefix('$').unwrap_or(rest);
                continue;
            };
            let group = match name.parse().ok().filter(|_| name == "0" || !name.starts_with('0')) {
                Some(at) => self.group(at),
                None => self.found.get_group_by_name(name).map(|span| &self.text[span.range()]),
            };
            into.push_str(group.unwrap_or_default());
            within_limit(into.len())?;
            with = after;
        }
        into.push_str(with);
        within_limit(into.len())
    }
}

/// Each state may be visited for each byte, and carries the bounds of all the groups.
fn work_per_byte(machine: &PikeVM) -> usize {
    let nfa = machine.get_nfa();
    nfa.states().len().saturating_mul(1 + nfa.group_info().slot_len() / 8)
}

fn spend(steps_left: &mut usize, steps: usize) -> Result<(), Error> {
    *steps_left = steps_left.checked_sub(steps).ok_or(Error::Undecided)?;
    Ok(())
}
