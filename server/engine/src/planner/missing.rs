//! What an uncertain change lacks, and how the user can supply it.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::explain::{Focus, is_under};
use crate::eval::{Difference, Pending, Value};
use crate::model::{InstanceAddress, Kind};
use crate::values::{Evaluation, Object, Source, Trace, TraceId};

/// These keep the work for each instance constant.
const MAX_READS: usize = 256;
const MAX_MISSING: usize = 3;

const BY_PLAN: &str = "only a real plan can tell";

/// A search through one version, from unknown values back to where they start.
struct Search<'e, 'a> {
    values: &'e Evaluation<'a>,
    pending: VecDeque<(TraceId, Vec<Value>)>,
    found: Vec<String>,
}

/// For the object at `place` in either version. `altered` are the arguments that differ between the two.
pub(super) fn missing<'a>(
    versions: [(&Evaluation<'a>, Option<&Object<'a>>); 2],
    place: &InstanceAddress,
    altered: &[(String, Difference)],
) -> Vec<String> {
    let mut found = Vec::new();
    for (values, object) in versions {
        let mut search = Search { values, pending: VecDeque::new(), found };
        let groups = values.groups_along(place).into_iter().filter(|(_, group)| group.extent.is_some());
        search.pending.extend(groups.filter_map(|(_, group)| Some((group.repetition?, Vec::new()))));
        for (path, _) in altered.iter().filter(|(_, difference)| *difference == Difference::Possible) {
            object.into_iter().for_each(|object| search.add_arguments(object, path));
        }
        search.run();
        found = search.found;
    }
    let mut seen = BTreeSet::new();
    found.into_iter().filter(|line| seen.insert(line.clone())).take(MAX_MISSING).collect()
}

impl<'a> Search<'_, 'a> {
    fn add_arguments(&mut self, object: &Object<'a>, path: &str) {
        let related = object.written.iter().filter(|(written, _)| is_under(written, path) || is_under(path, written));
        self.pending.extend(related.take(MAX_READS).map(|&(_, trace)| (trace, Vec::new())));
    }

    fn run(&mut self) {
        let (mut seen, mut reads_left) = (FxHashSet::default(), MAX_READS);
        while let Some((id, path)) = self.pending.pop_front().filter(|_| reads_left > 0) {
            let trace = &self.values.traces[id];
            if trace.value.is_known() || !seen.insert((id, crate::eval::fingerprint(&path))) {
                continue;
            }
            let focus = Focus::on(None, trace, &path);
            let reads = trace.reads.iter().take(reads_left).filter(|read| focus.covers(read) && !read.value.is_known());
            reads_left = reads_left.saturating_sub(1 + trace.reads.len());
            let mut is_start = true;
            for read in reads {
                is_start = false;
                let path = [&read.path[..], focus.rest()].concat();
                match &read.source {
                    Source::Trace(further) => self.pending.push_back((*further, path)),
                    Source::Object(object) => self.attribute(&self.values.objects[*object], &path, &read.value),
                    Source::File(Some(name)) => self.found.push(format!("`{name}` cannot be read; {BY_PLAN}")),
                    Source::File(None) => {}
                }
            }
            self.found.extend(start(trace, is_start));
        }
    }

    fn attribute(&mut self, object: &Object<'a>, path: &[Value], value: &Value) {
        let name = path.first().and_then(Value::as_str);
        let before = self.pending.len();
        name.filter(|_| object.kind() != Kind::Call).into_iter().for_each(|name| self.add_arguments(object, name));
        let node = object.node;
        self.found.extend(match object.kind() {
            // What a change leaves pending has its cause in the chain.
            _ if self.pending.len() > before || value.pending() != Pending::No => None,
            Kind::Call => Some(format!("the module of `{node}` is not on disk; run `lifecycle-ls fetch`")),
            Kind::Resource => name.map(|_| format!("an attribute of `{node}` is only in the state; {BY_PLAN}")),
            _ => Some(format!("the answer of `{node}` is not in the source; {BY_PLAN}")),
        });
    }
}

/// What makes a value unknown by itself. `is_start` if it reads nothing that is unknown.
fn start(trace: &Trace<'_>, is_start: bool) -> Option<String> {
    let node = trace.node;
    let reads_workspace = trace.attr.is_some_and(|attr| {
        attr.references().any(|it| matches!(it.to_string().as_str(), "terraform.workspace" | "tofu.workspace"))
    });
    if reads_workspace && node.instance.graph.deployment.workspace.is_none() {
        return Some("the workspace is not known; name it with `--workspace`, or under `[[deployments]]`".into());
    }
    match (node.decl.kind(), node.instance.caller(), trace.attr) {
        _ if !is_start || trace.value.pending() != Pending::No => None,
        (Kind::Variable, None, _) => {
            Some(format!("`{node}` has no known value; give it one with `--var-file`, or under `[[deployments]]`"))
        }
        (Kind::Variable | Kind::Local | Kind::Output, _, Some(_)) => {
            Some(format!("`{node}` was not evaluated; {BY_PLAN}"))
        }
        (_, _, attr) => Some(format!("`{}` of `{node}` was not evaluated; {BY_PLAN}", attr?.name())),
    }
}
