//! The units that a `terragrunt.stack.hcl` generates.

use std::sync::Arc;

use super::merge::{Named, field, is_set};
use super::session::Session;
use super::unit::Source;
use super::{Repository, STACK_FILE, UNIT_FILES, Units};
use crate::eval::{Fields, Value, constant};
use crate::model::{Bearing, Deployment, NotAnalysed, Place, Section, Setting, Unit, normalize};
use crate::syntax::Span;

const GENERATED_FOLDER: &str = ".terragrunt-stack";
const VALUES_FILE: &str = "terragrunt.values.hcl";
/// Of stacks within stacks.
const MAX_DEPTH: usize = 8;
/// For one stack file with all those that it uses.
const MAX_UNITS: usize = 10_000;

impl Units {
    pub(super) fn add_stack(&mut self, place: Place, repository: &dyn Repository) {
        let (place, mut members) = (Arc::new(place), Vec::new());
        let mut session = Session::new(repository, place.clone(), &|_| None, true);
        let sections = session.open(&place.dir.join(STACK_FILE)).map(|file| session.own_sections(file));
        for Named { kind, section, .. } in
            sections.into_iter().flatten().filter(|it| it.kind == "unit" || it.kind == "stack")
        {
            let source = session.source(&field(&section.value, "source").unwrap_or(Value::Null), &place.dir);
            members.push((kind == "stack", source, section));
        }
        if !session.faults.is_empty() {
            let mut broken = stand_in(Place::clone(&place), session.faults[0].location.path.to_path_buf());
            broken.faults = session.faults.clone();
            self.deployments.push(broken);
        }
        let definitions = [&place.definitions[..], &[Arc::new(session.definitions.unwrap_or_default())]].concat();
        self.watched.append(&mut session.watched);
        for (is_stack, source, section) in members {
            let path = field(&section.value, "path");
            let folder = if is_set(&section.value, "no_dot_terragrunt_stack") { "" } else { GENERATED_FOLDER };
            let name = path.as_ref().and_then(Value::as_str);
            let dir = normalize(&place.dir.join(folder).join(name.unwrap_or(&section.definition.1)));
            let value = field(&section.value, "values").unwrap_or_else(|| Value::object(Fields::new()));
            let definition = (section.definition.0.clone(), format!("{}.values", section.definition.1).into());
            let values = Some(Section { value, definition, ..section.clone() });
            let mut inner = Place { dir, copies: place.copies.clone(), values, definitions: definitions.clone() };
            let has_room = place.copies.len() < MAX_DEPTH && self.deployments.len() < MAX_UNITS;
            match source {
                Source { folder: Some(original), is_unsure: false, .. } if name.is_some() && has_room => {
                    self.parts.extend(UNIT_FILES.into_iter().chain([STACK_FILE]).map(|name| original.join(name)));
                    inner.copies.push((inner.dir.clone(), original));
                    if is_stack { self.add_stack(inner, repository) } else { self.add_unit(inner, repository) }
                }
                source => self.deployments.push(opaque_member(inner, source, section)),
            }
        }
    }
}

fn stand_in(place: Place, file: std::path::PathBuf) -> Deployment {
    let mut deployment = Deployment::new(String::new(), place.dir.clone());
    deployment.found_by = Some(("a Terragrunt stack", file));
    deployment.unit = Some(Arc::new(Unit { place: Arc::new(place), ..Unit::default() }));
    deployment
}

/// A unit or a stack whose files are not on disk.
fn opaque_member(place: Place, source: Source, section: Section) -> Deployment {
    let mut deployment = stand_in(place, section.location.path.to_path_buf());
    let reason = format!("`{}` changed, and its source is not on disk or past a limit", section.definition.1);
    let if_changed = NotAnalysed::new(section.location.clone(), reason, NotAnalysed::FETCH);
    let setting = Setting { digest: section.value.fingerprint(), if_changed, definition: None, bearing: Bearing::Plan };
    deployment.settings.insert("stack".to_owned(), setting);
    if let Some(unit) = deployment.unit.as_mut().and_then(Arc::get_mut) {
        (unit.remote, unit.source) = (source.remote, Some(Section { value: Value::Null, ..section }));
    }
    deployment
}

impl Session<'_> {
    /// `values`: from the stack, or else from the file that a stack would write. A template that no stack uses has neither.
    pub fn stack_values(&mut self) -> Option<Section> {
        if self.place.values.is_some() {
            return self.place.values.clone();
        }
        let path = self.place.dir.join(VALUES_FILE);
        let file = self.exists(&path).then(|| self.require(&path)).flatten();
        let value = file.map_or(Value::opaque("values"), |file| {
            let attrs = file.items().filter_map(|item| item.attr());
            let value =
                |attr: crate::syntax::Attr<'_>| constant(attr.expr()).unwrap_or_else(|_| Value::opaque(attr.text()));
            Value::object(attrs.map(|attr| (attr.name().into(), value(attr))).collect())
        });
        let definition = self.define_source(&path, "", &value);
        Some(Section {
            location: crate::syntax::Location { path: definition.0.clone(), span: Span::default() },
            value,
            definition,
        })
    }
}
