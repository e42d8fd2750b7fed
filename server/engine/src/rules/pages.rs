//! Runs the examples on every rule's page.

use super::rules;
use crate::finding::Severity;
use crate::testing::Project;

/// The `hcl` code blocks under a heading.
fn examples(page: &str, heading: &str) -> Vec<String> {
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default();
    section.split("```hcl\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn rules_are_in_order_and_their_pages_have_the_same_headings() {
    assert!(rules().map(|rule| rule.name).is_sorted());
    for rule in rules() {
        let headings: Vec<_> = rule.page.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert!(rule.page.starts_with(&format!("# {}\n", rule.name)), "{}", rule.name);
        assert_eq!(
            headings,
            ["What it does", "Why it matters", "Example", "Use instead", "Fix safety"],
            "{}",
            rule.name
        );
        assert!(rule.summary().ends_with('.'), "{}", rule.name);
    }
}

#[test]
fn each_example_raises_its_rule_and_its_fixes_settle() {
    for rule in rules().filter(|rule| !rule.judges_only_changes()) {
        let examples = examples(rule.page, "Example");
        assert!(!examples.is_empty(), "{}", rule.name);
        for example in examples {
            let project = Project::new(&example).opt_in(rule.name);
            let findings = project.findings();
            assert!(findings.iter().any(|finding| finding.rule == rule.name), "{}: {findings:#?}", rule.name);
            project.fixed(rule.name);
        }
    }
}

#[test]
fn each_replacement_is_clean() {
    for rule in rules().filter(|rule| !rule.judges_only_changes()) {
        let examples = examples(rule.page, "Use instead");
        assert!(!examples.is_empty(), "{}", rule.name);
        for example in examples {
            let mut findings = Project::new(&example).opt_in(rule.name).findings();
            findings.retain(|finding| finding.rule == rule.name || finding.severity > Severity::Hint);
            assert_eq!(findings, [], "{}", rule.name);
        }
    }
}
