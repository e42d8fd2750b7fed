use crate::finding::Severity;
use crate::model::Address;
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::ExprKind;
use crate::syntax::{Problem, Span};

pub(crate) const RULE: Rule = Rule::new("syntax", Severity::Error, include_str!("syntax.md"), check);

/// Binary data or prose would otherwise give one for every line.
const MAX_PER_FILE: usize = 200;

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for file in context.files {
        for (span, problem) in file.problems().filter(|(_, problem)| !problem.is_limit()).take(MAX_PER_FILE) {
            let harmless = *problem == Problem::NotUtf8 { only_in_comments: true };
            report.graded(
                if harmless { Severity::Warning } else { Severity::Error },
                file.locate(span),
                problem.to_string(),
            );
            // The real tools read such a heredoc to the end of the file, and put their error there.
            if *problem == Problem::UnclosedHeredoc {
                let end = Span::at(file.text().trim_end().len());
                report
                    .at(file.locate(end), "the file ends inside a heredoc")
                    .related(file.locate(span), "it starts here");
            }
        }
    }
    for block in context.blocks().filter(|&block| Address::of_block(block).is_some_and(|address| !address.is_valid())) {
        report.at(block.header(), "a name starts with a letter or `_`, and holds only letters, digits, `_` and `-`");
    }
    for attr in context.lifecycles.iter().flat_map(|hosted| hosted.block.attrs()) {
        if !attr.is_broken() && !attr.file.is_json() && attr.expr().kind == ExprKind::Unparsed {
            let message = format!("the value of `{}` was not analysed; its references still count", attr.name());
            report.graded(Severity::Hint, attr.key(), message);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn a_name_that_no_reference_can_spell_never_reaches_a_fix() {
        let project = Project::new(
            "resource \"aws_instance\" \"a+b\" {\n  count = 3\n  lifecycle { create_before_destroy = true }\n}\n\
             resource \"a_b\" \"é-1\" {\n  lifecycle { replace_triggered_by = [aws_instance.ab] }\n}\n",
        );
        let marks = [
            "error syntax: resource \"aws_instance\" \"a+b\"",
            "hint cbd-health-gate: create_before_destroy = true",
            "error undeclared-reference: aws_instance.ab",
        ];
        assert_eq!(project.marks(), marks);
        assert!(project.findings().iter().all(|finding| finding.fixes.is_empty()));
    }
}
