//! `check` supposes changes with the `Tracer`, and `impact` plans them. The two must replace the same resources.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;

use super::Diff;
use crate::planner::Action;
use crate::planner::supposed::{Event, Tracer};
use crate::testing::ROOT;

const CALLED: &str = "# file: m/main.tf\nvariable \"in\" {}\nvariable \"other\" {}\n\
                      resource \"random_pet\" \"own\" { keepers = { k = var.in } }\n\
                      output \"same\" { value = var.in }\noutput \"made\" { value = random_pet.own.id }\n";

/// Resources that read the variables `a` and `b`, and each other, in the ways that the tracer follows.
fn generated(rng: &mut Rng) -> String {
    let (mut values, mut text) = (["var.a", "var.b", "\"x\""].map(String::from).to_vec(), String::new());
    let mut resources = Vec::<String>::new();
    for n in 0..10 {
        let [x, y] = [(); 2].map(|()| rng.choice(&values).unwrap().clone());
        let read = match rng.usize(..8) {
            0 => format!("local.l{n}.x"),
            1 => format!("lookup(local.l{n}, \"y\")"),
            2 => format!("md5(\"${{{x}}}-${{{y}}}\")"),
            3 => format!("[{x}, {y}][1]"),
            4 => format!("module.m{n}.{}", rng.choice(["same", "made"]).unwrap()),
            5 => format!("merge({{ p = {x} }}, {{ q = {y} }}).q"),
            _ => x.clone(),
        };
        text += &format!("locals {{\n  l{n} = {{ x = {x}, y = {y} }}\n}}\n");
        if read.starts_with("module") {
            text += &format!("module \"m{n}\" {{\n  source = \"./m\"\n  in = {x}\n  other = {y}\n}}\n");
        }
        let keepers = format!("keepers = {{ k = {read}, l = {y} }}");
        let (type_name, body, lifecycle, attribute) = match (rng.usize(..7), rng.choice(&resources)) {
            (0, _) => ("terraform_data", format!("input = {read}"), String::new(), "output"),
            (1, _) => ("terraform_data", format!("input = {read}\n  triggers_replace = {y}"), String::new(), "id"),
            (2, _) => ("random_pet", keepers, "ignore_changes = [keepers[\"l\"]]".to_owned(), "id"),
            (3, _) => ("random_pet", keepers, "ignore_changes = [keepers]".to_owned(), "id"),
            (4, Some(other)) => ("terraform_data", String::new(), format!("replace_triggered_by = [{other}]"), "id"),
            (5, _) => ("aws_sqs_queue", format!("name = {read}\n  policy = {y}"), String::new(), "name"),
            _ => ("random_pet", keepers, String::new(), "id"),
        };
        text += &format!("resource \"{type_name}\" \"r{n}\" {{\n  {body}\n  lifecycle {{\n    {lifecycle}\n  }}\n}}\n");
        resources.push(format!("{type_name}.r{n}"));
        values.push(format!("{type_name}.r{n}.{attribute}"));
    }
    text + CALLED
}

#[test]
fn the_tracer_and_the_planner_replace_the_same_resources() {
    let mut total = 0;
    for seed in 0..60 {
        let text = generated(&mut Rng::with_seed(seed));
        let version =
            |a: &str| format!("variable \"a\" {{ default = \"{a}\" }}\nvariable \"b\" {{ default = \"b\" }}\n{text}");
        let diff = Diff::of(&version("old"), &version("new"));
        let replaced = diff.impact().changes.into_iter().filter(|change| change.action == Action::Replace);
        let planned: BTreeSet<_> = replaced.map(|change| change.address).collect();

        let (graph, tracer) = (diff.before.graph_of(Path::new(ROOT)).unwrap(), Tracer::default());
        let is_edit = |event: &Event<'_>| matches!(event, Event::Input(input) if input.is_variable(graph.root(), "a"));
        let resources = graph.instances().flat_map(|instance| instance.resources());
        let supposed = resources.filter(|&node| tracer.every_replacement(node).iter().any(|it| is_edit(&it.event)));
        assert_eq!(BTreeSet::from_iter(supposed.map(|node| node.to_string())), planned, "seed {seed}:\n{text}");
        total += planned.len();
    }
    assert!(total > 100, "{total} replacements prove too little");
}
