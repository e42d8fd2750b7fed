use rustc_hash::FxHashMap;

use crate::edit::Patch;
use crate::edit::text::{line_start, next_line};
use crate::finding::{Finding, Fix, Severity};
use crate::rules::shared::suppression::{Directive, directives, starts_line};
use crate::rules::shared::words::{did_you_mean, suggestion};
use crate::rules::{Context, Report, Rule, rules};
use crate::syntax::{SourceFile, Span};

/// It needs the findings of all other rules, so [`apply`] stands in for its check.
pub(crate) const RULE: Rule =
    Rule::new("unused-suppression", Severity::Hint, include_str!("unused_suppression.md"), |_, _| {});

/// Drops the findings that a comment suppresses, and reports the comments that do nothing.
pub(crate) fn apply(context: &Context<'_>, findings: &mut Vec<Finding>) {
    for file in context.files {
        let directives = directives(file);
        if directives.is_empty() {
            continue;
        }
        let unused = suppress(file, &directives, findings);
        let mut own = Vec::new();
        let mut report = Report::new(&RULE, context.module, &mut own);
        for directive in directives.iter().filter(|directive| directive.rules.is_empty()) {
            let help = "write `lifecycle-ls: ignore[rule]` or `ignore-file[rule]`";
            report.at(file.locate(directive.comment), "this comment suppresses nothing").help(help);
        }
        // While something cannot be read, the finding may only be out of sight.
        let is_sure = context.module.is_complete() && file.problems().next().is_none();
        for (directive, name) in unused {
            let rule = rules().find(|rule| rule.name == &file.text()[name.range()]);
            if !rule.is_some_and(|rule| may_be_needed(context, file, directive, rule, findings)) {
                report_name(context, &mut report, file, (directive, name), is_sure);
            }
        }
        suppress(file, &directives, &mut own);
        findings.extend(own);
    }
}

/// Returns the names that suppressed nothing.
pub(crate) fn suppress<'a>(
    file: &SourceFile,
    directives: &'a [Directive],
    findings: &mut Vec<Finding>,
) -> Vec<(&'a Directive, Span)> {
    let mut starts: FxHashMap<&str, Vec<(usize, usize)>> = FxHashMap::default();
    for (number, finding) in findings.iter().enumerate().filter(|(_, it)| it.location.path == *file.path()) {
        starts.entry(finding.rule).or_default().push((finding.location.span.start as usize, number));
    }
    starts.values_mut().for_each(|starts| starts.sort_unstable());
    let (mut kept, mut unused) = (vec![true; findings.len()], Vec::new());
    for (directive, &name) in directives.iter().flat_map(|it| it.rules.iter().map(move |name| (it, name))) {
        let starts = starts.get(&file.text()[name.range()]).map_or(&[][..], Vec::as_slice);
        let before = |offset: usize| starts.partition_point(|&(start, _)| start < offset);
        match &starts[before(directive.covers.start)..before(directive.covers.end)] {
            [] => unused.push((directive, name)),
            covered => covered.iter().for_each(|&(_, number)| kept[number] = false),
        }
    }
    let mut kept = kept.into_iter();
    findings.retain(|_| kept.next() == Some(true));
    unused
}

fn report_name(
    context: &Context<'_>,
    report: &mut Report<'_>,
    file: &SourceFile,
    (directive, span): (&Directive, Span),
    is_sure: bool,
) {
    let name = &file.text()[span.range()];
    match rules().find(|rule| rule.name == name) {
        None => {
            let near = suggestion(name, rules().map(Rule::name));
            report
                .at(file.locate(span), format!("there is no rule `{name}`{}", did_you_mean(near)))
                .fix(|| Patch::default().replace(file, span, near?).risky(format!("Change to `{}` (a guess)", near?)));
        }
        Some(rule) if is_sure && rule.name != RULE.name && rule.runs_in(context) => {
            let message = format!("there is no `{name}` finding here to suppress");
            report.at(file.locate(span), message).help("remove it").fix(|| removal(file, directive, span));
        }
        Some(_) => {}
    }
}

/// `check` is silent about an unlikely edit, but the comment still counts in `impact` when that edit comes.
/// Where a finding is left in the same block, the comment is only in the wrong place.
fn may_be_needed(
    context: &Context<'_>,
    file: &SourceFile,
    directive: &Directive,
    rule: &Rule,
    left: &[Finding],
) -> bool {
    let Some(concerns) = rule.concerns else { return false };
    let covered: Vec<_> = match directive.covers.end {
        usize::MAX => file.blocks().collect(),
        end => [directive.covers.start, end.saturating_sub(1)]
            .into_iter()
            .filter_map(|at| file.block_at(at as u32))
            .collect(),
    };
    let own = || left.iter().filter(|it| it.rule == rule.name && it.location.path == *file.path());
    if covered.iter().any(|block| own().any(|it| block.span().touches(it.location.span.start))) {
        return false;
    }
    let mut nodes =
        covered.into_iter().filter_map(|block| context.module.declared_by(block)).flat_map(|decl| context.nodes(decl));
    nodes.any(|node| node.is_resource() && concerns(node, node.facts().resource))
}

fn removal(file: &SourceFile, directive: &Directive, name: Span) -> Option<Fix> {
    let (text, names) = (file.text(), &directive.rules);
    let (start, end) = (directive.comment.start as usize, directive.comment.end as usize);
    let span = match names.binary_search(&name).ok()? {
        0 if names.len() > 1 => Span { end: names[1].start, ..name },
        0 if !text[end..next_line(text, end)].trim().is_empty() => {
            Span::new(start, text.len() - text[end..].trim_start().len())
        }
        0 if starts_line(text, start) => Span::new(line_start(text, start), next_line(text, end)),
        0 => Span::new(text[..start].trim_end().len(), end),
        at => Span { start: names[at - 1].end, ..name },
    };
    Patch::default().replace(file, span, "").risky("Remove the suppression (another caller may still need it)")
}

#[cfg(test)]
mod tests;
