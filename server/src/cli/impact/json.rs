//! Changes as JSON, version 1.

use lifecycle_engine::Cause;
use serde::Serialize;

use super::entries::chains;
use super::outlook::{Gap, Outlook};
use super::verdict::verdict;
use crate::cli::format::json::{Diagnostic, diagnostics};
use crate::cli::format::to_json;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    verdict: String,
    diagnostics: Vec<Diagnostic<'a>>,
    changes: Vec<Change<'a>>,
    not_analysed: Vec<NotAnalysed<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct NotAnalysed<'a> {
    file: &'a str,
    line: Option<usize>,
    reason: &'a str,
    help: &'a str,
    deployments: &'a [String],
}

#[derive(Serialize)]
struct Change<'a> {
    deployment: &'a str,
    root: &'a str,
    address: &'a str,
    action: &'a str,
    create_first: bool,
    certain: bool,
    down_meanwhile: bool,
    data_loss: Option<Loss<'a>>,
    because: Vec<String>,
    missing: &'a [String],
    file: &'a str,
    line: usize,
    instances: Vec<Instance<'a>>,
    chains: Vec<Vec<Link<'a>>>,
}

#[derive(Serialize)]
struct Loss<'a> {
    kind: &'a str,
    certain: bool,
    accepted: Option<&'a str>,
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
    for (deployed, change) in
        outlook.deployments.iter().flat_map(|it| it.changes.iter().map(move |change| (it, change)))
    {
        let (place, instances) = (outlook.report.place(&change.location), change.instances.iter());
        changes.push(Change {
            deployment: &deployed.name,
            root: &deployed.root,
            address: &change.address,
            action: change.action.name(),
            create_first: change.create_first,
            certain: change.certain,
            down_meanwhile: change.is_down,
            data_loss: change.loss.as_ref().map(|it| Loss {
                kind: &it.noun,
                certain: it.certain,
                accepted: it.accepted.as_deref(),
            }),
            because: chains(change).map(sentence).collect(),
            missing: &change.missing,
            file: place.file,
            line: place.line,
            instances: instances
                .map(|it| Instance { address: &it.address, action: it.action.name(), certain: it.certain })
                .collect(),
            chains: change.chains.iter().map(|chain| chain.iter().map(link).collect()).collect(),
        });
    }
    let gap = |Gap { file, line, reason, help, deployments }: &'a Gap| NotAnalysed {
        file,
        line: *line,
        reason,
        help,
        deployments,
    };
    // A program that knows only `notes` must not take an incomplete answer for a complete one.
    let as_notes = outlook.gaps.iter().map(|it| format!("`{}`: {}; {}.", it.file, it.reason, it.help));
    to_json(&Document {
        version: 1,
        verdict: verdict(outlook),
        diagnostics: diagnostics(&outlook.report),
        changes,
        not_analysed: outlook.gaps.iter().map(gap).collect(),
        notes: outlook.notes.iter().cloned().chain(as_notes).collect(),
    })
}
