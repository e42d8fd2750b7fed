//! Brings one package into the cache, by way of the registry and the web pages that lead to it.

use std::io::{self, Seek};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use url::Url;

use super::archive::unpack;
use super::git::Commit;
use super::http::{Client, Page, Token, header, host};
use super::registry::{Registries, absolute_source};
use crate::project::remote::address::{Address, Package, join_subdirs};
use crate::project::remote::cache::{Cache, Entry};
use crate::project::remote::constraint::Constraint;

/// Terraform takes a URL with one of these endings for an archive.
const ARCHIVE_ENDINGS: [&str; 8] = [".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz"];
/// How many web pages may each name the next source.
const MAX_REFERRALS: usize = 5;

pub(super) struct Downloader<'a> {
    pub(super) cache: &'a Cache,
    pub(super) client: &'a Client,
    pub(super) registries: Registries<'a>,
    /// Download pinned sources again too.
    pub(super) upgrade: bool,
}

/// What a download takes over from the registry and the pages that led to it.
#[derive(Clone, Copy, Default)]
struct Referral<'a> {
    /// For the package's folder.
    name: Option<&'a str>,
    token: Option<&'a Token>,
    depth: usize,
}

impl Downloader<'_> {
    /// `default_registry` serves a source that names no host.
    pub(super) fn fetch(&self, package: &Package, default_registry: &str) -> Result<Entry> {
        if let Some(entry) = self.cache.entry(package).filter(|entry| entry.is_pinned && !self.upgrade) {
            return Ok(entry);
        }
        let entry = match package {
            Package::Registry { host, name, version } => {
                let constraint = Constraint::parse(version.as_deref())?;
                let registry = self.registries.at(host.as_deref().unwrap_or(default_registry))?;
                let version = registry.newest(name, &constraint)?;
                let label = format!("{}-{version}", name.split('/').nth(1).unwrap_or_default());
                let release =
                    Package::Registry { host: host.clone(), name: name.clone(), version: Some(version.clone()) };
                let entry = match self.cache.entry(&release).filter(|_| !self.upgrade) {
                    Some(entry) => entry,
                    None => {
                        let referral = Referral { name: Some(&label), token: registry.token.as_ref(), depth: 0 };
                        self.referred(&registry.location(name, &version)?, referral)?
                    }
                };
                self.cache.set_entry(&release, &Entry { is_pinned: true, ..entry.clone() })?;
                Entry { is_pinned: constraint.exact().is_some(), ..entry }
            }
            _ => self.direct(package, Referral::default())?,
        };
        self.cache.set_entry(package, &entry)?;
        Ok(entry)
    }

    /// Downloads a source that a server has named.
    fn referred(&self, source: &str, referral: Referral<'_>) -> Result<Entry> {
        ensure!(referral.depth < MAX_REFERRALS, "more than {MAX_REFERRALS} servers each refer to the next");
        let address = Address::parse(source, None).context("the server refers to a source that is not valid")?;
        let entry = self.direct(&address.package, Referral { depth: referral.depth + 1, ..referral })?;
        Ok(Entry { subdir: join_subdirs(&entry.subdir, &address.subdir)?, ..entry })
    }

    fn direct(&self, package: &Package, referral: Referral<'_>) -> Result<Entry> {
        match package {
            Package::Git { url, reference } => {
                let commit = Commit::fetch(url, reference.as_deref(), self.cache.scratch()?)?;
                let repository = url.path().trim_end_matches(".git").rsplit('/').find(|name| !name.is_empty());
                let name = referral.name.or(repository).unwrap_or("repository");
                let folder = self.cache.add(name, &commit.id, |into| commit.unpack(into))?;
                Ok(Entry { folder, subdir: String::new(), is_pinned: commit.is_pinned })
            }
            Package::Http(url) if is_archive(url) => self.archive(url, referral),
            Package::Http(url) => {
                let mut url = url.clone();
                url.query_pairs_mut().append_pair("terraform-get", "1");
                let page = self.client.page(&url, referral.token)?;
                let source = named_source(&page).with_context(|| {
                    format!("{} names no module at this URL; for an archive, add `?archive=zip`", host(&page.url))
                })?;
                self.referred(&absolute_source(&page.url, &source)?, referral)
            }
            Package::Registry { .. } | Package::Other(_) => {
                bail!("only registry, git and HTTP sources can be fetched; for others, run `terraform get`")
            }
        }
    }

    fn archive(&self, url: &Url, referral: Referral<'_>) -> Result<Entry> {
        // These two are for the client. The others stay as they are written, since they may be signed.
        let is_ours = |pair: &&str| pair.starts_with("archive=") || pair.starts_with("checksum=");
        let query: Vec<_> = url.query().into_iter().flat_map(|it| it.split('&')).filter(|it| !is_ours(it)).collect();
        let mut asked = url.clone();
        asked.set_query((!query.is_empty()).then(|| query.join("&")).as_deref());

        let mut file = tempfile::tempfile_in(self.cache.root()).context("cannot write to the cache")?;
        self.client.download(&asked, referral.token, &mut file)?;
        let mut hasher = Sha256::new();
        io::copy(&mut file, &mut hasher)?;
        file.rewind()?;
        let digest = format!("{:x}", hasher.finalize());
        for (_, checksum) in url.query_pairs().filter(|(name, _)| name == "checksum") {
            let fits = checksum.strip_prefix("sha256:").is_none_or(|expected| expected.eq_ignore_ascii_case(&digest));
            ensure!(fits, "the archive's SHA-256 is {digest}, not the `checksum` in its URL");
        }
        let fill = |into: &_| unpack(file, into).context("cannot unpack the archive");
        let folder = self.cache.add(referral.name.unwrap_or("archive"), &digest, fill)?;
        Ok(Entry { folder, subdir: String::new(), is_pinned: true })
    }
}

fn is_archive(url: &Url) -> bool {
    match url.query_pairs().find(|(name, _)| name == "archive") {
        Some((_, format)) => format != "false",
        None => ARCHIVE_ENDINGS.iter().any(|ending| url.path().ends_with(ending)),
    }
}

/// From the header `X-Terraform-Get`, or from `<meta name="terraform-get" content="…">`.
fn named_source(page: &Page) -> Option<String> {
    if let Some(source) = header(&page.headers, "X-Terraform-Get") {
        return Some(source.to_owned());
    }
    let html = String::from_utf8_lossy(&page.body).replace('\'', "\"");
    let mut tags = html.split("<meta").skip(1).filter_map(|rest| rest.split('>').next());
    let (_, content) = tags.find(|tag| tag.contains("name=\"terraform-get\""))?.split_once("content=\"")?;
    Some(content.split('"').next()?.replace("&amp;", "&"))
}
