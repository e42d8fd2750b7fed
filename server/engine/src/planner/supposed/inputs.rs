//! The inputs of an expression: what can change its value from one run to the next.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::graph::{Node, Vertex};
use crate::model::{Address, Kind};
use crate::providers::hazards::Likelihood;

/// An expression with more inputs than this is not judged.
const MAX_INPUTS: usize = 96;
const MAX_IDENTITIES: usize = 8;

/// One step into a value. Without a name, it stands for any element.
pub(super) type Key = Option<SmolStr>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// A variable, a data source, a module that is not on disk, a local that holds a literal, or a resource's identity,
    /// in one call of its module.
    Named(u32, Address),
    /// By the expression for its path.
    File(SmolStr),
    /// A function such as `timestamp`.
    EveryRun(SmolStr),
}

/// How surely an input changes the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    /// It never changes of itself, but where it does the value follows.
    Latent,
    /// Behind a conditional, or a fact that is not sure.
    Possible,
    Sure,
}

/// A part of a source. The digest comes first, since it decides most comparisons.
#[derive(Debug, PartialEq, Eq)]
struct Origin {
    digest: u64,
    source: Source,
    path: Box<[Key]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Input {
    origin: Arc<Origin>,
    pub weight: Weight,
    /// How likely the change is, going by the arguments that it has passed through.
    pub likelihood: Likelihood,
    /// It arrives through another resource, which it changes first.
    pub is_second_hand: bool,
    /// The data source, if it is the result of one.
    pub lookup: Option<Vertex>,
    /// The variable or call by which a source in another module enters this one. A message names that instead.
    entrance: Option<Arc<Address>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub(super) all: Vec<Input>,
    /// The resources whose attributes are part of the value, each with whether that is sure.
    pub reads: Vec<(Vertex, bool)>,
    /// The data sources and resources that can make the value unknown in a plan although it stays the same.
    pub unsettled: Vec<(Vertex, Weight)>,
    /// Some way through the expression ends in `null`.
    pub nullable: bool,
    /// The search was cut short, so any input may be missing.
    pub partial: bool,
}

impl Input {
    fn source(&self) -> &Source {
        &self.origin.source
    }

    /// Whether the two are parts of one value, and one lies in the other.
    fn overlaps(&self, other: &Self) -> bool {
        let alike = |(a, b): (&Key, &Key)| a.is_none() || b.is_none() || a == b;
        self.source() == other.source() && self.origin.path.iter().zip(&other.origin.path).all(alike)
    }

    /// Takes in another way by which the same input arrives.
    fn merge(&mut self, other: &Self) {
        if self.weight == Weight::Latent {
            (self.likelihood, self.is_second_hand) = (other.likelihood, other.is_second_hand);
        } else if other.weight > Weight::Latent {
            self.likelihood = self.likelihood.max(other.likelihood);
            self.is_second_hand &= other.is_second_hand;
        }
        self.weight = self.weight.max(other.weight);
    }

    #[cfg(test)]
    pub fn is_variable(&self, instance: crate::graph::Instance<'_>, name: &str) -> bool {
        *self.source() == Source::Named(instance.id, Address::untyped(Kind::Variable, name))
    }

    /// The function, if it is one that gives a new value on each run.
    pub fn volatile_function(&self) -> Option<&str> {
        if let Source::EveryRun(function) = self.source() { Some(function) } else { None }
    }
}

impl std::fmt::Display for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.source(), self.entrance.as_deref()) {
            (Source::EveryRun(function), _) => write!(f, "{function}()"),
            (_, Some(address)) | (Source::Named(_, address), None) => address.fmt(f),
            (Source::File(path), None) => write!(f, "file({path})"),
        }
    }
}

impl Inputs {
    pub(super) fn one(source: Source, path: &[Key], weight: Weight) -> Self {
        let origin = Arc::new(Origin { digest: FxBuildHasher.hash_one((&source, path)), source, path: path.into() });
        let input = Input {
            origin,
            weight,
            likelihood: Likelihood::Input,
            is_second_hand: false,
            lookup: None,
            entrance: None,
        };
        Self { all: vec![input], ..Self::default() }
    }

    pub(super) fn cut_short() -> Self {
        Self { partial: true, ..Self::default() }
    }

    pub fn add(&mut self, other: &Self) {
        let known = self.all.len();
        for input in &other.all {
            match self.all[..known].iter().position(|own| own.origin == input.origin) {
                Some(at) => self.all[at].merge(input),
                None if self.all.len() < MAX_INPUTS => self.all.push(input.clone()),
                None => self.partial = true,
            }
        }
        for read in &other.reads {
            if self.reads.len() < MAX_INPUTS && !self.reads.contains(read) {
                self.reads.push(*read);
            }
        }
        for source in &other.unsettled {
            if self.unsettled.len() < MAX_INPUTS && !self.unsettled.contains(source) {
                self.unsettled.push(*source);
            }
        }
        self.nullable |= other.nullable;
        self.partial |= other.partial;
    }

    pub(super) fn with(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    /// The same, with no copy made of the first part that has inputs.
    pub(super) fn joined(mut self, mut other: Self) -> Self {
        if self.all.is_empty() {
            std::mem::swap(&mut self.all, &mut other.all);
        }
        self.with(&other)
    }

    pub(super) fn at_most(mut self, weight: Weight) -> Self {
        self.all.iter_mut().for_each(|input| input.weight = input.weight.min(weight));
        self.reads.iter_mut().for_each(|(_, sure)| *sure &= weight == Weight::Sure);
        self.unsettled.iter_mut().for_each(|(_, own)| *own = weight.min(*own));
        self.unsettled.retain(|_| weight > Weight::Latent);
        self
    }

    pub(super) fn map(mut self, change: impl FnMut(&mut Input)) -> Self {
        self.all.iter_mut().for_each(change);
        self
    }

    /// As the inputs of an argument that is this likely to change. What is routine already stays so.
    pub(super) fn through(self, argument: Likelihood) -> Self {
        self.map(|input| {
            let is_routine = argument.max(input.likelihood) == Likelihood::Routine;
            input.likelihood = if is_routine { Likelihood::Routine } else { argument.min(input.likelihood) };
        })
    }

    pub(super) fn second_hand(self) -> Self {
        self.map(|input| input.is_second_hand = true)
    }

    /// As seen from the module in which this variable or call takes them in.
    pub(super) fn entering_by(mut self, node: Node<'_>) -> Self {
        let entrance = LazyCell::new(|| Arc::new(node.decl.address().clone()));
        for input in &mut self.all {
            let is_own = matches!(input.source(), Source::Named(at, _) if *at == node.instance.id);
            input.entrance = (!is_own).then(|| Arc::clone(&entrance));
        }
        self
    }

    /// As the inputs of something that this value only steers, and is no part of.
    pub(super) fn indirect(self) -> Self {
        Self { reads: Vec::new(), nullable: false, ..self }
    }

    /// Keeps the identities of only the nearest resources, or each link of a chain would carry all before it.
    pub(super) fn near(mut self) -> Self {
        let mut identities = 0..;
        self.all.retain(|input| match input.source() {
            Source::Named(_, address) if input.weight == Weight::Latent && address.kind == Kind::Resource => {
                identities.next() < Some(MAX_IDENTITIES)
            }
            Source::Named(_, address) => address.kind != Kind::Local,
            _ => true,
        });
        self
    }

    /// The inputs that both have.
    pub(super) fn shared_with(&self, other: &Self) -> Self {
        let all = self.all.iter().filter(|input| other.all.iter().any(|theirs| input.overlaps(theirs))).cloned();
        Self { all: all.collect(), ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Input> {
        self.all.iter()
    }

    /// Only an edit of the text changes the value.
    pub fn is_literal(&self) -> bool {
        !self.partial && self.all.iter().all(|input| input.weight == Weight::Latent)
    }

    /// Whether an attribute of a resource, or an output of a module that is not on disk, is part of the value.
    pub fn is_computed(&self) -> bool {
        let is_call = |input: &Input| matches!(input.source(), Source::Named(_, address) if address.kind == Kind::Call);
        !self.reads.is_empty() || self.all.iter().any(is_call)
    }

    /// Nothing but an edit of the text or of a file changes the value, and it is never null.
    pub fn is_only_files(&self) -> bool {
        let is_steady = |input: &Input| input.weight == Weight::Latent || matches!(input.source(), Source::File(_));
        !self.partial && !self.nullable && self.all.iter().all(is_steady)
    }

    /// The function that most surely makes the value new on every run, unless another resource gets it first.
    pub fn volatile(&self) -> Option<&Input> {
        let own = self.all.iter().filter(|input| input.volatile_function().is_some() && !input.is_second_hand);
        own.filter(|input| input.weight > Weight::Latent).max_by_key(|input| input.weight)
    }

    /// The value may change with anything, or on every run.
    pub fn is_open_ended(&self) -> bool {
        self.partial || self.all.iter().any(|input| input.volatile_function().is_some())
    }

    /// Whether the value follows the identity of a resource.
    pub(super) fn follows(&self, resource: Node<'_>) -> bool {
        let source = Source::Named(resource.instance.id, resource.decl.address().clone());
        self.all.iter().any(|input| *input.source() == source)
    }

    /// How surely `input` can change while this value stays as it is.
    pub(super) fn lets_through(&self, input: &Input) -> Weight {
        let left = |own: &Input| match own.overlaps(input) {
            _ if own.volatile_function().is_some() => Weight::Latent,
            true if own.origin.path.len() <= input.origin.path.len() => Weight::Latent,
            true => Weight::Possible,
            false => Weight::Sure,
        };
        let most = if self.partial { Weight::Latent } else { input.weight };
        self.all.iter().map(left).fold(most, Weight::min)
    }

    /// The input that most surely changes this value while `steady` stays as it is.
    pub fn escaping(&self, steady: &Self) -> Option<Input> {
        let weighed = self.all.iter().map(|input| (steady.lets_through(input), input));
        let (weight, input) = weighed.rev().max_by_key(|(weight, _)| *weight)?;
        (weight > Weight::Latent).then(|| Input { weight, ..input.clone() })
    }
}

impl<'a> FromIterator<&'a Inputs> for Inputs {
    fn from_iter<I: IntoIterator<Item = &'a Inputs>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), Self::with)
    }
}
