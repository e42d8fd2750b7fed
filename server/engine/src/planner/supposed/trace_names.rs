//! Follows a name to the inputs behind it: through iterators, locals, module calls, data sources and resources.

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::forcing::Cause;
use super::inputs::{Inputs, Key, Source, Weight};
use super::trace::{Focus, Names, Site, Tracer, prefixed};
use super::waiting::{depends_on_around, named_resource};
use crate::graph::Node;
use crate::model::{Address, Kind, Repetition};
use crate::providers::hazards::{Behaviour, Likelihood, is_identity, is_trigger};
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Step};

pub(super) fn named(node: Node<'_>, path: &[Key], weight: Weight) -> Inputs {
    Inputs::one(Source::Named(node.instance.id, node.decl.address().clone()), path, weight)
}

/// The path without the instance key, if the block has one.
fn in_instance<'p>(node: Node<'_>, path: &'p [Key]) -> &'p [Key] {
    if node.decl.repetition().attr().is_some() { path.get(1..).unwrap_or_default() } else { path }
}

fn first_name(path: &[Key]) -> Option<&str> {
    path.first()?.as_deref()
}

impl Tracer {
    pub(super) fn name<'a>(&self, site: Site<'_, 'a>, root: &SmolStr, path: &[Key]) -> Inputs {
        for binding in std::iter::successors(site.bound, |binding| binding.site.bound) {
            let element = |path: &[Key]| self.expr(binding.site, binding.collection, &prefixed(None, path));
            let keys = || self.steering(|| self.map_keys(binding.site, binding.collection, false));
            match binding.names {
                Names::Loop(over) if over.value == *root => return element(path),
                Names::Loop(over) if over.key.as_ref() == Some(root) => return keys(),
                Names::Iterator(name) if name == root && first_name(path) == Some("key") => return keys(),
                Names::Iterator(name) if name == root => return element(path.get(1..).unwrap_or_default()),
                _ => {}
            }
        }
        if root == "each" && first_name(path) == Some("value") {
            return self.each_value(site.node, &path[1..]);
        }
        let steps: SmallVec<[_; 2]> = path.iter().take(2).map_while(|key| key.clone().map(Step::Attribute)).collect();
        let (instance, after) = (site.node.instance, |rest: &[Step]| &path[steps.len() - rest.len()..]);
        if let Some((decl, rest)) = instance.module.resolve_path(root, &steps) {
            return self.declared(instance.node(decl), after(rest));
        }
        let undeclared = |(address, rest)| Inputs::one(Source::Named(instance.id, address), after(rest), Weight::Sure);
        Address::of_path(root, &steps).map(undeclared).unwrap_or_default()
    }

    /// What makes the key of an instance cannot change for that instance.
    fn each_value(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        let Repetition::ForEach(attr) = node.decl.repetition() else { return Inputs::default() };
        let mut found = self.attr(node, attr, &prefixed(None, path));
        let keys = self.aside(|| self.map_keys(Site { node, attr, bound: None }, attr.expr(), false));
        found.all.iter_mut().for_each(|input| input.weight = keys.lets_through(input));
        found
    }

    /// The value of the local or the module output, or the argument of the variable, that `expr` is.
    pub(super) fn aliased<'a>(&self, site: Site<'_, 'a>, expr: &Expr) -> Option<(Node<'a>, Attr<'a>)> {
        let (root, steps) = expr.unwrapped().path()?;
        let (decl, rest) = site.node.instance.module.resolve_path(root, &steps)?;
        let node = site.node.instance.node(decl);
        match (decl.kind(), rest) {
            (Kind::Local, []) => Some((node, node.decl.value()?)),
            (Kind::Variable, []) => Some((node.instance.caller()?, node.argument()?.1)),
            (Kind::Call, [Step::Attribute(name)]) => {
                let output = node.callee()?.find(&Address::untyped(Kind::Output, name))?;
                self.memory.enter(output.instance);
                Some((output, output.decl.value()?))
            }
            _ => None,
        }
    }

    /// Where the value of an argument is written, if the argument only passes it on.
    pub fn origin<'a>(&self, node: Node<'a>, attr: Attr<'a>) -> (Node<'a>, Attr<'a>) {
        let next = |&(node, attr): &(Node<'a>, Attr<'a>)| {
            attr.sole_reference().and_then(|_| self.aliased(Site { node, attr, bound: None }, attr.expr()))
        };
        std::iter::successors(Some((node, attr)), next).take(16).last().unwrap_or((node, attr))
    }

    pub(super) fn declared(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        self.remembered(node, path, || match node.decl.kind() {
            Kind::Local | Kind::Output => {
                let found = node.decl.value().map(|value| self.attr(node, value, path)).unwrap_or_default();
                // An edit of a literal here changes all that read it together.
                let is_home = found.all.is_empty() && node.decl.kind() == Kind::Local && self.focus == Focus::All;
                if is_home { found.with(&named(node, path, Weight::Latent)) } else { found }
            }
            Kind::Variable => self.variable(node, path),
            Kind::Call => self.outputs(node, in_instance(node, path)).entering_by(node),
            Kind::Resource => self.resource(node, in_instance(node, path)),
            Kind::Data | Kind::Ephemeral => self.data_source(node, in_instance(node, path)),
            Kind::Action | Kind::Provider => Inputs::default(),
        })
    }

    /// A caller's literal and a default remain inputs: the caller may be an example, and there may be others.
    fn variable(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        let own = named(node, path, Weight::Sure);
        let Some((call, (_, argument))) = node.instance.caller().zip(node.argument()) else { return own };
        let passed = self.passed(node, path, || self.attr(call, argument, path).entering_by(node));
        if passed.is_literal() { own.with(&passed) } else { passed }
    }

    fn outputs(&self, call: Node<'_>, path: &[Key]) -> Inputs {
        let Some(callee) = call.callee() else {
            return named(call, &[], Weight::Sure)
                .with(&self.aside(|| self.all_arguments(call)).at_most(Weight::Latent));
        };
        self.memory.enter(callee);
        let rest = path.get(1..).unwrap_or_default();
        let outputs: Vec<_> = match first_name(path) {
            Some(name) => Vec::from_iter(callee.find(&Address::untyped(Kind::Output, name))),
            None => callee.module.decls_of(Kind::Output).map(|decl| callee.node(decl)).collect(),
        };
        outputs.into_iter().fold(Inputs::default(), |found, output| found.with(&self.declared(output, rest)))
    }

    fn data_source(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        if self.focus == Focus::Reads {
            return Inputs::default();
        }
        if let Some(given) = first_name(path).and_then(|name| node.decl.attr(name)) {
            return self.attr(node, given, &path[1..]).indirect();
        }
        let arguments = self.all_arguments(node).indirect();
        let mut unsettled = arguments.unsettled.clone();
        let waits = depends_on_around(node).next().is_some() || named_resource(node).is_some();
        unsettled.extend(waits.then_some((node.vertex(), Weight::Sure)));
        let found = match node.decl.module.catalog().data_source_behaviour(&node.decl.address().type_name) {
            Some(Behaviour::Pure | Behaviour::Stable) => arguments,
            None => (named(node, &[], Weight::Sure)
                .through(Likelihood::Occasional)
                .map(|input| input.lookup = Some(node.vertex())))
            .with(&arguments.at_most(Weight::Possible)),
        };
        Inputs { unsettled, ..found }
    }

    fn resource(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        let (decl, facts, name) = (node.decl, node.facts().resource, first_name(path));
        let passes = facts.into_iter().flat_map(|facts| facts.pass_through());
        let passed = passes.filter(|row| row.attributes.iter().any(|own| Some(own.as_str()) == name));
        let passed = passed.filter_map(|row| decl.attr(&row.argument)).next();
        let given = passed.or_else(|| decl.attr(name?).filter(|_| self.focus != Focus::Reads));
        let mut found = match given.filter(|attr| !decl.lifecycle().ignores(attr.name())) {
            Some(attr) if passed.is_some() => self.attr(node, attr, &path[1..]),
            _ if self.focus == Focus::Reads => Inputs::default(),
            Some(attr) => match self.attr(node, attr, &path[1..]) {
                // Where the argument is null, the provider fills it in.
                written if written.nullable => written.indirect().with(&self.identity(node).at_most(Weight::Possible)),
                written => written.indirect(),
            },
            None => self.computed(node, name),
        };
        found.reads.push((node.vertex(), true));
        let is_passed_on = given.is_none_or(|attr| is_trigger(attr.name()) || passed.is_some());
        if is_passed_on && facts.is_some_and(|facts| facts.only_holds_values()) { found } else { found.second_hand() }
    }

    fn computed(&self, node: Node<'_>, attribute: Option<&str>) -> Inputs {
        let found = self.identity(node);
        let is_random = node.facts().resource.is_some_and(|facts| facts.suffix_generator().is_some());
        let may_stay = !is_random && attribute.is_some_and(|attribute| !is_identity(attribute));
        let replacing = found.iter().filter(|input| input.weight == Weight::Sure && may_stay);
        let weight = |likelihood| if likelihood == Likelihood::Routine { Weight::Sure } else { Weight::Possible };
        let weight = replacing.map(|input| weight(input.likelihood)).max();
        Inputs { unsettled: Vec::from_iter(weight.map(|weight| (node.vertex(), weight))), ..found }
    }

    /// The inputs that replace a resource. A routine edit of one of its literals counts as one.
    pub(super) fn replacing(&self, node: Node<'_>) -> Inputs {
        let add = |found: Inputs, cause: Cause<'_>| {
            let found = match cause.is_routine_edit() {
                true => found.with(&named(node, &[], cause.weight).through(Likelihood::Routine)),
                false => found,
            };
            found.with(&if is_trigger(cause.path()) { cause.inputs } else { cause.inputs.second_hand() })
        };
        // No attribute has an empty name.
        self.remembered(node, &[Some(SmolStr::default())], || match node.facts().resource {
            Some(_) => self.causes(node).into_iter().fold(Inputs::default(), add),
            None => self.all_arguments(node).at_most(Weight::Possible).through(Likelihood::Occasional),
        })
    }

    /// The inputs of all that the provider computes for a resource.
    fn identity(&self, node: Node<'_>) -> Inputs {
        let most = if node.decl.lifecycle().prevents_destroy() { Weight::Latent } else { Weight::Sure };
        // A likely replacement stays likely, whichever argument then reads the resource.
        let replacing = self.aside(|| self.replacing(node)).at_most(most).map(|input| {
            if input.likelihood == Likelihood::Input {
                input.likelihood = Likelihood::Routine;
            }
        });
        Inputs { unsettled: Vec::new(), ..named(node, &[], Weight::Latent).with(&replacing).near() }
    }

    /// The inputs of a `replace_triggered_by` entry. A target with only literals is bumped by hand.
    pub(super) fn trigger(&self, target: Node<'_>, attribute: &[Key]) -> Inputs {
        let watched = match attribute {
            [] => self.identity(target).with(&self.all_arguments(target)),
            _ => self.resource(target, attribute),
        };
        let watched = Inputs { unsettled: Vec::new(), ..watched.indirect() };
        if watched.is_literal() { watched.with(&named(target, &[], Weight::Sure)) } else { watched }
    }

    fn all_arguments(&self, node: Node<'_>) -> Inputs {
        self.arguments(node, |_| true).iter().map(|(_, inputs)| inputs).collect()
    }
}
