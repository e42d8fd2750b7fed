//! A fixture is a diff: a line starts with `-` in the old version alone, with `+` in the new one, and else with a space.

mod bounds;
mod changes;
mod fast_path;
mod findings;
mod hazards;
mod unknowns;

use std::path::Path;

use crate::testing::{Project, ROOT};
use crate::values::NoFiles;
use crate::{Deployment, Impact, Snapshot, Workspace, apply_edits};

struct Diff {
    before: Workspace,
    after: Workspace,
}

impl Diff {
    fn new(diff: &str) -> Self {
        let version = |other: char| {
            let lines = diff.lines().filter(|line| !line.starts_with(other));
            lines.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect::<String>() + "\n"
        };
        Self::of(&version('+'), &version('-'))
    }

    fn of(before: &str, after: &str) -> Self {
        let workspace = |text: &str| Project::new(&format!("# A project.\n{text}")).workspace();
        Self { before: workspace(before), after: workspace(after) }
    }

    fn impact(&self) -> Impact {
        let snapshot = |workspace| Snapshot { workspace, files: &NoFiles };
        let deployment = Deployment::new(".".into(), ROOT.into()).into();
        snapshot(&self.after).impact_since(snapshot(&self.before), Some(&deployment), &deployment)
    }

    /// Such as "a.b will be replaced".
    fn changes(&self) -> Vec<String> {
        self.impact().changes.iter().map(|change| format!("{} {}", change.address, change.verb())).collect()
    }

    /// Such as "error cbd-cycle".
    fn findings(&self) -> Vec<String> {
        self.impact().findings.iter().map(|finding| format!("{} {}", finding.severity.name(), finding.rule)).collect()
    }

    /// After the first fix of each finding, one at a time.
    fn fixed(mut self) -> Self {
        for _ in 0..10 {
            let Some(fix) = self.impact().findings.into_iter().flat_map(|finding| finding.fixes).next() else {
                return self;
            };
            for edits in fix.edits.chunk_by(|a, b| a.location.path == b.location.path) {
                let file = self.after.file(&edits[0].location.path).unwrap();
                self.after.set_file(file.edited(apply_edits(file, edits)));
            }
        }
        panic!("the fixes never settle");
    }

    fn text(&self) -> &str {
        self.after.file(&Path::new(ROOT).join("main.tf")).unwrap().text()
    }
}
