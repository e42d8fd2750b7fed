use crate::edit::Patch;
use crate::edit::text::has_comment;
use crate::finding::{Fix, Severity};
use crate::model::keys::is_meta;
use crate::model::{Decl, Fit, Ignored, Since, Version};
use crate::rules::fixes::remove_entry;
use crate::rules::shared::schema_path::{Fault, follow, spelt};
use crate::rules::shared::schema_words::explain;
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::{Access, Expr, ExprKind};
use crate::syntax::{Attr, Step, parse_expression};

pub(crate) const RULE: Rule = Rule::new("ignore-changes-invalid", Severity::Error, include_str!("invalid.md"), check);

const WRITE_ALL: &str = "write `ignore_changes = all`";
const WILDCARD_REFUSED: Since = Since { terraform: Some(Version::new(0, 15)), ..Since::ALWAYS };

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for (decl, list) in context.arguments("ignore_changes") {
        let Some(entries) = list.entries() else {
            not_a_list(report, list);
            continue;
        };
        // A list that an override replaces is parsed, but never compared with the schema.
        let in_force = decl.lifecycle().ignore_list() == Some(list);
        for entry in entries {
            match Ignored::read(list, entry).filter(|_| is_path(list, entry)) {
                Some(ignored) if in_force => against_schema(context, report, decl, &ignored),
                None if !is_path(list, entry) => not_a_path(context, report, list, entry),
                _ => {}
            }
        }
    }
}

/// A string is parsed by a stricter grammar, without the older `.0`.
fn is_path(list: Attr<'_>, entry: &Expr) -> bool {
    let is_written = |access: &Access| match access {
        Access::Index(key) => {
            matches!(key.kind, ExprKind::String(_) | ExprKind::Number(0.0..) | ExprKind::Bool(_))
        }
        other => other.step().is_some(),
    };
    let is_static = |expr: &Expr| expr.traversal().is_some_and(|(_, accesses)| accesses.iter().all(is_written));
    let has_old_index = |text: &str| {
        let outside_strings = text.split('"').step_by(2);
        outside_strings
            .flat_map(|code| code.split('.').skip(1))
            .any(|name| name.starts_with(|c: char| c.is_ascii_digit()))
    };
    match entry.as_str() {
        Some(_) if list.file.is_json() => false,
        Some(text) => is_static(&parse_expression(text)) && !has_old_index(text),
        None if list.file.is_json() => {
            is_static(entry) && !has_old_index(&list.text_of(entry).trim_matches('"').replace("\\\"", "\""))
        }
        None => is_static(entry),
    }
}

fn not_a_list(report: &mut Report<'_>, list: Attr<'_>) {
    let (value, place) = (list.expr(), list.file.locate(list.value_span()));
    let is_all = |expr: &Expr| matches!(&expr.kind, ExprKind::Variable(name) | ExprKind::String(name) if name == "all");
    let rewrite = |code: &str, title| {
        Patch::default().replace(list.file, list.value_span(), code).safe(title).filter(|_| !has_comment(list.text()))
    };
    match &value.kind {
        ExprKind::Variable(_) if is_all(value) => {}
        ExprKind::Unparsed if !list.file.is_json() => {}
        _ if is_all(value.unwrapped()) => {
            report
                .at(place, "`all` is a keyword, and no value")
                .help(WRITE_ALL)
                .fix(|| rewrite("all", "Write the keyword all"));
        }
        _ => {
            let message = "`ignore_changes` is read before any value is known, so it must be `all` or a list that is \
                           written out";
            let is_attribute = value
                .path()
                .is_some_and(|(root, _)| !matches!(root.as_str(), "var" | "local" | "module" | "data" | "each"));
            report.at(place, message).fix(|| match value.unwrapped().elements() {
                Some(_) => rewrite(list.text_of(value.unwrapped()), "Remove the parentheses")
                    .filter(|_| !list.text().contains('\n')),
                None => rewrite(&format!("[{}]", list.text()), "Put it in a list").filter(|_| is_attribute),
            });
        }
    }
}

fn not_a_path(context: &Context<'_>, report: &mut Report<'_>, list: Attr<'_>, entry: &Expr) {
    let place = list.locate(entry);
    if list.text_of(entry) == "\"*\"" {
        let severity = if context.tool.may_have(WILDCARD_REFUSED) { Severity::Error } else { Severity::Warning };
        let message = "the `\"*\"` wildcard is no longer accepted";
        report.graded(severity, place, message).help(WRITE_ALL).fix(|| ignore_all(list));
        return;
    }
    let unquoted = entry.as_str().map(|text| parse_expression(text));
    let meant = unquoted.as_ref().unwrap_or(entry).unwrapped();
    let written = meant.traversal().map(|(root, accesses)| {
        let steps: Vec<_> = accesses.iter().map_while(Access::step).collect();
        (steps.len() == accesses.len(), spelt(&[&[Step::Attribute(root.clone())], &steps[..]].concat()))
    });
    let help = "write it out as in `tags[\"Name\"]`, with no splat, variable, call or template";
    report.at(place, "an entry of `ignore_changes` must be a plain path").help(help).fix(|| {
        let (whole, path) = written?;
        let title = format!("Change to {path}{}", if whole { "" } else { " (ignores all of it)" });
        Patch::default().replace_part(list, entry, &path).fix(whole, title)
    });
}

fn ignore_all(list: Attr<'_>) -> Option<Fix> {
    Patch::default()
        .replace_part(list, list.expr(), "all")
        .safe("Write the keyword all")
        .filter(|_| !has_comment(list.text()))
}

fn against_schema<'a>(context: &Context<'a>, report: &mut Report<'_>, decl: Decl<'a>, ignored: &Ignored<'a>) {
    let (path, schema, type_name) = (&ignored.path[..], decl.facts().schema, &decl.address().type_name);
    let misstep = match schema.map(|schema| follow(schema, path)) {
        Some(Ok(_)) => return,
        Some(Err(misstep)) => Some(misstep),
        None => None,
    };
    let severity = if schema.is_some() { context.schema_severity(decl) } else { Severity::Warning };
    let change = |meant: &str, safe: bool| {
        let title = format!("Change to {meant}{}", if safe { "" } else { " (changes what is ignored)" });
        Patch::default().replace_part(ignored.list, ignored.entry, meant).fix(safe, title)
    };
    let names: Vec<_> = path.iter().map(|step| step.name().map_or("", |name| name.as_str())).collect();
    let prefix = match names[..] {
        _ if misstep.as_ref().is_some_and(|misstep| misstep.at > 0) => 0,
        ["self", _, ..] => 1,
        [own_type, own_name, _, ..] if own_type == type_name && own_name == decl.address().name => 2,
        _ => 0,
    };
    let is_first = misstep.as_ref().is_none_or(|misstep| misstep.at == 0);
    let (place, is_sure) = (ignored.location(), severity == Severity::Error);
    match names[..] {
        _ if prefix > 0 && !names[prefix].is_empty() => {
            let meant = spelt(&path[prefix..]);
            let message = "paths in `ignore_changes` start inside the resource";
            report
                .graded(severity, place, message)
                .help(format!("write `{meant}`"))
                .fix(|| change(&meant, true).filter(|_| !meant.starts_with('[')));
        }
        ["all"] if is_first => {
            let message = "`all` is a keyword, not an entry";
            report
                .graded(severity, place, message)
                .help(WRITE_ALL)
                .fix(|| ignore_all(ignored.list).filter(|_| schema.is_some()));
        }
        ["var" | "local" | "module", _, ..] if is_first => {
            let message =
                format!("`ignore_changes` names arguments of this resource, and `{}` is a value", spelt(path));
            report.graded(severity, place, message);
        }
        [name, ..] if is_first && is_meta(name) && !matches!(name, "connection" | "lifecycle") => {
            let message = format!("`{name}` belongs to the language, not to `{type_name}`, so it cannot be ignored");
            report.at(place, message).fix(|| remove_entry(ignored.list, ignored.entry, "it cannot be ignored"));
        }
        _ => {
            let Some(misstep) = misstep else { return };
            let explained = explain(type_name, path, &misstep);
            let is_typo = matches!(misstep.kind, Fault::Unknown(_)) && explained.meant.is_some();
            // Other releases of a provider differ in both names and shapes.
            if context.fit(decl) == Fit::Loose && !is_typo {
                return;
            }
            let whole_set = matches!(misstep.kind, Fault::IntoSet).then(|| spelt(&path[..misstep.at]));
            report
                .graded(severity, place, explained.message)
                .fix(|| change(&explained.meant.or(whole_set)?, is_sure && is_typo))
                .fix(|| remove_entry(ignored.list, ignored.entry, "changes to what it meant then show in plans"));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const RULE: &str = "ignore-changes-invalid";

    fn ignoring(type_name: &str, value: &str) -> Project {
        Project::new(&format!(
            "resource \"{type_name}\" \"web\" {{\n  lifecycle {{\n    ignore_changes = {value}\n  }}\n}}\n"
        ))
    }

    #[test]
    fn each_mistake_is_corrected() {
        for (written, meant) in [
            ("[instance_typ]", "[instance_type]"),
            ("[root_block_device[0].volume_sise]", "[root_block_device[0].volume_size]"),
            ("[root_block_device.volume_size]", "[root_block_device[0].volume_size]"),
            ("[ebs_block_device[0].volume_size]", "[ebs_block_device]"),
            ("[root_block_device[*].volume_size]", "[root_block_device]"),
            ("[self.ami, aws_instance.web.tags[\"a\"]]", "[ami, tags[\"a\"]]"),
            ("[\"root_block_device.0.iops\"]", "[root_block_device[0].iops]"),
            ("[(ami)]", "[ami]"),
            ("[ami, count]", "[ami]"),
            ("[ami.x]", "[ami]"),
            ("[tags[null]]", "[tags]"),
            ("ami", "[ami]"),
            ("([ami])", "[ami]"),
            ("[all]", "all"),
            ("[\"*\"]", "all"),
            ("\"all\"", "all"),
        ] {
            assert_eq!(ignoring("aws_instance", written).fixed(RULE).text(), ignoring("aws_instance", meant).text());
        }
    }

    #[test]
    fn unusual_paths_are_valid() {
        assert_eq!(ignoring("terraform_data", "[input[true], input.0, input[\"a.0\"]]").marks(), [""; 0]);
        assert_eq!(ignoring("aws_security_group_rule", "[self]").marks(), [""; 0]);
        assert_eq!(ignoring("private_thing", "[anything.at[0].all, self]").marks(), [""; 0]);
    }

    #[test]
    fn another_major_version_leaves_only_a_warning_for_a_likely_typo() {
        let pinned = "terraform {\n  required_providers {\n    aws = { version = \"~> 3.0\" }\n  }\n}\n";
        let text = pinned.to_owned() + &ignoring("aws_instance", "[cpu_core_count, instance_typ]").text();
        assert_eq!(Project::new(&text).marks_of(RULE), ["warning: instance_typ"]);
    }

    #[test]
    fn json_is_fixed_inside_its_string() {
        let json = |entry| {
            format!(
                "# file: a.tf.json\n{{\"resource\": {{\"aws_instance\": {{\"a\": {{\"lifecycle\": {{\"ignore_changes\": [\"{entry}\"]}}}}}}}}}}\n"
            )
        };
        assert_eq!(Project::new(&json("tagz[\\\"a\\\"]")).fixed(RULE).text(), json("tags[\\\"a\\\"]"));
    }
}
