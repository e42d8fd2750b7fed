//! `data-loss`, `deletion-protected` and the gate.

use super::{block, database, impact, versions};
use crate::sandbox::Sandbox;

const ACCEPT: &str = "# lifecycle-ls: ignore[data-loss] restored from a snapshot\n";

/// As `severity rule`.
#[track_caller]
fn found(before: &str, after: &str) -> Vec<String> {
    let findings = impact(&versions(before, after), "--format json").findings();
    findings.iter().map(|finding| finding.split_once(' ').unwrap().1.to_owned()).collect()
}

#[track_caller]
fn passes_the_gate(before: &str, after: &str) -> bool {
    let run = impact(&versions(before, after), "--fail-on-data-loss --fail-on never");
    assert!(matches!(run.code, Some(0 | 1)), "{run:#?}");
    run.code == Some(0)
}

#[test]
fn a_loss_fails_the_run_only_on_request() {
    let sandbox = versions(&database("false", ""), &database("true", ""));
    assert_eq!(impact(&sandbox, "--format json").exits(0).findings(), ["main.tf:1 hint data-loss"]);
    impact(&sandbox, "--fail-on-data-loss").exits(1).says("fails on a loss of data");
    sandbox.write("after/lifecycle-ls.toml", "fail-on-data-loss = true\n");
    impact(&sandbox, "").exits(1);
}

#[test]
fn only_what_holds_data_and_is_deleted_counts() {
    let other = block("terraform_data.other", "");
    for address in
        ["aws_s3_bucket.a", "google_compute_disk.a", "azurerm_key_vault_key.a", "kubernetes_persistent_volume_claim.a"]
    {
        assert_eq!(found(&(block(address, "") + &other), &other), ["hint data-loss"], "{address}");
    }
    let forget = "removed {\n  from = aws_s3_bucket.a\n  lifecycle {\n    destroy = false\n  }\n}\n";
    let moved = "moved {\n  from = aws_s3_bucket.a\n  to = aws_s3_bucket.b\n}\n";
    for (before, after) in [
        (block("aws_iam_role.a", ""), other.clone()),
        (block("aws_cloudwatch_log_group.a", "skip_destroy = true"), other.clone()),
        (block("aws_s3_bucket.a", "count = 0"), other.clone()),
        (block("aws_s3_bucket.a", ""), forget.to_owned()),
        (block("aws_s3_bucket.a", ""), block("aws_s3_bucket.b", "") + moved),
        (database("true", "allocated_storage = 10"), database("true", "allocated_storage = 20")),
    ] {
        assert!(passes_the_gate(&before, &after), "{before}{after}");
    }
}

#[test]
fn a_comment_accepts_a_loss_only_with_a_reason() {
    let (before, after) = (database("false", ""), database("true", ""));
    assert!(passes_the_gate(&before, &(ACCEPT.to_owned() + &after)));
    assert!(passes_the_gate(&before, &(ACCEPT.to_owned() + &after).replace('\n', "\r\n")));
    assert!(passes_the_gate(&before, &database("true", ACCEPT.trim())));
    assert!(!passes_the_gate(&before, &format!("# lifecycle-ls: ignore[data-loss]\n{after}")));
    let other = block("terraform_data.other", "");
    assert!(!passes_the_gate(&(other.clone() + &before), &format!("{ACCEPT}{other}{after}")));
}

#[test]
fn a_comment_stands_for_a_deleted_block_and_not_for_its_neighbour() {
    let (queue, kept) = (block("aws_sqs_queue.legacy", ""), database("false", ""));
    let before = format!("{queue}\n{kept}");
    let named = "# lifecycle-ls: ignore[data-loss] aws_sqs_queue.legacy: drained\n";
    assert!(!passes_the_gate(&before, &kept));
    assert!(passes_the_gate(&before, &format!("{ACCEPT}\n{kept}")));
    assert!(passes_the_gate(&before, &format!("{kept}{named}")));
    for comment in [&format!("{ACCEPT}\n"), named] {
        assert!(!passes_the_gate(&before, &format!("{comment}{}", database("true", ""))), "{comment}");
    }
}

#[test]
fn a_comment_that_names_an_instance_accepts_no_other() {
    let queues = |keys: &str| block("aws_sqs_queue.q", &format!("for_each = toset([{keys}])"));
    let comment = "# lifecycle-ls: ignore[data-loss] aws_sqs_queue.q[\"a\"]: drained\n";
    let before = queues(r#""a", "b""#);
    assert!(passes_the_gate(&before, &(comment.to_owned() + &queues(r#""b""#))));
    assert!(!passes_the_gate(&before, &(comment.to_owned() + &queues(""))));
}

#[test]
fn check_does_not_call_an_acceptance_unused() {
    let sandbox = versions("", &(ACCEPT.to_owned() + &database("true", "")));
    assert_eq!(sandbox.findings("after"), [""; 0]);
}

#[test]
fn the_protection_of_the_base_is_what_refuses() {
    let (on, off) = ("deletion_protection = true", "deletion_protection = false");
    let refused = ["hint data-loss", "error deletion-protected"];
    assert_eq!(found(&database("false", on), &database("true", on)), refused);
    assert_eq!(found(&database("false", on), &database("true", off)), refused);
    assert_eq!(found(&database("false", off), &database("true", on)), ["hint data-loss"]);
    assert_eq!(found(&database("true", on), &database("true", off)), [""; 0]);
    let machine = |ami| block("aws_instance.a", &format!("ami = \"{ami}\"; disable_api_termination = true"));
    assert_eq!(found(&machine("a"), &machine("b")), ["error deletion-protected"]);
}

#[test]
fn a_protection_that_is_on_by_default_refuses_too() {
    let instance = |region, more| block("google_sql_database_instance.a", &format!("region = \"{region}\"; {more}"));
    assert_eq!(found(&instance("a", ""), &instance("b", "")), ["hint data-loss", "error deletion-protected"]);
    let off = "deletion_protection = false";
    assert_eq!(found(&instance("a", off), &instance("b", off)), ["hint data-loss"]);
    let unknown = |region| "variable \"p\" {}\n".to_owned() + &instance(region, "deletion_protection = var.p");
    assert_eq!(found(&unknown("a"), &unknown("b")), ["hint data-loss"]);
}

#[test]
fn an_object_that_is_only_forgotten_keeps_its_data() {
    let version = |encrypted| database(encrypted, "deletion_protection = true; lifecycle {; destroy = false; }");
    let run = impact(&versions(&version("false"), &version("true")), "--dialect opentofu --fail-on-data-loss").exits(0);
    assert!(run.stdout.contains("will be replaced, and the old object only leaves the state\n"), "{run:#?}");
}

#[test]
fn a_comment_at_an_input_accepts_the_loss_in_its_deployment_alone() {
    let named = "# lifecycle-ls: ignore[data-loss] aws_db_instance.orders: only test data\n";
    let module = "variable \"on\" {\n  type = bool\n}\n".to_owned() + &database("var.on", "skip_final_snapshot = true");
    let unit = "terraform {\n  source = \"../app\"\n}\ninputs = {\nOTHERother = 1\nOWNon = VALUE\n}\n";
    for (path, text, lost_in) in
        [("app/envs/ENV.tfvars", "OTHERother = 1\nOWNon = VALUE\n", "app@prod"), ("ENV/terragrunt.hcl", unit, "prod")]
    {
        let sandbox = Sandbox::new(&[("before/app/main.tf", &module), ("after/app/main.tf", &module)]);
        let write = |version: &str, name: &str, value: &str, [other, own]: [&str; 2]| {
            let text = text.replace("VALUE", value).replace("OTHER", other).replace("OWN", own);
            sandbox.write(&format!("{version}/{}", path.replace("ENV", name)), text);
        };
        write("before", "dev", "false", ["", ""]);
        write("before", "prod", "false", ["", ""]);
        write("after", "prod", "true", [ACCEPT, ""]);
        for comments in [["", ACCEPT], [named, ""]] {
            write("after", "dev", "true", comments);
            let report = impact(&sandbox, "--format json").json();
            assert_eq!(report["verdict"], format!("Replaces 1 database in `{lost_in}`"), "{comments:?}");
        }
    }
}

#[test]
fn a_name_in_a_module_does_not_accept_its_namesake_in_the_root() {
    let call = "module \"m\" {\n  source = \"./m\"\n}\n";
    let sandbox = versions(&(database("false", "") + call), &(database("true", "") + call));
    sandbox.write("before/m/main.tf", database("false", ""));
    let named = "# lifecycle-ls: ignore[data-loss] aws_db_instance.orders: only test data\n";
    sandbox.write("after/m/main.tf", database("true", "") + named);
    assert_eq!(impact(&sandbox, "--format json").findings(), ["main.tf:1 hint data-loss"]);
}
