//! A copy of a file, or of other resources, that nothing makes again when the original changes.

use crate::edit::Patch;
use crate::finding::Fix;
use crate::model::Decl;
use crate::planner::supposed::Written;
use crate::providers::hazards::Snapshot;
use crate::rules::{Context, Report};
use crate::syntax::Attr;
use crate::syntax::expr::ExprKind;

pub(super) fn check<'a>(context: &Context<'a>, report: &mut Report<'_>, decl: Decl<'a>, row: &Snapshot) {
    let (lifecycle, address) = (decl.lifecycle(), decl.address());
    let is_watched = |name: &String| decl.attr(name).is_some() || lifecycle.ignores(name);
    let has_hash = decl
        .arguments()
        .filter_map(|item| item.attr())
        .any(|it| ["md5", "sha1", "sha256"].iter().any(|hash| it.text().contains(hash)));
    let is_remade = row.trigger_arguments.iter().any(is_watched) || lifecycle.attr("replace_triggered_by").is_some();
    let Some(trigger) = row.trigger_arguments.first().filter(|_| decl.is_intact() && !is_remade && !has_hash) else {
        return;
    };
    let source = row.source_argument.as_ref().map(|name| decl.attr(name).filter(|_| !lifecycle.ignores(name)));
    for node in context.nodes(decl) {
        let (place, message, help) = match source {
            None => (
                decl.location(),
                format!("`{address}` is made only once, so later changes to the API never go live"),
                format!("set `{trigger}` to a hash of what it deploys, and add `create_before_destroy`"),
            ),
            // A path that comes from outside may well change with each version of the file.
            Some(Some(file))
                if is_steady(file)
                    && context.tracer.written(node, &Written::plain(file.name(), file)).is_only_files() =>
            {
                (
                    file.location(),
                    format!("a new version of this file is never uploaded, because `{address}` compares only its path"),
                    format!("set `{trigger}` to a hash of the file"),
                )
            }
            Some(_) => continue,
        };
        (report.graded(context.hazard_severity(node), place, message))
            .holds_in(node)
            .help(help)
            .fix(|| add_hash(decl, trigger, row.hash_function.as_ref()?, source??));
    }
}

/// A file that the run itself makes is not there to be hashed while planning.
fn add_hash<'a>(decl: Decl<'a>, trigger: &str, function: &str, file: Attr<'a>) -> Option<Fix> {
    let is_made = file.references().filter_map(|it| decl.module.resolve(it)).any(|(named, _)| named.kind().has_type());
    let is_one_line = !file.text().contains('\n') && file.expr().kind != ExprKind::Null;
    Patch::default()
        .add_argument(decl.block()?, &format!("{trigger} = {function}({})", file.text()))
        .risky(format!("Set {trigger} (uploads the file once more, and it must exist while planning)"))
        .filter(|_| !is_made && is_one_line)
}

/// A name with a version in it changes along with the file. An empty path is no file.
fn is_steady(path: Attr<'_>) -> bool {
    let has_version = |it: &[u8]| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9'] | [b'-' | b'_', b'v', b'0'..=b'9']);
    path.text() != "\"\"" && !path.text().as_bytes().windows(3).any(has_version)
}
