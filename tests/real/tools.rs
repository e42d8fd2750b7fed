//! Runs the real tools. Only cloud-free providers may be planned or applied.

#![allow(dead_code, reason = "each test uses a part of this")]

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::sandbox::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Terraform,
    OpenTofu,
}

impl Tool {
    pub const BOTH: [Self; 2] = [Self::Terraform, Self::OpenTofu];

    /// As `--dialect` takes it.
    pub fn dialect(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::OpenTofu => "opentofu",
        }
    }

    pub fn command(self, dir: &Path) -> Command {
        assert!(std::env::var_os("TF_CLI_CONFIG_FILE").is_some(), "run `bash .ci/install` once, then `. .ci/env`");
        let mut command = Command::new(if self == Self::Terraform { "terraform" } else { "tofu" });
        command.current_dir(dir).stdin(Stdio::null()).env("TF_INPUT", "0").env("TF_CLI_ARGS", "-no-color");
        command
    }

    /// Arguments are separated by spaces. The run may fail; see [`Run::exits`].
    pub fn run(self, dir: &Path, args: &str) -> Run {
        Run::of(self.command(dir).args(args.split_whitespace()))
    }

    /// Initialises and applies. The second apply stores the planner's `create_before_destroy` flags in the state.
    #[track_caller]
    pub fn apply(self, dir: &Path) {
        for args in ["init", "apply -auto-approve", "apply -auto-approve"] {
            self.run(dir, args).exits(0);
        }
    }

    /// The plan as `show -json` gives it, or what the failed plan printed.
    #[track_caller]
    pub fn plan(self, dir: &Path) -> Result<Value, String> {
        match self.run(dir, "plan -out=tfplan") {
            Run { code: Some(0), .. } => Ok(self.run(dir, "show -json tfplan").exits(0).json()),
            failed => Err(failed.stderr),
        }
    }
}
