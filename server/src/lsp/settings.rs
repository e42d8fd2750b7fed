//! The `lifecycle-ls` section of the editor's settings.

use std::fmt::Display;
use std::str::FromStr;

use lifecycle_engine::{Dialect, Version};
use serde_json::Value;

pub(super) const SECTION: &str = "lifecycle-ls";

#[derive(Clone, PartialEq)]
pub(super) struct Settings {
    pub dialect: Option<Dialect>,
    pub version: Option<Version>,
    pub inherited_hints: bool,
    pub forcing_hints: bool,
    pub code_lens: bool,
    /// The git revision that edits are compared with; `None` when that is switched off.
    pub impact_base: Option<String>,
    pub impact_display: ImpactDisplay,
    /// The one that hovers speak of.
    pub deployment: Option<String>,
}

/// How an edited line shows what it replaces or destroys.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum ImpactDisplay {
    #[default]
    Hints,
    Diagnostics,
}

impl FromStr for ImpactDisplay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "hints" => Ok(Self::Hints),
            "diagnostics" => Ok(Self::Diagnostics),
            _ => Err("expected \"hints\" or \"diagnostics\""),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::read(&Value::Null).0
    }
}

impl Settings {
    /// A bad value gives a complaint and its default, and spoils no other setting.
    pub fn read(section: &Value) -> (Self, Vec<String>) {
        let mut reader = Reader { section, complaints: Vec::new() };
        let base = reader.text("impact.base").unwrap_or_else(|| "HEAD".to_owned());
        let settings = Self {
            dialect: reader.text("dialect"),
            version: reader.text("toolVersion"),
            inherited_hints: reader.switch("inlayHints.inherited"),
            forcing_hints: reader.switch("inlayHints.forcesReplacement"),
            code_lens: reader.switch("codeLens"),
            impact_base: reader.switch("impact.enable").then_some(base),
            impact_display: reader.text("impact.display").unwrap_or_default(),
            deployment: reader.text("deployment"),
        };
        (settings, reader.complaints)
    }
}

struct Reader<'a> {
    section: &'a Value,
    complaints: Vec<String>,
}

impl<'a> Reader<'a> {
    fn value(&self, name: &str) -> &'a Value {
        name.split('.').fold(self.section, |value, key| &value[key])
    }

    fn switch(&mut self, name: &str) -> bool {
        let value = self.value(name);
        if !value.is_null() && !value.is_boolean() {
            self.complain(name, "expected true or false");
        }
        value != false
    }

    fn text<T: FromStr<Err: Display>>(&mut self, name: &str) -> Option<T> {
        match self.value(name) {
            Value::Null => None,
            Value::String(text) if text.is_empty() || (name == "dialect" && text == "auto") => None,
            Value::String(text) => text.parse().map_err(|error| self.complain(name, error)).ok(),
            _ => {
                self.complain(name, "expected a string");
                None
            }
        }
    }

    fn complain(&mut self, name: &str, reason: impl Display) {
        self.complaints.push(format!("The setting {SECTION}.{name} is ignored: {reason}"));
    }
}
