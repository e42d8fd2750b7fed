//! Where a rule puts its findings.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::finding::{Finding, Fix, Refusal, Related, Repair, Severity};
use crate::graph::Node;
use crate::model::{Address, Module};
use crate::rules::Rule;
use crate::syntax::Location;

/// A finding points at no more places than this.
const MAX_RELATED: usize = 64;

/// Keeps one finding for each place: the first of the highest severity.
pub(crate) struct Report<'a> {
    rule: &'static Rule,
    module: &'a Module,
    findings: &'a mut Vec<Finding>,
    seen: FxHashMap<Location, usize>,
    /// What the next finding counts as the place of, if not its own location.
    subject: Option<Location>,
}

/// A finding that can still be added to. If the place was already reported, it computes no fix and changes nothing.
pub(crate) struct Draft<'a> {
    new: Option<&'a mut Finding>,
    /// The deployments of the finding that was there before, if that has the same severity.
    repeated: Option<&'a mut Vec<String>>,
}

impl<'a> Report<'a> {
    pub fn new(rule: &'static Rule, module: &'a Module, findings: &'a mut Vec<Finding>) -> Self {
        Self { rule, module, findings, seen: FxHashMap::default(), subject: None }
    }

    pub fn rule(&self) -> &'static str {
        self.rule.name
    }

    /// For a rule that gives several findings at one place, as for blocks that were deleted side by side.
    pub fn again(&mut self) -> &mut Self {
        self.seen.clear();
        self
    }

    /// Makes the next finding the only one for `subject`, wherever it points.
    pub fn once_for(&mut self, subject: Option<Location>) {
        self.subject = subject;
    }

    /// At the rule's own severity.
    pub fn at(&mut self, location: Location, message: impl Into<String>) -> Draft<'_> {
        self.graded(self.rule.severity, location, message)
    }

    pub fn graded(&mut self, severity: Severity, location: Location, message: impl Into<String>) -> Draft<'_> {
        let at = match self.seen.entry(self.subject.take().unwrap_or_else(|| location.clone())) {
            Entry::Occupied(seen) if self.findings[*seen.get()].severity >= severity => {
                let first = &mut self.findings[*seen.get()];
                return Draft { new: None, repeated: (first.severity == severity).then_some(&mut first.deployments) };
            }
            entry => *entry.or_insert(self.findings.len()),
        };
        let file = self.module.files.iter().find(|file| std::sync::Arc::ptr_eq(file.path(), &location.path));
        let address = file
            .and_then(|file| Address::of_block(file.block_at(location.span.start)?))
            .map(|address| address.to_string());
        let finding = Finding { address, ..Finding::new(self.rule.name, severity, location, one_line(message.into())) };
        match self.findings.get_mut(at) {
            Some(milder) => *milder = finding,
            None => self.findings.push(finding),
        }
        Draft { new: self.findings.get_mut(at), repeated: None }
    }
}

/// A name in a message comes from the user, and in JSON it may hold anything.
fn one_line(message: String) -> String {
    if message.contains(char::is_control) { message.replace(char::is_control, " ") } else { message }
}

impl Draft<'_> {
    /// For a finding that lies outside the report's module, or outside the block that it is about.
    pub fn about(mut self, address: &Address) -> Self {
        self.new.iter_mut().for_each(|finding| finding.address = Some(address.to_string()));
        self
    }

    /// For a finding that depends on a call of the module: names the deployment of that call.
    pub fn holds_in(mut self, node: Node<'_>) -> Self {
        let name = &node.instance.graph.deployment.name;
        let names = self.new.as_mut().map(|finding| &mut finding.deployments).or(self.repeated.as_deref_mut());
        if let Some(names) = names.filter(|_| !name.is_empty())
            && let Err(at) = names.binary_search_by(|own| own.as_str().cmp(name))
        {
            names.insert(at, name.to_string());
        }
        self
    }

    /// The next step for the reader.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        if let Some(finding) = &mut self.new {
            finding.help = Some(one_line(text.into()));
        }
        self
    }

    pub fn related(self, location: Location, message: impl Into<String>) -> Self {
        self.all_related([(location, message.into())])
    }

    pub fn all_related(mut self, places: impl IntoIterator<Item = (Location, String)>) -> Self {
        if let Some(finding) = &mut self.new {
            let room = MAX_RELATED.saturating_sub(finding.related.len());
            finding.related.extend(
                places
                    .into_iter()
                    .take(room)
                    .map(|(location, message)| Related { message: one_line(message), location }),
            );
        }
        self
    }

    pub fn repair(mut self, repair: Option<Result<Repair, Refusal>>) -> Self {
        if let Some(finding) = &mut self.new {
            finding.repair = repair.map(Box::new);
        }
        self
    }

    pub fn fix(mut self, write: impl FnOnce() -> Option<Fix>) -> Self {
        if let Some(finding) = &mut self.new {
            finding.fixes.extend(write());
        }
        self
    }
}
