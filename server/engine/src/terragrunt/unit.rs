//! From the merged files of a unit to a deployment: its module, its files and its inputs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::UNIT_FILES;
use super::generate::{Generated, generate};
use super::merge::{Named, field};
use super::session::Session;
use crate::eval::{Fields, Shape, Value};
use crate::model::{
    Bearing, Deployment, NotAnalysed, RemoteSource, Section, Setting, Unit, automatic_order, normalize,
};
use crate::syntax::{SourceFile, is_config_file};

const LOCK_FILE: &str = ".terraform.lock.hcl";
/// Where Terragrunt writes the inputs that are null.
const NULL_FILE: &str = ".terragrunt-null-vars.auto.tfvars.json";

/// Settings that change no plan, or whose effect shows in the values that are read from them.
const HARMLESS: [&str; 12] = [
    "catalog",
    "copy_terraform_lock_file",
    "dependencies",
    "download_dir",
    "errors",
    "feature",
    "prevent_destroy",
    "retry_max_attempts",
    "retry_sleep_interval_sec",
    "retryable_errors",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
];

#[derive(Default)]
pub(super) struct Source {
    pub folder: Option<PathBuf>,
    pub remote: Option<RemoteSource>,
    /// An unknown value chooses between this one and another.
    pub is_unsure: bool,
}

fn is_remote(source: &str) -> bool {
    let first = source.split('/').next().unwrap_or(source);
    // `github.com/acme/modules`, `git@host:acme/modules`, `tfr:///acme/vpc/aws`; but not `C:/modules`.
    !first.starts_with('.') && first.len() > 2 && first.contains(['.', ':'])
}

impl Session<'_> {
    pub fn source(&mut self, value: &Value, dir: &Path) -> Source {
        if let Some(Shape::Choice { options, .. }) = value.shape() {
            let on_disk = options.elements().map(|option| self.source(option, dir)).find(|it| it.folder.is_some());
            return Source { is_unsure: true, ..on_disk.unwrap_or_default() };
        }
        let Some(text) = value.as_str().map(|text| text.strip_prefix("file://").unwrap_or(text)) else {
            // With an unknown piece in the path of a folder, any module that fits could be the one.
            if let Ok(files) = Value::text(&[value.clone(), Value::string("/"), Value::opaque("file")]) {
                self.cannot_read(&files, dir, "a `source` with an unknown part could name it");
            }
            return Source::default();
        };
        if is_remote(text) {
            let remote = RemoteSource { source: text.to_owned(), version: None };
            return Source { folder: self.repository.fetched(&remote), remote: Some(remote), is_unsure: false };
        }
        let folder = normalize(&dir.join(text.split('?').next().unwrap_or(text)));
        Source { folder: Some(self.place.on_disk(&folder)), ..Source::default() }
    }

    /// Nothing for a folder with neither a source nor Terraform files, whose `terragrunt.hcl` only serves others.
    pub fn deployment(&mut self) -> Option<Deployment> {
        let (dir, own) = (self.place.dir.clone(), self.place.on_disk(&self.place.dir));
        let names = self.repository.names(&own);
        self.watched.insert(own.clone());
        let name = UNIT_FILES.into_iter().find(|name| names.iter().any(|own| own == name));
        let name = name.or((!self.place.copies.is_empty()).then_some(UNIT_FILES[0]))?;
        let mut deployment = Deployment::new(String::new(), dir.clone());
        deployment.found_by = Some(match &self.place.values {
            Some(values) => ("a Terragrunt stack", values.location.path.to_path_buf()),
            None => ("a Terragrunt unit", own.join(name)),
        });
        let sections = self.open(&dir.join(name)).map(|file| self.merged_sections(file)).unwrap_or_default();
        let section = |kind: &str| sections.iter().find(|it| it.kind == kind).map(|it| it.section.clone());
        let mut unit = Unit { source: section("source"), remote_state: section("remote_state"), ..Unit::default() };
        let source = match unit.source.as_ref().filter(|it| !it.value.is_null() && it.value.as_str() != Some("")) {
            Some(source) => self.source(&source.value, &dir),
            None if !self.faults.is_empty() || names.iter().any(|name| is_config_file(name)) => {
                Source { folder: Some(own.clone()), ..Source::default() }
            }
            None => return None,
        };
        (unit.has_module, unit.remote, unit.is_source_unsure) =
            (source.folder.is_some(), source.remote, source.is_unsure);
        deployment.root = source.folder.unwrap_or_else(|| own.clone());

        let files = self.files(&sections, &own, &mut deployment, &mut unit);
        self.add_inputs(&sections, &files, &mut deployment, &mut unit);
        unit.files = files.into_values().filter(|file| is_config_file(file.name())).collect();
        for Named { kind, label, section } in &sections {
            let is_followed = matches!(&**kind, "source" | "remote_state" | "inputs" | "generate" | "extra_arguments");
            if !is_followed && !HARMLESS.contains(&&**kind) {
                let command = field(&section.value, "execute").unwrap_or(Value::Null);
                self.name_files(command.items().unwrap_or_default(), &dir, "a hook names it, and no hook is run");
                let bearing = if kind.starts_with("iam_") { Bearing::Account } else { Bearing::Plan };
                add_setting(&mut deployment, (kind, label), section, &section.value, bearing);
            }
        }
        (unit.place, unit.file) = (self.place.clone(), self.open.first().map(|own| own.file.clone()));
        unit.input_definitions
            .extend((0..self.open.len()).filter(|&it| self.open[it].owner == 0).rev().map(|it| self.key(it, "inputs")));
        (unit.dependencies, unit.unread) = (std::mem::take(&mut self.dependencies), std::mem::take(&mut self.unread));
        (unit.failure, unit.definitions) = (self.failure.take(), self.definitions.take().unwrap_or_default());
        (deployment.faults, deployment.unit) = (std::mem::take(&mut self.faults), Some(Arc::new(unit)));
        Some(deployment)
    }

    /// By name: the variable files that load unasked, and the configuration files that the root module lacks or has otherwise.
    fn files(
        &mut self,
        sections: &[Named],
        own: &Path,
        deployment: &mut Deployment,
        unit: &mut Unit,
    ) -> BTreeMap<String, SourceFile> {
        let (root, mut files, mut present) = (deployment.root.clone(), BTreeMap::new(), Vec::new());
        self.watched.insert(root.clone());
        for folder in [&root, own].into_iter().skip(usize::from(root == own)) {
            present.push(self.repository.names(folder));
            for name in self.repository.names(folder).iter() {
                let path = folder.join(name);
                if automatic_order(name).is_some() || (is_config_file(name) && *folder != root) {
                    files.extend(self.require(&path).map(|file| (name.clone(), file)));
                } else if name == LOCK_FILE && *folder != root {
                    unit.lock_file = self.read(&path).ok().map(|file| file.text().to_owned());
                }
            }
        }
        for Named { kind, label, section } in sections.iter().filter(|it| it.kind == "generate") {
            let exists = |name: &str| present.iter().any(|names| names.iter().any(|own| own == name));
            match generate(&section.value, &deployment.dir.join(".terragrunt-cache"), exists) {
                Generated::Nothing => {}
                Generated::Opaque => add_setting(deployment, (kind, label), section, &section.value, Bearing::Plan),
                Generated::File(file) => {
                    unit.generated.push((file.path().clone(), section.location.clone(), section.definition.clone()));
                    files.insert(file.name().to_owned(), file);
                }
            }
        }
        files
    }

    /// From the weakest to the strongest.
    fn add_inputs(
        &mut self,
        sections: &[Named],
        files: &BTreeMap<String, SourceFile>,
        deployment: &mut Deployment,
        unit: &mut Unit,
    ) {
        let inputs = sections.iter().find(|it| it.kind == "inputs").map_or(Value::Null, |it| it.section.value.clone());
        let (known, unknown) = known_fields(&inputs);
        unit.unknown_inputs = unknown;
        known.iter().for_each(|(name, value)| deployment.add_input(name, value.clone()));
        let is_for_plans = |it: &&Named| {
            let commands = field(&it.section.value, "commands").unwrap_or(Value::Null);
            it.kind == "extra_arguments"
                && (!commands.is_known() || commands.elements().any(|it| it.as_str() == Some("plan")))
        };
        let extras: Vec<_> = sections.iter().filter(is_for_plans).collect();
        let mut others = vec![Vec::new(); extras.len()];
        for (extra, others) in extras.iter().zip(&mut others) {
            let (variables, unknown) = known_fields(&field(&extra.section.value, "env_vars").unwrap_or(Value::Null));
            others.extend(unknown);
            for (name, value) in variables {
                match name.strip_prefix("TF_VAR_") {
                    Some(variable) => deployment.add_input(variable, value),
                    None if name == "TF_WORKSPACE" && value.is_known() => {
                        deployment.workspace = value.as_str().map(Into::into)
                    }
                    None => others.extend([Value::String(name), value]),
                }
            }
        }
        let mut automatic: Vec<_> =
            files.keys().map(String::as_str).chain([NULL_FILE]).filter_map(automatic_order).collect();
        automatic.sort_unstable();
        for (_, name) in automatic {
            match files.get(name) {
                Some(file) => deployment.add_var_file(file.clone()),
                None => known
                    .iter()
                    .filter(|it| it.1.is_null())
                    .for_each(|(name, _)| deployment.add_input(name, Value::Null)),
            }
        }
        for (Named { kind, label, section }, mut others) in extras.into_iter().zip(others) {
            others.extend(self.add_arguments(&section.value, deployment));
            unit.input_definitions.push(section.definition.clone());
            if !others.is_empty() {
                add_setting(deployment, (kind, label), section, &Value::tuple(others), Bearing::Plan);
            }
        }
    }

    /// Follows one `extra_arguments` block, and gives what it could not follow.
    fn add_arguments(&mut self, block: &Value, deployment: &mut Deployment) -> Vec<Value> {
        let list = |name| match field(block, name) {
            Some(list) if list.is_unknown() => vec![list],
            list => list.iter().flat_map(Value::elements).cloned().collect(),
        };
        let (mut words, mut others) = (list("arguments").into_iter(), Vec::new());
        while let Some(word) = words.next() {
            match flag(&word, &mut words) {
                Some(("-var-file", path)) => others.extend(self.add_var_file(path, true, deployment)),
                Some((_, assignment)) if let Some((name, value)) = split_at_equals(&assignment) => {
                    deployment.add_input(&name, value)
                }
                Some((_, assignment)) => others.push(assignment),
                None if word.as_str().is_some_and(is_harmless_flag) => {}
                None => others.push(word),
            }
        }
        for (name, is_required) in [("required_var_files", true), ("optional_var_files", false)] {
            others.extend(list(name).into_iter().filter_map(|path| self.add_var_file(path, is_required, deployment)));
        }
        others
    }

    /// Gives the path back if it is not known.
    fn add_var_file(&mut self, path: Value, is_required: bool, deployment: &mut Deployment) -> Option<Value> {
        let Some(mut found) = self.known_path(&path, &deployment.dir) else { return Some(path) };
        if !self.exists(&found) {
            // A relative path starts where Terraform runs, which has the module's files too.
            let in_module = self.known_path(&path, &deployment.root).filter(|path| self.exists(path));
            found = in_module.or(is_required.then_some(found))?;
        }
        deployment.add_var_file(self.require(&found)?);
        None
    }
}

/// The fields of an object, and what else it may hold.
fn known_fields(object: &Value) -> (Fields, Option<Value>) {
    match object.shape() {
        None => (object.fields().cloned().unwrap_or_default(), None),
        Some(Shape::Open { fields, rest }) => (fields.fields().cloned().unwrap_or_default(), Some(rest.clone())),
        Some(_) => (Fields::new(), Some(object.clone())),
    }
}

/// `name=value`, where the value may be unknown.
fn split_at_equals(text: &Value) -> Option<(String, Value)> {
    let pieces = match text.shape() {
        Some(Shape::Text(pieces)) => pieces,
        _ => std::slice::from_ref(text),
    };
    let (name, start) = pieces[0].as_str()?.split_once('=')?;
    Some((name.to_owned(), Value::text(&[&[Value::string(start)], &pieces[1..]].concat()).ok()?))
}

/// `-var` or `-var-file` with its argument, in one word or two.
fn flag(word: &Value, rest: &mut impl Iterator<Item = Value>) -> Option<(&'static str, Value)> {
    let known = |name: &str| ["-var", "-var-file"].into_iter().find(|it| name.trim_start_matches('-') == &it[1..]);
    match split_at_equals(word) {
        Some((name, value)) => Some((known(&name)?, value)),
        None => Some((known(word.as_str()?)?, rest.next()?)),
    }
}

fn is_harmless_flag(word: &str) -> bool {
    ["-lock", "-input", "-no-color", "-parallelism", "-compact-warnings", "-out"].iter().any(|it| word.starts_with(it))
}

fn add_setting(
    deployment: &mut Deployment,
    (kind, label): (&str, &str),
    section: &Section,
    value: &Value,
    bearing: Bearing,
) {
    let name = if label.is_empty() { kind.to_owned() } else { format!("{kind} {label:?}") };
    let effect = match bearing {
        Bearing::Account => "; in another account the objects are created again, or the plan fails",
        _ => ", and its effect on the plan is not known",
    };
    let if_changed = NotAnalysed::new(section.location.clone(), format!("`{name}` changed{effect}"), NotAnalysed::PLAN);
    let definition = Some(section.definition.clone());
    deployment.settings.insert(name, Setting { digest: value.fingerprint(), if_changed, definition, bearing });
}
