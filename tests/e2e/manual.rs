//! Every `lifecycle-ls` command in a code block of the README and the manual runs, and every link leads somewhere.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::cases::files;
use crate::git::{git, repository};
use crate::sandbox::{BINARY, Run};

/// It has what the commands name.
const PROJECT: &str = "resource \"aws_s3_bucket\" \"logs\" {}\n\nresource \"aws_autoscaling_group\" \"web\" {}\n";
const PLAN: &str = r#"{"format_version": "1.2", "planned_values": {}, "resource_changes": []}"#;

fn pages() -> Vec<(PathBuf, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = files(&top.join("docs")).into_iter().filter(|path| path.extension().is_some_and(|last| last == "md"));
    manual.chain([top.join("README.md")]).map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The arguments, up to a comment, a pipe, a redirection or the optional parts of a synopsis.
fn arguments(line: &str) -> Option<&str> {
    let line =
        ["$ ", "- run: ", "script: ", "- "].iter().fold(line.trim(), |line, it| line.strip_prefix(it).unwrap_or(line));
    Some(line.strip_prefix("lifecycle-ls ")?.split(['#', '|', '>', '[']).next()?.trim())
}

#[test]
fn each_command_runs() {
    let pages = pages();
    let code = pages.iter().flat_map(|(_, text)| text.split("\n```").skip(1).step_by(2));
    let commands: BTreeSet<_> = code.flat_map(str::lines).filter_map(arguments).collect();
    assert!(commands.len() >= 15, "{commands:?}");
    commands.into_par_iter().for_each(|arguments| {
        let project = repository(&[("main.tf", PROJECT), ("plan.json", PLAN)]);
        git(&project, "remote add origin .; fetch -q origin main");
        let mut command = project.command(BINARY);
        let run = Run::of(command.env("LIFECYCLE_LS_CACHE", project.path(".git/cache")).args(arguments.split(' ')));
        match arguments.starts_with("facts ") {
            // It needs that provider's binary, and says so.
            true => drop(run.exits(2).says("init")),
            false => assert!(matches!(run.code, Some(0 | 1)), "{arguments}: {run:#?}"),
        }
    });
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        Some(title.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), ""))
    };
    for (path, text) in pages() {
        let prose = text.split("\n```").step_by(2);
        for link in prose
            .flat_map(|it| it.split("](").skip(1))
            .filter_map(|rest| rest.split(')').next())
            .filter(|it| !it.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading =
                || fs::read_to_string(&target).unwrap().lines().filter_map(anchor).any(|it| it == heading);
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {}", path.display());
        }
    }
}
