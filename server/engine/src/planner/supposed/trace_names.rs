//! Follows a name to the inputs behind it: through iterators, locals, module calls, data sources and resources.

use smol_str::SmolStr;

use super::inputs::{Inputs, Key, Source, Weight};
use super::trace::{Names, Site, Tracer, prefixed};
use crate::graph::Node;
use crate::model::{Address, Kind, Repetition};
use crate::providers::hazards::Behaviour;
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Item, Step};

/// The attributes that tell one object from another, so that a new object has a new value.
fn is_identity(attribute: &str) -> bool {
    let last = attribute.rsplit('_').next().unwrap_or(attribute);
    matches!(last, "id" | "ids" | "arn" | "name" | "link" | "identifier" | "email" | "member" | "number")
}

fn named(node: Node<'_>, path: &[Key], weight: Weight) -> Inputs {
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
            let keys = || self.map_keys(binding.site, binding.collection).indirect();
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
        let steps: Vec<_> = path.iter().take(3).map_while(|key| key.clone().map(Step::Attribute)).collect();
        let Some((address, rest)) = Address::of_path(root, &steps) else { return Inputs::default() };
        let path = &path[steps.len() - rest.len()..];
        match site.node.instance.find(&address) {
            Some(node) => self.declared(node, path),
            None => Inputs::one(Source::Named(site.node.instance.id, address), path, Weight::Sure),
        }
    }

    /// What makes the key of an instance cannot change for that instance.
    fn each_value(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        let Repetition::ForEach(attr) = node.decl.repetition() else { return Inputs::default() };
        let mut found = self.attr(node, attr, &prefixed(None, path));
        let keys = self.map_keys(Site { node, attr, bound: None }, attr.expr());
        found.all.iter_mut().for_each(|input| input.weight = keys.lets_through(input));
        found
    }

    /// The value of the local or the argument of the variable that `expr` is.
    pub(super) fn aliased<'a>(&self, site: Site<'_, 'a>, expr: &Expr) -> Option<(Node<'a>, Attr<'a>)> {
        let (root, steps) = expr.unwrapped().path()?;
        let (address, []) = Address::of_path(root, &steps)? else { return None };
        let node = site.node.instance.find(&address)?;
        match address.kind {
            Kind::Local => Some((node, node.decl.value()?)),
            Kind::Variable => Some((node.instance.caller()?, node.argument()?.1)),
            _ => None,
        }
    }

    /// The expression behind an argument that only names a local, or a variable that its caller sets.
    pub fn resolved<'a>(&self, node: Node<'a>, attr: Attr<'a>) -> &'a Expr {
        let next = |&(node, attr): &(Node<'a>, Attr<'a>)| self.aliased(Site { node, attr, bound: None }, attr.expr());
        std::iter::successors(Some((node, attr)), next)
            .take(16)
            .last()
            .map_or(attr, |(_, attr)| attr)
            .expr()
            .unwrapped()
    }

    pub(super) fn declared(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        self.remembered(node, path, || match node.decl.kind() {
            Kind::Local | Kind::Output => {
                node.decl.value().map(|value| self.attr(node, value, path)).unwrap_or_default()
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
        let passed = self.attr(call, argument, path).entering_by(node);
        if passed.is_literal() { own.with(&passed) } else { passed }
    }

    fn outputs(&self, call: Node<'_>, path: &[Key]) -> Inputs {
        let Some(callee) = call.callee() else {
            return named(call, &[], Weight::Sure).with(&self.all_arguments(call).indirect().at_most(Weight::Latent));
        };
        let rest = path.get(1..).unwrap_or_default();
        let outputs: Vec<_> = match first_name(path) {
            Some(name) => Vec::from_iter(callee.find(&Address::untyped(Kind::Output, name))),
            None => callee.module.decls_of(Kind::Output).map(|decl| callee.node(decl)).collect(),
        };
        outputs.into_iter().fold(Inputs::default(), |found, output| found.with(&self.declared(output, rest)))
    }

    fn data_source(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        if self.reads_only {
            return Inputs::default();
        }
        if let Some(given) = first_name(path).and_then(|name| node.decl.attr(name)) {
            return self.attr(node, given, &path[1..]).indirect();
        }
        let arguments = self.all_arguments(node).indirect();
        let mut found = match node.decl.module.catalog().data_source_behaviour(&node.decl.address().type_name) {
            Some(Behaviour::Pure | Behaviour::Stable) => arguments,
            None => named(node, &[], Weight::Sure).with(&arguments.at_most(Weight::Possible)),
        };
        let waits = |block: Node<'_>| block.decl.attr("depends_on").is_some_and(|on| on.references().next().is_some());
        if std::iter::once(node).chain(node.instance.callers()).any(waits) {
            found.unsettled = Some((node.vertex(), Weight::Sure));
        }
        found
    }

    fn resource(&self, node: Node<'_>, path: &[Key]) -> Inputs {
        let (decl, facts, name) = (node.decl, node.facts().resource, first_name(path));
        let passes = facts.into_iter().flat_map(|facts| facts.pass_through());
        let passed = passes.filter(|row| row.attributes.iter().any(|own| Some(own.as_str()) == name));
        let passed = passed.filter_map(|row| decl.attr(&row.argument)).next();
        let given = passed.or_else(|| decl.attr(name?).filter(|_| !self.reads_only));
        let mut found = match given.filter(|attr| !decl.lifecycle().ignores(attr.name())) {
            Some(attr) if passed.is_some() => self.attr(node, attr, &path[1..]),
            _ if self.reads_only => Inputs::default(),
            Some(attr) => match self.attr(node, attr, &path[1..]) {
                // Where the argument is null, the provider fills it in.
                written if written.nullable => written.indirect().with(&self.identity(node).at_most(Weight::Possible)),
                written => written.indirect(),
            },
            None => self.computed(node, name),
        };
        found.reads.push((node.vertex(), true));
        found
    }

    fn computed(&self, node: Node<'_>, attribute: Option<&str>) -> Inputs {
        let found = self.identity(node);
        let is_random = node.facts().resource.is_some_and(|facts| facts.suffix_generator().is_some());
        let may_stay = !is_random && attribute.is_some_and(|attribute| !is_identity(attribute));
        let replaced = found.iter().any(|input| input.weight == Weight::Sure);
        Inputs { unsettled: (may_stay && replaced).then(|| (node.vertex(), Weight::Sure)), ..found }
    }

    /// The inputs that replace a resource.
    pub(super) fn replacing(&self, node: Node<'_>) -> Inputs {
        // No attribute has an empty name.
        self.remembered(node, &[Some(SmolStr::default())], || match node.facts().resource {
            Some(_) => self.causes(node).iter().map(|cause| &cause.inputs).collect(),
            None => self.all_arguments(node).at_most(Weight::Possible),
        })
    }

    /// The inputs of all that the provider computes for a resource.
    fn identity(&self, node: Node<'_>) -> Inputs {
        Inputs { unsettled: None, ..named(node, &[], Weight::Latent).with(&self.replacing(node).indirect()).near() }
    }

    /// The inputs of a `replace_triggered_by` entry. A target with only literals is bumped by hand.
    pub(super) fn trigger(&self, target: Node<'_>, attribute: &[Key]) -> Inputs {
        let watched = match attribute {
            [] => self.identity(target).with(&self.all_arguments(target)),
            _ => self.resource(target, attribute),
        };
        let watched = Inputs { unsettled: None, ..watched.indirect() };
        if watched.is_literal() { watched.with(&named(target, &[], Weight::Sure)) } else { watched }
    }

    fn all_arguments(&self, node: Node<'_>) -> Inputs {
        let counts = |item: &Item<'_>| !node.decl.lifecycle().ignores(item.effective_name());
        let written = super::forcing::written_in(node.decl.arguments().filter(counts));
        written.iter().fold(Inputs::default(), |found, written| found.with(&self.written(node, written)))
    }
}
