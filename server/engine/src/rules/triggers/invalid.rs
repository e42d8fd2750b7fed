use super::self_reference::{arguments_at, own_reference};
use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::model::{Decl, Dialect, Kind, Trigger, TriggerFault};
use crate::rules::fixes::remove_entry;
use crate::rules::fixes::trigger_holder::{self, Watched};
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::{Expr, ExprKind};
use crate::syntax::{Attr, Step, parse_expression};

pub(crate) const RULE: Rule = Rule::new("replace-trigger-invalid", Severity::Error, include_str!("invalid.md"), check);

const ADVICE: &str = "put the value in a `terraform_data` and name that";

#[derive(Clone, Copy)]
struct Entry<'a> {
    decl: Decl<'a>,
    list: Attr<'a>,
    expr: &'a Expr,
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, list) in context.arguments("replace_triggered_by") {
        let Some(entries) = list.entries() else {
            not_a_list(context, report, Entry { decl, list, expr: list.expr() });
            continue;
        };
        for expr in entries.iter().filter(|entry| own_reference(decl, list, entry).is_none()) {
            check_entry(context, report, Entry { decl, list, expr });
        }
    }
}

fn not_a_list<'a>(context: &Context<'a>, report: &mut Report<'_>, value: Entry<'a>) {
    let list = value.list;
    if value.expr.kind == ExprKind::Unparsed && !list.file.is_json() {
        return;
    }
    let message = "`replace_triggered_by` is read before any value is known, so it must be a list that is written out";
    report.at(list.locate(value.expr), message).fix(|| match value.expr.traversal() {
        Some(_) => Patch::default()
            .replace(list.file, list.value_span(), &format!("[{}]", list.text()))
            .safe("Put it in a list"),
        None => value.hold(context, Some("it fires whenever this whole value changes")),
    });
}

fn check_entry<'a>(context: &Context<'a>, report: &mut Report<'_>, entry: Entry<'a>) {
    let (list, place) = (entry.list, entry.list.locate(entry.expr));
    let in_force = entry.decl.lifecycle().attr("replace_triggered_by") == Some(list);
    let only_resources = "`replace_triggered_by` takes only managed resources";
    match Trigger::read(list, entry.expr) {
        Err(TriggerFault::Unparsed) if list.file.is_json() => {
            report.at(place, "in JSON, a trigger is a plain address, without `${…}`").fix(|| {
                let inner = list.text_of(entry.expr).strip_prefix("\"${")?.strip_suffix("}\"")?;
                entry.change_to(inner).filter(|_| !inner.contains('\\'))
            });
        }
        Err(TriggerFault::Value(reference)) => {
            report
                .at(place, format!("{only_resources}, and `{reference}` is a value"))
                .help(ADVICE)
                .fix(|| entry.hold(context, None));
        }
        Err(TriggerFault::SeveralResources) => {
            report
                .at(place, "each entry of `replace_triggered_by` names exactly one resource")
                .help("list them apart")
                .fix(|| entry.hold(context, Some("it fires whenever this whole value changes")));
        }
        Err(TriggerFault::NoResource) => {
            report.at(place, format!("{only_resources}, by address and without quotes")).fix(|| {
                match &entry.expr.kind {
                    ExprKind::String(text) => entry.change_to(text),
                    ExprKind::Variable(name) => {
                        let meant = arguments_at(entry.decl, &[Step::Attribute(name.clone())]);
                        meant.first().filter(|_| in_force)?.trigger(context.tool, (list, entry.expr), None)
                    }
                    _ => None,
                }
            });
        }
        Err(TriggerFault::NotAPath) if in_force => {
            let message = "the plan fails on this: a trigger is one plain path, indexed by a literal, `count.index` or `each.key`";
            report.graded(context.plan_severity(entry.decl), place, message).help(ADVICE).fix(|| {
                let inner = entry.expr.unwrapped();
                let is_plain = Trigger::read(list, inner).is_ok();
                if is_plain { entry.change_to(list.text_of(inner)) } else { entry.hold(context, None) }
            });
        }
        Ok(Trigger { target, .. }) if in_force && target.kind == Kind::Data => {
            let message =
                format!("a data source has no planned change, so the plan fails with \"no change found for {target}\"");
            report
                .graded(context.plan_severity(entry.decl), place, message)
                .help(ADVICE)
                .fix(|| entry.hold(context, None));
        }
        Ok(Trigger { target, .. }) if in_force && target.kind == Kind::Ephemeral => {
            let severity = match context.tool.dialect {
                Some(Dialect::Terraform) => context.plan_severity(entry.decl),
                Some(Dialect::OpenTofu) => return,
                None => Severity::Hint,
            };
            let message = format!(
                "Terraform plans no change for an ephemeral resource, and fails with \"no change found for {target}\""
            );
            report
                .graded(severity, place, message)
                .fix(|| remove_entry(list, entry.expr, "nothing triggers the replacement then"));
        }
        _ => {}
    }
}

impl<'a> Entry<'a> {
    fn hold(self, context: &Context<'a>, risk: Option<&str>) -> Option<Fix> {
        let in_force = self.decl.lifecycle().attr("replace_triggered_by") == Some(self.list);
        let watched = Watched::part(self.list, self.expr).filter(|_| in_force)?;
        trigger_holder::fix(context.tool, self.decl, (self.list, self.expr), &watched, risk)
    }

    fn change_to(self, code: &str) -> Option<Fix> {
        parse_expression(code).traversal().filter(|(_, accesses)| !accesses.is_empty())?;
        Patch::default().replace_part(self.list, self.expr, code).safe(format!("Change to {code}"))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const RULE: &str = "replace-trigger-invalid";

    fn triggered_by(value: &str) -> Project {
        let others = "variable \"rev\" {}\nvariable \"token\" { ephemeral = true }\ndata \"x_y\" \"d\" {}\n\
                      resource \"x_y\" \"one\" {}\nresource \"x_y\" \"many\" { count = 2 }\n\
                      resource \"terraform_data\" \"app_rev\" {}\n";
        Project::new(&format!(
            "{others}\nresource \"x_y\" \"app\" {{\n  lifecycle {{\n    replace_triggered_by = {value}\n  }}\n}}\n"
        ))
    }

    #[test]
    fn a_value_is_held_under_a_new_name() {
        for (value, holder, held) in [
            ("[var.rev]", "app_rev_2", "var.rev"),
            ("var.rev", "app_rev_2", "var.rev"),
            ("[\"var.rev\"]", "app_rev_2", "var.rev"),
            ("[data.x_y.d.id]", "app_d", "data.x_y.d.id"),
            ("[x_y.many[*].id]", "app_many", "x_y.many[*].id"),
        ] {
            let fixed = triggered_by(value).fixed(RULE);
            let block = format!("resource \"terraform_data\" \"{holder}\" {{\n  triggers_replace = {held}\n}}\n\n");
            assert_eq!(fixed.text().replace(&block, ""), triggered_by(&format!("[terraform_data.{holder}]")).text());
            assert_eq!(fixed.marks(), [""; 0]);
        }
    }

    #[test]
    fn a_wrapped_address_is_unwrapped() {
        for value in ["x_y.one.id", "[\"x_y.one.id\"]", "[\"${x_y.one.id}\"]", "[(x_y.one.id)]"] {
            assert_eq!(triggered_by(value).fixed(RULE).text(), triggered_by("[x_y.one.id]").text());
        }
    }

    #[test]
    fn an_ephemeral_value_is_never_stored() {
        assert_eq!(triggered_by("[var.token]").finding(RULE).fixes, []);
    }
}
