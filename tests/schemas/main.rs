//! Validates output and configuration against JSON Schemas, with check-jsonschema.

#[path = "../support/sandbox.rs"]
mod sandbox;

use sandbox::{Run, Sandbox};

fn validate(project: &Sandbox, schema: &str, file: &str) -> Run {
    // A pattern in the SARIF schema has a stray `]`, which only this variant tolerates.
    Run::of(project.command("check-jsonschema").args(["--regex-variant", "nonunicode", "--schemafile", schema, file]))
}

/// The fenced blocks of one language in a Markdown page.
fn examples<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| Some(block.strip_prefix(language)?.split_once('\n')?.1))
}

#[test]
fn sarif_of_every_rules_example_is_valid() {
    let schema = std::env::var("SARIF_SCHEMA").expect("SARIF_SCHEMA must name the schema, as in .ci/stages/schemas");
    let project = Sandbox::new(&[]);
    for rule in lifecycle_engine::rules() {
        for (number, example) in examples(rule.page(), "hcl").enumerate() {
            project.write(&format!("é [{}] {number}/main.tf", rule.name()), example);
        }
    }
    let run = project.run("check --format sarif").exits(1);
    let results = run.json()["runs"][0]["results"].as_array().unwrap().clone();
    assert!(["fixes", "relatedLocations"].iter().all(|key| results.iter().any(|result| !result[key][0].is_null())));

    project.write("out.json", &run.stdout);
    validate(&project, &schema, "out.json").exits(0);
    project.write("out.json", run.stdout.replace("\"startLine\"", "\"firstLine\""));
    validate(&project, &schema, "out.json").exits(1);
}

#[test]
fn the_configuration_schema_agrees_with_the_program() {
    let schemas = r#"{"format_version": "1.0", "provider_schemas":
        {"example.com/acme/acme": {"resource_schemas": {"acme_server": {"block": {}}}}}}"#;
    let project =
        Sandbox::new(&[("main.tf", ""), ("schemas.json", schemas), ("provider-facts/snowflake-2.json", schemas)]);
    project.write("schema.json", project.run("config-schema").stdout);
    let pages = [include_str!("../../docs/configuration.md"), include_str!("../../docs/providers.md")];
    let documented: Vec<_> = pages.into_iter().flat_map(|page| examples(page, "toml")).collect();
    assert!(!documented.is_empty());
    let faulty =
        ["exclud = []", "rules.sintax = 'off'", "rules.syntax = 'warn'", "[[overrides]]", "tool-version = 'x'"];
    for (config, is_valid) in documented.into_iter().map(|it| (it, true)).chain(faulty.map(|it| (it, false))) {
        project.write("lifecycle-ls.toml", config);
        validate(&project, "schema.json", "lifecycle-ls.toml").exits(if is_valid { 0 } else { 1 });
        project.run("check").exits(if is_valid { 0 } else { 2 });
    }
}
