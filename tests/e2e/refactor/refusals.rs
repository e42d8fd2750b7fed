//! Requests and projects that cannot be served. No file may change.

use super::contents;
use crate::sandbox::Sandbox;

const MAIN: &str = "resource \"t\" \"web\" {}\n\ndata \"t\" \"d\" {}\n";
const READER: &str = "output \"o\" {\n  value = t.web.id\n}\n";

#[track_caller]
fn refuses(sandbox: &Sandbox, dir: &str, args: &str, reason: &str) {
    let before = contents(sandbox.root());
    sandbox.run_in(dir, &format!("refactor {args}")).exits(2).says(reason);
    assert_eq!(contents(sandbox.root()), before);
}

#[test]
fn a_faulty_request_is_told_what_is_wrong() {
    let sandbox = Sandbox::new(&[("main.tf", MAIN), ("notes.txt", "")]);
    for (args, reason) in [
        ("rename t.wbe app", "`t.wbe` is not declared in this module; did you mean `t.web`?"),
        ("rename t.web[0] app", "has a key; name the whole block, `t.web`"),
        ("rename module.m.t.web app", "lies in another module"),
        ("rename web app", "is not an address"),
        ("rename t.web u.web", "only the name can change"),
        ("rename t.web 1st", "is not a valid name"),
        ("rename t.web ${x}", "is not a valid name"),
        ("rename t.web web", "is already declared; choose another name (main.tf:1)"),
        ("forget data.t.d", "neither a managed resource nor a module call"),
        ("for-each t.web", "does not have `count = length(LIST)`"),
        ("extract t.web --into . --name m", "already holds a module"),
        ("extract t.web --into ../elsewhere", "lies outside the project"),
        ("extract t.web --into notes.txt/m", "is no folder"),
        ("extract t.web --into .terraform/m", "belongs to a tool"),
        ("finish", "no refactoring was cut short"),
    ] {
        refuses(&sandbox, ".", args, reason);
    }
}

#[test]
fn a_file_that_cannot_be_changed_keeps_the_others_as_they_are() {
    let sandbox = Sandbox::new(&[("main.tf", MAIN), ("outputs.tf", READER)]);
    sandbox.write("lifecycle-ls.toml", "exclude = [\"outputs.tf\"]\n");
    refuses(&sandbox, ".", "rename t.web app", "`exclude` lists it (outputs.tf:2)");

    sandbox.write("lifecycle-ls.toml", "");
    let mut permissions = sandbox.path("outputs.tf").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("outputs.tf"), permissions).unwrap();
    for flag in ["", "--diff"] {
        refuses(&sandbox, ".", &format!("extract t.web --into a/b {flag}"), "cannot write outputs.tf: it is read-only");
    }
    assert!(!sandbox.path("a").exists());
}

#[test]
fn a_broken_test_or_caller_counts_only_if_it_may_hold_a_reference() {
    let call = "module \"m\" {\n  source = \"./m\"\n}\n";
    let sandbox = Sandbox::new(&[("main.tf", call), ("m/main.tf", MAIN), ("lifecycle-ls.toml", "")]);
    for name in ["imports.tf", "m/tests/a.tftest.hcl"] {
        sandbox.write(name, "import {\n  to = module.m.t.web\n");
        refuses(&sandbox, "m", "rename t.web app", "has a syntax error");
        sandbox.write(name, "import {\n");
    }
    sandbox.run_in("m", "refactor rename t.web app").exits(0);
}

#[cfg(unix)]
#[test]
fn a_file_that_modules_share_is_not_edited() {
    let sandbox =
        Sandbox::new(&[("a/main.tf", MAIN), ("a/outputs.tf", READER), ("b/main.tf", MAIN), ("lifecycle-ls.toml", "")]);
    sandbox.symlink("b/outputs.tf", "../a/outputs.tf");
    for dir in ["a", "b"] {
        refuses(&sandbox, dir, "rename t.web app", "share this file through a link (outputs.tf:2)");
    }
}

/// The limit on a file's size stands in for a full disk. With the signal left on, it kills the run in mid-write.
#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_changes_no_file() {
    let large = READER.to_owned() + &"# padding\n".repeat(2000);
    for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let sandbox = Sandbox::new(&[("main.tf", MAIN), ("outputs.tf", &large)]);
        let script = format!("{trap} ulimit -c 0; ulimit -f 4; exec \"$0\" refactor rename t.web app");
        let run = crate::sandbox::Run::of(sandbox.command("sh").args(["-c", &script, crate::sandbox::BINARY]));
        let mut left = contents(sandbox.root());
        left.retain(|name, _| code.is_some() || !name.ends_with(".tmp"));
        assert_eq!((run.code, Vec::from_iter(left.into_values())), (code, vec![MAIN.to_owned(), large.clone()]));
    }
}

#[test]
fn every_deployment_counts() {
    let counted =
        "variable \"names\" { type = list(string) }\n\nresource \"t\" \"web\" {\n  count = length(var.names)\n}\n";
    let unit = |names: &str| format!("terraform {{\n  source = \"../m\"\n}}\n\ninputs = {{\n  names = [{names}]\n}}\n");
    let sandbox = Sandbox::new(&[("m/main.tf", counted), ("lifecycle-ls.toml", "")]);
    sandbox.write("dev/terragrunt.hcl", unit("\"a\", \"b\""));
    sandbox.write("prod/terragrunt.hcl", unit("\"b\", \"a\""));
    refuses(&sandbox, "m", "for-each t.web", "`var.names` is not the same list everywhere");

    let generate = "generate \"o\" {\n  path = \"o.tf\"\n  if_exists = \"overwrite\"\n  contents = \"output \\\"o\\\" { value = t.web }\"\n}\n";
    sandbox.write("prod/terragrunt.hcl", unit("\"a\", \"b\"") + generate);
    refuses(&sandbox, "m", "rename t.web app", "Terragrunt adds o.tf to this module, and that file names `t.web`");

    sandbox.write("prod/terragrunt.hcl", unit("\"a\", \"b\""));
    sandbox.run_in("m", "refactor for-each t.web").exits(0);
}

#[test]
fn moves_that_the_deployments_disagree_on_are_not_written() {
    let module = |repetition: &str, input: &str| {
        format!(
            "variable \"names\" {{}}\n\nresource \"terraform_data\" \"a\" {{\n  {repetition}\n  input = {input}\n}}\n"
        )
    };
    let sandbox = Sandbox::new(&[
        ("before/main.tf", &module("count = length(var.names)", "var.names[count.index]")),
        ("after/main.tf", &module("for_each = toset(var.names)", "each.key")),
    ]);
    let fix = |prod: &str| {
        for version in ["before", "after"] {
            sandbox.write(&format!("{version}/dev.tfvars"), "names = [\"x\"]\n");
            sandbox.write(&format!("{version}/prod.tfvars"), format!("names = [{prod}]\n"));
        }
        sandbox.run_in("after", "impact --base-dir ../before --fix")
    };
    fix("\"y\", \"x\"").exits(2).says("the deployments need different `moved` blocks for `terraform_data.a`");
    fix("\"x\", \"y\"").exits(0).says("Compared 2 deployments: no changes");
}
