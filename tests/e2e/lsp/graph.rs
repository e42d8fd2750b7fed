//! The request behind the graph panel.

use serde_json::{Value, json};

use super::editor::{Editor, strings};
use super::{CALLER, CLEAN, IMAGE, ROLE, WEB};

#[test]
fn the_graph_has_flags_edges_places_and_findings() {
    let call = "module \"app\" {\n  source = \"./app\"\n}\n";
    let mut editor = Editor::start(&[("main.tf", call), ("app/image.tf", IMAGE), ("app/web.tf", WEB)]);
    let graph = editor.request_at("lifecycle-ls/graph", "main.tf", "source");
    assert_eq!(graph["root"], editor.uri("").trim_end_matches('/'));
    assert_eq!((&graph["atPosition"], &graph["syntaxError"]), (&json!("module.app"), &Value::Null));
    let [image, web] = &graph["resources"].as_array().unwrap()[..] else { panic!("{graph}") };
    assert_eq!((&image["createBeforeDestroy"], &image["explicit"]), (&json!(true), &json!(false)));
    assert_eq!(image["inheritedFrom"], json!(["module.app.terraform_data.web"]));
    assert_eq!(image["location"]["uri"], editor.uri("app/image.tf"));
    assert_eq!(web["dependsOn"], json!(["module.app.terraform_data.image"]));
    assert_eq!((&image["findings"], &web["findings"][0]["rule"]), (&json!([]), &json!("cbd-inherited")));
    editor.disk.write("app/more.tf", CLEAN);
    assert_eq!(editor.request_for("lifecycle-ls/graph", "main.tf")["resources"].as_array().unwrap().len(), 3);
    editor.replace("main.tf", "}", "");
    assert_eq!(editor.request_for("lifecycle-ls/graph", "main.tf")["syntaxError"]["uri"], editor.uri("main.tf"));
}

#[test]
fn a_finding_is_drawn_only_on_the_call_for_which_it_holds() {
    let role = ROLE.replace("input = \"app\"", "lifecycle {\n    create_before_destroy = false\n  }");
    let cold = "module \"cold\" {\n  source = \"../modules/role\"\n}\n";
    let mut editor =
        Editor::start(&[("live/main.tf", CALLER), ("live/cold.tf", cold), ("modules/role/main.tf", &role)]);
    let graph = editor.request_for("lifecycle-ls/graph", "live/main.tf");
    let rules = |number: usize| strings(graph["resources"][number]["findings"].as_array().unwrap(), "rule");
    assert_eq!(strings(graph["resources"].as_array().unwrap(), "module"), ["module.cold", "module.role", ""]);
    assert_eq!((rules(0).len(), rules(1).len()), (0, 1), "{graph:#}");
}

#[test]
fn a_child_module_is_drawn_with_what_its_callers_pass_down() {
    let mut editor = Editor::start(&[("modules/role/main.tf", ROLE), ("live/main.tf", CALLER)]);
    let role = editor.request_for("lifecycle-ls/graph", "modules/role/main.tf")["resources"][0].clone();
    assert_eq!((&role["address"], &role["createBeforeDestroy"]), (&json!("terraform_data.role"), &json!(true)));
    assert_eq!(role["inheritedFromCallers"], json!(["terraform_data.web"]));
}
