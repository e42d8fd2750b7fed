//! Variable files and Terragrunt.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{
    Content, Deployment, Files, Location, RemoteSource, Repository, STACK_FILE, Snapshot, SourceFile, Span, UNIT_FILES,
    Units, Workspace,
};

const MODULE: &str = r#"
variable "a" {}
variable "b" { type = map(object({ n = optional(number, 1), s = optional(set(string)) })) }
variable "c" { type = list(any) }
resource "terraform_data" "x" {
  for_each         = var.b
  triggers_replace = [var.a, var.c, each.value]
}
"#;

/// A repository in memory, with its top at `/r`.
#[derive(Default)]
struct Memory(BTreeMap<PathBuf, Vec<u8>>);

impl Files for Memory {
    fn read(&self, path: &Path) -> Content {
        self.0.get(path).cloned().map_or(Content::Absent, Content::Bytes)
    }

    fn find(&self, _: &Path, _: &str) -> Option<Vec<String>> {
        None
    }
}

impl Repository for Memory {
    fn top(&self) -> &Path {
        Path::new("/r")
    }

    fn file(&self, path: &Path) -> io::Result<SourceFile> {
        Ok(SourceFile::from_bytes(path, self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone()))
    }

    fn exists(&self, path: &Path) -> bool {
        self.0.keys().any(|own| own.starts_with(path))
    }

    fn names(&self, dir: &Path) -> Arc<[String]> {
        let inside = self.0.keys().filter(|path| path.parent() == Some(dir));
        inside.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect()
    }

    fn fetched(&self, _: &RemoteSource) -> Option<PathBuf> {
        None
    }
}

/// A deployment is planned against one without inputs, and against itself, which must change nothing.
fn plan(deployment: Deployment, files: &Memory) {
    let mut workspace = Workspace::default();
    workspace.set_file(SourceFile::new(&deployment.root.join("main.tf"), MODULE.to_owned()));
    let snapshot = Snapshot { workspace: &workspace, files };
    let bare = Arc::new(Deployment::new(deployment.name.clone(), deployment.root.clone()));
    let deployment = Arc::new(deployment);
    snapshot.impact_since(snapshot, Some(&bare), &deployment);
    assert_eq!(snapshot.impact_since(snapshot, Some(&deployment), &deployment).changes, []);
}

pub fn variables(bytes: &[u8]) {
    for name in ["/r/a.tfvars", "/r/a.tfvars.json"] {
        let mut deployment = Deployment::new(".".into(), "/r".into());
        let file = SourceFile::from_bytes(Path::new(name), bytes.to_vec());
        if let Ok(text) = str::from_utf8(bytes) {
            deployment.add_var("b", text, Location { path: file.path().clone(), span: Span::default() });
        }
        deployment.add_var_file(file);
        plan(deployment, &Memory::default());
    }
}

/// Form feeds part the input into a unit, the file that it may include, and a unit that it may depend on.
pub fn terragrunt(bytes: &[u8]) {
    for name in UNIT_FILES.into_iter().chain([STACK_FILE]) {
        let paths = [Path::new("/r/app").join(name), "/r/root.hcl".into(), "/r/db/terragrunt.hcl".into()];
        let files = Memory(paths.iter().cloned().zip(bytes.split(|byte| *byte == 0x0c).map(Vec::from)).collect());
        Units::of(&paths[0], &files).deployments.into_iter().for_each(|deployment| plan(deployment, &files));
    }
}
