//! `check`, `impact`, hover and the editor's diagnostics agree on generated modules, in any order of files and blocks.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::git::repository;
use crate::lsp::editor::{Editor, full_capabilities};

const FILES: [&str; 3] = ["a.tf", "b.tf", "c.tf"];
const SOURCE: &str = "resource \"terraform_data\" \"r0\" {\n  triggers_replace = [var.release, \"unedited\"]\n}\n";

/// A resource that reads an earlier one, directly or through a local.
fn blocks_of(rng: &mut Rng, number: usize, earlier: &str) -> (String, Vec<String>) {
    let read = format!("{earlier}.id");
    let local = format!("locals {{\n  l{number} = {{ read = {read}, fixed = \"x\" }}\n}}\n");
    let value = [read, format!("local.l{number}.read"), format!("local.l{number}.fixed")][rng.usize(..3)].clone();
    let (kind, body, mut lifecycle) = match rng.usize(..6) {
        0 => ("terraform_data", format!("input = {value}"), String::new()),
        1 => ("terraform_data", format!("triggers_replace = {value}"), String::new()),
        2 => (
            "terraform_data",
            String::new(),
            format!("replace_triggered_by = [{earlier}{}]", ["", ".id"][rng.usize(..2)]),
        ),
        3 => (
            "random_pet",
            format!("keepers = {{ k = {value}, n = 1 }}"),
            format!("ignore_changes = [keepers[\"{}\"]]", ["k", "n"][rng.usize(..2)]),
        ),
        _ => ("local_file", format!("filename = \"f{number}\"\n  content = {value}"), String::new()),
    };
    lifecycle += ["", "\n    create_before_destroy = true"][usize::from(rng.usize(..3) == 0)];
    let block = format!("resource \"{kind}\" \"r{number}\" {{\n  {body}\n  lifecycle {{\n    {lifecycle}\n  }}\n}}\n");
    (format!("{kind}.r{number}"), vec![local, block])
}

fn module(rng: &mut Rng) -> Vec<String> {
    let (mut names, mut blocks) =
        (vec!["terraform_data.r0".to_owned()], vec![SOURCE.to_owned(), "variable \"release\" {}\n".to_owned()]);
    for number in 1..8 {
        let earlier = rng.choice(&names).unwrap().clone();
        let (name, own) = blocks_of(rng, number, &earlier);
        names.push(name);
        blocks.extend(own);
    }
    blocks
}

/// All that must not depend on the order: the findings of `check` and `impact`, and what is replaced.
#[derive(Debug, PartialEq)]
struct Answers {
    checked: BTreeSet<String>,
    judged: BTreeSet<String>,
    replaced: BTreeSet<String>,
}

fn items<'a>(report: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    report[key].as_array().unwrap().iter()
}

/// The rules that a report has on each line of a file.
fn lines_in(report: &Value, file: &str) -> BTreeSet<(u64, String)> {
    let own = items(report, "diagnostics").filter(|it| it["file"] == file);
    own.map(|it| (it["line"].as_u64().unwrap(), it["rule"].to_string())).collect()
}

#[track_caller]
fn await_diagnostics(editor: &mut Editor, reports: &[&Value]) {
    for file in FILES {
        let wanted: BTreeSet<_> = reports.iter().flat_map(|report| lines_in(report, file)).collect();
        let place = |it: &Value| (it["range"]["start"]["line"].as_u64().unwrap() + 1, it["code"].to_string());
        editor.wait(&format!("{wanted:?} in {file}"), |editor| {
            editor.shown(file).iter().map(place).collect::<BTreeSet<_>>() == wanted
        });
    }
}

fn answers(rng: &mut Rng, blocks: &mut [String]) -> Answers {
    rng.shuffle(blocks);
    let mut texts = [const { String::new() }; 3];
    blocks.iter().for_each(|block| texts[rng.usize(..3)] += block);
    let files: Vec<_> = FILES.into_iter().zip(texts.iter().map(String::as_str)).collect();
    let source = files.iter().find(|(_, text)| text.contains(SOURCE)).unwrap().0;
    let mut editor = Editor::launch(&[]);
    editor.disk = repository(&files);
    editor.initialize(json!({ "capabilities": full_capabilities(), "rootUri": editor.uri("") }));
    editor.open(source);

    let check = editor.disk.run("check --format json").json();
    await_diagnostics(&mut editor, &[&check]);
    let hover = editor.request_at("textDocument/hover", source, "\"r|0\"")["contents"]["value"].to_string();
    editor.replace(source, "unedited", "edited");
    editor.disk.write(source, editor.text(source));
    let impact = editor.disk.run("impact --base HEAD --format json").json();
    await_diagnostics(&mut editor, &[&check, &impact]);

    let replaced = items(&impact, "changes").filter(|it| it["action"] == "replace");
    let replaced: BTreeSet<_> = replaced.map(|it| it["address"].as_str().unwrap().to_owned()).collect();
    let listed = hover.split_once("takes with it").map_or("", |(_, list)| list).split("\\n- ").skip(1);
    let listed = listed.filter_map(|line| line.split('`').nth(1)).chain(["terraform_data.r0"]);
    assert_eq!(listed.map(str::to_owned).collect::<BTreeSet<_>>(), replaced, "{hover} of {texts:#?}");

    let subjects =
        |report| items(report, "diagnostics").map(|it| format!("{} {}", it["rule"], it["address"])).collect();
    let answers = Answers { checked: subjects(&check), judged: subjects(&impact), replaced };
    assert!(answers.judged.is_subset(&answers.checked), "{answers:#?} of {texts:#?}");
    answers
}

#[test]
fn every_face_gives_the_same_answers_in_any_order() {
    let (mut hazards, mut replaced) = (0, 0);
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let mut blocks = module(&mut rng);
        let first = answers(&mut rng, &mut blocks);
        assert_eq!(answers(&mut rng, &mut blocks), first, "seed {seed}");
        (hazards, replaced) = (hazards + first.judged.len(), replaced + first.replaced.len());
    }
    assert!(hazards >= 3 && replaced >= 25, "{hazards} hazards and {replaced} replacements prove too little");
}
