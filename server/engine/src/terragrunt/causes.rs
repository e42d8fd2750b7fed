//! Follows a changed value of a unit back to the edits behind it.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::model::{Cause, Chain, Definition, DefinitionKey, Unit};

const MAX_CHAINS: usize = 4;
const MAX_DEPTH: usize = 64;

/// Both units come from [`super::resolve`].
pub(crate) struct Explainer<'e> {
    pub old: &'e Unit,
    pub new: &'e Unit,
    /// Why an output of the unit in a folder changed.
    pub output: &'e dyn Fn(&Path, &str) -> Vec<Chain>,
}

fn definition<'u>(unit: &'u Unit, key: &DefinitionKey) -> Option<&'u Definition> {
    unit.definitions.get(key).or_else(|| unit.place.definitions.iter().find_map(|stack| stack.get(key)))
}

fn single(message: String, definition: &Definition) -> Vec<Chain> {
    vec![vec![Arc::new(Cause::new(message, definition.location.clone()))]]
}

impl Explainer<'_> {
    pub fn input(&self, name: &str) -> Vec<Chain> {
        let (names, mut seen) = ([name.into()], FxHashSet::default());
        let keys = self.new.input_definitions.iter().rev();
        keys.flat_map(|key| self.follow(key, &names, &mut seen, 0)).take(MAX_CHAINS).collect()
    }

    pub fn definition(&self, key: &DefinitionKey) -> Vec<Chain> {
        self.follow(key, &[], &mut FxHashSet::default(), 0)
    }

    /// `names` are the attributes that were read on the way here. They pick the parts that matter.
    fn follow(
        &self,
        key: &DefinitionKey,
        names: &[SmolStr],
        seen: &mut FxHashSet<DefinitionKey>,
        depth: usize,
    ) -> Vec<Chain> {
        let old = definition(self.old, key);
        let is_changed = |new: &&Definition| old.is_none_or(|old| old.value != new.value);
        let Some(new) = definition(self.new, key).filter(is_changed) else { return Vec::new() };
        if depth > MAX_DEPTH || (new.parts.is_empty() && !seen.insert(key.clone())) {
            return Vec::new();
        } else if let Some(output) = key.1.strip_prefix("outputs.") {
            return (self.output)(&key.0, output);
        } else if key.1.is_empty() {
            return single(format!("`{}` changed", key.0.file_name().unwrap_or_default().display()), new);
        }
        let mut follow = |key, names: &[SmolStr]| self.follow(key, names, seen, depth + 1);
        let is_named = |(name, _): &&(SmolStr, DefinitionKey)| names.contains(name);
        let named: Vec<_> = new.parts.iter().filter(is_named).flat_map(|(_, part)| follow(part, names)).collect();
        let mut were_named = old.iter().flat_map(|old| &old.parts).filter(is_named);
        if !named.is_empty() {
            return named;
        } else if let Some((_, part)) = were_named.find(|(_, part)| definition(self.new, part).is_none()) {
            return single(format!("`{}` was removed", part.1), new);
        }
        let reads = new.reads.iter().flat_map(|(read, more)| follow(read, &[names, more].concat()));
        let mut chains: Vec<_> = reads.take(MAX_CHAINS).collect();
        // The inputs are read one by one, and any other object may be read whole.
        if chains.is_empty() && key.1 != "inputs" {
            let parts: Vec<_> = new.parts.iter().flat_map(|(_, part)| follow(part, names)).take(MAX_CHAINS).collect();
            if !parts.is_empty() {
                return parts;
            }
        }
        let is_edited = old.is_none_or(|old| old.spelling != new.spelling);
        chains.splice(..0, is_edited.then(Vec::new));
        let cause = Arc::new(Cause::new(format!("`{}` changed", key.1), new.location.clone()));
        chains.iter_mut().for_each(|chain| chain.insert(0, cause.clone()));
        chains
    }
}
