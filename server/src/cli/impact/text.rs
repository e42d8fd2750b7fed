//! The report for a terminal, with the signs that a plan uses.

use annotate_snippets::renderer::Style;
use lifecycle_engine::{Action, Cause, Severity};

use super::entries::{Affected, Entries, Entry, Harm, chains};
use super::outlook::{Gap, Outlook};
use super::tally::rows;
use super::verdict::verdict;
use super::words::{HOW_TO_ACCEPT, aside, by_type, cause, fitting, instance_lines, predicate, within};
use crate::cli::format::{link, text::in_full};
use crate::cli::terminal::{has_colour, listed, paint, printable, style};

/// What does not fit in this much of a list is counted.
const LIST_BYTES: usize = 2000;
const NAMED_DEPLOYMENTS: usize = 8;

struct Page<'o> {
    outlook: &'o Outlook<'o>,
    colour: bool,
    /// Nothing is folded.
    verbose: bool,
}

pub(super) fn render(outlook: &Outlook, verbose: bool) -> String {
    let (page, entries) = (Page { outlook, colour: has_colour(), verbose }, Entries::of(outlook));
    let findings = |severity| outlook.findings(severity).map(|it| in_full(&outlook.report, it, page.colour)).collect();
    let section = |harm: Harm| page.section(harm.title(), entries.with(harm).iter().map(|it| page.entry(it)).collect());
    let has_loss = outlook.changes().any(|(_, change)| Harm::of(change) <= Harm::PossibleLoss);
    let text: String = [
        page.heading(),
        findings(Severity::Error),
        section(Harm::Loss),
        section(Harm::PossibleLoss),
        if has_loss { format!("{HOW_TO_ACCEPT}\n\n") } else { String::new() },
        section(Harm::AcceptedLoss),
        section(Harm::Deletion),
        findings(Severity::Warning),
        findings(Severity::Hint),
        page.section("Not analysed", outlook.gaps.iter().map(gap).collect()),
        section(Harm::PossibleDeletion),
        page.section(Harm::None.title(), page.list(&entries.harmless, "")),
        outlook.notes.iter().map(|note| format!("note: {}\n", printable(note))).collect(),
    ]
    .concat();
    format!("{}\n", text.trim_end())
}

fn gap(gap: &Gap) -> String {
    let deployments = within(&Vec::from_iter(gap.deployments.iter().map(String::as_str)));
    let line = format!("{}{deployments}: {}", gap.place(), gap.reason);
    format!("  ? {}\n    help: {}\n", printable(&line), printable(&gap.help))
}

impl Page<'_> {
    fn heading(&self) -> String {
        let mut text = paint(&printable(&verdict(self.outlook)), Style::new().bold(), self.colour) + "\n";
        let most = if self.verbose { usize::MAX } else { NAMED_DEPLOYMENTS };
        for (tally, names) in rows(self.outlook).into_iter().filter(|_| self.outlook.deployments.len() > 1) {
            let names = listed(names.into_iter().map(str::to_owned), most);
            text += &format!("  {}: {}\n", printable(&names), tally.describe());
        }
        text + "\n"
    }

    fn section(&self, title: &str, body: String) -> String {
        match body.is_empty() {
            true => body,
            false => {
                format!("{}\n{}\n\n", paint(&format!("{title}:"), Style::new().bold(), self.colour), body.trim_end())
            }
        }
    }

    fn entry(&self, entry: &Entry) -> String {
        let with_it = if entry.others.is_empty() { "" } else { "    with it:\n" };
        format!("{}{with_it}{}\n", self.in_full(&entry.lead, ""), self.list(&entry.others, "    "))
    }

    fn list(&self, all: &[Affected], indent: &str) -> String {
        if self.verbose {
            return all.iter().map(|it| self.in_full(it, indent)).collect();
        }
        let brief = |it: &Affected| {
            // What is listed under an edit has its cause above it.
            let edit = it.chain.last().filter(|_| !it.change.action.is_destructive());
            let why = edit.map_or_else(String::new, |edit| format!(": {}", self.cause(edit)));
            let number = Some(it.change.instances.len()).filter(|&number| number > 1);
            let number = number.map_or_else(String::new, |number| format!(" ({number} instances)"));
            format!("{indent}{}{number}{why}\n{}", self.headline(it), acceptance(it, indent))
        };
        let lines = fitting(all.iter().map(brief), LIST_BYTES);
        match &all[lines.len()..] {
            [] => lines.concat(),
            rest => format!("{}{indent}    and {} (--verbose lists them)\n", lines.concat(), printable(&by_type(rest))),
        }
    }

    fn headline(&self, Affected { change, deployments, .. }: &Affected) -> String {
        let (sign, severity) = match (change.action, change.create_first) {
            (Action::Replace, true) => ("+/-", Severity::Error),
            (Action::Replace, false) => ("-/+", Severity::Error),
            (Action::Destroy, _) => ("  -", Severity::Error),
            (Action::Update, _) => ("  ~", Severity::Warning),
            (Action::Create, _) => ("  +", Severity::Hint),
        };
        let place = if self.outlook.deployments.len() > 1 { aside(deployments) } else { String::new() };
        let loss = match Harm::of(change) {
            Harm::Loss => "; its data is lost",
            Harm::PossibleLoss => "; its data may be lost",
            _ => "",
        };
        let line = format!("{} {}{place}{loss}", change.address, predicate(change));
        format!("{} {}", paint(sign, style(severity), self.colour), printable(&line))
    }

    fn in_full(&self, affected: &Affected, indent: &str) -> String {
        let mut text = format!("{indent}{}\n{}", self.headline(affected), acceptance(affected, indent));
        text.extend(instance_lines(affected.change).iter().map(|line| format!("{indent}    {}\n", printable(line))));
        let mut previous: &[Cause] = &[];
        for chain in chains(affected.change) {
            // A chain goes on from where it parts from the one before.
            let shared = chain.iter().zip(previous).take_while(|(own, other)| own == other).count();
            for (step, cause) in chain.iter().enumerate().skip(shared) {
                let lead = match step {
                    0 => "",
                    _ if step == shared => "  and because ",
                    _ => "  because ",
                };
                text += &format!("{indent}    {lead}{}\n", self.cause(cause));
            }
            previous = chain;
        }
        text.extend(affected.change.missing.iter().map(|line| format!("{indent}    help: {}\n", printable(line))));
        text
    }

    fn cause(&self, it: &Cause) -> String {
        format!("{} ({})", printable(&cause(self.outlook, it)), link(&self.outlook.report.place(&it.location)))
    }
}

fn acceptance(affected: &Affected, indent: &str) -> String {
    let reason = affected.change.loss.as_ref().and_then(|loss| loss.accepted.as_ref());
    reason.map_or_else(String::new, |reason| format!("{indent}    the loss is accepted: {}\n", printable(reason)))
}
