//! Runs the rules on one module.

use std::path::Path;

use super::Workspace;
use crate::finding::{Finding, Severity};
use crate::graph::{Graph, Instance};
use crate::model::{Dialect, Module};
use crate::rules::{self, Context};

impl Workspace {
    /// The findings in the files of `dir`, in order of position. The module is judged for each of its loaded callers,
    /// and each finding is given once.
    pub fn check(&self, dir: &Path) -> Vec<Finding> {
        let own = self.module(dir).filter(|module| !module.folder.downloaded && *module.dir == *dir);
        let Some(module) = own else { return Vec::new() };
        let mut findings = self.judge(module, self.instances(dir));
        if module.has_twins {
            self.reconcile_twins(module, &mut findings);
        }
        findings.sort_by(|a, b| (&a.location, a.rule, &a.message).cmp(&(&b.location, b.rule, &b.message)));
        findings
    }

    fn judge<'a>(&'a self, module: &'a Module, instances: Vec<Instance<'a>>) -> Vec<Finding> {
        rules::run(&Context::new(module, instances, &|dir| self.instances(dir)))
    }

    /// `findings` are those of the `.tofu` files. This adds those of the `.tf` twins that they hide, and leaves an
    /// error only where both tools would fail.
    fn reconcile_twins(&self, module: &Module, findings: &mut Vec<Finding>) {
        let terraform = std::sync::Arc::new(module.for_dialect(Dialect::Terraform));
        let graph = Graph::new(&terraform, &|dir| self.module(dir));
        let others = self.judge(&terraform, vec![graph.root()]);
        let fails = |findings: &[Finding]| findings.iter().any(|finding| finding.severity == Severity::Error);
        let both_fail = fails(findings) && fails(&others);
        let hidden = |finding: &Finding| !module.files.iter().any(|file| *file.path() == finding.location.path);
        findings.extend(others.into_iter().filter(hidden));
        for finding in findings.iter_mut().filter(|_| !both_fail) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
}
