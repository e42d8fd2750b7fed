//! The one way in for the engine's tests: a project in a string.
//!
//! `# file: path` starts another file; text before the first is `main.tf`. Every query is also run on the files as
//! people save them (CRLF, a byte order mark, tabs, no final newline), and must give the same answer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Dialect, Finding, Folder, Settings, SourceFile, Workspace, apply_edits, select_edits};

pub(crate) const ROOT: &str = "/project";

#[derive(Clone)]
pub(crate) struct Project {
    files: BTreeMap<PathBuf, String>,
    settings: Settings,
}

/// Ways to save a file.
const VARIANTS: [fn(&str) -> String; 3] = [
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    |text| text.trim_end().to_owned(),
    |text| {
        let tabbed = |line: &str| {
            let rest = line.trim_start_matches("  ");
            "\t".repeat((line.len() - rest.len()) / 2) + rest
        };
        text.split_inclusive('\n').map(tabbed).collect()
    },
];

impl Project {
    pub fn new(fixture: &str) -> Self {
        let mut files = BTreeMap::<_, String>::new();
        let mut name = "main.tf";
        for line in fixture.trim_start_matches('\n').split_inclusive('\n') {
            match line.strip_prefix("# file: ") {
                Some(next) => name = next.trim(),
                None => *files.entry(Path::new(ROOT).join(name)).or_default() += line,
            }
        }
        Self { files, settings: Settings::default() }
    }

    pub fn tool(mut self, dialect: Dialect, version: &str) -> Self {
        (self.settings.dialect, self.settings.version) = (Some(dialect), version.parse().ok());
        self
    }

    pub fn opt_in(mut self, rule: &str) -> Self {
        self.settings.opt_in.push(rule.to_owned());
        self
    }

    fn folders(&self) -> BTreeMap<&Path, Folder> {
        let mut folders = BTreeMap::new();
        for (path, text) in &self.files {
            let new = || Folder { settings: self.settings.clone(), ..Folder::default() };
            let folder = folders.entry(path.parent().unwrap()).or_insert_with(new);
            match path.ends_with(".terraform.lock.hcl") {
                true => folder.lock_file = Some(text.clone()),
                false => folder.files.push(SourceFile::new(path, text.clone())),
            }
        }
        folders
    }

    pub fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::default();
        self.folders().into_iter().for_each(|(dir, folder)| workspace.set_folder(folder.indexed(dir)));
        workspace
    }

    fn check(&self, workspace: &Workspace) -> Vec<Finding> {
        let findings: Vec<_> = self.folders().keys().flat_map(|dir| workspace.check(dir)).collect();
        for path in self.files.keys() {
            let own = findings.iter().filter(|finding| *finding.location.path == **path);
            assert_eq!(workspace.check_file(path), own.cloned().collect::<Vec<_>>());
        }
        findings
    }

    fn saved_as(&self, variant: fn(&str) -> String) -> Self {
        // The real tools refuse a byte order mark in JSON.
        let saved = |(path, text): (&PathBuf, &String)| match path.extension().is_some_and(|last| last == "json") {
            true => (path.clone(), variant(text).replace('\u{feff}', "")),
            false => (path.clone(), variant(text)),
        };
        Self { files: self.files.iter().map(saved).collect(), ..self.clone() }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let findings = self.check(&self.workspace());
        let gist = |findings: &[Finding]| -> Vec<_> {
            findings
                .iter()
                .map(|found| (found.rule, found.severity, found.message.clone(), found.fixes.len()))
                .collect()
        };
        for saved in VARIANTS.map(|variant| self.saved_as(variant)) {
            assert_eq!(gist(&saved.check(&saved.workspace())), gist(&findings));
        }
        findings
    }

    /// `severity rule: underlined text` for each finding.
    pub fn marks(&self) -> Vec<String> {
        let mark = |found: Finding| {
            let text = &self.files[&*found.location.path][found.location.span.range()];
            format!("{} {}: {text}", found.severity.name(), found.rule)
        };
        self.findings().into_iter().map(mark).collect()
    }

    /// `severity: underlined text` for each finding of one rule.
    pub fn marks_of(&self, rule: &str) -> Vec<String> {
        let label = format!(" {rule}:");
        self.marks().iter().filter(|mark| mark.contains(&label)).map(|mark| mark.replacen(&label, ":", 1)).collect()
    }

    /// The only finding of a rule.
    pub fn finding(&self, rule: &str) -> Finding {
        let mut findings = self.findings();
        findings.retain(|finding| finding.rule == rule);
        assert_eq!(findings.len(), 1, "{:#?}", self.marks());
        findings.remove(0)
    }

    fn settle(mut self, rule: &str) -> Self {
        for _ in 0..10 {
            let workspace = self.workspace();
            let mut findings = self.check(&workspace);
            findings.retain(|finding| finding.rule == rule);
            let edits = select_edits(&workspace, &findings, true);
            if edits.is_empty() {
                return self;
            }
            for edits in edits.chunk_by(|a, b| a.location.path == b.location.path) {
                let text = self.files.get_mut(&*edits[0].location.path).unwrap();
                *text = apply_edits(workspace.file(&edits[0].location.path).unwrap(), edits);
            }
        }
        panic!("the fixes of {rule} never settle:\n{}", self.text());
    }

    /// The project after all fixes of a rule, safe or not. They must settle and add no syntax error.
    pub fn fixed(&self, rule: &str) -> Self {
        let fixed = self.clone().settle(rule);
        let faults = |project: &Self| project.findings().iter().filter(|finding| finding.rule == "syntax").count();
        assert!(faults(&fixed) <= faults(self), "{}", fixed.text());
        for variant in VARIANTS {
            assert_eq!(self.saved_as(variant).settle(rule).text(), fixed.saved_as(variant).text());
        }
        fixed
    }

    /// In the form that [`Self::new`] takes, with `main.tf` first.
    pub fn text(&self) -> String {
        let main = Path::new(ROOT).join("main.tf");
        let others = self.files.iter().filter(|(path, _)| **path != main);
        let others =
            others.map(|(path, text)| format!("# file: {}\n{text}", path.strip_prefix(ROOT).unwrap().display()));
        self.files.get(&main).cloned().into_iter().chain(others).collect()
    }
}
