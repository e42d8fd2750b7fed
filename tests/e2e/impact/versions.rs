//! Where the two versions come from: git, copies, variable files and the roots of a monorepo.

use super::{changes, resource};
use crate::sandbox::{Run, Sandbox};

fn git(sandbox: &Sandbox, args: &str) {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    Run::of(sandbox.command("git").args(identity).args(args.split(' '))).exits(0);
}

fn commit(sandbox: &Sandbox) {
    ["init -q", "add -A", "commit -qm Save"].into_iter().for_each(|args| git(sandbox, args));
}

fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    commit(&sandbox);
    sandbox
}

#[track_caller]
fn since_head(sandbox: &Sandbox, args: &str) -> Vec<String> {
    changes(sandbox.run(&format!("impact --base HEAD --format json {args}")))
}

#[test]
fn a_commit_clears_the_change_and_an_older_revision_still_shows_it() {
    let sandbox = repository(&[("main.tf", &resource("a", "1"))]);
    sandbox.write("main.tf", resource("a", "2"));
    assert_eq!(since_head(&sandbox, ""), [". terraform_data.a replace"]);
    commit(&sandbox);
    assert_eq!(since_head(&sandbox, ""), [""; 0]);
    assert_eq!(changes(sandbox.run("impact --base HEAD~1 --format json")), [". terraform_data.a replace"]);
}

#[test]
fn a_base_that_cannot_be_read_is_never_a_pass() {
    let sandbox = Sandbox::new(&[("main.tf", &resource("a", "1")), ("empty/README.md", "")]);
    sandbox.run("impact").exits(2).says("--base");
    sandbox.run("impact --base HEAD").exits(2).says("not in a git repository");
    sandbox.run("impact --base-dir nowhere").exits(2).says("cannot read nowhere");
    sandbox.run("impact --base-dir empty").exits(2).says("found no Terraform or OpenTofu file in empty");
    commit(&sandbox);
    sandbox.run("impact --base mian").exits(2).says("git has no revision `mian`");
    sandbox.run("impact --base HEAD --var-file none.tfvars").exits(2).says("cannot read none.tfvars");
}

#[test]
fn a_shared_module_reaches_the_roots_that_call_it() {
    let call = "module \"app\" {\n  source = \"../../modules/app\"\n}\n";
    let own = resource("own", "1");
    let sandbox = repository(&[
        ("envs/dev/main.tf", call),
        ("envs/prod/main.tf", call),
        ("envs/other/main.tf", &own),
        ("envs/old/main.tf", &own),
        ("modules/app/main.tf", &resource("a", "1")),
    ]);
    sandbox.write("modules/app/main.tf", resource("a", "2"));
    std::fs::remove_dir_all(sandbox.path("envs/old")).unwrap();
    let both = ["envs/dev module.app.terraform_data.a replace", "envs/prod module.app.terraform_data.a replace"];
    assert_eq!(since_head(&sandbox, ""), both);
    assert_eq!(since_head(&sandbox, "modules/app"), both);
    assert_eq!(since_head(&sandbox, "envs/prod"), both[1..]);
    assert_eq!(
        changes(sandbox.run_in("envs/dev", "impact --base HEAD --format json")),
        [". module.app.terraform_data.a replace"]
    );
    assert!(sandbox.run("impact --base HEAD").stdout.contains("`envs/old` is no longer deployed"));
}

#[test]
fn a_module_that_nothing_calls_is_no_root_inside_one() {
    let sandbox = repository(&[("main.tf", ""), ("spare/main.tf", &resource("a", "1"))]);
    sandbox.write("spare/main.tf", resource("a", "2"));
    assert_eq!(since_head(&sandbox, ""), [""; 0]);
    assert!(sandbox.run("impact --base HEAD").stdout.contains("`spare` changed, but nothing calls it"));
    sandbox.write("spare/backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    assert_eq!(since_head(&sandbox, ""), ["spare terraform_data.a replace"]);
}

#[test]
fn variable_files_count_in_the_order_of_the_real_tools() {
    let main = format!("variable \"v\" {{\n  default = 0\n}}\n{}", resource("a", "var.v"));
    let sandbox = repository(&[("main.tf", &main), ("terraform.tfvars", "v = 1\n"), ("prod.tfvars", "v = 5\n")]);
    sandbox.write("main.tf", main.replace('0', "9"));
    assert_eq!(since_head(&sandbox, ""), [""; 0]);
    sandbox.write("terraform.tfvars", "\u{feff}# é\r\nv = 2");
    let report = sandbox.run("impact --base HEAD --format json").json();
    assert_eq!(report["changes"][0]["chains"][0][1]["file"], "terraform.tfvars");
    assert_eq!(report["changes"][0]["chains"][0][1]["line"], 2);
    assert_eq!(since_head(&sandbox, "--var-file prod.tfvars"), [""; 0]);
    sandbox.write("a.auto.tfvars.json", r#"{"v": 1}"#);
    assert_eq!(since_head(&sandbox, ""), [""; 0]);
    sandbox.write("prod.tfvars", "v = 6\n");
    assert_eq!(since_head(&sandbox, "--var-file prod.tfvars"), [". terraform_data.a replace"]);
    sandbox.write("a.auto.tfvars.json", "{");
    assert_eq!(
        sandbox.run("impact --base HEAD --format json").exits(1).findings(),
        ["a.auto.tfvars.json:1 error syntax"]
    );
}

#[test]
fn a_file_that_git_ignores_is_the_same_in_both_versions() {
    let main = format!("variable \"v\" {{\n  default = 0\n}}\n{}", resource("a", "[var.v, file(\"build/out\")]"));
    let files = [
        ("main.tf", &*main),
        (".gitignore", "*.tfvars\nbuild/\n"),
        ("terraform.tfvars", "v = 1\n"),
        ("build/out", "x"),
    ];
    let sandbox = repository(&files);
    sandbox.write("new.tf", resource("b", "1"));
    assert_eq!(since_head(&sandbox, ""), [". terraform_data.b create"]);
}

#[test]
fn templates_and_file_sets_are_compared() {
    let main = resource("a", "templatefile(\"${path.module}/init.tftpl\", { port = 80 })")
        + &resource("b", "[for name in fileset(\"sql\", \"**/*.sql\") : filemd5(\"sql/${name}\")]");
    let sandbox = repository(&[("main.tf", &main), ("init.tftpl", "listen ${port}"), ("sql/up/1.sql", "a")]);
    sandbox.write("init.tftpl", "listen ${ port }");
    sandbox.write("sql/notes.txt", "b");
    assert_eq!(since_head(&sandbox, ""), [""; 0]);
    sandbox.write("init.tftpl", "listen ${port + 1}");
    sandbox.write("sql/up/2.sql", "b");
    assert_eq!(since_head(&sandbox, ""), [". terraform_data.a replace", ". terraform_data.b replace"]);
}

#[test]
fn line_endings_that_git_converts_are_no_change() {
    let sandbox = repository(&[("main.tf", &resource("a", "file(\"init.sh\")")), ("init.sh", "a\nb\n")]);
    sandbox.write("init.sh", "a\r\nb\r\n");
    git(&sandbox, "config core.autocrlf false");
    assert_eq!(since_head(&sandbox, ""), [". terraform_data.a replace"]);
    git(&sandbox, "config core.autocrlf true");
    assert_eq!(since_head(&sandbox, ""), [""; 0]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_within_the_revision() {
    let sandbox = Sandbox::new(&[("shared/a.tf.in", &resource("a", "1")), ("lib/main.tf", &resource("b", "1"))]);
    sandbox.write("root/main.tf", "module \"m\" {\n  source = \"./m\"\n}\n");
    sandbox.symlink("root/a.tf", "../shared/a.tf.in");
    sandbox.symlink("root/m", "../lib");
    commit(&sandbox);
    sandbox.write("shared/a.tf.in", resource("a", "2"));
    sandbox.write("lib/main.tf", resource("b", "2"));
    assert_eq!(since_head(&sandbox, ""), ["root module.m.terraform_data.b replace", "root terraform_data.a replace"]);
}

#[test]
fn a_downloaded_module_is_read_for_both_versions() {
    let call = |name| format!("module \"m\" {{\n  source = \"acme/m/aws\"\n  name = \"{name}\"\n}}\n");
    let module = format!("variable \"name\" {{}}\n{}{}", resource("a", "var.name"), resource("b", "1"));
    let manifest = r#"{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}"#;
    let sandbox = repository(&[("root/main.tf", &call("x")), ("copy/main.tf", &call("x"))]);
    sandbox.write("root/.terraform/modules/modules.json", manifest);
    sandbox.write("root/.terraform/modules/m/main.tf", module);
    sandbox.write("root/main.tf", call("y"));
    assert_eq!(since_head(&sandbox, "root"), ["root module.m.terraform_data.a replace"]);
    assert_eq!(
        changes(sandbox.run("impact root --base-dir copy --format json")),
        ["root module.m.terraform_data.a replace"]
    );
}

#[test]
fn naming_the_workspace_settles_what_rests_on_it() {
    let main = |size| resource("a", &format!("terraform.workspace == \"prod\" ? {size} : 0"));
    let sandbox = repository(&[("main.tf", &main(1))]);
    sandbox.write("main.tf", main(2));
    sandbox.run("impact --base HEAD").says("1 may be replaced");
    sandbox.run("impact --base HEAD --workspace prod").says("1 will be replaced");
    sandbox.run("impact --base HEAD --workspace dev").says("no changes");
}

#[test]
fn a_file_that_cannot_be_compared_gets_a_note_and_no_certainty() {
    let main = resource("a", "filemd5(\"app.zip\")") + &resource("b", "file(\"~/key.pub\")");
    let sandbox = repository(&[("main.tf", &main), ("app.zip", "version https://git-lfs.github.com/spec/v1\n")]);
    sandbox.write("app.zip", "content");
    let run = sandbox.run("impact --base HEAD").says(": 1 may be replaced, 1 edit not analysed.");
    assert!(["app.zip", "~/key.pub"].iter().all(|name| run.stdout.contains(&format!("note: `{name}`"))), "{run:#?}");
}

#[test]
fn an_edit_behind_the_limit_of_module_calls_is_not_taken_for_no_change() {
    let sandbox = Sandbox::new(&[]);
    for (version, trigger) in [("old", "1"), ("new", "2")] {
        let call = |source: &str| format!("module \"next\" {{\n  source = \"{source}\"\n}}\n");
        sandbox.write(&format!("{version}/main.tf"), call("./m0"));
        (0..70).for_each(|at| sandbox.write(&format!("{version}/m{at}/main.tf"), call(&format!("../m{}", at + 1))));
        sandbox.write(&format!("{version}/m70/main.tf"), resource("deep", trigger));
    }
    let run = sandbox.run("impact new --base-dir old").says("1 edit not analysed");
    assert!(run.stdout.contains("`module.next` leads to an edited module, and is past the limit"), "{}", run.stdout);
}
