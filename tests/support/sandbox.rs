//! A temporary project, and runs of the executable in it.

#![allow(dead_code, reason = "each test target uses a part of this")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lifecycle-ls");

pub struct Sandbox {
    _dir: TempDir,
    root: PathBuf,
}

impl Sandbox {
    /// From pairs of a relative path and its text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let sandbox = Self { root: dunce::canonicalize(dir.path()).unwrap(), _dir: dir };
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.with_parent(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[cfg(unix)]
    pub fn symlink(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.with_parent(name)).unwrap();
    }

    fn with_parent(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Any program, in the project's root and without the caller's colour settings.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).stdin(Stdio::null()).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command.env("LIFECYCLE_LS_CACHE", self.root.join(".cache")).env_remove("TF_DATA_DIR");
        command
    }

    /// Runs the executable with arguments that are separated by spaces.
    pub fn run(&self, args: &str) -> Run {
        self.run_in(".", args)
    }

    pub fn run_in(&self, dir: &str, args: &str) -> Run {
        Run::of(self.command(BINARY).current_dir(self.path(dir)).args(args.split_whitespace()))
    }

    /// What `check ARGS` finds, as `file:line severity rule`.
    pub fn findings(&self, args: &str) -> Vec<String> {
        self.run(&format!("check --format json {args}")).findings()
    }
}

#[derive(Debug)]
pub struct Run {
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    /// The diagnostics of JSON output, as `file:line severity rule`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let describe = |it: &Value| {
            let [file, severity, rule] = ["file", "severity", "rule"].map(|key| it[key].as_str().unwrap());
            format!("{file}:{} {severity} {rule}", it["line"])
        };
        self.json()["diagnostics"].as_array().unwrap().iter().map(describe).collect()
    }
}
