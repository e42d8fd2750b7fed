use super::{Context, Report, Rule};
use crate::finding::Severity;
use crate::syntax::expr::ExprKind;
use crate::syntax::{Problem, Span};

pub(super) const RULE: Rule = Rule::new("syntax", Severity::Error, include_str!("syntax.md"), check);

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
    for attr in context.lifecycles.iter().flat_map(|hosted| hosted.block.attrs()) {
        if !attr.is_broken() && !attr.file.is_json() && attr.expr().kind == ExprKind::Unparsed {
            let message = format!("the value of `{}` was not analysed; its references still count", attr.name());
            report.graded(Severity::Hint, attr.key(), message);
        }
    }
}
