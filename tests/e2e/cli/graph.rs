//! `graph`.

use serde_json::json;

use super::*;
use crate::sandbox::Sandbox;

fn project() -> Sandbox {
    Sandbox::new(&[("user.tf", USER), ("base.tf", BASE), ("clean.tf", CLEAN)])
}

#[test]
fn text_says_who_inherits_from_whom() {
    assert_eq!(
        project().run("graph").exits(0).stdout,
        "terraform_data.base: create first, inherited from terraform_data.user\n\
         terraform_data.clean: destroy first\n\
         terraform_data.user: create first, as written\n"
    );
}

#[test]
fn json_has_the_documented_fields() {
    let document = project().run("graph --format json").json();
    assert_eq!(document["version"], 1);
    let base = json!({
        "address": "terraform_data.base", "create_before_destroy": true, "explicit": false, "uncertain": false,
        "inherited_from": ["terraform_data.user"], "depends_on": [], "file": "base.tf", "line": 1,
    });
    assert_eq!(document["resources"][0], base);
    assert_eq!(document["resources"][2]["depends_on"], json!(["terraform_data.base"]));
}

#[test]
fn a_focus_keeps_dependencies_and_dependents() {
    let project = project();
    assert_eq!(
        project.run("graph --format dot --focus terraform_data.base").stdout,
        r##"digraph lifecycle {
  rankdir=LR
  node [shape=box]
  n0 [label="terraform_data.base\ninherits create_before_destroy", style=filled, fillcolor="#fdd49e"]
  n1 [label="terraform_data.user\ncreate_before_destroy", style=filled, fillcolor="#9ecae1"]
  n1 -> n0
}
"##
    );
    let drawn = project.run("graph --format mermaid --focus terraform_data.user").stdout;
    assert!(drawn.ends_with("  n1 --> n0\n") && !drawn.contains("clean"), "{drawn}");
    project.run("graph --focus terraform_data.usr").exits(2).says("did you mean `terraform_data.user`?");
}

#[test]
fn an_odd_name_stays_a_label() {
    let project = Sandbox::new(&[("main.tf.json", r#"{"resource": {"terraform_data": {"a\"]\n<b>&": {}}}}"#)]);
    assert!(project.run("graph --format dot").stdout.contains(r#"n0 [label="terraform_data.a\"]\\n<b>&amp;"]"#));
    let mermaid = project.run("graph --format mermaid").stdout;
    assert_eq!(mermaid, "flowchart LR\n  n0[\"terraform_data.a#34;#93;#92;n#60;b#62;#38;\"]\n");
}

#[test]
fn text_counts_a_long_list_of_sources() {
    let users: String = (1..=4).map(|n| USER.replace("user", &format!("u{n}"))).collect();
    let text = Sandbox::new(&[("users.tf", &users), ("base.tf", BASE)]).run("graph").stdout;
    assert!(text.contains("inherited from terraform_data.u1, terraform_data.u2 and 2 more\n"), "{text}");
}

#[test]
fn broken_code_is_named_beside_the_graph() {
    let project = project();
    assert_eq!(project.run("graph").stderr, "");
    project.write("broken.tf", "resource \"terraform_data\" \"open\" {\n");
    let run = project.run("graph").exits(0).says("warning: the graph may be incomplete: broken.tf:1:");
    assert!(run.stdout.contains("terraform_data.open: destroy first"));
}
