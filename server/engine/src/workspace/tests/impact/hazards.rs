//! Hazards in a planned change.

use std::collections::BTreeSet;

use super::Diff;
use crate::testing::Project;
use crate::{Finding, Severity};

const FLAG: &str = " lifecycle {\n create_before_destroy = true\n }";

/// The findings for one resource, whose body is a diff.
fn findings(type_name: &str, body: &str) -> String {
    Diff::new(&format!(" variable \"v\" {{}}\n resource \"{type_name}\" \"a\" {{\n{body}\n }}")).findings().join(", ")
}

#[test]
fn a_name_collides_only_if_it_and_its_scope_stay() {
    let replaced = "-description = \"a\"\n+description = \"b\"";
    for (rest, expected) in [
        (" name = \"web\"", "error cbd-name-collision"),
        (" name = \"${var.v}-web\"\n vpc_id = var.v", "error cbd-name-collision"),
        (" name = var.v", "warning cbd-name-collision"),
        ("-name = \"web\"\n+name = \"www\"", ""),
        (" name = \"web\"\n-vpc_id = \"a\"\n+vpc_id = \"b\"", ""),
        (" name = \"web\"\n-vpc_id = \"a\"", ""),
        (" name_prefix = \"web\"", ""),
    ] {
        assert_eq!(findings("aws_security_group", &format!("{replaced}\n{rest}\n{FLAG}")), expected, "{rest}");
    }
    assert_eq!(findings("aws_security_group", &format!("{replaced}\n name = \"web\"")), "");
}

#[test]
fn damage_that_does_not_fail_the_apply_is_a_warning() {
    let file = format!(" filename = \"a\"\n-content = 1\n+content = 2\n{FLAG}");
    assert_eq!(findings("local_file", &file), "warning cbd-name-collision");
    let provisioner = " provisioner \"local-exec\" {\n when = destroy\n command = \"true\"\n }";
    let replaced = format!("-triggers_replace = 1\n+triggers_replace = 2\n{provisioner}");
    assert_eq!(findings("terraform_data", &format!("{replaced}\n{FLAG}")), "warning cbd-destroy-provisioner");
    assert_eq!(findings("terraform_data", &replaced), "");
}

#[test]
fn a_rule_collides_while_one_of_its_ranges_stays() {
    let rule = |ranges| {
        let ends = " security_group_id = var.v\n type = \"ingress\"\n from_port = 80\n to_port = 80";
        findings("aws_security_group_rule", &format!("{ends}\n-cidr_blocks = [\"a\"]\n+cidr_blocks = {ranges}\n{FLAG}"))
    };
    assert_eq!(rule(r#"["a", "b"]"#), "error cbd-attachment");
    assert_eq!(rule(r#"["b"]"#), "");
}

#[test]
fn an_address_can_have_one_holder() {
    let machine = format!(" private_ip = \"10.0.0.5\"\n-ami = \"a\"\n+ami = \"b\"\n{FLAG}");
    assert_eq!(findings("aws_instance", &machine), "error cbd-exclusive-value");
}

#[test]
fn a_running_machine_cannot_be_resized() {
    let resized = "-machine_type = \"e2-small\"\n+machine_type = \"e2-medium\"";
    assert_eq!(findings("google_compute_instance", resized), "error update-needs-stop");
    for excuse in ["allow_stopping_for_update = true", "desired_status = \"TERMINATED\""] {
        assert_eq!(findings("google_compute_instance", &format!("{resized}\n {excuse}")), "");
    }
}

#[test]
fn what_is_held_cannot_be_destroyed_first_and_the_fix_cures_that() {
    let diff = r#"
 resource "aws_lb_target_group" "api" {
   name = "api"
-  port = 80
+  port = 8080
 }
 resource "aws_lb_listener" "http" {
   default_action {
     target_group_arn = aws_lb_target_group.api.arn
   }
   #REST
 }"#;
    assert_eq!(Diff::new(diff).findings(), ["error cbd-missing"]);
    assert_eq!(Diff::new(diff).fixed().findings(), [""; 0]);
    let replaced_along = diff.replace("#REST", "lifecycle { replace_triggered_by = [aws_lb_target_group.api] }");
    assert_eq!(Diff::new(&replaced_along).findings(), [""; 0]);
    let newly_held = diff.replace("     target_group_arn", "+    target_group_arn");
    assert_eq!(Diff::new(&newly_held).findings(), [""; 0]);
}

/// Each `@` takes every expression in turn, and each variable then gets another default.
#[test]
fn check_warns_exactly_where_some_edit_of_an_input_gets_a_finding() {
    let listener = "}\nresource \"aws_lb_listener\" \"l\" {\nload_balancer_arn = @\n\
                    default_action { target_group_arn = aws_lb_target_group.a.arn }";
    let rules = |findings: Vec<Finding>| -> BTreeSet<_> {
        findings.iter().filter(|found| found.severity > Severity::Hint).map(|found| found.rule).collect()
    };
    for (type_name, body) in [
        ("local_file", ["filename = @\ncontent = @\n", FLAG].concat()),
        ("aws_lb_target_group", ["name = @\nport = @\n", FLAG].concat()),
        ("aws_lb_target_group", ["port = @\n", listener].concat()),
        ("aws_instance", ["private_ip = @\nkey_name = @\n", FLAG].concat()),
        ("aws_volume_attachment", ["volume_id = @\ninstance_id = @\n", FLAG].concat()),
        ("aws_security_group_rule", ["security_group_id = @\ncidr_blocks = [\"x\", @]\n", FLAG].concat()),
        ("google_compute_instance", "name = @\nmachine_type = @".to_owned()),
    ] {
        let expressions = ["var.a", "var.b", "local.both.b", "\"${var.a}${var.b}\""];
        for (first, second) in expressions.iter().flat_map(|first| expressions.map(|second| (first, second))) {
            let body = body.replacen('@', first, 1).replace('@', second);
            let version = |a: u8, b: u8| {
                format!(
                    "variable \"a\" {{ default = {a} }}\nvariable \"b\" {{ default = {b} }}\n\
                     locals {{ both = {{ a = var.a, b = var.b }} }}\nresource \"{type_name}\" \"a\" {{\n{body}\n}}\n"
                )
            };
            let edits = [version(4, 3), version(2, 4)];
            let planned = edits.iter().flat_map(|after| Diff::of(&version(2, 3), after).impact().findings);
            assert_eq!(rules(Project::new(&edits[0]).findings()), rules(planned.collect()), "{}", edits[0]);
        }
    }
}

#[test]
fn a_global_name_collides_in_another_region_too() {
    let moved = format!("-region = \"a\"\n+region = \"b\"\n{FLAG}");
    assert_eq!(
        findings("aws_s3_bucket", &format!(" bucket = \"x\"\n{moved}")),
        "hint data-loss, error cbd-name-collision"
    );
    assert_eq!(findings("aws_sqs_queue", &format!(" name = \"x\"\n{moved}")), "hint data-loss");
}

#[test]
fn an_edit_that_closes_a_cycle_fails() {
    let body = "-input = 1\n+input = local.id\n }\n locals {\n id = terraform_data.a.id";
    assert_eq!(findings("terraform_data", body), "error lifecycle-cycle");
}

#[test]
fn what_is_held_cannot_be_deleted_in_the_change_that_drops_it() {
    let diff = r#"
-resource "aws_security_group" "old" {
-  #FLAG
-}
 resource "aws_instance" "app" {
-  vpc_security_group_ids = [aws_security_group.old.id]
+  vpc_security_group_ids = []
 }"#;
    assert_eq!(Diff::new(diff).findings(), ["error cbd-missing"]);
    assert_eq!(Diff::new(&diff.replace("#FLAG", "lifecycle { create_before_destroy = true }")).findings(), [""; 0]);
}

#[test]
fn a_snapshot_must_be_named_before_the_change_that_destroys() {
    let fails = |diff: &str| Diff::new(diff).findings().contains(&"error destroy-needs-snapshot".to_owned());
    let replaced = " resource \"aws_db_instance\" \"a\" {\n-username = \"a\"\n+username = \"b\"\n@final_snapshot_identifier = \"x\"\n }";
    assert!(fails(&replaced.replace('@', "+")) && !fails(&replaced.replace('@', " ")));
    assert!(fails("-resource \"aws_db_instance\" \"a\" {}"));
    assert!(!fails("-resource \"aws_db_instance\" \"a\" { skip_final_snapshot = true }"));
}

#[test]
fn a_shift_is_told_from_an_edit_of_one_element() {
    let list = |new: &str| {
        let old = "-locals { l = [\"a\", \"b\", \"c\"] }";
        let queue = " resource \"aws_sqs_queue\" \"q\" {\n count = length(local.l)\n name = local.l[count.index]\n }";
        Diff::new(&format!("{old}\n+locals {{ l = {new} }}\n{queue}"))
            .findings()
            .contains(&"warning count-index-shift".to_owned())
    };
    assert!(list(r#"["b", "c"]"#) && !list(r#"["a", "x", "c"]"#) && !list(r#"["a", "b"]"#));
}

#[test]
fn any_edit_that_replaces_a_parent_leaves_its_child_stale() {
    let diff = " resource \"aws_iam_role\" \"r\" {\n name = \"r\"\n-path = \"/a/\"\n+path = \"/b/\"\n }\n \
                resource \"aws_iam_role_policy\" \"p\" {\n role = aws_iam_role.r.name\n }";
    assert_eq!(Diff::new(diff).findings(), ["warning stale-child"]);
    assert_eq!(Diff::new(diff).fixed().findings(), [""; 0]);
    assert_eq!(Diff::new(&diff.replace("r.name", "r.id")).findings(), [""; 0]);
}

#[test]
fn a_record_that_may_overwrite_is_lost_and_not_refused() {
    let record = " zone_id = \"z\"\n name = \"n\"\n type = \"A\"\n@\n lifecycle {\n create_before_destroy = true\n replace_triggered_by = [terraform_data.t]\n }\n }\n resource \"terraform_data\" \"t\" {\n-input = 1\n+input = 2";
    assert_eq!(findings("aws_route53_record", &record.replace('@', " ")), "error cbd-attachment");
    assert_eq!(
        findings("aws_route53_record", &record.replace('@', " allow_overwrite = true")),
        "warning cbd-attachment"
    );
}
