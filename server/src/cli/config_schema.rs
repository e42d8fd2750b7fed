//! The JSON Schema of `lifecycle-ls.toml`.

use serde_json::{Map, Value, json};

use super::format::to_json;

pub(super) fn render() -> String {
    let reference = |name: &str| json!({ "$ref": format!("#/definitions/{name}") });
    let strings = |about: &str| json!({ "description": about, "type": "array", "items": { "type": "string" } });
    to_json(&json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "lifecycle-ls.toml",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "dialect": reference("dialect"),
            "tool-version": reference("tool-version"),
            "rules": reference("rules"),
            "fail-on": {
                "description": "The lowest severity that fails a run.",
                "enum": ["error", "warning", "hint", "never"],
                "default": "warning",
            },
            "exclude": strings("Paths that are neither checked nor fixed, in the syntax of .gitignore."),
            "baseline": { "description": "The file of accepted findings.", "type": "string" },
            "schemas": strings("Files that hold the output of `terraform providers schema -json`."),
            "overrides": {
                "description": "Settings for some paths. A later override wins.",
                "type": "array",
                "items": {
                    "type": "object",
                    "additionalProperties": false,
                    "required": ["paths"],
                    "properties": {
                        "paths": strings("The paths that it covers, in the syntax of .gitignore."),
                        "dialect": reference("dialect"),
                        "tool-version": reference("tool-version"),
                        "rules": reference("rules"),
                    },
                },
            },
            "facts": {
                "description": "Rows to add to the tables of provider facts, by table and column name.",
                "type": "object",
                "additionalProperties": {
                    "type": "array",
                    "items": { "type": "object", "required": ["type"], "additionalProperties": { "type": "string" } },
                },
            },
        },
        "definitions": definitions(),
    }))
}

fn definitions() -> Value {
    let rules = lifecycle_engine::rules().map(|rule| {
        let level = json!({ "description": rule.summary(), "allOf": [{ "$ref": "#/definitions/level" }] });
        (rule.name().to_owned(), level)
    });
    json!({
        "dialect": { "description": "The tool that runs this code.", "enum": ["terraform", "opentofu"] },
        "tool-version": { "description": "That tool's version.", "type": "string", "pattern": "^v?[0-9]+\\.[0-9]+" },
        "level": { "enum": ["off", "on", "hint", "warning", "error"] },
        "rules": {
            "description": "A severity for each rule; `on` keeps the rule's own.",
            "type": "object",
            "additionalProperties": false,
            "properties": rules.collect::<Map<_, _>>(),
        },
    })
}
