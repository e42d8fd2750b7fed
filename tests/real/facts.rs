//! `facts`, on a provider that `init` has installed.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::tools::Tool;

#[test]
fn facts_are_derived_from_the_installed_provider_and_can_be_loaded() {
    for tool in Tool::BOTH {
        let sandbox = Sandbox::new(&[("main.tf", "resource \"tls_private_key\" \"a\" {\n  algorithm = \"RSA\"\n}\n")]);
        tool.run(sandbox.root(), "init").exits(0);
        // The configuration may list the file before it exists.
        sandbox.write("lifecycle-ls.toml", "schemas = [\"provider-facts/tls-4.json\"]\n");
        assert!(sandbox.run("facts tls").exits(0).stdout.contains("4 full, 0 partial, 0 none"));

        let file: Value = serde_json::from_str(&sandbox.read("provider-facts/tls-4.json")).unwrap();
        let (_, provider) = file["provider_schemas"].as_object().unwrap().iter().next().unwrap();
        let key = &provider["resource_schemas"]["tls_private_key"];
        assert_eq!(key["force_new"], json!({ "algorithm": "always", "ecdsa_curve": "always", "rsa_bits": "always" }));
        assert_eq!(key["block"]["attributes"]["rsa_bits"]["observed"]["default"], "2048");
        assert!(provider["resource_schemas"]["tls_self_signed_cert"]["force_new"]["early_renewal_hours"].is_null());
        sandbox.run("check").exits(0);
    }
}
