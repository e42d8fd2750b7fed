//! The list behind a `count`, and the key of each of its elements.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Version;
use crate::eval::{SequenceKind, Type, Value};
use crate::finding::Refusal;
use crate::model::{Address, Decl, Repetition};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Location, quote};
use crate::values::{Evaluation, Part, relative};

/// `count = length(LIST)`, which a condition may switch to 0.
#[derive(Clone, Copy)]
pub(crate) struct Counted<'a> {
    pub attr: Attr<'a>,
    pub list: &'a Expr,
    /// With the result for which there are instances.
    pub condition: Option<(&'a Expr, bool)>,
}

#[derive(Clone, PartialEq)]
pub(super) enum KeyedBy {
    Text,
    Number,
    Attribute(SmolStr),
}

pub(super) struct Keys {
    pub by: KeyedBy,
    /// In the order of the list.
    pub names: Vec<SmolStr>,
    /// The elements have one type, so that a conditional around the list leaves them as they are.
    pub is_uniform: bool,

    pub origin: Location,
}

pub(super) fn length_of(expr: &Expr) -> Option<&Expr> {
    match &expr.unwrapped().kind {
        ExprKind::Call { name, arguments, expand_last: false } if **name == "length" && arguments.len() == 1 => {
            Some(arguments[0].unwrapped())
        }
        _ => None,
    }
}

impl<'a> Counted<'a> {
    pub fn of(decl: Decl<'a>) -> Option<Self> {
        let Repetition::Count(attr) = decl.repetition() else { return None };
        let ExprKind::Conditional(parts) = &attr.expr().unwrapped().kind else {
            return Some(Self { attr, list: length_of(attr.expr())?, condition: None });
        };
        let [condition, yes, no] = &**parts;
        let is_zero = |expr: &Expr| expr.unwrapped().kind == ExprKind::Number(0.0);
        let (counted, when) = if is_zero(no) { (yes, true) } else { (Some(no).filter(|_| is_zero(yes))?, false) };
        Some(Self { attr, list: length_of(counted)?, condition: Some((condition, when)) })
    }

    /// The list for a message. One that is written out could hold a secret.
    pub(super) fn name(self) -> String {
        match self.list.path() {
            Some((root, steps)) => format!("`{root}{}`", steps.iter().map(ToString::to_string).collect::<String>()),
            None => "the list in `count`".to_owned(),
        }
    }

    /// The keys, which must be the same in every deployment and every instance of the module.
    pub(super) fn keys(self, version: Version<'_, 'a>, address: &Address) -> Result<Keys, Refusal> {
        let mut agreed: Option<Keys> = None;
        for node in version.instances.iter().filter_map(|instance| instance.find(address)) {
            let mut values = Evaluation::new(Some(node.instance.graph.root()), version.files);
            for part in values.parts(node, self.attr, self.list) {
                let keys = match self.keys_of(part) {
                    // A deployment without a name is only supposed, and nobody applies it if it gives no list.
                    Err(_) if agreed.is_some() && node.instance.graph.deployment.name.is_empty() => continue,
                    keys => keys?,
                };
                let Some(first) = &mut agreed else {
                    agreed = Some(keys);
                    continue;
                };
                if (&first.by, &first.names) != (&keys.by, &keys.names) {
                    let other = relative(&first.origin.path, &node.instance.module.dir);
                    let name = self.name();
                    let reason = format!(
                        "{name} is not the same list everywhere (another is set in {other}), and one set of `moved` \
                         blocks cannot serve both"
                    );
                    return Err(Refusal::at(keys.origin, reason));
                }
                first.is_uniform &= keys.is_uniform;
            }
        }
        agreed
            .ok_or_else(|| Refusal::at(self.attr.key(), "no call of this module has an instance to take the list from"))
    }

    fn keys_of(self, Part { value, is_sensitive, is_decided, is_secret, origin }: Part) -> Result<Keys, Refusal> {
        let refuse = |why: &str| Refusal::at(origin.clone(), format!("{} {why}", self.name()));
        let unknown = || refuse("is not known from the files, so nor is the key of each instance");
        let list = value.filter(|list| !list.is_unknown()).ok_or_else(unknown)?;
        let items = match &list {
            _ if is_sensitive => return Err(refuse("or its condition is sensitive, which `for_each` does not accept")),
            Value::Sequence(SequenceKind::List | SequenceKind::Tuple, items) => &items[..],
            _ => return Err(refuse("is not a list")),
        };
        let by = match items {
            [] => return Err(refuse("is empty, so nothing tells which elements a state holds")),
            _ if items.iter().any(Value::is_unknown) => return Err(unknown()),
            _ if items.iter().all(|item| item.as_str().is_some()) => KeyedBy::Text,
            _ if items.iter().all(|item| matches!(item, Value::Number(_))) => KeyedBy::Number,
            _ => KeyedBy::Attribute(key_attribute(items).ok_or_else(|| {
                refuse("has no key: that takes strings, numbers, or objects with one string that tells them apart")
            })?),
        };
        if !is_decided {
            let reason = "the condition in `count` is not known from the files, so the result cannot be checked";
            return Err(Refusal::at(self.attr.key(), reason));
        }
        let names: Vec<_> = items.iter().filter_map(|item| by.key(item)).collect();
        if let Some((first, second)) = repeat(&names) {
            let what = if is_secret { "one value".to_owned() } else { quote(&names[first]) };
            return Err(refuse(&format!(
                "holds {what} at {first} and at {second}, so two instances would share a key"
            )));
        }
        let unified = list.convert(&Type::List(Box::new(Type::Any)));
        let is_uniform = unified.is_ok_and(|unified| unified.elements().eq(items));
        Ok(Keys { by, names, is_uniform, origin })
    }
}

impl KeyedBy {
    fn key(&self, item: &Value) -> Option<SmolStr> {
        match self {
            Self::Attribute(name) => item.fields().ok()?.get(name)?.as_str().map(SmolStr::from),
            _ => item.to_text().ok(),
        }
    }
}

/// The positions of the first two that are equal.
fn repeat(names: &[SmolStr]) -> Option<(usize, usize)> {
    let mut seen = FxHashMap::default();
    names.iter().enumerate().find_map(|(at, name)| Some((seen.insert(name, at)?, at)))
}

fn key_attribute(items: &[Value]) -> Option<SmolStr> {
    let is_distinct = |name: &&SmolStr| {
        let by = KeyedBy::Attribute((*name).clone());
        items.iter().map(|item| by.key(item)).collect::<Option<Vec<_>>>().is_some_and(|names| repeat(&names).is_none())
    };
    let distinct: Vec<_> = items.first()?.fields().ok()?.keys().filter(is_distinct).collect();
    let usual = ["name", "key", "id"].into_iter().find_map(|usual| distinct.iter().find(|name| **name == usual));
    usual.or(distinct.first().filter(|_| distinct.len() == 1)).map(|&name| name.clone())
}
