//! The names that a Terragrunt expression can use: `local`, `include`, `dependency`, `values` and `feature`.

use smol_str::{SmolStr, format_smolstr};

use super::session::{FileId, Session};
use crate::eval::{self, Error, Lookup, Scope, Value};
use crate::model::{DefinitionKey, Key};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Span, spelling};

pub(super) struct Reader<'s, 'a> {
    pub session: &'s mut Session<'a>,
    pub file: FileId,
    pub reads: Vec<Read>,
    /// Within `templatefile`, the only names that there are.
    pub variables: Option<Value>,
    /// Of templates within templates.
    pub depth: usize,
}

pub(super) struct Read {
    /// Reading a file has none.
    pub span: Option<Span>,
    pub definition: DefinitionKey,
    /// The attribute names that follow.
    pub names: Vec<SmolStr>,
    pub value: u64,
}

/// A value, its definition, and how many steps it took to name it.
type Found = (Value, DefinitionKey, usize);

impl Reader<'_, '_> {
    /// What cannot be evaluated is the same for as long as it is spelt the same and all that it reads is.
    pub fn evaluate(&mut self, attr: Attr<'_>, expr: &Expr) -> Value {
        let first = self.reads.len();
        if let Ok(value) = eval::evaluate(expr, self) {
            return value;
        }
        if let ExprKind::Object(entries) = &expr.kind
            && entries.iter().all(|(key, _)| key.as_str().is_some())
        {
            let entry = |(key, value): &(Expr, Expr)| Some((key.as_str()?.clone(), self.evaluate(attr, value)));
            return Value::object(entries.iter().filter_map(entry).collect());
        }
        self.session.failure.get_or_insert_with(|| attr.locate(expr));
        for reference in attr.references_in(expr) {
            let steps: Vec<_> = reference.steps.iter().map(|step| Key::of_step(step).to_value()).collect();
            drop(self.lookup(&Lookup { root: reference.root, steps: &steps, span: expr.span, taken: true }));
        }
        Value::opaque((spelling(attr, expr), Vec::from_iter(self.reads[first..].iter().map(|read| read.value))))
    }

    fn local(&mut self, file: FileId, name: Option<&str>, used: usize) -> Option<Found> {
        let Some(name) = name else { return Some((self.session.locals(file), self.session.key(file, "locals"), used)) };
        Some((self.session.local(file, name)?, self.session.key(file, &format_smolstr!("local.{name}")), used + 1))
    }

    fn included(&mut self, lookup: &Lookup) -> Option<Found> {
        let includes = &self.session.open[self.file].includes;
        let labelled = includes.iter().find(|it| Some(it.label.as_str()) == lookup.name(0));
        let (file, used) = match labelled {
            Some(include) => (include.file, 1),
            None => (includes.iter().find(|it| it.label.is_empty())?.file, 0),
        };
        let source = self.session.open[file].file.clone();
        let attr = source.items().filter_map(|item| item.attr()).find(|attr| Some(attr.name()) == lookup.name(used));
        match (lookup.name(used), attr) {
            (Some("locals"), _) => self.local(file, lookup.name(used + 1), used + 1),
            (_, Some(attr)) => {
                Some((self.session.value(file, attr.name(), attr), self.session.key(file, attr.name()), used + 1))
            }
            _ => Some((self.session.config_value(file), self.session.key(file, "configuration"), used)),
        }
    }

    fn find(&mut self, lookup: &Lookup) -> Option<Found> {
        match lookup.root {
            "local" => self.local(self.file, lookup.name(0), 0),
            "include" => self.included(lookup),
            "dependency" => {
                let dependency = self.session.dependency(self.file, lookup.name(0)?)?;
                Some((dependency.value, dependency.definition, 1))
            }
            "feature" => {
                let feature = self.session.merged_block(self.file, "feature", lookup.name(0)?)?;
                Some((Value::opaque((lookup.name(0), feature.value.fingerprint())), feature.definition, 1))
            }
            "values" => self.session.stack_values().map(|values| (values.value, values.definition, 0)),
            _ => None,
        }
    }
}

impl Scope for Reader<'_, '_> {
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        if let Some(variables) = &self.variables {
            return Ok((variables.get(&Value::string(lookup.root))?, 0));
        }
        let (value, definition, used) = self.find(lookup).ok_or(Error::Invalid)?;
        let rest = &lookup.steps[used..];
        if lookup.taken {
            let names = rest.iter().filter_map(Value::as_str).map(SmolStr::new).collect();
            let part = value.get_path(rest).map_or(0, |part| part.fingerprint());
            self.reads.push(Read { span: Some(lookup.span), definition, names, value: part });
        }
        Ok((value, used))
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, Error>> {
        self.path_function(name, arguments)
            .or_else(|| self.file_function(name, arguments))
            .or_else(|| self.other_function(name, arguments).map(Ok))
    }

    fn steps_left(&mut self) -> Option<&mut usize> {
        Some(&mut self.session.steps_left)
    }
}
