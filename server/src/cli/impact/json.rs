//! Changes as JSON, version 1.

use lifecycle_engine::Cause;
use serde::Serialize;

use super::{Outlook, chains};
use crate::cli::format::json::{Diagnostic, diagnostics};
use crate::cli::format::to_json;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    diagnostics: Vec<Diagnostic<'a>>,
    changes: Vec<Change<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct Change<'a> {
    root: &'a str,
    address: &'a str,
    action: &'a str,
    create_first: bool,
    certain: bool,
    because: Vec<String>,
    file: &'a str,
    line: usize,
    instances: Vec<Instance<'a>>,
    chains: Vec<Vec<Link<'a>>>,
}

#[derive(Serialize)]
struct Instance<'a> {
    address: &'a str,
    action: &'a str,
    certain: bool,
}

#[derive(Serialize)]
struct Link<'a> {
    message: &'a str,
    file: &'a str,
    line: usize,
    column: usize,
}

fn sentence(chain: &[Cause]) -> String {
    chain.iter().map(|cause| cause.message.replace('`', "")).collect::<Vec<_>>().join(", because ")
}

pub(super) fn render<'a>(outlook: &'a Outlook) -> String {
    let link = |cause: &'a Cause| {
        let place = outlook.report.place(&cause.location);
        Link { message: &cause.message, file: place.file, line: place.line, column: place.column }
    };
    let mut changes = Vec::new();
    for (root, change) in outlook.roots.iter().flat_map(|(root, changes)| changes.iter().map(move |it| (root, it))) {
        let (place, instances) = (outlook.report.place(&change.location), change.instances.iter());
        changes.push(Change {
            root,
            address: &change.address,
            action: change.action.name(),
            create_first: change.create_first,
            certain: change.certain,
            because: chains(change).map(sentence).collect(),
            file: place.file,
            line: place.line,
            instances: instances
                .map(|it| Instance { address: &it.address, action: it.action.name(), certain: it.certain })
                .collect(),
            chains: change.chains.iter().map(|chain| chain.iter().map(link).collect()).collect(),
        });
    }
    to_json(&Document { version: 1, diagnostics: diagnostics(&outlook.report), changes, notes: &outlook.notes })
}
