//! Each fixture marks the cursor with `$0`, in `main.tf` unless it says otherwise.

use std::path::Path;

use super::Analysis;
use crate::testing::{Project, ROOT};
use crate::{Dialect, Fix, Location, Span, Workspace, apply_edits};

mod completion;
mod hover;
mod navigation;
mod refactor;

struct Cursor {
    workspace: Workspace,
    path: std::path::PathBuf,
    offset: u32,
}

impl Cursor {
    fn new(fixture: &str) -> Self {
        Self::with(fixture, |project| project)
    }

    fn for_tool(fixture: &str, dialect: Dialect, version: &str) -> Self {
        Self::with(fixture, |project| project.tool(dialect, version))
    }

    fn with(fixture: &str, configure: impl Fn(Project) -> Project) -> Self {
        let before = fixture.trim_start_matches('\n').split_once("$0").unwrap().0;
        let (name, before) =
            before.rsplit_once("# file: ").map_or(("main.tf", before), |(_, file)| file.split_once('\n').unwrap());
        let workspace = configure(Project::new(&fixture.replace("$0", ""))).workspace();
        Self { workspace, path: Path::new(ROOT).join(name), offset: before.len() as u32 }
    }

    fn analysis(&self) -> Analysis<'_> {
        self.workspace.analysis(&self.path).unwrap()
    }

    fn text(&self) -> &str {
        self.workspace.file(&self.path).unwrap().text()
    }

    fn whole(&self) -> Span {
        Span::new(0, self.text().len())
    }

    fn excerpts<'a>(&self, locations: impl IntoIterator<Item = &'a Location>) -> Vec<&str> {
        locations.into_iter().map(|at| &self.workspace.file(&at.path).unwrap().text()[at.span.range()]).collect()
    }

    /// The cursor's file after a fix.
    fn fixed(&self, fix: &Fix) -> String {
        apply_edits(
            self.workspace.file(&self.path).unwrap(),
            &Vec::from_iter(fix.edits.iter().filter(|edit| *edit.location.path == self.path).cloned()),
        )
    }
}
