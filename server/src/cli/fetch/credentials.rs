//! Registry tokens and service addresses, from the places where Terraform and OpenTofu look for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::Body;
use serde::Deserialize;

use crate::project::remote::address::registry_host;

pub(super) const MODULES_SERVICE: &str = "modules.v1";
const TOKEN_PREFIX: &str = "TF_TOKEN_";

/// By host. It has no `Debug`, so that no message can show a token.
#[derive(Default)]
pub(super) struct CliConfig {
    tokens: BTreeMap<String, String>,
    /// From `host` blocks, which take the place of service discovery.
    services: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct CredentialsFile {
    #[serde(default)]
    credentials: BTreeMap<String, Credentials>,
}

#[derive(Deserialize)]
struct Credentials {
    token: Option<String>,
}

impl CliConfig {
    /// A file that cannot be read is passed to `warn` and left out.
    pub(super) fn read(warn: impl Fn(&str)) -> Self {
        let mut config = Self::default();
        for path in files() {
            if let Err(error) = config.add_file(&path) {
                warn(&format!("ignoring {}: {error}", path.display()));
            }
        }
        for (name, token) in env::vars_os() {
            if let Some((host, token)) = name.to_str().and_then(|it| it.strip_prefix(TOKEN_PREFIX)).zip(token.to_str())
            {
                config.add_token(&host.replace("__", "-").replace('_', "."), token);
            }
        }
        config
    }

    pub(super) fn token(&self, host: &str) -> Option<&str> {
        self.tokens.get(host).map(String::as_str)
    }

    pub(super) fn service(&self, host: &str) -> Option<&str> {
        self.services.get(host).map(String::as_str)
    }

    fn add_token(&mut self, host: &str, token: &str) {
        self.tokens.extend(registry_host(host).zip(Some(token.trim().to_owned()).filter(|it| !it.is_empty())));
    }

    /// The parsers' own errors are dropped, since they quote the text.
    fn add_file(&mut self, path: &Path) -> Result<()> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            text => text?,
        };
        let text = lifecycle_engine::without_mark(&text);
        if text.trim_start().starts_with('{') {
            let file: CredentialsFile =
                serde_json::from_str(text).ok().context("it is not a valid credentials file")?;
            for (host, credentials) in file.credentials {
                self.add_token(&host, &credentials.token.unwrap_or_default());
            }
            return Ok(());
        }
        let body: Body = text.parse().ok().context("it is not valid HCL")?;
        for block in body.blocks() {
            let Some(host) = block.labels.first().map(|label| label.as_str()) else { continue };
            let value = |name: &str| block.body.get_attribute(name).map(|attribute| &attribute.value);
            match block.ident.as_str() {
                "credentials" => self.add_token(host, value("token").and_then(Expression::as_str).unwrap_or_default()),
                "host" => self.services.extend(registry_host(host).zip(value("services").and_then(modules_service))),
                _ => {}
            }
        }
        Ok(())
    }
}

fn modules_service(services: &Expression) -> Option<String> {
    let is_modules = |key: &ObjectKey| key.as_expr().and_then(Expression::as_str) == Some(MODULES_SERVICE);
    let (_, url) = services.as_object()?.iter().find(|(key, _)| is_modules(key))?;
    url.expr().as_str().map(str::to_owned)
}

/// A later file wins.
fn files() -> Vec<PathBuf> {
    if let Some(chosen) = env::var_os("TF_CLI_CONFIG_FILE").filter(|path| !path.is_empty()) {
        return vec![chosen.into()];
    }
    let (home, names) = match cfg!(windows) {
        true => (env::var_os("APPDATA").map(PathBuf::from), ["terraform.rc", "tofu.rc", "terraform.d"]),
        false => (env::home_dir(), [".terraformrc", ".tofurc", ".terraform.d"]),
    };
    let mut files = Vec::new();
    if let Some([terraformrc, tofurc, folder]) = home.map(|home| names.map(|name| home.join(name))) {
        files.extend([terraformrc, tofurc, folder.join("credentials.tfrc.json")]);
    }
    if let Some(folder) = env::var_os("XDG_CONFIG_HOME").map(|config| Path::new(&config).join("opentofu")) {
        files.extend([folder.join("tofurc"), folder.join("credentials.tfrc.json")]);
    }
    files
}

/// The environment variable that holds a host's token.
pub(super) fn token_variable(host: &str) -> String {
    format!("{TOKEN_PREFIX}{}", host.replace('-', "__").replace('.', "_"))
}
