//! Finds what forces replacement. Every argument is changed at once, since a plan lists all those that do.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rmpv::Value;

use super::plugin::Plugin;
use super::schema::Variant::{self, A, Absent, B, Dotted, Null, Unknown, Upper};
use super::schema::{Body, Member, sample, unknown};
use super::wire;

const MAX_PATHS: usize = 1500;
const MAX_DEPTH: usize = 12;
const CALLS_PER_PASS: usize = 40;
const CALLS_PER_LEAF: usize = 2;
/// After so many crashes a type is given up. One is enough if no plan has succeeded without a configuration.
const MAX_CRASHES: usize = 8;
const FUTURE: &str = "2999-01-01T00:00:00Z";

/// The old and the new side of each pass, in the order of the fields of `Votes`.
const PASSES: [(Variant, Variant); 7] =
    [(A, B), (B, A), (Null, A), (A, Null), (Absent, A), (A, Unknown), (Absent, Unknown)];

const UNSET: usize = 3;

/// For one path, whether each pass that got an answer forced replacement.
#[derive(Clone, Copy, Default)]
struct Votes([Option<bool>; PASSES.len()]);

pub(super) type Paths<'a> = BTreeSet<&'a str>;
/// For each path that can force replacement or got no answer, a word of the `force_new` object in a file of facts.
pub(super) type ForceNew<'a> = BTreeMap<&'a str, &'static str>;

pub(super) struct Found<'a> {
    pub force_new: ForceNew<'a>,
    /// Attributes that force replacement, except when they are no longer written.
    pub kept: Paths<'a>,
}

pub(super) struct Passes<'a, 'p> {
    plugin: &'a mut Plugin<'p>,
    name: &'a str,
    pub schema: &'a Body,
    /// What is probed: all that can be set, unless the schema is huge.
    pub paths: BTreeMap<&'a str, &'a Member>,
    /// The blocks that lie too deep for that.
    cut: Vec<&'a str>,
    /// Required arguments that do not change are left out, since the provider refuses their samples without saying which.
    omits_required: bool,
    /// Attributes whose sample values the provider refused. They go from null to unknown instead.
    pub rejected: Paths<'a>,
    crashes: usize,
    has_answered: bool,
    pub calls_left: usize,
}

pub(super) struct Planned<'a> {
    pub replacing: Paths<'a>,
    pub msgpack: Vec<u8>,
}

impl<'a, 'p> Passes<'a, 'p> {
    pub(super) fn new(plugin: &'a mut Plugin<'p>, name: &'a str, schema: &'a Body) -> Self {
        let walk = |depth| {
            let (mut paths, mut cut) = (BTreeMap::new(), Vec::new());
            schema.walk(depth, &mut paths, &mut cut);
            (paths, cut)
        };
        // A provider takes seconds for each plan of a huge type.
        let (paths, cut) =
            Some(walk(MAX_DEPTH)).filter(|(paths, _)| paths.len() <= MAX_PATHS).unwrap_or_else(|| walk(1));
        let (rejected, omits_required, has_answered) = (Paths::new(), false, false);
        Self { plugin, name, schema, paths, cut, omits_required, rejected, crashes: 0, has_answered, calls_left: 0 }
    }

    /// Nothing if the provider answers no plan for this type.
    pub(super) fn examine(&mut self) -> Result<Option<Found<'a>>> {
        self.calls_left = CALLS_PER_PASS;
        if self.change((A, A), &[], None)?.is_none() && self.can_plan() {
            self.omits_required = true;
            self.omits_required = self.change((A, A), &[], None)?.is_some();
        }
        let tops = Vec::from_iter(self.paths.values().map(|member| member.top()).collect::<Paths>());
        let mut votes: BTreeMap<_, _> = self.paths.keys().map(|&path| (path, Votes::default())).collect();
        for pass in 0..PASSES.len() {
            self.calls_left = CALLS_PER_PASS;
            self.bisect(pass, &tops, &mut votes)?;
        }
        self.split_whole_blocks(&mut votes)?;
        let verdicts = votes.iter().filter_map(|(&path, votes)| Some((path, votes.verdict(self.paths[path])?)));
        let force_new: ForceNew = verdicts.chain(self.cut.iter().map(|&path| (path, "unexamined"))).collect();
        let is_kept = |path: &&str| force_new.get(path) == Some(&"always") && votes[path].0[UNSET] == Some(false);
        let kept = self.paths.keys().copied().filter(is_kept).collect();
        Ok(self.has_answered.then_some(Found { force_new, kept }))
    }

    /// The top-level strings that force replacement, but not for another case or a dot at the end, each with its flag.
    pub(super) fn lenient_spellings(&mut self, force_new: &ForceNew<'a>) -> Result<Vec<(&'a str, &'static str)>> {
        let is_free = |member: &Member| {
            member.ty == "string" && self.special(member, A).is_none() && self.pin(member, false).is_none()
        };
        let is_tried = |path: &&str| force_new[path] == "always" && self.schema.get(path).is_some_and(is_free);
        let (tops, mut found) = (Vec::from_iter(force_new.keys().copied().filter(is_tried)), Vec::new());
        for (variant, flag) in [(Upper, "ignores_case"), (Dotted, "ignores_dot")] {
            self.calls_left = if tops.is_empty() { 0 } else { CALLS_PER_LEAF };
            let Some(lenient) = self.change((A, variant), &tops, None)? else { continue };
            let unforced: Vec<_> = tops.iter().copied().filter(|path| !lenient.contains(path)).collect();
            self.calls_left = if unforced.is_empty() { 0 } else { CALLS_PER_LEAF };
            // With fewer arguments around it, a provider may overlook any change to it.
            let forced = self.change((A, B), &tops, None)?.unwrap_or_default();
            found.extend(unforced.into_iter().filter(|path| forced.contains(path)).map(|path| (path, flag)));
        }
        Ok(found)
    }

    /// Changes the top-level members `tops`, halving them whenever the provider objects.
    fn bisect(&mut self, pass: usize, tops: &[&str], votes: &mut BTreeMap<&'a str, Votes>) -> Result<()> {
        if let Some(forced) = self.change(PASSES[pass], tops, None)? {
            for (path, votes) in votes.iter_mut().filter(|(path, _)| tops.contains(&self.paths[*path].top())) {
                // A refused sample went from null to unknown in every pass, so the direction means nothing.
                votes.0[pass] = Some(forced.contains(path));
            }
        } else if tops.len() > 1 && self.can_plan() {
            let (first, second) = tops.split_at(tops.len() / 2);
            self.bisect(pass, first, votes)?;
            self.bisect(pass, second, votes)?;
        }
        Ok(())
    }

    /// Sets and the framework's blocks are reported whole, so their attributes are tried one at a time.
    fn split_whole_blocks(&mut self, votes: &mut BTreeMap<&'a str, Votes>) -> Result<()> {
        let is_whole = |path: &&str| self.paths[path].is_block && votes[path].0[0] == Some(true);
        let whole: Paths = self.paths.keys().copied().filter(is_whole).collect();
        for (path, member) in self.paths.clone().into_iter().filter(|(_, member)| !member.is_block) {
            let parents: Vec<_> = path.match_indices('.').map(|(dot, _)| &path[..dot]).collect();
            if parents.iter().any(|parent| whole.contains(parent)) {
                self.calls_left = CALLS_PER_LEAF;
                let forced = self.change((A, B), &[member.top()], Some(path))?;
                let mut own = Votes::default();
                own.0[0] = forced.map(|forced| forced.contains(path) || parents.iter().any(|it| forced.contains(it)));
                votes.insert(path, own);
            }
        }
        Ok(())
    }

    /// The paths that force replacement when `tops`, or `only` that attribute, change.
    fn change(
        &mut self,
        (old, new): (Variant, Variant),
        tops: &[&str],
        only: Option<&str>,
    ) -> Result<Option<Paths<'a>>> {
        let planned = self.plan(&|passes| {
            let config = passes.side(new, tops, only, false);
            let (mut prior, mut proposed) = (passes.side(old, tops, only, true), config.clone());
            passes.identify([&mut prior, &mut proposed]);
            [prior, proposed, config]
        })?;
        Ok(planned.map(|planned| planned.replacing))
    }

    fn can_plan(&self) -> bool {
        let patience = if self.has_answered || self.plugin.is_configured() { MAX_CRASHES } else { 1 };
        self.calls_left > 0 && self.crashes < patience
    }

    /// Plans from the prior state, the proposed state and the configuration, again whenever a sample is refused.
    pub(super) fn plan(&mut self, states: &dyn Fn(&Self) -> [Value; 3]) -> Result<Option<Planned<'a>>> {
        while self.can_plan() {
            self.calls_left -= 1;
            let Some(response) = self.plugin.plan(self.name, states(self).each_ref())? else {
                self.crashes += 1;
                break;
            };
            let mut errors = response.diagnostics.iter().filter(|it| it.is_error()).peekable();
            if errors.peek().is_none() {
                self.has_answered = true;
                let replacing = response.requires_replace.iter().filter_map(|path| self.owner(path));
                let replacing = replacing.map(|member| member.path.as_str()).collect();
                return Ok(Some(Planned { replacing, msgpack: response.planned.msgpack }));
            }
            let blamed = errors.filter_map(|it| self.owner(&it.attribute)).filter(|member| member.nested.is_none());
            let blamed: Paths = blamed.map(|member| member.path.as_str()).collect();
            if blamed.is_subset(&self.rejected) {
                break;
            }
            self.rejected.extend(blamed);
        }
        Ok(None)
    }

    /// The member that a reported path names or leads into.
    fn owner(&self, path: &wire::Path) -> Option<&'a Member> {
        let (mut body, mut found) = (self.schema, None);
        for name in path.names() {
            // Google's computed `effective_labels` reports a replacement on behalf of `labels`.
            let own = matches!(name, "effective_labels" | "effective_annotations").then(|| &name["effective_".len()..]);
            found = own.and_then(|name| body.get(name)).or(body.get(name));
            let Some((_, inner)) = &found?.nested else { break };
            body = inner;
        }
        found
    }

    /// One side of a plan. Outside `tops`, required arguments hold still and optional ones are left out.
    pub(super) fn side(&self, variant: Variant, tops: &[&str], only: Option<&str>, is_prior: bool) -> Value {
        let changes = |member: &Member| tops.contains(&member.top());
        let is_used = |member: &Member| {
            self.paths.contains_key(member.path.as_str())
                && (changes(member)
                    || (!self.omits_required && self.schema.get(member.top()).is_some_and(|top| top.required)))
        };
        let leaf = |member: &Member| {
            let is_other = |only: &str| {
                !member.path.strip_prefix(only).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            let holds = !changes(member) || only.is_some_and(is_other);
            let special = self.special(member, variant).filter(|_| !holds && self.plugin.is_configured());
            match special.or_else(|| self.pin(member, is_prior)) {
                Some(pinned) => pinned,
                None if !is_used(member) => Value::Nil,
                None if !self.rejected.contains(member.path.as_str()) => {
                    sample(&member.ty, if holds { A } else { variant })
                }
                None if is_prior || holds => Value::Nil,
                None => unknown(),
            }
        };
        let is_left_out = |member: &Member| variant == Absent || (variant == Null && !member.is_block);
        self.schema.build(&leaf, &|member| is_used(member) && !(changes(member) && is_left_out(member)))
    }

    /// A sample for an argument of which every type refuses the usual ones. Neither is the provider's own setting.
    fn special(&self, member: &Member, variant: Variant) -> Option<Value> {
        let is_region = self.name.starts_with("aws_") && member.path == "region" && member.computed && member.optional;
        is_region.then(|| match variant {
            A => "us-west-2".into(),
            B => "eu-west-1".into(),
            other => sample(&member.ty, other),
        })
    }

    /// Whether a text repeats one of the provider's settings.
    pub(super) fn is_from_settings(&self, text: &str) -> bool {
        let settings = self.plugin.given.and_then(|it| it.as_object()).into_iter().flat_map(|it| it.values());
        settings.filter_map(|it| it.as_str()).any(|setting| text.contains(setting))
    }

    /// A value that keeps a provider's plan from reading its settings or refusing the prior state.
    pub(super) fn pin(&self, member: &Member, is_prior: bool) -> Option<Value> {
        Some(match (self.name.split('_').next()?, member.path.as_str()) {
            ("aws", "tags") if !self.plugin.is_configured() => {
                if is_prior {
                    Value::Nil
                } else {
                    unknown()
                }
            }
            ("aws", "tags_all") => Value::Nil,
            ("aws", "region") if member.computed && member.optional => "us-east-1".into(),
            ("time", "id" | "rotation_rfc3339") => FUTURE.into(),
            _ => return None,
        })
    }

    /// Gives states an `id`, without which a provider takes the object for gone.
    pub(super) fn identify(&self, states: [&mut Value; 2]) {
        for state in states {
            if let Some(id) = field(state, "id").filter(|id| id.is_nil()) {
                *id = self.schema.get("id").map_or(Value::Nil, |member| sample(&member.ty, A));
            }
        }
    }
}

pub(super) fn field<'v>(object: &'v mut Value, name: &str) -> Option<&'v mut Value> {
    let Value::Map(fields) = object else { return None };
    fields.iter_mut().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
}

impl Votes {
    /// When the path forces replacement. Nothing if it never does.
    fn verdict(self, member: &Member) -> Option<&'static str> {
        let [change, revert, set, unset, add, to_unknown, add_unknown] = self.0;
        if member.is_block {
            // Some plan hooks crash on unknown values.
            return add_unknown.or(add).map_or(Some("unknown"), |forced| forced.then_some("always"));
        }
        let known = Vec::from_iter([change, revert, set].into_iter().flatten());
        let others = Vec::from_iter([unset, to_unknown, add_unknown].into_iter().flatten());
        let (yes, no) = (Some(true), Some(false));
        // The samples go from 10 to 20, and from true to false.
        Some(match (change, revert, member.ty.as_str()) {
            _ if !known.contains(&true) && !others.contains(&true) => return known.is_empty().then_some("unknown"),
            _ if !if known.is_empty() { &others } else { &known }.contains(&false) => "always",
            (Some(false), Some(true), Some("number")) if set == no => "decreased",
            (Some(false), Some(true), Some("bool")) if unset == no => "enabled",
            (Some(true), Some(false), Some("bool")) if set == no => "disabled",
            (Some(false), Some(false), Some("string")) if (set, unset) == (yes, yes) && !member.computed => {
                "set-or-unset"
            }
            _ => "conditional",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_passes_that_force_replacement_tell_the_condition() {
        for (ty, passes, expected) in [
            ("string", "yyy-yyy", Some("always")),
            ("string", "nnnnnnn", None),
            ("string", "nnyy-yy", Some("set-or-unset")),
            ("string", "nnny---", Some("conditional")),
            ("string", "ny-----", Some("conditional")),
            ("string", "-----yy", Some("always")),
            ("string", "-------", Some("unknown")),
            ("number", "nynynyn", Some("decreased")),
            ("bool", "nyynynn", Some("enabled")),
            ("bool", "ynnynyn", Some("disabled")),
        ] {
            let mut member = Member::default();
            member.ty = ty.into();
            let votes = Votes(std::array::from_fn(|pass| "ny".find(&passes[pass..=pass]).map(|index| index == 1)));
            assert_eq!(votes.verdict(&member), expected, "{ty} {passes}");
        }
    }
}
