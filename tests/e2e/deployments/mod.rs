//! Environments, workspaces, Terragrunt units and the states that they share.

mod check;
mod discovery;
mod omissions;
mod recorded;
mod states;
mod terragrunt;

use serde_json::Value;

use crate::git::repository;
use crate::sandbox::Sandbox;

/// Replaced when `var.size` changes.
const SIZED: &str = r#"variable "size" {
  default = "none"
}
resource "terraform_data" "disk" {
  triggers_replace = var.size
}
"#;
const NONE: [&str; 0] = [];

fn items<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    value[key].as_array().into_iter().flatten()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

/// A committed project and the edits to it.
struct Edited(Sandbox);

impl Edited {
    #[track_caller]
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(repository(files));
        project.0.run("impact --base HEAD").exits(0).says(": no changes.");
        project
    }

    #[track_caller]
    fn edit(&self, file: &str, from: &str, to: &str) -> &Self {
        assert!(self.0.read(file).contains(from), "{file} lacks {from}");
        self.0.write(file, self.0.read(file).replace(from, to));
        self
    }

    fn report(&self, args: &str) -> Value {
        self.0.run(&format!("impact --base HEAD --format json {args}")).json()
    }

    /// As `deployment address action`, with a question mark where it is not certain.
    fn changes_with(&self, args: &str) -> Vec<String> {
        let describe = |it: &Value| {
            ["deployment", "address", "action"].map(|key| text(it, key)).join(" ")
                + if it["certain"] == true { "" } else { "?" }
        };
        items(&self.report(args), "changes").map(describe).collect()
    }

    fn changes(&self) -> Vec<String> {
        self.changes_with("")
    }

    /// The edits behind the changes, as `file:line`.
    fn causes(&self) -> Vec<String> {
        let report = self.report("");
        let ends = items(&report, "changes").flat_map(|it| items(it, "chains")).filter_map(|it| it.as_array()?.last());
        let places = ends.map(|end| format!("{}:{}", text(end, "file"), end["line"]));
        places.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Asserts that one file alone is not analysed, for a reason that holds `words`.
    #[track_caller]
    fn omits(&self, file: &str, words: &str) -> &Self {
        let report = self.report("");
        let lines: Vec<_> = items(&report, "not_analysed").map(|it| (text(it, "file"), text(it, "reason"))).collect();
        assert!(matches!(lines[..], [(own, reason)] if own == file && reason.contains(words)), "{lines:#?}");
        self
    }

    #[track_caller]
    fn omits_nothing(&self) -> &Self {
        assert_eq!(self.report("")["not_analysed"], serde_json::json!([]));
        self
    }
}
