use crate::edit::Patch;
use crate::eval::{NotConstant, constant_bool};
use crate::finding::{Fix, Severity};
use crate::model::Since;
use crate::model::keys::FLAG;
use crate::rules::{Context, Report, Rule};
use crate::syntax::Attr;

pub(crate) const RULE: Rule =
    Rule::new("non-constant-flag", Severity::Error, include_str!("non_constant_flag.md"), check);

const DYNAMIC_PREVENT_DESTROY: Since = Since::opentofu(12);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let written = [FLAG, "prevent_destroy", "destroy"].into_iter().flat_map(|key| context.written(key));
    for attr in written.filter_map(|(_, item)| item.attr()) {
        let (name, place) = (attr.name(), attr.file.locate(attr.value_span()));
        let is_interpolated_json = attr.file.is_json() && attr.text().contains("${");
        let what = match constant_bool(attr.expr()) {
            Ok(_) | Err(NotConstant::Undecided) => continue,
            Err(NotConstant::Reference(_)) if attr.references().all(|reference| !reference.steps.is_empty()) => {
                "a reference"
            }
            Err(NotConstant::Call(_)) => "a function call",
            Err(_) if is_interpolated_json => "an interpolation",
            Err(_) => {
                report.at(place, format!("`{name}` must be `true` or `false`")).fix(|| respell(attr));
                continue;
            }
        };
        let tool = context.tool;
        if name != "prevent_destroy" {
            let message = format!("`{name}` is read before any value is known, so it cannot hold {what}");
            report.at(place, message).help("to choose, write two resources with opposite `count`");
        } else if !tool.may_have(DYNAMIC_PREVENT_DESTROY) {
            let lack = tool.explain_lack(DYNAMIC_PREVENT_DESTROY);
            report.at(place, format!("`{name}` must be a constant: {what} in it {lack}"));
        } else if tool.may_lack(DYNAMIC_PREVENT_DESTROY) {
            let message =
                format!("{what} in `{name}` needs {DYNAMIC_PREVENT_DESTROY}; Terraform and older releases refuse it");
            report.graded(Severity::Hint, place, message);
        }
    }
}

fn respell(attr: Attr<'_>) -> Option<Fix> {
    let value = match attr.text().trim_matches('"').to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => "true",
        "false" | "no" | "off" | "0" => "false",
        _ => return None,
    };
    Patch::default().replace_part(attr, attr.expr(), value).safe(format!("Change to {value}"))
}

#[cfg(test)]
mod tests {
    use crate::Dialect;
    use crate::testing::Project;

    fn with(setting: &str) -> Project {
        Project::new(&format!("variable \"v\" {{}}\nresource \"a_b\" \"c\" {{\n  lifecycle {{ {setting} }}\n}}\n"))
    }

    #[test]
    fn a_variable_in_prevent_destroy_depends_on_the_tool() {
        let project = with("prevent_destroy = var.v");
        assert_eq!(project.marks(), ["hint non-constant-flag: var.v"]);
        assert_eq!(project.clone().tool(Dialect::OpenTofu, "1.12.0").marks(), [""; 0]);
        assert_eq!(project.clone().tool(Dialect::OpenTofu, "1.11.5").marks(), ["error non-constant-flag: var.v"]);
        assert_eq!(project.tool(Dialect::Terraform, "").marks(), ["error non-constant-flag: var.v"]);
    }

    #[test]
    fn other_spellings_of_a_bool_are_corrected() {
        for (written, meant) in [("True", "true"), ("\"FALSE\"", "false"), ("1", "true"), ("\"no\"", "false")] {
            let fixed = with(&format!("prevent_destroy = {written}")).fixed("non-constant-flag");
            assert_eq!(fixed.text(), with(&format!("prevent_destroy = {meant}")).text());
        }
    }
}
