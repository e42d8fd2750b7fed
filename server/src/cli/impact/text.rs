//! Changes for a terminal, with the signs that a plan uses.

use std::fmt::Write;

use lifecycle_engine::{Action, Cause, Change, Severity};

use super::{Outlook, chains, instance_lines, predicate};
use crate::cli::args::CheckFormat;
use crate::cli::format::{self, link};
use crate::cli::terminal::{has_colour, paint, printable, style};

pub(super) fn render(outlook: &Outlook) -> String {
    let (mut text, colour) = (String::new(), has_colour());
    for (root, changes) in &outlook.roots {
        if outlook.roots.len() > 1 || root != "." {
            let _ = writeln!(text, "{}:\n", printable(root));
        }
        changes.iter().for_each(|change| write_change(&mut text, outlook, change, colour));
    }
    text += &format::render(&outlook.report, CheckFormat::Text);
    text.extend(outlook.notes.iter().map(|note| format!("note: {}\n", printable(note))));
    text
}

fn write_change(text: &mut String, outlook: &Outlook, change: &Change, colour: bool) {
    let (sign, severity) = match (change.action, change.create_first) {
        (Action::Replace, true) => ("+/-", Severity::Error),
        (Action::Replace, false) => ("-/+", Severity::Error),
        (Action::Destroy, _) => ("  -", Severity::Error),
        (Action::Update, _) => ("  ~", Severity::Warning),
        (Action::Create, _) => ("  +", Severity::Hint),
    };
    let _ =
        writeln!(text, "{} {} {}", paint(sign, style(severity), colour), printable(&change.address), predicate(change));
    text.extend(instance_lines(change).iter().map(|line| format!("    {}\n", printable(line))));
    let mut previous: &[Cause] = &[];
    for chain in chains(change) {
        // A chain goes on from where it parts from the one before.
        let shared = chain.iter().zip(previous).take_while(|(own, other)| own == other).count();
        for (step, cause) in chain.iter().enumerate().skip(shared) {
            let lead = match step {
                0 => "",
                _ if step == shared => "  and because ",
                _ => "  because ",
            };
            let _ = writeln!(
                text,
                "    {lead}{} ({})",
                printable(&cause.message),
                link(&outlook.report.place(&cause.location))
            );
        }
        previous = chain;
    }
    text.push('\n');
}
