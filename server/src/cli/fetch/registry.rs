//! Terraform's module registry protocol.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::credentials::{CliConfig, MODULES_SERVICE, token_variable};
use super::http::{Client, Page, Refusal, Token, follow, header, host};
use crate::project::remote::constraint::{Constraint, parse_version};

const MAX_PAGES: usize = 200;

/// Asks each host only once where its registry is.
pub(super) struct Registries<'a> {
    client: &'a Client,
    config: CliConfig,
    known: Mutex<BTreeMap<String, Arc<Discovery<'a>>>>,
}

type Discovery<'a> = OnceLock<Result<Registry<'a>, String>>;

#[derive(Clone)]
pub(super) struct Registry<'a> {
    client: &'a Client,
    /// The host whose token it takes.
    host: String,
    base: Url,
    pub(super) token: Option<Token>,
}

#[derive(Deserialize)]
struct Versions {
    modules: Vec<Module>,
    meta: Option<Paging>,
}

#[derive(Deserialize)]
struct Module {
    versions: Vec<Release>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
}

#[derive(Deserialize)]
struct Paging {
    next_url: Option<String>,
}

#[derive(Deserialize)]
struct Download {
    location: String,
}

impl<'a> Registries<'a> {
    pub(super) fn new(client: &'a Client, config: CliConfig) -> Self {
        Self { client, config, known: Mutex::default() }
    }

    pub(super) fn at(&self, host: &str) -> Result<Registry<'a>> {
        let slot = self.known.lock().unwrap_or_else(PoisonError::into_inner).entry(host.into()).or_default().clone();
        let found = slot.get_or_init(|| self.discover(host).map_err(|error| format!("{error:#}")));
        found.clone().map_err(|why| anyhow!(why))
    }

    fn discover(&self, name: &str) -> Result<Registry<'a>> {
        if let Some(configured) = self.config.service(name) {
            let base =
                Url::parse(configured).with_context(|| format!("the `host` block of {name} has no valid URL"))?;
            return Ok(self.registry(name, base));
        }
        let site = self.registry(name, Url::parse(&format!("https://{name}"))?);
        let page = site.get(&site.base.join("/.well-known/terraform.json")?)?;
        let services: serde_json::Value = json(&page)?;
        let base = services[MODULES_SERVICE].as_str().with_context(|| format!("{name} has no module registry"))?;
        let base = follow(&page.url, base)?;
        // A registry that the host places elsewhere does not get the host's token.
        Ok(self.registry(host(&base), base.clone()))
    }

    fn registry(&self, host: &str, base: Url) -> Registry<'a> {
        let token = self.config.token(host).map(|secret| Token { origin: base.origin(), secret: secret.to_owned() });
        Registry { client: self.client, host: host.to_owned(), base, token }
    }
}

impl Registry<'_> {
    /// The newest version that the constraint allows, as the registry spells it.
    pub(super) fn newest(&self, name: &str, constraint: &Constraint) -> Result<String> {
        let (mut url, mut listed) = (self.url(name, &["versions"])?, Vec::new());
        for _ in 0..MAX_PAGES {
            let page = self.get(&url)?;
            let Versions { modules, meta } = json(&page)?;
            // Any further module is a dependency of the first.
            listed.extend(modules.into_iter().take(1).flat_map(|module| module.versions));
            let Some(next) = meta.and_then(|meta| meta.next_url).filter(|next| !next.is_empty()) else {
                let versions = listed.into_iter().filter_map(|it| Some((parse_version(&it.version)?, it.version)));
                let newest = versions.filter(|(version, _)| constraint.allows(version)).max();
                return newest.map(|(_, spelt)| spelt).context("the registry has no version that fits");
            };
            url = follow(&page.url, &next)?;
        }
        bail!("the list of versions has more than {MAX_PAGES} pages")
    }

    /// The source from which a version is downloaded.
    pub(super) fn location(&self, name: &str, version: &str) -> Result<String> {
        let page = self.get(&self.url(name, &[version, "download"])?)?;
        match header(&page.headers, "X-Terraform-Get") {
            Some(location) => absolute_source(&page.url, location),
            None => absolute_source(&page.url, &json::<Download>(&page)?.location),
        }
    }

    fn url(&self, name: &str, rest: &[&str]) -> Result<Url> {
        let mut url = self.base.clone();
        let mut path = url.path_segments_mut().ok().context("the registry's URL is not valid")?;
        path.pop_if_empty().extend(name.split('/')).extend(rest);
        drop(path);
        Ok(url)
    }

    fn get(&self, url: &Url) -> Result<Page> {
        self.client.page(url, self.token.as_ref()).map_err(|error| {
            let (host, variable) = (&self.host, token_variable(&self.host));
            match (error.downcast_ref::<Refusal>().map(|refusal| refusal.status.as_u16()), &self.token) {
                (Some(401 | 403), None) => anyhow!("{error}; set {variable}, or run `terraform login {host}`"),
                (Some(401 | 403), Some(_)) => anyhow!("{error}; the token for {host} was not accepted"),
                _ => error,
            }
        })
    }
}

/// A source that a server names may be relative to the URL that was asked.
pub(super) fn absolute_source(asked: &Url, source: &str) -> Result<String> {
    let is_relative = ["/", "./", "../"].iter().any(|start| source.starts_with(start));
    Ok(if is_relative { follow(asked, source)?.into() } else { source.to_owned() })
}

/// The parser's own error is dropped, since it quotes the reply.
fn json<T: DeserializeOwned>(page: &Page) -> Result<T> {
    let parsed = serde_json::from_slice(&page.body).ok();
    parsed.with_context(|| format!("{} did not answer as a module registry does", host(&page.url)))
}
