//! Changes as a comment for a pull request. The user's names stay text in it.

use lifecycle_engine::{Change, Location};

use super::{Outlook, chains, instance_lines, predicate};
use crate::cli::terminal::{count, printable};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;

pub(super) fn render(outlook: &Outlook) -> String {
    let findings = outlook.report.findings().iter().map(|finding| {
        let (severity, place) = (finding.severity.name(), place(outlook, &finding.location));
        format!("- **{severity}** `{}` at {place}: {}\n", finding.rule, prose(&finding.message))
    });
    let mut sections: Vec<(String, Vec<String>)> = vec![
        ("Findings".to_owned(), findings.collect()),
        ("Notes".to_owned(), outlook.notes.iter().map(|note| format!("- {}\n", prose(note))).collect()),
    ];
    // What is lost comes first in all roots, so that it is the last to be cut off.
    for (is_destructive, title) in [(true, "Replaced or destroyed"), (false, "Updated or created")] {
        for (root, changes) in &outlook.roots {
            let title = if root == "." { title.to_owned() } else { format!("{title} in {}", code(root)) };
            let changes = changes.iter().filter(|change| change.action.is_destructive() == is_destructive);
            sections.push((title, changes.map(|change| item(outlook, change)).collect()));
        }
    }
    let (mut text, mut left_out) = (format!("### Impact: {}\n", outlook.totals()), 0);
    for (title, items) in sections {
        for (number, item) in items.iter().enumerate() {
            let heading = if number == 0 { format!("\n#### {title}\n\n") } else { String::new() };
            match left_out == 0 && text.len() + heading.len() + item.len() <= MAX_BYTES {
                true => text.extend([heading.as_str(), item]),
                false => left_out += 1,
            }
        }
    }
    if left_out > 0 {
        text += &format!("\nThere is no room for {}; the text format has them all.\n", count(left_out, "more item"));
    }
    text
}

fn item(outlook: &Outlook, change: &Change) -> String {
    let predicate =
        if change.action.is_destructive() { format!("**{}**", predicate(change)) } else { predicate(change) };
    let chains = chains(change).map(|chain| {
        let causes = chain.iter().map(|cause| prose(&cause.message)).collect::<Vec<_>>().join(", because ");
        chain.last().map_or_else(String::new, |edit| format!("{causes} ({})", place(outlook, &edit.location)))
    });
    let details = instance_lines(change).into_iter().map(|line| prose(&line)).chain(chains);
    format!(
        "- {} {predicate}\n{}",
        code(&change.address),
        details.map(|line| format!("  - {line}\n")).collect::<String>()
    )
}

fn place(outlook: &Outlook, location: &Location) -> String {
    let place = outlook.report.place(location);
    code(&format!("{}:{}", place.file, place.line))
}

/// A code span that nothing in `text` can end.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}

/// A message with names in backticks. A name may hold backticks itself, so what seems to lie between names is checked.
fn prose(message: &str) -> String {
    let parts: Vec<_> = message.split('`').collect();
    let is_plain = |part: &&str| {
        part.chars().all(|c| c.is_ascii_alphanumeric() || " ,.;:()'-".contains(c)) && !part.contains("www.")
    };
    let is_sound = parts.len() % 2 == 1 && parts.iter().step_by(2).all(is_plain) && !message.contains("``");
    if is_sound { printable(message).into_owned() } else { code(message) }
}
