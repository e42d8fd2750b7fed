//! Runs the rules for each deployment of a module, and gives each finding once.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Snapshot, Workspace};
use crate::finding::Finding;
use crate::graph::{Graph, Node};
use crate::model::{Deployment, Module};
use crate::rules::{self, Context};
use crate::values::NoFiles;

/// `None` stands for the workspace.
fn agree(own: &Deployment, other: &Deployment, input: &Option<SmolStr>) -> bool {
    input.as_ref().map_or(own.workspace == other.workspace, |name| own.input_digest(name) == other.input_digest(name))
}

impl Workspace {
    /// Each round judges one deployment of every root. It stands for all that agree with it on the inputs that the rules
    /// read, so that one round is usually enough.
    pub(super) fn judge_deployments(&self, module: &Module, files: Range<usize>, rounds: usize) -> Vec<Finding> {
        let roots = self.deployed_above(&module.dir);
        let mut waiting: Vec<Vec<&Graph>> = roots.iter().map(|root| self.deployed(root).iter().collect()).collect();
        let mut merged = Merged::default();
        for _ in 0..rounds {
            let instances = self.instances_in(&module.dir, waiting.iter().filter_map(|graphs| graphs.first().copied()));
            let is_always_flagged = |node: Node<'_>| self.is_always_flagged(node);
            let context = Context::new(module, files.clone(), instances, &is_always_flagged);
            let (findings, read) = (rules::run(&context), context.values().inputs_read.take());
            let mut judged = FxHashMap::<&str, Vec<&str>>::default();
            for graphs in &mut waiting {
                let Some(&first) = graphs.first() else { continue };
                let is_alike =
                    |graph: &mut &Graph| read.iter().all(|it| agree(&first.deployment, &graph.deployment, it));
                let names = graphs.extract_if(.., is_alike).map(|graph| graph.deployment.name.as_str());
                judged.entry(&first.deployment.name).or_default().extend(names);
            }
            merged.add(findings, &judged);
            if waiting.iter().all(Vec::is_empty) {
                break;
            }
        }
        let mut findings = merged.finish();
        findings.sort_by(|a, b| a.location.cmp(&b.location));
        Snapshot { workspace: self, files: &NoFiles }.offer_conversions(&mut findings, None);
        findings
    }
}

#[derive(Default)]
struct Merged {
    /// Each with the number of rounds that gave it, and the deployments of those rounds.
    findings: Vec<(Finding, usize, Vec<String>)>,
    rounds: usize,
}

impl Merged {
    fn add(&mut self, findings: Vec<Finding>, judged: &FxHashMap<&str, Vec<&str>>) {
        let key = |finding: &Finding| (finding.location.clone(), finding.rule);
        let mut earlier: FxHashMap<_, _> = self.findings.iter().enumerate().map(|(at, it)| (key(&it.0), at)).collect();
        self.rounds += 1;
        for mut finding in findings {
            let alike = finding.deployments.iter().filter_map(|name| judged.get(name.as_str())).flatten();
            finding.deployments = alike.map(|name| name.to_string()).collect();
            let round = judged.values().flatten().map(|name| name.to_string()).collect();
            let Entry::Occupied(at) = earlier.entry(key(&finding)) else {
                self.findings.push((finding, 1, round));
                continue;
            };
            let (known, times, rounds) = &mut self.findings[at.remove()];
            // A fix that is right for one deployment alone may be wrong for another.
            known.fixes.retain(|fix| finding.fixes.contains(fix));
            if finding.severity > known.severity {
                (*known, *times, *rounds) = (Finding { fixes: std::mem::take(&mut known.fixes), ..finding }, 1, round);
            } else if finding.severity == known.severity {
                known.deployments.extend(finding.deployments);
                rounds.extend(round);
                *times += 1;
            }
        }
    }

    fn finish(self) -> Vec<Finding> {
        let finish = |(mut finding, times, rounds): (Finding, usize, Vec<String>)| {
            if finding.deployments.is_empty() && times < self.rounds {
                finding.deployments = rounds;
            }
            finding.deployments.sort();
            finding.deployments.dedup();
            finding
        };
        self.findings.into_iter().map(finish).collect()
    }
}
