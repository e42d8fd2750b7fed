//! Starting, stopping, and messages that are not as they should be.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{CLEAN, MISSPELT};

fn error_without_id(editor: &mut Editor) -> Value {
    editor.take("an error", |message| message.get("id") == Some(&Value::Null))["error"].clone()
}

#[test]
fn exit_ends_the_process_while_input_is_open() {
    for params in [Value::Null, json!({})] {
        let mut editor = Editor::start(&[("main.tf", CLEAN)]);
        assert_eq!(editor.request("shutdown", params.clone()), Value::Null);
        editor.notify("exit", params);
        assert_eq!(editor.connection.exit_code(), 0);
    }
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    editor.connection.send(json!({ "method": "exit" }));
    assert_eq!(editor.connection.exit_code(), 1);
}

#[test]
fn closed_input_ends_the_process_though_its_requests_are_unanswered() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    editor.connection.close_input();
    assert_eq!(editor.connection.exit_code(), 0);
}

#[test]
fn a_request_before_initialize_is_refused() {
    let mut editor = Editor::launch(&[]);
    let id = editor.ask("shutdown", Value::Null);
    assert_eq!(editor.reply(id)["error"]["code"], -32002);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.connection.exit_code(), 1);
}

#[test]
fn a_malformed_message_costs_only_itself() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    let bodies: [(&[u8], i32); 5] =
        [(b"{", -32700), (b"\xff\xfe", -32700), (b"", -32700), (b"[{}]", -32600), (br#"{"method":1}"#, -32600)];
    for (body, code) in bodies {
        editor.connection.write_frame(body);
        assert_eq!(error_without_id(&mut editor)["code"], code);
    }
    editor.connection.write(b"Content-Length: many\r\n\r\n{}");
    assert_eq!(error_without_id(&mut editor)["code"], -32700);
    for (method, code) in [("textDocument/codeAction", -32602), ("no/such/method", -32601), ("$/unknown", -32601)] {
        let id = editor.ask(method, json!({ "textDocument": 1 }));
        assert_eq!(editor.reply(id)["error"]["code"], code);
    }
    editor.replace("main.tf", "destroy", "destory");
    editor.expect("main.tf", &["unsupported-argument"]);
}

#[test]
fn headers_are_read_in_any_case_and_number() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    let body = r#"{"jsonrpc":"2.0","id":99,"method":"shutdown"}"#;
    editor.connection.write(format!("A: 1\r\ncontent-length: {}\r\nB: 2\r\n\r\n{body}", body.len()).as_bytes());
    assert_eq!(editor.reply(99).get("result"), Some(&Value::Null));
}

#[test]
fn a_message_over_the_limit_is_refused_before_it_arrives() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    let length = (64 << 20) + 1;
    editor.connection.write(format!("Content-Length: {length}\r\n\r\n").as_bytes());
    assert!(error_without_id(&mut editor)["message"].as_str().unwrap().contains("64 MiB"));
    editor.connection.write(&vec![b' '; length]);
    editor.replace("main.tf", "destroy", "destory");
    editor.expect("main.tf", &["unsupported-argument"]);
}

#[test]
fn half_a_surrogate_pair_keeps_its_column() {
    let mut editor = Editor::launch(&[]);
    editor.initialize(json!({ "capabilities": {} }));
    let text = MISSPELT.replace("prevent", "/* HALF */ prevent");
    let document = json!({ "uri": editor.uri("main.tf"), "languageId": "", "version": 1, "text": text });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": document } });
    editor.connection.write_frame(message.to_string().replace("HALF", r"\ud83d").as_bytes());
    let shown = editor.expect("main.tf", &["unsupported-argument"]);
    assert_eq!(shown[0]["range"]["start"], json!({ "line": 2, "character": 12 }));
}

#[test]
fn the_position_encoding_is_negotiated() {
    let text = MISSPELT.replace("prevent", "/* 😀 */ prevent").replace('\n', "\r\n");
    let offers =
        [(json!([]), "utf-16", 13), (json!(["utf-8", "utf-16"]), "utf-8", 15), (json!(["x", "utf-32"]), "utf-32", 12)];
    for (offered, chosen, column) in offers {
        let mut editor = Editor::launch(&[("main.tf", &text)]);
        let result = editor.initialize(json!({ "capabilities": { "general": { "positionEncodings": offered } } }));
        assert_eq!(result["capabilities"]["positionEncoding"], chosen);
        editor.open("main.tf");
        let range = editor.expect("main.tf", &["unsupported-argument"])[0]["range"].clone();
        assert_eq!(range["start"], json!({ "line": 2, "character": column }));
        let change = json!({ "range": range, "text": "prevent_destroy" });
        let document = json!({ "uri": editor.uri("main.tf"), "version": 2 });
        editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
        editor.buffers.get_mut("main.tf").unwrap().version = 2;
        editor.expect("main.tf", &[]);
    }
}

#[test]
fn a_burst_of_edits_keeps_its_order() {
    let mut editor = Editor::start(&[("main.tf", &MISSPELT.replace("prevent", "/* 0 */ prevent"))]);
    for step in 0..2000 {
        editor.replace("main.tf", &format!("/* {step} */"), &format!("/* {} */", step + 1));
    }
    let action = editor.action("main.tf", "prevent", "");
    assert_eq!(editor.excerpt("main.tf", &action["diagnostics"][0]["range"]), "prevent_destory");
    editor.expect("main.tf", &["unsupported-argument"]);
}

#[test]
fn a_change_to_an_older_version_is_ignored() {
    let mut editor = Editor::start(&[("main.tf", CLEAN)]);
    let document = json!({ "uri": editor.uri("main.tf"), "version": 0 });
    editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [{ "text": "{" }] }));
    editor.replace("main.tf", "destroy", "destory");
    editor.expect("main.tf", &["unsupported-argument"]);
}

fn insert_line(editor: &mut Editor, version: i32, text: &str) {
    let start = json!({ "line": 0, "character": 0 });
    let changes = json!([{ "range": { "start": start, "end": start }, "text": text }]);
    let document = json!({ "uri": editor.uri("main.tf"), "version": version });
    editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
}

#[test]
fn a_change_that_comes_twice_is_made_once() {
    let mut editor = Editor::start(&[("main.tf", MISSPELT)]);
    editor.replace("main.tf", "", "# one\n");
    insert_line(&mut editor, 2, "# one\n");
    let fix = editor.action("main.tf", "prevent", "Change to");
    editor.apply(fix);
    assert_eq!(editor.text("main.tf"), format!("# one\n{CLEAN}"));
}

#[test]
fn after_another_change_of_the_same_version_no_edit_is_offered_until_a_save() {
    let mut editor = Editor::start(&[("main.tf", MISSPELT)]);
    insert_line(&mut editor, 1, "# one\n");
    editor.buffers.get_mut("main.tf").unwrap().text.insert_str(0, "# one\n");
    assert!(editor.take_call("window/showMessage")["message"].as_str().unwrap().starts_with("Save main.tf"));
    assert_eq!(editor.actions("main.tf", "lifecycle"), [Value::Null; 0]);
    assert_eq!(editor.request_at("textDocument/completion", "main.tf", "life|cycle"), Value::Null);
    let saved = json!({ "textDocument": { "uri": editor.uri("main.tf") }, "text": editor.text("main.tf") });
    editor.notify("textDocument/didSave", saved);
    let fix = editor.action("main.tf", "prevent", "Change to");
    editor.apply(fix);
    assert_eq!(editor.text("main.tf"), format!("# one\n{CLEAN}"));
}
