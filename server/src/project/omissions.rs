//! The edited files that no deployment answers for.

use std::collections::BTreeMap;
use std::path::Path;

use lifecycle_engine::{Edited, NotAnalysed};
use rustc_hash::FxHashSet;

use super::Project;
use super::deployments::{defines_units, is_input_file, name_of};
use super::inputs::Reading;

/// Each line once, with all the deployments that it concerns.
pub(super) fn merged(lines: Vec<NotAnalysed>) -> Vec<NotAnalysed> {
    let mut merged = BTreeMap::<_, NotAnalysed>::new();
    for mut line in lines {
        let deployments = std::mem::take(&mut line.deployments);
        merged.entry((line.location.clone(), line.reason.clone())).or_insert(line).deployments.extend(deployments);
    }
    let tidy = |mut line: NotAnalysed| {
        line.deployments.sort();
        line.deployments.dedup();
        line
    };
    merged.into_values().map(tidy).collect()
}

/// Such as `terraform.tfvars.prod`, which a script may pass, and the files of Terraform Stacks.
fn may_hold_variables(name: &str) -> bool {
    ["tfvars", ".tfdeploy.", ".tfcomponent.", ".tfstack."].iter().any(|it| name.contains(it))
        && !["example", "sample", "template", "tpl", "tmpl", ".md", ".sh", ".py"].iter().any(|it| name.contains(it))
}

/// Whether it may be a script, a pipeline or the settings of one.
fn may_run_terraform(name: &str) -> bool {
    let ends = [".bash", ".env", ".envrc", ".mk", ".ps1", ".sh", ".yaml", ".yml", "Jenkinsfile", "Makefile", "ustfile"];
    name.starts_with(".env.") || ends.iter().any(|end| name.ends_with(end))
}

impl Project {
    /// The lines of a script or a pipeline that pass something to Terraform.
    fn passed_by(&self, file: &Path) -> Vec<String> {
        const WORDS: [&str; 6] = ["TF_VAR_", "TF_WORKSPACE", " -var ", " -var=", "-var-file", "-backend-config"];
        let passes = |line: &&str| !line.trim_start().starts_with('#') && WORDS.iter().any(|word| line.contains(word));
        let file = self.file(file);
        file.iter().flat_map(|it| it.text().lines()).filter(passes).map(|line| line.trim().to_owned()).collect()
    }

    pub(super) fn unread_inputs(
        &self,
        old: &Self,
        edited: &Edited,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> Vec<NotAnalysed> {
        let read: FxHashSet<&Path> =
            [self, old].into_iter().flat_map(|it| it.deployments.watched()).map(|it| &**it).collect();
        let is_unread = |file: &Path| self.is_own(file) && !read.contains(file) && is_wanted(file);
        let line = |file: &Path| match name_of(file) {
            name if name.starts_with("atlantis.") => self.atlantis_fault().cloned(),
            name if may_run_terraform(name) && is_unread(file) && self.passed_by(file) != old.passed_by(file) => {
                let reason = "what this file passes to Terraform changed, and scripts and pipelines are not followed";
                Some(NotAnalysed::file(
                    file,
                    reason,
                    "repeat those inputs under `[[deployments]]` in lifecycle-ls.toml",
                ))
            }
            name if !is_unread(file) || !(is_input_file(name) || may_hold_variables(name)) => None,
            _ if defines_units(file) => Some(NotAnalysed::file(
                file,
                "this Terragrunt file changed, and no unit uses it here",
                "run without `--var-file` and `--workspace`",
            )),
            _ => Some(NotAnalysed::file(
                file,
                "this file changed, and no known deployment reads it",
                "list it under `[[deployments]]` in lifecycle-ls.toml",
            )),
        };
        edited.files.iter().filter_map(|file| line(file)).collect()
    }
}

/// The edited files that a function asked for in vain. Also tells whether it asked for any that git does not cover.
pub(super) fn withheld_edits(readings: [Reading<'_>; 2], edited: &Edited, top: &Path) -> (Vec<NotAnalysed>, bool) {
    let withheld: FxHashSet<_> =
        readings.into_iter().flat_map(|it| it.withheld.into_inner().unwrap_or_default()).collect();
    let reason = "a function reads this file or its folder, which is unreadable or past a limit";
    let mut named = FxHashSet::default();
    let is_first = |file: &&std::path::PathBuf| {
        file.ancestors().find(|it| withheld.contains(*it)).is_some_and(|it| named.insert(it.to_owned()))
    };
    let lines = edited.files.iter().filter(is_first).map(|file| NotAnalysed::file(file, reason, NotAnalysed::PLAN));
    (lines.collect(), withheld.iter().any(|path| !path.starts_with(top)))
}
