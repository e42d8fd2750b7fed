//! The command that downloads remote modules.

use serde_json::json;

use super::editor::{Editor, strings};
use super::impact::commit;
use super::{CALLER, ROLE};

#[test]
fn a_remote_module_is_read_once_its_download_is_asked_for() {
    let origin = Editor::launch(&[("main.tf", ROLE)]);
    commit(&origin);
    let caller = CALLER.replace("../modules/role", &format!("git::{}", origin.uri("")));
    let mut editor = Editor::start(&[("main.tf", &caller)]);
    let resources = |editor: &mut Editor| {
        strings(editor.request_for("lifecycle-ls/graph", "main.tf")["resources"].as_array().unwrap(), "address")
    };
    assert_eq!(resources(&mut editor), ["terraform_data.web"]);
    let action = editor.action("main.tf", "source", "Download");
    editor.request("workspace/executeCommand", action["command"].clone());
    let messages = [(); 2].map(|()| editor.take_call("window/showMessage"));
    assert_eq!(messages[1]["type"], json!(3), "{messages:?}");
    assert_eq!(resources(&mut editor), ["module.role.terraform_data.role", "terraform_data.web"]);
    assert!(!strings(&editor.actions("main.tf", "source"), "title").iter().any(|title| title.starts_with("Download")));
}
