//! The report as a comment on a pull request.

use std::collections::{BTreeMap, BTreeSet};

use lifecycle_engine::{Action, Cause, Finding, Severity};

use super::entries::{Affected, Entries, Entry, Harm, chains};
use super::markup::{cell, code, prose};
use super::outlook::{Gap, Outlook};
use super::tally::{Tally, rows};
use super::verdict::verdict;
use super::words::{HOW_TO_ACCEPT, aside, by_type, cause, fitting, instance_lines, predicate, within};
use crate::cli::terminal::{count, listed};

/// GitHub refuses a comment of more than 65,536 characters, and nobody reads a third of that.
const MAX_BYTES: usize = 20_000;
/// Of the names on one line, those past this are counted. Losses of data get twice as much.
const LINE_BYTES: usize = 300;
/// The causes, other edits and places that one item names.
const NAMED: usize = 3;

/// How many items of a section are shown, and how many more are folded. The rest are counted.
#[derive(Clone, Copy)]
struct Room {
    open: usize,
    folded: usize,
}

const ROOMS: [Room; 3] = [Room { open: 8, folded: 60 }, Room { open: 4, folded: 15 }, Room { open: 2, folded: 4 }];
const LEAST_ROOM: Room = Room { open: 1, folded: 1 };

struct Page<'o> {
    outlook: &'o Outlook<'o>,
    room: Room,
}

pub(super) fn render(outlook: &Outlook) -> String {
    let entries = Entries::of(outlook);
    let within = |room| Page { outlook, room }.render(&entries);
    ROOMS.into_iter().map(within).find(|text| text.len() <= MAX_BYTES).unwrap_or_else(|| within(LEAST_ROOM))
}

impl Page<'_> {
    fn render(&self, entries: &Entries) -> String {
        let has_loss = self.outlook.changes().any(|(_, change)| Harm::of(change) <= Harm::PossibleLoss);
        let notes = &self.outlook.notes;
        let parts = [
            format!("### {}\n", prose(&verdict(self.outlook))),
            self.table(),
            self.findings(Severity::Error, "Error"),
            self.entries(entries.with(Harm::Loss)),
            self.entries(entries.with(Harm::PossibleLoss)),
            if has_loss { format!("{HOW_TO_ACCEPT}\n") } else { String::new() },
            self.entries(entries.with(Harm::AcceptedLoss)),
            self.entries(entries.with(Harm::Deletion)),
            self.findings(Severity::Warning, "Warning"),
            self.findings(Severity::Hint, "Hint"),
            self.gaps(),
            self.entries(entries.with(Harm::PossibleDeletion)),
            self.harmless(&entries.harmless),
            self.section(
                notes,
                "note",
                |it| format!("**Note:** {}\n", prose(it)),
                |it| prose(it),
                |it| count(it.len(), "other"),
            ),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// The first items in full, and the others folded.
    fn section<T>(
        &self,
        items: &[T],
        noun: &str,
        in_full: impl Fn(&T) -> String,
        brief: impl Fn(&T) -> String,
        counted: impl Fn(&[T]) -> String,
    ) -> String {
        let (open, rest) = items.split_at(items.len().min(self.room.open));
        let summary = count(rest.len(), &format!("more {noun}"));
        let folded = (!rest.is_empty()).then(|| self.folded(&summary, rest, brief, counted));
        open.iter().map(in_full).chain(folded).collect::<Vec<_>>().join("\n")
    }

    fn folded<T>(
        &self,
        summary: &str,
        items: &[T],
        brief: impl Fn(&T) -> String,
        counted: impl Fn(&[T]) -> String,
    ) -> String {
        let (named, rest) = items.split_at(items.len().min(self.room.folded));
        let lines = named.iter().map(brief).chain((!rest.is_empty()).then(|| format!("and {}", counted(rest))));
        format!("<details><summary>{summary}</summary>\n\n{}\n</details>\n", bullets(lines))
    }

    fn table(&self) -> String {
        let rows = rows(self.outlook);
        let row = |(tally, names): &(Tally, Vec<&str>)| {
            let range = |action| match (tally.get(action, true), tally.get(action, false)) {
                (certain, 0) => certain.to_string(),
                (certain, possible) => format!("{certain} to {}", certain + possible),
            };
            let [replace, destroy] = [Action::Replace, Action::Destroy].map(|action| tally.get(action, true));
            let may = tally.get(Action::Replace, false) + tally.get(Action::Destroy, false);
            let mut shown = fitting(names.iter().map(|name| code(name)), LINE_BYTES);
            shown.extend(Some(names.len() - shown.len()).filter(|&more| more > 0).map(|more| format!("{more} more")));
            let (create, update) = (range(Action::Create), range(Action::Update));
            format!("| {} | {replace} | {destroy} | {create} | {update} | {may} |\n", cell(&shown.join(", ")))
        };
        let (shown, rest) = rows.split_at(rows.len().min(self.room.open));
        let head =
            "| Deployment | Replace | Destroy | Create | Update | May be replaced |\n|---|--:|--:|--:|--:|--:|\n";
        let more = match rest.iter().map(|(_, names)| names.len()).sum() {
            0 => String::new(),
            more => format!("| and {more} more | | | | | |\n"),
        };
        if rows.is_empty() {
            String::new()
        } else {
            head.to_owned() + &shown.iter().map(row).collect::<String>() + &more
        }
    }

    fn findings(&self, severity: Severity, label: &str) -> String {
        let headline = |it: &&Finding| {
            let deployments = within(&Vec::from_iter(it.deployments.iter().map(String::as_str)));
            let place = code(&self.outlook.line_of(&it.location));
            format!("{} ({place}{}, `{}`)", prose(&it.message), prose(&deployments), it.rule)
        };
        let in_full = |it: &&Finding| {
            let origin = it
                .related
                .last()
                .map(|it| format!("{}: {}", code(&self.outlook.line_of(&it.location)), prose(&it.message)));
            let help = it.help.as_ref().map(|help| format!("Help: {}", prose(help)));
            format!("**{label}:** {}\n{}", headline(it), bullets(origin.into_iter().chain(help)))
        };
        let findings: Vec<_> = self.outlook.findings(severity).collect();
        self.section(&findings, severity.name(), in_full, headline, |rest| count(rest.len(), "other"))
    }

    /// Edits with the same reason share an item.
    fn gaps(&self) -> String {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        self.outlook.gaps.iter().for_each(|gap| alike.entry((&gap.reason, &gap.help)).or_default().push(gap));
        let mut groups = Vec::from_iter(alike.into_values());
        groups.sort_by_key(|gaps| (&gaps[0].file, gaps[0].line));
        let headline = |gaps: &Vec<&Gap>| {
            let places = fitting(gaps.iter().map(|gap| code(&gap.place())), LINE_BYTES).len();
            let deployments: BTreeSet<_> = gaps.iter().flat_map(|gap| &gap.deployments).map(String::as_str).collect();
            let deployments = prose(&within(&Vec::from_iter(deployments)));
            format!(
                "{}{deployments}: {}",
                listed(gaps.iter().map(|gap| code(&gap.place())), places),
                prose(&gaps[0].reason)
            )
        };
        let in_full =
            |gaps: &Vec<&Gap>| format!("**Not analysed:** {}\n- Help: {}\n", headline(gaps), prose(&gaps[0].help));
        self.section(&groups, "gap", in_full, headline, |rest| count(rest.iter().map(Vec::len).sum(), "other edit"))
    }

    fn entries(&self, entries: &[Entry]) -> String {
        let brief = |entry: &Entry| {
            let others =
                if entry.others.is_empty() { String::new() } else { format!(", with {} more", entry.others.len()) };
            let edit = entry
                .lead
                .chain
                .last()
                .map(|edit| format!(", because of {}", code(&self.outlook.line_of(&edit.location))));
            format!("{}{others}{}", headline(&entry.lead), edit.unwrap_or_default())
        };
        let counted = |rest: &[Entry]| prose(&by_type(rest.iter().flat_map(Entry::all)));
        self.section(entries, "such edit", |entry| self.entry(entry), brief, counted)
    }

    fn entry(&self, entry: &Entry) -> String {
        let Entry { lead, others } = entry;
        let label = match (Harm::of(lead.change), lead.change.action) {
            (Harm::Deletion, Action::Replace) => "Replacement",
            (Harm::Deletion, _) => "Destruction",
            (Harm::PossibleDeletion, _) => "Possible",
            (harm, _) => harm.title(),
        };
        let mut own: Vec<_> = chains(lead.change).collect();
        own.sort_by_key(|chain| !chain.starts_with(lead.chain));
        own.truncate(NAMED);
        let mut lines = Vec::from_iter(accepted(lead).map(|reason| format!("Accepted: {}", prose(reason))));
        lines.extend(instance_lines(lead.change).iter().map(|line| prose(line)));
        lines.extend(own.iter().filter_map(|chain| self.story(chain)));
        lines.extend(lead.change.missing.iter().map(|line| format!("To be sure: {}", prose(line))));

        let mut groups = BTreeMap::<_, Vec<_>>::new();
        others.iter().for_each(|it| groups.entry(fate(it)).or_default().push(it));
        for ((harm, _, fate), all) in groups {
            let name = |it: &&Affected| {
                let place = if it.deployments == lead.deployments { String::new() } else { within(&it.deployments) };
                let reason = accepted(it).map(|reason| format!(" (accepted: {})", prose(reason)));
                format!("{}{}{}", deleted_name(it), prose(&place), reason.unwrap_or_default())
            };
            let names = fitting(all.iter().map(name), if harm < Harm::Deletion { 2 * LINE_BYTES } else { LINE_BYTES });
            let rest = &all[names.len()..];
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!("; also {}", prose(&by_type(rest.iter().copied())))
            };
            lines.push(format!("{fate}: {}{more}", names.join(", ")));
        }

        let mut seen: BTreeSet<_> = own.iter().chain([&lead.chain]).map(|chain| self.outlook.edit_of(chain)).collect();
        let further =
            entry.all().flat_map(|it| chains(it.change)).filter(|chain| seen.insert(self.outlook.edit_of(chain)));
        let further: Vec<_> =
            further.filter_map(|chain| Some(code(&self.outlook.line_of(&chain.last()?.location)))).collect();
        lines.extend((!further.is_empty()).then(|| format!("Further causes: {}", listed(further, NAMED))));
        format!("**{label}:** {}\n{}", headline(lead), bullets(lines))
    }

    /// The edit, and what it does to the resource in the end.
    fn story(&self, chain: &[Cause]) -> Option<String> {
        let (edit, place) = (chain.last()?, |it: &Cause| code(&self.outlook.line_of(&it.location)));
        let effect =
            chain.first().filter(|_| chain.len() > 1).map(|it| format!(", so {} ({})", prose(&it.message), place(it)));
        Some(format!("{}: {}{}", place(edit), prose(&cause(self.outlook, edit)), effect.unwrap_or_default()))
    }

    fn harmless(&self, all: &[Affected]) -> String {
        let tally = Tally::of(all.iter().flat_map(|it| it.deployments.iter().map(|_| it.change)));
        let kinds = [(Action::Update, "update"), (Action::Create, "creation")];
        let numbers = kinds.map(|(action, noun)| (tally.get(action, true) + tally.get(action, false), noun));
        let summary = listed(numbers.into_iter().filter(|it| it.0 > 0).map(|(number, noun)| count(number, noun)), 2);
        let brief = |it: &Affected| {
            let edit =
                it.chain.last().map(|edit| format!(", because of {}", code(&self.outlook.line_of(&edit.location))));
            headline(it) + &edit.unwrap_or_default()
        };
        if all.is_empty() { String::new() } else { self.folded(&summary, all, brief, |rest| prose(&by_type(rest))) }
    }
}

fn bullets(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("- {line}\n")).collect()
}

fn headline(Affected { change, deployments, .. }: &Affected) -> String {
    format!("{} {}{}", code(&change.address), predicate(change), prose(&aside(deployments)))
}

fn accepted<'o>(affected: &Affected<'o>) -> Option<&'o str> {
    affected.change.loss.as_ref()?.accepted.as_deref()
}

/// The one instance that is deleted, or the block and how many are.
fn deleted_name(Affected { change, .. }: &Affected) -> String {
    match &Vec::from_iter(change.instances.iter().filter(|it| it.action.is_destructive()))[..] {
        [only] => code(&only.address),
        all => format!("{} ({})", code(&change.address), all.len()),
    }
}

/// Where a change comes among the others of its entry, and the label of its line.
fn fate(Affected { change, .. }: &Affected) -> (Harm, bool, &'static str) {
    let (harm, is_down) = (Harm::of(change), change.is_down && change.action == Action::Replace);
    let label = match (harm, change.action) {
        (Harm::Loss, _) => "Data lost with it",
        (Harm::PossibleLoss, _) => "Data that may be lost with it",
        (Harm::AcceptedLoss, _) => "Accepted with it",
        (Harm::Deletion, _) if is_down => "Replaced with it, and down meanwhile",
        (Harm::Deletion, Action::Replace) => "Replaced with it",
        (Harm::Deletion, _) => "Destroyed with it",
        (_, Action::Replace) => "May be replaced with it",
        _ => "May be destroyed with it",
    };
    (harm, !(is_down && harm == Harm::Deletion), label)
}
