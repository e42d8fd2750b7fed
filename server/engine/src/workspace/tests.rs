mod impact;

use std::path::{Path, PathBuf};

use crate::testing::{Project, ROOT};
use crate::{Folder, SourceFile, Workspace};

const CALLER: &str = r#"
module "child" {
  source = "./child"
  seed   = terraform_data.seed.id
}

resource "terraform_data" "seed" {
  input = "one"
}

resource "terraform_data" "app" {
  input = module.child.id

  lifecycle {
    create_before_destroy = true
  }
}
# file: child/main.tf
variable "seed" {}

resource "terraform_data" "inner" {
  input = var.seed
}

output "id" {
  value = terraform_data.inner.id
}
"#;

fn path(relative: &str) -> PathBuf {
    Path::new(ROOT).join(relative)
}

fn edit(workspace: &mut Workspace, file: &str, change: impl FnOnce(&str) -> String) {
    let old = workspace.file(&path(file)).unwrap();
    workspace.set_file(old.edited(change(old.text())));
}

fn cold_copy(workspace: &Workspace, files: &[&str]) -> Workspace {
    let mut cold = Workspace::default();
    for file in files.iter().map(|file| path(file)) {
        cold.set_file(SourceFile::new(&file, workspace.file(&file).unwrap().text().into()));
    }
    cold
}

#[test]
fn the_graph_is_kept_until_a_fact_changes() {
    let root = Path::new(ROOT);
    let before = Project::new(CALLER).workspace();
    let graph = before.graph_of(root).unwrap();
    let keeps = |file, old: &str, new: &str| {
        let mut after = before.clone();
        edit(&mut after, file, |text| text.replace(old, new));
        after.graph_of(root).unwrap().has_shape_of(graph)
    };
    assert!(keeps("main.tf", "\"one\"", "\"two\" # changed\n"));
    assert!(keeps("child/main.tf", "var.seed", "upper(var.seed)"));
    assert!(!keeps("child/main.tf", "var.seed", "1"));
    assert!(!keeps("main.tf", "true", "false"));
}

#[test]
fn any_edits_equal_a_cold_load() {
    let pieces = [
        "",
        "x",
        "\n",
        "}",
        "\"",
        "# ",
        "terraform_data.app.id",
        "false",
        "\nlifecycle {\n",
        "\nprovider = a\n",
        "\nlifecycle { create_before_destroy = true }\n",
    ];
    let files = ["main.tf", "child/main.tf"];
    let answers =
        |workspace: &Workspace| [path(""), path("child")].map(|dir| (workspace.check(&dir), workspace.graph(&dir)));
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut workspace = Project::new(CALLER).workspace();
        for _ in 0..12 {
            answers(&workspace);
            edit(&mut workspace, rng.choice(files).unwrap(), |text| {
                let start = rng.usize(..text.len());
                [&text[..start], rng.choice(pieces).unwrap(), &text[text.len().min(start + rng.usize(..3))..]].concat()
            });
            assert_eq!(answers(&workspace), answers(&cold_copy(&workspace, &files)), "seed {seed}");
        }
    }
}

#[test]
fn what_is_kept_of_other_modules_follows_each_edit() {
    const PASSING: &str = r#"
variable "v" {}
locals { family = "f" }
module "first" {
  source = "./child"
  family = "${local.family}${module.other.out}"
}
module "second" {
  source = "./child"
  family = module.first.out
}
module "other" {
  source = "./other"
  in     = var.v
}
# file: child/main.tf
variable "family" {}
resource "terraform_data" "t" { input = 1 }
resource "aws_db_parameter_group" "g" {
  name        = "x"
  family      = var.family
  description = "d"
  lifecycle { create_before_destroy = true }
}
output "out" { value = "o" }
# file: other/main.tf
variable "in" {}
output "out" { value = "p" }
"#;
    let files = ["main.tf", "child/main.tf", "other/main.tf"];
    let swaps = [
        (0, ["\"f\"", "upper(var.v)"]),
        (1, ["\"o\"", "uuid()"]),
        (1, ["\"d\"", "terraform_data.t.output"]),
        (1, ["true", "false"]),
        (2, ["\"p\"", "lower(var.in)"]),
    ];
    let answers = |workspace: &Workspace| ["", "child", "other"].map(|dir| workspace.check(&path(dir)));
    let (mut rng, mut seen) = (fastrand::Rng::with_seed(1), Vec::new());
    let mut workspace = Project::new(PASSING).workspace();
    for round in 0..100 {
        let (file, [one, other]) = rng.choice(swaps).unwrap();
        let swap = |text: &str| if text.contains(one) { text.replace(one, other) } else { text.replace(other, one) };
        edit(&mut workspace, files[file], swap);
        let warm = answers(&workspace);
        assert_eq!(warm, answers(&cold_copy(&workspace, &files)), "round {round}");
        seen.extend((!seen.contains(&warm)).then_some(warm));
    }
    assert!(seen.len() > 4, "{}", seen.len());
}

#[test]
fn it_names_the_folders_that_it_lacks() {
    let mut workspace = Project::new(CALLER).workspace();
    assert_eq!((workspace.missing_folders(), workspace.roots(&path("child"))), (vec![], vec![path("")]));
    edit(&mut workspace, "main.tf", |text| text.replace("./child", "../other"));
    assert_eq!(workspace.missing_folders(), [Path::new("/other")]);
}

#[test]
fn a_module_that_is_not_on_disk_passes_the_flag_on_as_uncertain() {
    let project = Project::new(&CALLER.replace("./child", "acme/child/null"));
    let seed = project.workspace().graph(Path::new(ROOT)).pop().unwrap();
    assert_eq!(
        (seed.address.as_str(), seed.create_before_destroy, seed.uncertain),
        ("terraform_data.seed", true, true)
    );
    assert_eq!(seed.inherited_from, ["terraform_data.app"]);
    assert_eq!(project.marks(), [""; 0]);
}

#[test]
fn a_downloaded_module_joins_the_graph_and_is_never_edited() {
    let mut workspace = Project::new(&CALLER.replace("./child", "acme/child/null")).workspace();
    let folder = |file: &str| Folder { files: vec![workspace.file(&path(file)).unwrap().clone()], ..Folder::default() };
    let source = crate::RemoteSource { source: "acme/child/null".into(), version: None };
    let root = Folder { fetched: [(source, path("child"))].into(), ..folder("main.tf") };
    let child = Folder { downloaded: true, ..folder("child/main.tf") };
    workspace.set_folder(root.indexed(&path("")));
    workspace.set_folder(child.indexed(&path("child")));
    assert!(workspace.graph(&path("")).iter().all(|resource| resource.create_before_destroy && !resource.uncertain));
    let fix = &workspace.check(&path(""))[0].fixes[0];
    assert_eq!(fix.title, "Propagate create_before_destroy to 1 dependency");
    assert!(fix.edits.iter().all(|edit| *edit.location.path == path("main.tf")));
}

#[test]
fn json_has_no_comments_for_stray_bytes_to_hide_in() {
    let mut workspace = Workspace::default();
    workspace.set_file(SourceFile::from_bytes(&path("main.tf.json"), b"# \xff\n{}".to_vec()));
    let messages: Vec<_> = workspace.check(&path("")).into_iter().map(|finding| finding.message).collect();
    assert_eq!(messages, ["this file is not UTF-8, so it cannot be read; save it as UTF-8"]);
}
