use crate::Dialect;
use crate::testing::{Project, ROOT};

const RULE: &str = "unsupported-argument";

fn resource(type_name: &str, body: &str) -> Project {
    Project::new(&format!("resource \"{type_name}\" \"a\" {{\n{body}}}\n"))
}

#[test]
fn keys_go_where_they_belong() {
    let protected = "  input = 1\n\n  lifecycle {\n    prevent_destroy = true\n  }\n";
    for written in [
        "  input           = 1\n  prevent_destroy = true\n",
        "  input           = 1\n  prevent_destory = true\n",
        "  input = 1\n\n  lifecycle {\n    prevent_destory = true\n  }\n",
        "  input = 1\n\n  life_cycle {\n    prevent_destroy = true\n  }\n",
        "  input = 1\n\n  lifecycle = {\n    prevent_destroy = true\n  }\n",
        "  lifecycle {\n    input           = 1\n    prevent_destroy = true\n  }\n",
    ] {
        let project = resource("terraform_data", written);
        assert!(project.finding(RULE).fixes[0].safe, "{written}");
        assert_eq!(project.fixed(RULE).text(), resource("terraform_data", protected).text());
    }
}

#[test]
fn a_block_that_held_only_a_misplaced_argument_goes_with_it() {
    let fixed = resource("terraform_data", "  input = 1\n\n  lifecycle {\n    count = 2\n  }\n").fixed(RULE);
    assert_eq!(fixed.text(), resource("terraform_data", "  input = 1\n  count = 2\n").text());
}

#[test]
fn a_switch_on_a_template_is_explained_on_either_side() {
    for body in ["  allow_stopping_for_update = true\n", "  lifecycle {\n    allow_stopping_for_update = true\n  }\n"] {
        let project = resource("google_compute_instance_template", body);
        let found = project.finding(RULE);
        let message = found.message + &found.help.unwrap();
        for part in [
            "cannot be updated",
            "`google_compute_instance`",
            "`google_compute_instance_group_manager`",
            "`update_policy`",
        ] {
            assert!(message.contains(part), "{message}");
        }
        assert_eq!(project.fixed(RULE).text(), resource("google_compute_instance_template", "").text());
    }
}

#[test]
fn any_switch_is_known_from_the_tables() {
    assert!(
        resource("aws_instance", "  apply_immediately = true\n")
            .finding(RULE)
            .help
            .unwrap()
            .contains("aws_db_instance")
    );
    assert_eq!(resource("aws_instance", "  some_new_argument = true\n").marks(), [""; 0]);
}

#[test]
fn an_unknown_provider_may_own_any_name() {
    assert_eq!(
        resource("acme_box", "  enabled = true\n  force_destroy = true\n  lifecycle = \"short\"\n").marks(),
        [""; 0]
    );
    assert_eq!(resource("acme_box", "  prevent_destroy = true\n").marks_of(RULE), ["warning: prevent_destroy"]);
}

#[test]
fn a_key_says_which_release_has_it() {
    let body = "  lifecycle {\n    enabled = true\n  }\n";
    assert_eq!(resource("a_b", body).marks(), [""; 0]);
    assert!(resource("a_b", body).tool(Dialect::Terraform, "").finding(RULE).message.contains("only in OpenTofu 1.11"));
    let old = "terraform { required_version = \"~> 1.1.0\" }\n".to_owned();
    let text = old + &resource("a_b", "  lifecycle { replace_triggered_by = [] }\n").text();
    assert!(Project::new(&text).finding(RULE).message.contains("needs Terraform 1.2"));
}

#[test]
fn a_module_takes_a_key_only_as_one_of_its_variables() {
    let call = "module \"m\" {\n  source          = \"./m\"\n  prevent_destroy = true\n}\n# file: m/main.tf\n";
    assert_eq!(Project::new(&format!("{call}variable \"prevent_destroy\" {{}}\n")).marks(), [""; 0]);
    assert_eq!(Project::new(&format!("{call}variable \"other\" {{}}\n")).marks_of(RULE), ["error: prevent_destroy"]);
}

#[test]
fn a_block_that_is_never_closed_gets_no_fix() {
    let text = "resource \"terraform_data\" \"a\" {\n  prevent_destroy = true # é";
    assert_eq!(Project::new(text).finding(RULE).fixes, []);
}

#[test]
fn nothing_is_added_where_the_damage_would_swallow_it() {
    let swallowing = " 0 provisioner \"a\" {\n    b = \"c\" { { d = 1 }\n  }\n}\n";
    let flagged = "resource \"a_b\" \"d\" {\n  x = a_b.c.id\n  lifecycle {\n    create_before_destroy = true\n  }\n}\n";
    let project = Project::new(&format!("resource \"a_b\" \"c\" {{\n{swallowing}\n{flagged}"));
    let has_no_fix =
        |project: Project| project.workspace().check(ROOT.as_ref()).iter().all(|found| found.fixes.is_empty());
    assert!(has_no_fix(project));
    let broken =
        " a \"b\" \"c\" {d  e = { f = 1 }\n  input = 1\n  lifecycle {\n    create_before_destroy = true\n  }\n";
    assert!(has_no_fix(resource("a_b", broken)));
    let contained = Project::new(&format!("resource \"a_b\" \"c\" {{\n  broken = 1 +\n}}\n{flagged}"));
    assert_eq!(contained.finding("cbd-inherited").fixes.len(), 1);
}
