//! Hazards as the real tools show them: `check` speaks exactly where the next plan does what it says.

use rayon::prelude::*;
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::tools::Tool;

/// `; ` stands for a line break. The second plan gives `v` another value.
fn module(text: &str) -> Sandbox {
    let text = format!("variable \"v\" {{ default = \"1\" }}\n{}\n", text.replace("; ", "\n"));
    let mut parts = text.split("# module\n");
    Sandbox::new(&Vec::from_iter(["main.tf", "m/main.tf"].into_iter().zip(&mut parts)))
}

/// What the plan after an apply does to the resources named `x`: `replace`, `update` or nothing.
fn next_plan(tool: Tool, sandbox: &Sandbox) -> String {
    tool.run(sandbox.root(), "init").exits(0);
    tool.run(sandbox.root(), "apply -auto-approve").exits(0);
    let plan = tool.run(sandbox.root(), "plan -json -var v=2").exits(0).stdout;
    let messages = plan.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let own = messages.filter(|it| it["type"] == "planned_change" && it["change"]["resource"]["resource_name"] == "x");
    own.map(|it| it["change"]["action"].as_str().unwrap().to_owned()).max().unwrap_or_default()
}

/// Each case says whether `rule` is due. The tools take turns, unless `BOTH_TOOLS` is set.
fn agree(rule: &str, action: &str, cases: &[(String, bool)]) {
    cases.par_iter().enumerate().for_each(|(number, (text, is_due))| {
        let turn =
            if std::env::var_os("BOTH_TOOLS").is_some() { &Tool::BOTH[..] } else { &Tool::BOTH[number % 2..][..1] };
        for &tool in turn {
            let sandbox = module(text);
            let is_reported = sandbox.findings("").iter().any(|found| found.ends_with(rule));
            assert_eq!((is_reported, next_plan(tool, &sandbox) == action), (*is_due, *is_due), "{tool:?}: {text}");
            if *is_due && rule != "count-index-shift" {
                sandbox.run(&format!("check --fix --unsafe-fixes --select {rule}")).exits(0);
                assert_eq!(next_plan(tool, &sandbox), "", "{tool:?}: {}", sandbox.read("main.tf"));
            }
        }
    });
}

#[test]
fn a_value_that_is_new_on_each_run_replaces_what_it_forces() {
    let pet = |before: &str, prefix: &str| format!("{before}; resource \"random_pet\" \"x\" {{; prefix = {prefix}; }}");
    let held = "resource \"terraform_data\" \"h\" {; input = uuid(); lifecycle { ignore_changes = [input] }; }";
    let cases = [
        (pet("", "formatdate(\"YYYY\", timestamp())"), true),
        (pet("resource \"random_id\" \"h\" {; byte_length = 2; keepers = { at = uuid() }; }", "random_id.h.hex"), true),
        (pet("", "formatdate(\"YYYY\", plantimestamp())"), false),
        (pet(held, "terraform_data.h.output"), false),
    ];
    agree("perpetual-replacement", "replace", &cases);
}

#[test]
fn a_value_that_is_new_on_each_run_updates_the_rest() {
    let sleep = |value: &str| format!("resource \"time_sleep\" \"x\" {{; destroy_duration = \"${{{value}}}ms\"; }}");
    agree(
        "perpetual-diff",
        "update",
        &[(sleep("length(uuid())"), true), (sleep("length(uuidv5(\"dns\", \"a\"))"), false)],
    );
}

#[test]
fn an_ignored_key_is_new_on_each_run_in_vain() {
    let text = "resource \"random_id\" \"h\" {; byte_length = 2; keepers = { at = uuid() }; \
                lifecycle { ignore_changes = [keepers[\"at\"]] }; }; resource \"random_pet\" \"x\" { prefix = random_id.h.hex }";
    agree("perpetual-replacement", "replace", &[(text.to_owned(), false)]);
}

#[test]
fn a_late_read_replaces_what_it_forces() {
    let first = "resource \"terraform_data\" \"first\" { input = [var.v, \"main.tf\"] }";
    let lookup = |body: &str| format!("data \"local_file\" \"d\" {{; {body}; }}");
    let user =
        |read: &str, rest: &str| format!("resource \"terraform_data\" \"x\" {{; triggers_replace = {read}; {rest}; }}");
    let (waits, name) = ("depends_on = [terraform_data.first]", "filename = \"/dev/null\"");
    let (content, named) =
        ("data.local_file.d.content", "filename = terraform_data.first.input[0] == \"\" ? \"\" : \"/dev/null\"");
    let call = |rest: &str| format!("module \"m\" {{; source = \"./m\"; {waits}; {rest}; }}; # module");
    let cases = [
        (vec![lookup(&format!("{name}; {waits}")), user(content, "")], true),
        (vec![call(""), lookup(name), user(content, "")], true),
        (vec![lookup(named), user(content, "")], true),
        (vec![lookup(&format!("{name}; {waits}")), user("data.local_file.d.filename", "")], false),
        (vec![lookup(name), call(&format!("in = {content}")), "variable \"in\" {}".into(), user("var.in", "")], false),
        (vec![lookup(name), user(content, waits)], false),
        (vec![format!("locals {{ {named} }}"), lookup("filename = local.filename"), user(content, "")], false),
    ];
    agree(
        "deferred-read-replacement",
        "replace",
        &cases.map(|(blocks, is_due)| (format!("{first}; {}", blocks.join("; ")), is_due)),
    );
}

#[test]
fn positions_shift_when_an_element_goes() {
    let list = "locals { l = slice([\"a\", \"b\", \"c\"], var.v - 1, 3) }";
    let block = |body: &str| format!("{list}; resource \"terraform_data\" \"x\" {{; {body}; }}");
    let cases = [
        (block("count = length(local.l); triggers_replace = local.l[count.index]"), true),
        (block("for_each = { for i, it in local.l : i => it }; triggers_replace = each.value"), true),
        (block("for_each = toset(local.l); triggers_replace = each.value"), false),
    ];
    agree("count-index-shift", "replace", &cases);
}

#[test]
fn a_stale_child_is_replaced_with_its_parent_only_after_the_fix() {
    let sandbox = module(
        "resource \"local_file\" \"parent\" {; filename = \"parent\"; content = var.v; }; \
         resource \"random_pet\" \"x\" { prefix = local_file.parent.filename }",
    );
    sandbox.write(
        "lifecycle-ls.toml",
        "[[facts.children]]\ntype = \"random_pet\"\nargument = \"prefix\"\nparent_type = \"local_file\"\n",
    );
    assert_eq!(next_plan(Tool::Terraform, &sandbox), "");
    sandbox.run("check --fix --unsafe-fixes --select stale-child").exits(0);
    assert_eq!(next_plan(Tool::Terraform, &sandbox), "replace");
}

#[test]
fn errors_are_where_the_plan_fails_and_their_fixes_plan() {
    let node = |count: u8, host: &str| {
        format!("resource \"terraform_data\" \"x\" {{; count = {count}; connection {{; host = {host}; }}; }}")
    };
    let secret = |enabled: &str| {
        format!(
            "variable \"s\" {{; default = true; sensitive = true; }}; locals {{ l = {{ s = !var.s, open = true }} }}; \
             resource \"terraform_data\" \"x\" {{; lifecycle {{ enabled = {enabled} }}; }}"
        )
    };
    let cases = [
        node(2, "terraform_data.x[count.index].id"),
        node(1, "terraform_data.x[count.index].id"),
        node(2, "terraform_data.x[0].id"),
        "resource \"terraform_data\" \"x\" {; _ {; lifecycle {; prevent_destroy = true; }; }; }".to_owned(),
        secret("local.l.s"),
        secret("local.l.open"),
    ];
    let failures = cases.par_iter().filter(|text| {
        let sandbox = module(text);
        let fails = || {
            let ours = sandbox.findings("--dialect opentofu").iter().any(|found| found.contains(" error "));
            assert_eq!(ours, Tool::OpenTofu.run(sandbox.root(), "plan").code != Some(0), "{}", sandbox.read("main.tf"));
            ours
        };
        let failed = fails();
        sandbox.run("check --fix --dialect opentofu");
        assert!(!fails() || text.contains("enabled"), "{text}");
        failed
    });
    assert_eq!(failures.count(), 3);
}
