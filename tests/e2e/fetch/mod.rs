//! `fetch`, against git repositories and loopback servers that each test sets up, and the reading of what it brings.

mod archives;
mod git;
mod reading;
mod registry;
mod server;

use std::process::Command;

use flate2::write::GzEncoder;

use self::server::CERTIFICATE;
use crate::sandbox::{BINARY, Run, Sandbox};

/// A user's machine: a project in `project`, beside a home folder, a cache and git repositories.
struct Machine {
    disk: Sandbox,
    env: Vec<(String, String)>,
}

impl Machine {
    fn new(main: &str) -> Self {
        let identity = "[user]\nname = Test\nemail = test@example.invalid\n";
        let files = [("project/main.tf", main), ("home/.gitconfig", identity), ("trusted.pem", &CERTIFICATE.pem)];
        Self { disk: Sandbox::new(&files), env: Vec::new() }
    }

    fn set(&mut self, name: &str, value: &str) {
        self.env.push((name.into(), value.into()));
    }

    /// It sees no proxy, token or setting of whoever runs the tests.
    fn command(&self, program: &str, dir: &str) -> Command {
        let mut command = self.disk.command(program);
        command.current_dir(self.disk.path(dir)).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        for (name, path) in [("HOME", "home"), ("LIFECYCLE_LS_CACHE", "cache"), ("SSL_CERT_FILE", "trusted.pem")] {
            command.env(name, self.disk.path(path));
        }
        command.env("GIT_CONFIG_NOSYSTEM", "1").envs(self.env.clone());
        command
    }

    fn run(&self, args: &str) -> Run {
        Run::of(self.command(BINARY, "project").args(args.split_whitespace()))
    }

    fn git(&self, dir: &str, args: &str) -> String {
        Run::of(self.command("git", dir).args(args.split_whitespace())).exits(0).stdout.trim().to_owned()
    }

    /// Commits these files, with all else in `dir`, to a repository there. Gives the commit's id.
    fn commit(&self, dir: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(name, text)| self.disk.write(&format!("{dir}/{name}"), text));
        for args in ["init -q -b main", "add -A", "commit -q -m change"] {
            self.git(dir, args);
        }
        self.git(dir, "rev-parse HEAD")
    }

    /// The source of the repository in a folder, which `rest` may continue with `//subdir` or `?ref=`.
    fn git_source(&self, rest: &str) -> String {
        format!("git::file://{}/{rest}", self.disk.root().display())
    }

    fn write_main(&self, text: &str) {
        self.disk.write("project/main.tf", text);
    }

    /// The addresses in the project's graph.
    fn resources(&self) -> Vec<String> {
        let graph = self.run("graph --format json").exits(0).json();
        let addresses = graph["resources"].as_array().unwrap().iter().map(|it| it["address"].as_str().unwrap());
        let mut addresses: Vec<_> = addresses.map(|it| it.replace("terraform_data.", "")).collect();
        addresses.sort();
        addresses
    }
}

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

fn versioned(name: &str, source: &str, version: &str) -> String {
    format!("module \"{name}\" {{\n  source  = \"{source}\"\n  version = \"{version}\"\n}}\n")
}

fn resource(name: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{}}\n")
}

/// Names are written as they are given, even those that no tool would write. A text `-> target` makes a link.
fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, text) in files {
        let (mut header, link) = (tar::Header::new_ustar(), text.strip_prefix("-> "));
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        if let Some(target) = link {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
        }
        let content = if link.is_some() { "" } else { text };
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}
