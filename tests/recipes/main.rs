//! Runs the scripts of `examples/ci` as the services do, on shallow checkouts. They need git, curl, jq and shellcheck.

#[path = "../support/sandbox.rs"]
mod sandbox;
mod service;

use std::path::Path;
use std::process::Command;

use sandbox::{BINARY, Run, Sandbox};
use serde_json::json;
use service::{BRANCH, Service, TOKEN};
use yaml_rust2::{Yaml, YamlLoader};

const MARKER: &str = "<!-- lifecycle-ls impact -->";
const DATABASE: &str =
    "resource \"aws_db_instance\" \"orders\" {\n  storage_encrypted = false\n  skip_final_snapshot = true\n}\n";

fn recipe(name: &str) -> Yaml {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/ci").join(name);
    YamlLoader::load_from_str(&std::fs::read_to_string(path).unwrap()).unwrap().remove(0)
}

fn step(workflow: &str, job: &str, name: &str) -> String {
    let steps = recipe(workflow)["jobs"][job]["steps"].clone();
    steps.into_iter().find(|step| step["name"].as_str() == Some(name)).unwrap()["run"].as_str().unwrap().to_owned()
}

fn gitlab_script() -> String {
    recipe("gitlab/impact.yml")["impact"]["script"][0].as_str().unwrap().to_owned()
}

/// With only the variables that a test adds, so that no proxy or setting of the machine takes part.
fn shell(sandbox: &Sandbox, program: &str, script: &str) -> Command {
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = sandbox.command(program);
    command.env_clear().env("PATH", path).env("HOME", sandbox.root()).env("TMPDIR", sandbox.path(".git"));
    command.args(["-ec", script]);
    command
}

#[track_caller]
fn output(sandbox: &Sandbox, script: &str) -> String {
    let git = "git() { command git -c user.name=Test -c user.email=test@example.com \"$@\"; }";
    Run::of(&mut shell(sandbox, "sh", &format!("{git}\n{script}"))).exits(0).stdout.trim().to_owned()
}

/// A repository whose `main` has gained a bucket since `topic` left it, and the service with a request to merge that.
struct Project {
    origin: Sandbox,
    service: Service,
}

impl Project {
    /// The request already has more than a page of comments, one of which poses as the report.
    fn new() -> Self {
        let origin = Sandbox::new(&[("main.tf", DATABASE)]);
        output(&origin, "git init -qb main; git add -A; git commit -qm Start; git branch topic");
        origin.write("later.tf", "resource \"aws_s3_bucket\" \"later\" {}\n");
        output(&origin, "git add -A; git commit -qm Later; git checkout -q topic; git commit -qm Wait --allow-empty");
        let service = Service::start();
        service.state().comments = vec![(2, MARKER.to_owned()); 120];
        Self { origin, service }
    }

    /// Also leaves the merge of the two branches in `merged`.
    fn push(&self, text: &str) -> String {
        self.origin.write("main.tf", text);
        let merge = "git checkout -qB merged main; git merge -q --no-ff --no-edit topic; git checkout -q topic";
        let head = output(&self.origin, &format!("git commit -qam Edit; {merge}; git rev-parse topic"));
        self.service.state().head = head.clone();
        head
    }

    fn checkout(&self, branch: &str, depth: i64) -> Sandbox {
        let sandbox = Sandbox::new(&[]);
        output(
            &sandbox,
            &format!("git clone -q --depth={depth} -b {branch} file://{} .", self.origin.root().display()),
        );
        sandbox
    }

    /// Runs both workflows for the commit `head`, and gives the result of the comparison.
    fn github(&self, head: &str) -> Run {
        let depth = recipe("github/impact.yml")["jobs"]["impact"]["steps"][1]["with"]["fetch-depth"].as_i64().unwrap();
        let (checkout, artifact) = (self.checkout("merged", depth), Sandbox::new(&[]));
        let mut compare = shell(&checkout, "bash", &step("github/impact.yml", "impact", "Compare"));
        let run =
            Run::of(compare.env("RUNNER_TEMP", artifact.root()).env("GITHUB_STEP_SUMMARY", artifact.path("summary")));
        assert_eq!(artifact.read("summary"), artifact.read("impact.md"));

        let origin = json!({"owner": {"login": "guest"}});
        let event = json!({"head_sha": head, "head_branch": BRANCH, "head_repository": origin, "html_url": "log"});
        artifact.write("event.json", json!({ "workflow_run": event }).to_string());
        let script = format!("set -o pipefail\n{}", step("github/impact-comment.yml", "comment", "Comment"));
        let variables = [
            ("TOKEN", TOKEN),
            ("GITHUB_API_URL", &self.service.url),
            ("GITHUB_REPOSITORY", "acme/infra"),
            ("GITHUB_EVENT_PATH", "event.json"),
        ];
        Run::of(shell(&artifact, "bash", &script).envs(variables)).exits(0);
        run
    }

    fn gitlab(&self, head: &str, branch: &str, token: &str) -> (Run, Sandbox) {
        let (checkout, id) = (self.checkout(branch, 1), |args: &str| output(&self.origin, &format!("git {args}")));
        let if_merged = |value: String| if branch == "merged" { value } else { String::new() };
        let variables = [
            ("LIFECYCLE_LS_TOKEN", token.to_owned()),
            ("CI_API_V4_URL", format!("{}/api/v4", self.service.url)),
            ("CI_JOB_URL", "log".to_owned()),
            ("CI_COMMIT_SHA", if branch == "merged" { id("rev-parse merged") } else { head.to_owned() }),
            ("CI_MERGE_REQUEST_PROJECT_ID", "42".to_owned()),
            ("CI_MERGE_REQUEST_IID", "7".to_owned()),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", id("merge-base main topic")),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", if_merged(id("rev-parse main"))),
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", if_merged(head.to_owned())),
        ];
        (Run::of(shell(&checkout, "sh", &gitlab_script()).envs(variables)), checkout)
    }

    /// Pushes a loss of data, then its undoing, then a broken configuration. `run` runs the pipeline for a commit.
    fn assert_one_comment_follows(&self, run: impl Fn(&str) -> Run) {
        let heading = |head: &str| {
            let [comment] = &self.service.own_comments()[..] else { panic!("{:?}", self.service.own_comments()) };
            assert!(comment.starts_with(MARKER) && comment.contains(head) && !comment.contains("later"), "{comment}");
            comment.lines().nth(1).unwrap().to_owned()
        };
        let first = self.push(&DATABASE.replace("false", "true"));
        run(&first).exits(1);
        assert_eq!(heading(&first), "### Replaces 1 database");

        let second = self.push(DATABASE);
        run(&second).exits(0);
        run(&first);
        assert_eq!(heading(&second), "### No changes");

        self.origin.write("lifecycle-ls.toml", "no such key");
        output(&self.origin, "git add -A");
        let third = self.push(DATABASE);
        run(&third).exits(2);
        assert!(heading(&third).starts_with("### Not analysed"));
    }
}

#[test]
fn github_keeps_one_comment_for_a_fork() {
    let project = Project::new();
    project.assert_one_comment_follows(|head| project.github(head));
}

#[test]
fn github_annotates_the_edited_line() {
    let project = Project::new();
    let run = project.github(&project.push(&DATABASE.replace("false", "true")));
    assert!(run.stdout.starts_with("::warning title=lifecycle-ls (data-loss),file=main.tf,line=2,"), "{run:#?}");
}

#[test]
fn gitlab_keeps_one_comment_in_both_kinds_of_pipeline() {
    for branch in ["topic", "merged"] {
        let project = Project::new();
        project.assert_one_comment_follows(|head| project.gitlab(head, branch, TOKEN).0);
    }
}

#[test]
fn gitlab_gates_and_annotates_without_a_token_and_fails_on_a_wrong_one() {
    let project = Project::new();
    let (run, checkout) = project.gitlab(&project.push(&DATABASE.replace("false", "true")), "topic", "");
    assert_eq!(run.exits(1).stdout, checkout.read("impact.md"));
    let issues: serde_json::Value = serde_json::from_str(&checkout.read("code-quality.json")).unwrap();
    assert_eq!(issues[0]["location"], json!({"path": "main.tf", "lines": {"begin": 2, "end": 2}}));

    project.gitlab(&project.push(DATABASE), "topic", "wrong").0.exits(22).says("401");
    assert_eq!(project.service.own_comments(), [""; 0]);
}

/// actionlint does the same for the GitHub recipes.
#[test]
fn the_gitlab_script_passes_shellcheck() {
    let sandbox = Sandbox::new(&[("script", &gitlab_script())]);
    Run::of(sandbox.command("shellcheck").args(["--shell=sh", "script"])).exits(0);
}
