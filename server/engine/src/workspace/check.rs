//! Runs the rules on one module.

use std::ops::Range;
use std::path::Path;

use super::Workspace;
use crate::finding::{Finding, Severity};
use crate::graph::{Graph, Instance};
use crate::model::{Dialect, Module, is_override};
use crate::rules::{self, Context};

const KEYSTROKE_ROUNDS: usize = 4;

fn sorted(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| (&a.location, a.rule, &a.message).cmp(&(&b.location, b.rule, &b.message)));
    findings
}

impl Workspace {
    /// The findings in the files of `dir`, in order of position. The module is judged for each of its loaded callers,
    /// and each finding is given once.
    pub fn check(&self, dir: &Path) -> Vec<Finding> {
        let Some(module) = self.own_module(dir) else { return Vec::new() };
        let mut findings = self.judge_deployments(module, 0..module.files.len(), usize::MAX);
        if module.has_twins {
            self.reconcile_twins(module, &mut findings);
        }
        sorted(findings)
    }

    /// The findings of [`Self::check`] that lie in one file, at a cost that depends mostly on that file. Of many
    /// deployments whose inputs matter to the rules, it judges only the first few.
    pub fn check_file(&self, path: &Path) -> Vec<Finding> {
        let dir = path.parent().unwrap_or(path);
        let Some(module) = self.own_module(dir) else { return Vec::new() };
        // An override file holds parts of other files' declarations.
        let stands_alone = !module.has_twins && !module.files.last().is_some_and(is_override);
        let mut findings = match module.files.iter().position(|file| file.path().file_name() == path.file_name()) {
            Some(number) if stands_alone => {
                sorted(self.judge_deployments(module, number..number + 1, KEYSTROKE_ROUNDS))
            }
            _ => self.check(dir),
        };
        findings.retain(|finding| *finding.location.path == *path);
        findings
    }

    fn own_module(&self, dir: &Path) -> Option<&Module> {
        self.module(dir).map(|module| &**module).filter(|module| !module.folder.downloaded && *module.dir == *dir)
    }

    pub(super) fn judge<'a>(
        &'a self,
        module: &'a Module,
        files: Range<usize>,
        instances: Vec<Instance<'a>>,
    ) -> Vec<Finding> {
        rules::run(&Context::new(module, files, instances, &|node| self.is_always_flagged(node)))
    }

    /// `findings` are those of the `.tofu` files. This adds those of the `.tf` twins that they hide, and leaves an
    /// error only where both tools would fail.
    fn reconcile_twins(&self, module: &Module, findings: &mut Vec<Finding>) {
        let terraform = std::sync::Arc::new(module.for_dialect(Dialect::Terraform));
        let graph = Graph::new(&terraform, &|dir| self.module(dir));
        let others = self.judge(&terraform, 0..terraform.files.len(), vec![graph.root()]);
        let fails = |findings: &[Finding]| findings.iter().any(|finding| finding.severity == Severity::Error);
        let both_fail = fails(findings) && fails(&others);
        let hidden = |finding: &Finding| !module.files.iter().any(|file| *file.path() == finding.location.path);
        findings.extend(others.into_iter().filter(hidden));
        for finding in findings.iter_mut().filter(|_| !both_fail) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
}
