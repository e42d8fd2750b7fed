use crate::edit::Patch;
use crate::eval::{Value, constant};
use crate::finding::{Fix, Severity};
use crate::model::{Decl, Fit};
use crate::providers::facts::Stateful;
use crate::rules::{Context, Report, Rule};
use crate::syntax::quote;

pub(crate) const RULE: Rule =
    Rule::new("unprotected-stateful", Severity::Warning, include_str!("unprotected_stateful.md"), check).opt_in();

const KEY: &str = "prevent_destroy";

/// The provider's own deletion protection.
#[derive(Clone, Copy)]
struct Switch<'a> {
    argument: &'a str,
    protecting: &'a str,
    on_by_default: bool,
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, stateful) in context.resources().filter_map(|(decl, known)| Some((decl, known.stateful()?))) {
        let switch = Switch::of(stateful);
        let lifecycle = decl.lifecycle();
        let may_prevent = lifecycle.attr(KEY).is_some() && lifecycle.constant(KEY) != Some(false);
        if !decl.is_intact() || may_prevent || switch.is_some_and(|switch| switch.may_be_on(decl)) {
            continue;
        }
        let other_way = switch.map(|switch| format!(" or `{}`", switch.setting())).unwrap_or_default();
        let message = format!("`{}` holds data, and nothing stops a plan from destroying it", decl.address());
        let title = format!("Set {KEY} (a plan that destroys or replaces the resource then fails)");
        report
            .at(decl.location(), message)
            .help(format!("set `{KEY} = true`{other_way}"))
            .fix(|| Patch::default().switch_on(decl, KEY).risky(title))
            .fix(|| switch.filter(|_| context.fit(decl) == Fit::Exact)?.fix(decl));
    }
}

impl<'a> Switch<'a> {
    fn of(stateful: &'a Stateful) -> Option<Self> {
        let protecting = stateful.protecting_value.as_deref().unwrap_or("true");
        let argument = stateful.protection_argument.as_deref()?;
        Some(Self { argument, protecting, on_by_default: stateful.protected_by_default })
    }

    /// A value that is not constant counts, since it is the caller's choice.
    fn may_be_on(self, decl: Decl<'_>) -> bool {
        let Some(attr) = decl.written_at(self.argument).first().and_then(|item| item.attr()) else {
            return self.on_by_default;
        };
        match constant(attr.expr()) {
            Ok(Value::Null) => self.on_by_default,
            Ok(Value::Bool(value)) => value.to_string() == self.protecting,
            Ok(Value::String(value)) => *value == *self.protecting,
            _ => true,
        }
    }

    fn value(self) -> String {
        if matches!(self.protecting, "true" | "false") { self.protecting.to_owned() } else { quote(self.protecting) }
    }

    fn setting(self) -> String {
        format!("{} = {}", self.argument, self.value())
    }

    fn fix(self, decl: Decl<'_>) -> Option<Fix> {
        let mut patch = Patch::default();
        match decl.attr(self.argument) {
            Some(attr) => patch.replace(attr.file, attr.value_span(), &self.value()),
            None if self.argument.contains('.') => return None,
            None => patch.add_argument(decl.block()?, &self.setting()),
        };
        patch.risky(format!("Set {} (changes the resource on the next apply)", self.setting()))
    }
}

#[cfg(test)]
mod tests {
    use crate::apply_edits;
    use crate::testing::Project;

    const RULE: &str = "unprotected-stateful";

    fn resource(type_name: &str, body: &str) -> String {
        format!("variable \"on\" {{}}\nresource \"{type_name}\" \"main\" {{\n{body}}}\n")
    }

    fn is_reported(type_name: &str, body: &str) -> bool {
        Project::new(&resource(type_name, body)).opt_in(RULE).findings().iter().any(|finding| finding.rule == RULE)
    }

    #[test]
    fn it_is_off_by_default() {
        assert_eq!(Project::new(&resource("aws_s3_bucket", "")).marks(), [""; 0]);
    }

    #[test]
    fn a_stateful_type_needs_one_protection() {
        for (type_name, body, expected) in [
            ("aws_db_instance", "", true),
            ("aws_db_instance", "  deletion_protection = \"false\"\n", true),
            ("aws_db_instance", "  deletion_protection = null\n", true),
            ("aws_db_instance", "  lifecycle { prevent_destroy = false }\n", true),
            ("aws_db_instance", "  lifecycle { prevent_destroy = true }\n", false),
            ("aws_db_instance", "  deletion_protection = true\n", false),
            ("aws_db_instance", "  deletion_protection = var.on\n", false),
            ("aws_db_instance", "  broken = (\n", false),
            ("aws_cognito_user_pool", "  deletion_protection = \"INACTIVE\"\n", true),
            ("aws_cognito_user_pool", "  deletion_protection = \"ACTIVE\"\n", false),
            ("google_sql_database_instance", "", false),
            ("google_sql_database_instance", "  deletion_protection = false\n", true),
            ("aws_iam_role", "", false),
        ] {
            assert_eq!(is_reported(type_name, body), expected, "{type_name}: {body}");
        }
    }

    #[test]
    fn either_protection_can_be_written() {
        let pool = |body| resource("aws_cognito_user_pool", body);
        let text = pool("  name = \"users\"\n");
        let fixes = Project::new(&text).opt_in(RULE).finding(RULE).fixes;
        let fixed: Vec<_> = fixes
            .iter()
            .map(|fix| {
                (
                    fix.safe,
                    apply_edits(&crate::SourceFile::new(&fixes[0].edits[0].location.path, text.clone()), &fix.edits),
                )
            })
            .collect();
        let prevented = pool("  name = \"users\"\n\n  lifecycle {\n    prevent_destroy = true\n  }\n");
        let protected = pool("  name                = \"users\"\n  deletion_protection = \"ACTIVE\"\n");
        assert_eq!(fixed, [(false, prevented), (false, protected)]);
    }
}
