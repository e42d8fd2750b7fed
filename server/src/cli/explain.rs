//! `explain`: the rule pages.

use lifecycle_engine::Rule;

use super::args::ExplainArgs;
use super::{Status, terminal};

pub(super) fn run(args: &ExplainArgs) -> anyhow::Result<Status> {
    let mut rules: Vec<_> = lifecycle_engine::rules().collect();
    rules.sort_by_key(|rule| rule.name());
    terminal::print(&match args.rule {
        Some(rule) => rule.page().to_owned(),
        None if args.all => reference(&rules),
        None => list(&rules),
    })?;
    Ok(Status::Passed)
}

fn default_level(rule: &Rule) -> &'static str {
    if rule.is_opt_in() { "off" } else { rule.severity().name() }
}

fn list(rules: &[&Rule]) -> String {
    let width = rules.iter().map(|rule| rule.name().len()).max().unwrap_or_default();
    rules
        .iter()
        .map(|rule| format!("{:width$}  {:7}  {}\n", rule.name(), default_level(rule), rule.summary()))
        .collect()
}

/// The text of `docs/rules.md`.
fn reference(rules: &[&Rule]) -> String {
    let mut text = String::from(
        "<!-- Generated from the rule pages: UPDATE_DOCS=1 cargo test generated_docs -->\n\n# Rules\n\n\
         `lifecycle-ls explain RULE` prints the same pages. A rule reports at its default severity, or lower when it is\n\
         less sure. [Configuration](configuration.md) shows how to change that or to switch a rule on or off.\n\n\
         | Rule | Default | Reports |\n|---|---|---|\n",
    );
    for rule in rules {
        let (name, summary) = (rule.name(), rule.summary().replace('|', "\\|"));
        text += &format!("| [`{name}`](#{name}) | {} | {summary} |\n", default_level(rule));
    }
    rules.iter().fold(text, |text, rule| text + "\n" + &one_level_down(rule.page()))
}

fn one_level_down(page: &str) -> String {
    let mut in_code = false;
    let lower = |line: &str| {
        in_code ^= line.starts_with("```");
        format!("{}{line}\n", if !in_code && line.starts_with('#') { "#" } else { "" })
    };
    page.lines().map(lower).collect()
}
