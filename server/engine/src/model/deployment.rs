//! A root module with the inputs that it is applied with.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::unit::{DefinitionKey, Unit};
use super::{Chain, NotAnalysed};
use crate::eval::{Value, fingerprint};
use crate::syntax::{Attr, Item, Location, SourceFile};

/// One state, and the unit of every answer.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    /// `dir` as the user writes it, with `@environment` where that folder has several deployments.
    pub name: String,
    /// The root module, or the Terragrunt unit.
    pub dir: PathBuf,
    pub environment: Option<String>,
    pub root: PathBuf,
    /// The value of `terraform.workspace`, if it is known.
    pub workspace: Option<String>,
    /// Why it is taken to exist, such as "a variable file", and the file that says so.
    pub found_by: Option<(&'static str, PathBuf)>,
    /// As for `-backend-config`. A later one wins.
    pub backend_files: Vec<SourceFile>,
    /// The files that it needs and that cannot be used.
    pub faults: Vec<NotAnalysed>,
    pub(crate) settings: BTreeMap<String, Setting>,
    pub(crate) unit: Option<Arc<Unit>>,
    /// The outputs of the states that it reads, and whether they hold a secret. A comparison fills them in.
    pub(crate) states: FxHashMap<u64, (Value, bool)>,
    /// Why something from outside the modules differs from the base version. A comparison fills them in.
    pub(crate) causes: FxHashMap<Outside, Vec<Chain>>,
    var_files: Vec<SourceFile>,
    inputs: FxHashMap<SmolStr, Stored>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Outside {
    Variable(SmolStr),
    /// One output of another state, or without a name all of them.
    Output(u64, Option<SmolStr>),
}

/// Something that bears on a plan in a way that is not worked out, such as a hook. A change to it is only reported.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub digest: u64,
    pub if_changed: NotAnalysed,
    /// In a Terragrunt unit, the way to the edit.
    pub definition: Option<DefinitionKey>,
    pub bearing: Bearing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bearing {
    /// It matters when it changes, comes or goes.
    Plan,
    /// The same, and it chooses the account, so that no prediction is certain.
    Account,
    /// It matters only when it changes.
    Value,
}

#[derive(Clone, Debug)]
enum Stored {
    /// The numbers of a variable file and of an item in it.
    Written(usize, usize),
    Text(Value, Option<Location>),
}

/// How a deployment sets one variable.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Written(Attr<'a>),
    /// As by `-var` or `TF_VAR_`, which pass any value as text. A Terragrunt input has no one place.
    Text(&'a Value, Option<&'a Location>),
}

/// `prod` for `prod.tfvars` and `prod.tfvars.json`; nothing for any other kind of file.
pub fn var_file_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".json").unwrap_or(name).strip_suffix(".tfvars")
}

/// For a variable file that the real tools load unasked, a key that sorts in the order of loading.
pub fn automatic_order(name: &str) -> Option<(bool, &str)> {
    let stem = var_file_stem(name).filter(|stem| *stem == "terraform" || stem.ends_with(".auto"))?;
    Some((stem != "terraform", name))
}

impl Deployment {
    pub fn new(name: String, root: PathBuf) -> Self {
        Self { name, dir: root.clone(), root, ..Self::default() }
    }

    pub fn name_of(folder: String, environment: Option<&str>) -> String {
        environment.into_iter().fold(folder, |folder, environment| format!("{folder}@{environment}"))
    }

    /// It wins over all that was added before.
    pub fn add_var_file(&mut self, file: SourceFile) {
        let number = self.var_files.len();
        self.inputs.extend(file.numbered_items().map(|(at, item)| (item.name().into(), Stored::Written(number, at))));
        self.var_files.push(file);
    }

    /// As `-var name=text`. It wins over all that was added before.
    pub fn add_var(&mut self, name: &str, text: &str, location: Location) {
        self.inputs.insert(name.into(), Stored::Text(Value::string(text), Some(location)));
    }

    pub(crate) fn add_input(&mut self, name: &str, value: Value) {
        self.inputs.insert(name.into(), Stored::Text(value, None));
    }

    /// Records a setting whose effect is not worked out. If its `text` changes, the comparison lists `if_changed`.
    pub fn add_setting(&mut self, name: &str, text: &str, if_changed: NotAnalysed) {
        let setting = Setting { digest: fingerprint(text), if_changed, definition: None, bearing: Bearing::Plan };
        self.settings.insert(name.to_owned(), setting);
    }

    /// The files that it needs and that cannot be read or parsed.
    pub fn all_faults(&self) -> impl Iterator<Item = NotAnalysed> {
        self.faults.iter().cloned().chain(self.var_files.iter().filter_map(NotAnalysed::unparsed))
    }

    pub fn var_files(&self) -> &[SourceFile] {
        &self.var_files
    }

    pub(crate) fn input(&self, variable: &str) -> Option<Input<'_>> {
        match self.inputs.get(variable)? {
            Stored::Written(file, item) => self.var_files[*file].item(*item).and_then(Item::attr).map(Input::Written),
            Stored::Text(value, location) => Some(Input::Text(value, location.as_ref())),
        }
    }

    /// Terragrunt inputs whose names are not known. They may set any variable that has no other input.
    pub(crate) fn unknown_inputs(&self) -> Option<&Value> {
        self.unit.as_ref()?.unknown_inputs.as_ref()
    }

    /// Equal where two deployments give a variable the same value in the same way.
    pub(crate) fn input_digest(&self, variable: &str) -> Option<u64> {
        match self.input(variable) {
            Some(Input::Written(attr)) => Some(fingerprint(attr.text())),
            Some(Input::Text(value, _)) => Some(value.fingerprint()),
            None => self.unknown_inputs().map(Value::fingerprint),
        }
    }

    pub(crate) fn has_text_inputs(&self) -> bool {
        self.inputs.values().any(|input| matches!(input, Stored::Text(..)))
    }

    pub(crate) fn input_names(&self) -> impl Iterator<Item = &SmolStr> {
        self.inputs.keys()
    }

    /// Whether two versions of a deployment are surely alike, their modules aside.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        fn files(it: &Deployment) -> impl Iterator<Item = (&std::path::Path, &str)> {
            it.var_files.iter().chain(&it.backend_files).map(|file| (&**file.path(), file.text()))
        }
        let settings = |it: &Self| Vec::from_iter(it.settings.values().map(|setting| setting.digest));
        self.unit.as_ref().map(Arc::as_ptr) == other.unit.as_ref().map(Arc::as_ptr)
            && (&self.root, &self.workspace, &self.faults) == (&other.root, &other.workspace, &other.faults)
            && files(self).eq(files(other))
            && settings(self) == settings(other)
            && self.inputs.len() == other.inputs.len()
            && self.input_names().all(|name| self.input_digest(name) == other.input_digest(name))
    }
}
