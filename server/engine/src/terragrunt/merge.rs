//! The top-level blocks and arguments of a file, and how they merge with those of its includes.

use std::path::Path;

use smol_str::{SmolStr, format_smolstr};

use super::session::{FileId, Session};
use crate::eval::{self, Fields, Value};
use crate::model::Section;
use crate::syntax::{Block, Item, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    Shallow,
    Deep,
    NoMerge,
}

impl Strategy {
    pub fn named(name: Option<Value>) -> Self {
        match name.as_ref().and_then(Value::as_str) {
            Some("deep") => Self::Deep,
            Some("no_merge") => Self::NoMerge,
            _ => Self::Shallow,
        }
    }
}

/// Such as `generate "provider"`. What is inside `terraform` stands by itself: `source`, `extra_arguments "vars"`.
#[derive(Clone)]
pub(super) struct Named {
    pub kind: SmolStr,
    pub label: SmolStr,
    pub section: Section,
}

pub(super) fn field(object: &Value, name: &str) -> Option<Value> {
    object.get(&Value::string(name)).ok().filter(|value| !value.is_null())
}

pub(super) fn is_set(object: &Value, name: &str) -> bool {
    field(object, name).is_some_and(|value| value.to_bool() == Ok(true))
}

fn shallow(weak: &Value, strong: &Value) -> Value {
    let both = [weak.clone(), strong.clone()];
    eval::call("merge", &both).unwrap_or_else(|_| Value::derived("merge", &both))
}

/// Maps merge, lists are joined unless `maps_only`, and any other value of `strong` wins.
pub(super) fn deep(weak: &Value, strong: &Value, maps_only: bool) -> Value {
    let is_collection = |value: &Value| !value.is_string() && (value.is_unknown() || value.elements().next().is_some());
    match (weak, strong) {
        (Value::Mapping(_, weak), Value::Mapping(_, strong)) => {
            let mut fields = Fields::clone(weak);
            for (name, value) in strong.iter() {
                fields.insert(name.clone(), weak.get(name).map_or(value.clone(), |weak| deep(weak, value, maps_only)));
            }
            Value::object(fields)
        }
        (Value::Sequence(_, weak), Value::Sequence(_, strong)) if !maps_only => {
            Value::tuple([&weak[..], &strong[..]].concat())
        }
        (Value::Unknown(_), Value::Mapping(..) | Value::Sequence(..) | Value::Unknown(_)) | (_, Value::Unknown(_))
            if is_collection(weak) && !strong.is_string() =>
        {
            Value::derived("deep merge", [weak, strong])
        }
        _ => strong.clone(),
    }
}

impl Session<'_> {
    fn block(&mut self, file: FileId, name: &str, block: Block<'_>) -> Section {
        let (mut fields, mut parts) = (Fields::new(), Vec::new());
        for item in block.items() {
            let inner = format_smolstr!("{name}.{}", item.name());
            let section = self.section(file, &inner, item);
            fields.insert(item.name().into(), section.value);
            parts.push((item.name().into(), section.definition));
        }
        let (value, definition) = (Value::object(fields), self.key(file, name));
        self.define_whole(definition.clone(), block.header(), &value, parts);
        Section { value, location: block.header(), definition }
    }

    pub fn section(&mut self, file: FileId, name: &str, item: Item<'_>) -> Section {
        match item {
            Item::Block(block) => self.block(file, name, block),
            Item::Attr(attr) => {
                Section { value: self.value(file, name, attr), location: attr.key(), definition: self.key(file, name) }
            }
        }
    }

    fn named(&mut self, file: FileId, item: Item<'_>) -> Named {
        let (kind, label) = (item.name(), item.block().and_then(|block| block.label(0)).cloned().unwrap_or_default());
        let name = if label.is_empty() { kind.into() } else { format_smolstr!("{kind}.{label}") };
        Named { kind: kind.into(), label, section: self.section(file, &name, item) }
    }

    /// Those of one file, without its includes. Dependencies are left to [`Self::dependency`].
    pub fn own_sections(&mut self, id: FileId) -> Vec<Named> {
        let (file, mut all) = (self.open[id].file.clone(), Vec::new());
        for item in file.items() {
            match (item.name(), item) {
                ("locals" | "include" | "dependency", _) => {}
                ("terraform", Item::Block(block)) => all.extend(block.items().map(|item| self.named(id, item))),
                // As an argument it is a map of what would be blocks.
                ("generate", Item::Attr(_)) => {
                    let whole = self.named(id, item);
                    let Ok(blocks) = whole.section.value.fields().cloned() else {
                        all.push(whole);
                        continue;
                    };
                    let one = |(label, value)| Named {
                        label,
                        section: Section { value, ..whole.section.clone() },
                        ..whole.clone()
                    };
                    all.extend(blocks.into_iter().map(one));
                }
                _ => all.push(self.named(id, item)),
            }
        }
        all
    }

    /// The file wins over its includes, and a later include over an earlier one.
    pub fn merged_sections(&mut self, id: FileId) -> Vec<Named> {
        let mut all = self.own_sections(id);
        for include in self.open[id].includes.clone().iter().rev().filter(|it| it.strategy != Strategy::NoMerge) {
            let mut merged = self.own_sections(include.file);
            for mut own in all {
                let Some(weak) = merged.iter_mut().find(|it| (&it.kind, &it.label) == (&own.kind, &own.label)) else {
                    merged.push(own);
                    continue;
                };
                if own.kind == "inputs" {
                    let (weak, strong) = (&weak.section.value, &own.section.value);
                    let is_deep =
                        include.strategy == Strategy::Deep && strong.fields().is_ok() && weak.fields().is_ok();
                    own.section.value = if is_deep { deep(weak, strong, false) } else { shallow(weak, strong) };
                }
                *weak = own;
            }
            all = merged;
        }
        all
    }

    /// One labelled block, from a file or from any other of the same unit.
    pub fn merged_block(&mut self, file: FileId, kind: &str, label: &str) -> Option<Section> {
        let owner = self.open[file].owner;
        let includes = self.open[owner].includes.iter().rev().map(|include| (include.file, include.strategy));
        let mut merged: Option<Section> = None;
        for (id, strategy) in [(owner, Strategy::Shallow)].into_iter().chain(includes).collect::<Vec<_>>() {
            let source = self.open[id].file.clone();
            let found = source.blocks().find(|it| it.name() == kind && it.label(0).is_some_and(|own| own == label));
            let Some(block) = found.filter(|_| merged.is_none() || strategy == Strategy::Deep) else { continue };
            let weak = self.named(id, Item::Block(block)).section;
            merged = Some(match merged {
                Some(strong) => Section { value: deep(&weak.value, &strong.value, false), ..strong },
                None => weak,
            });
        }
        merged
    }

    /// `dependency.LABEL`. The base version is applied, so mock outputs count only where Terragrunt would still use them.
    pub fn dependency(&mut self, file: FileId, label: &str) -> Option<Section> {
        let block = self.merged_block(file, "dependency", label)?;
        let (settings, dir) = (&block.value, self.open[file].dir.clone());
        let mock = field(settings, "mock_outputs").unwrap_or_else(|| Value::object(Fields::new()));
        let is_off = |name, off| {
            field(settings, name).map_or(Value::Bool(false), |it| it.to_bool().map_or(it, |it| Value::Bool(it == off)))
        };
        let path = field(settings, "config_path")?;
        let mut parts = vec![("config_path".into(), block.definition.clone())];
        let mut outputs = match self.known_path(&path, &dir) {
            Some(path) => self.outputs_of(
                if path.extension().is_some_and(|it| it == "hcl") { path.parent()? } else { &path },
                &mut parts,
            ),
            None => Value::derived("outputs", [&path]),
        };
        let strategy = field(settings, "mock_outputs_merge_strategy_with_state");
        outputs = match (strategy.as_ref().and_then(Value::as_str), outputs.fields()) {
            (_, Ok(fields)) if fields.is_empty() => mock.clone(),
            (Some("deep_map_only"), Ok(_)) => deep(&mock, &outputs, true),
            (name, Ok(_)) if name == Some("shallow") || is_set(settings, "mock_outputs_merge_with_state") => {
                shallow(&mock, &outputs)
            }
            _ => outputs,
        };
        for skipped in [is_off("skip_outputs", true), is_off("enabled", false)] {
            outputs = match skipped.to_bool() {
                Ok(false) => outputs,
                Ok(true) => mock.clone(),
                Err(_) => Value::either(skipped, mock.clone(), outputs),
            };
        }
        let mut fields = settings.fields().cloned().unwrap_or_default();
        fields.insert("outputs".into(), outputs);
        let (value, definition) =
            (Value::object(fields), self.key(file, &format_smolstr!("dependency.{label}.outputs")));
        self.define_whole(definition.clone(), block.location.clone(), &value, parts);
        Some(Section { value, definition, ..block })
    }

    fn outputs_of(&mut self, dir: &Path, parts: &mut Vec<(SmolStr, crate::model::DefinitionKey)>) -> Value {
        self.dependencies.insert(dir.to_owned());
        let outputs = (self.outputs)(dir).unwrap_or_else(|| Value::opaque(("outputs", dir)));
        for (name, value) in
            outputs.fields().into_iter().flatten().filter(|_| self.definitions.is_some()).collect::<Vec<_>>()
        {
            parts.push((name.clone(), self.define_source(dir, &format_smolstr!("outputs.{name}"), value)));
        }
        outputs
    }

    pub fn locals(&mut self, file: FileId) -> Value {
        let mut names: Vec<_> = self.open[file].locals.keys().cloned().collect();
        names.sort();
        let value =
            Value::object(names.iter().filter_map(|name| Some((name.clone(), self.local(file, name)?))).collect());
        let parts = names.iter().map(|name| (name.clone(), self.key(file, &format_smolstr!("local.{name}")))).collect();
        self.define_whole(self.key(file, "locals"), self.open[file].file.locate(Span::default()), &value, parts);
        value
    }

    /// A whole file, as `read_terragrunt_config` and an exposed include give it.
    pub fn config_value(&mut self, id: FileId) -> Value {
        let (mut sections, file) = (self.merged_sections(id), self.open[id].file.clone());
        for label in file.blocks().filter(|block| block.name() == "dependency").filter_map(|block| block.label(0)) {
            let section = self.dependency(id, label);
            sections.extend(section.map(|section| Named { kind: "dependency".into(), label: label.clone(), section }));
        }
        let (mut fields, mut parts) = (Fields::new(), vec![("locals".into(), self.key(id, "locals"))]);
        fields.insert("locals".into(), self.locals(id));
        for Named { kind, label, section } in sections {
            let (kind, label) = if kind == "source" { ("terraform".into(), kind) } else { (kind, label) };
            let value = if label.is_empty() {
                section.value
            } else {
                let others = fields.get(&kind).and_then(|it| it.fields().ok()).cloned().unwrap_or_default();
                Value::object(others.into_iter().chain([(label, section.value)]).collect())
            };
            fields.insert(kind.clone(), value);
            parts.push((kind, section.definition));
        }
        let value = Value::object(fields);
        self.define_whole(self.key(id, "configuration"), file.locate(Span::default()), &value, parts);
        value
    }
}
