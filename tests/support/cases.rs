//! The folders of `tests/fixtures`.

#![allow(dead_code, reason = "each test target uses a part of this")]

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::Sandbox;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Every file below `dir`, in order of path.
pub fn files(dir: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(dir).standard_filters(false).sort_by_file_path(Path::cmp).build();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

/// The cases of one kind, each with its `expected.json`.
pub fn cases(kind: &str) -> Vec<(PathBuf, Value)> {
    let expectations = files(&fixture("cases").join(kind)).into_iter().filter(|path| path.ends_with("expected.json"));
    let read =
        |path: PathBuf| (path.parent().unwrap().to_owned(), serde_json::from_slice(&fs::read(&path).unwrap()).unwrap());
    let cases: Vec<_> = expectations.map(read).collect();
    assert!(!cases.is_empty(), "there is no case of {kind}");
    cases
}

pub fn copy_of(dir: &Path) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    for path in files(dir) {
        sandbox.write(path.strip_prefix(dir).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
    }
    sandbox
}
