//! `refactor` and `impact --fix`.

mod refusals;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use crate::cases::{copy_of, files, fixture};
use crate::sandbox::{Run, Sandbox};

fn contents(dir: &Path) -> BTreeMap<String, String> {
    let entry =
        |path: &Path| (path.strip_prefix(dir).unwrap().display().to_string(), fs::read_to_string(path).unwrap());
    files(dir).iter().map(|path| entry(path)).collect()
}

/// A folder of `tests/fixtures/refactor`.
struct Case {
    sandbox: Sandbox,
    manifest: Value,
    /// The version that the command runs in.
    version: &'static str,
}

impl Case {
    fn new(dir: &Path) -> Self {
        let manifest = serde_json::from_slice(&fs::read(dir.join("refactor.json")).unwrap()).unwrap();
        Self { sandbox: copy_of(dir), manifest, version: if dir.join("after").exists() { "after" } else { "before" } }
    }

    fn list(&self, key: &str) -> &[Value] {
        self.manifest[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn run(&self, flag: &str) -> Run {
        let args: Vec<_> = self.list("run").iter().filter_map(Value::as_str).chain([flag]).collect();
        let dir = format!("{}/{}", self.version, self.manifest["dir"].as_str().unwrap_or("."));
        let run = self.sandbox.run_in(&dir, &args.join(" "));
        assert!(self.list("exit").contains(&run.code.into()), "{}: {run:#?}", self.manifest["about"]);
        run
    }

    fn files(&self) -> BTreeMap<String, String> {
        contents(&self.sandbox.path(self.version))
    }
}

fn case_folders() -> Vec<std::path::PathBuf> {
    let manifests = files(&fixture("refactor")).into_iter().filter(|path| path.ends_with("refactor.json"));
    manifests.map(|path| path.parent().unwrap().to_owned()).collect()
}

#[test]
fn each_case_gives_the_patch_that_was_planned() {
    let show = |dir: &std::path::PathBuf| {
        let case = Case::new(dir);
        let (untouched, run) = (case.files(), case.run("--diff"));
        assert_eq!(case.files(), untouched);
        assert_eq!(run.stdout.is_empty(), !case.list("reason").is_empty(), "{run:#?}");
        (dir.file_name().unwrap().display().to_string(), run.stdout + &run.stderr)
    };
    for (name, output) in case_folders().par_iter().map(show).collect::<Vec<_>>() {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, output);
        });
    }
}

#[test]
fn files_from_windows_get_the_same_edits_and_keep_their_form() {
    let windows = |name: &str, text: &str| {
        let mark = if name.ends_with(".json") { "" } else { "\u{feff}" };
        format!("{mark}{}", text.replace("\r\n", "\n").replace('\n', "\r\n"))
    };
    let is_code = |name: &&String| [".tf", ".tofu", ".tf.json", ".hcl"].iter().any(|end| name.ends_with(end));
    let kinds = [
        "extract-resources",
        "extract-json",
        "for-each-references",
        "forget-keeps-order",
        "rename-tests",
        "fix-renames",
    ];
    kinds.par_iter().for_each(|name| {
        let [plain, saved] = [(); 2].map(|()| Case::new(&fixture("refactor").join(name)));
        let original = plain.files();
        for name in original.keys().filter(is_code) {
            saved.sandbox.write(&format!("{}/{name}", saved.version), windows(name, &original[name]));
        }
        let [plain, saved] = [plain, saved].map(|case| (case.run(""), case.files()).1);
        assert_ne!(plain, original);
        assert!(plain.keys().eq(saved.keys()));
        for name in plain.keys().filter(is_code) {
            let expected = windows(name, &plain[name]);
            let is_new = !original.contains_key(name);
            assert_eq!(saved[name], if is_new { expected.trim_start_matches('\u{feff}') } else { &expected });
        }
    });
}

#[test]
fn tabs_other_scripts_and_a_missing_final_newline_survive() {
    let text = "resource \"terraform_data\" \"büro\" {\n\tinput = \"é\" # größe\n}\n\noutput \"o\" { value = terraform_data.büro.id }";
    let sandbox = Sandbox::new(&[("main.tf", text)]);
    sandbox.run("refactor rename terraform_data.büro 事務所").exits(0);
    let moved = "}\n\nmoved {\n\tfrom = terraform_data.büro\n\tto   = terraform_data.事務所\n}\n\n";
    assert_eq!(sandbox.read("main.tf"), text.replace("büro", "事務所").replace("}\n\n", moved));
}

#[test]
fn a_file_that_is_left_empty_goes_and_the_patch_says_so() {
    let sandbox = Sandbox::new(&[("a.tf", "resource \"t\" \"a\" {}\n"), ("b.tf", "# B\nresource \"t\" \"b\" {}\n")]);
    let patch = sandbox.run("refactor extract t.a t.b --into modules/pair --diff").exits(0).stdout;
    assert!(
        patch.contains("--- a/b.tf\n+++ /dev/null\n") && patch.contains("--- /dev/null\n+++ b/modules/pair/main.tf\n")
    );
    sandbox.run("refactor extract t.a t.b --into modules/pair").exits(0).says("Run `init`");
    assert_eq!(Vec::from_iter(contents(sandbox.root()).into_keys()), ["a.tf", "modules/pair/main.tf"]);
}

#[test]
fn a_second_fix_changes_nothing() {
    for name in ["fix-renames", "fix-count-shift"] {
        let case = Case::new(&fixture("refactor").join(name));
        let once = (case.run(""), case.files()).1;
        case.run("").says("Changed no file");
        assert_eq!(case.files(), once);
    }
}

#[test]
fn a_call_of_an_installed_module_is_followed_under_its_new_name() {
    let manifest =
        r#"{"Modules":[{"Key":"a","Source":"git::https://example.com/m.git","Dir":".terraform/modules/a"}]}"#;
    let rename = |input: &str| {
        let sandbox = Sandbox::new(&[
            ("main.tf", "module \"a\" {\n  source = \"git::https://example.com/m.git\"\n}\n"),
            (".terraform/modules/modules.json", manifest),
            (".terraform/modules/a/main.tf", &format!("resource \"terraform_data\" \"x\" {{\n  input = {input}\n}}\n")),
        ]);
        sandbox.run("refactor rename module.a b")
    };
    rename("1").exits(0);
    // `init` puts the module in a folder that is named after the call.
    rename("path.module").exits(2).says("`module.b.terraform_data.x` will be updated");
}

#[test]
fn the_fix_of_a_shifting_count_is_the_same_conversion() {
    let json = r#"{ "locals": { "names": ["b", "a"] }, "resource": { "aws_ebs_volume": { "disk": {
  "count": "${length(local.names)}", "availability_zone": "${local.names[count.index]}" } } } }"#;
    let test = "run \"r\" {\n  assert {\n    condition = aws_ebs_volume.disk[0].id != null\n  }\n}\n";
    let [fixed, refactored] = [(); 2].map(|()| Sandbox::new(&[("main.tf.json", json), ("a.tftest.hcl", test)]));
    let finding = fixed.run("check --select count-index-shift --format json").json()["diagnostics"][0].clone();
    assert_eq!(finding["fixes"][0]["safe"], false);

    let patch = fixed.run("check --select count-index-shift --diff --unsafe-fixes").exits(1).stdout;
    assert_eq!(patch, refactored.run("refactor for-each aws_ebs_volume.disk --diff").stdout);
    fixed.run("check --select count-index-shift --fix --unsafe-fixes").exits(0);
    refactored.run("refactor for-each aws_ebs_volume.disk").exits(0);
    assert_eq!(contents(fixed.root()), contents(refactored.root()));
}
