//! Reads a remote module source as Terraform does: a package, and a folder inside it.

use anyhow::{Context, Result, bail, ensure};
use url::Url;

/// They list the same modules, so a module from one stands for the same version from the other.
pub(crate) const TERRAFORM_REGISTRY: &str = "registry.terraform.io";
pub(crate) const OPENTOFU_REGISTRY: &str = "registry.opentofu.org";
/// `github.com/owner/name` is short for a git repository.
const GIT_HOSTS: [&str; 2] = ["github.com", "bitbucket.org"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    pub(crate) package: Package,
    /// What follows `//`. It has no `..` and no slash at either end, and is empty for the package's top.
    pub(crate) subdir: String,
}

/// What one download brings.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Package {
    /// `name` is `namespace/name/system`, and `version` a constraint.
    Registry {
        host: Option<String>,
        name: String,
        version: Option<String>,
    },
    Git {
        url: Url,
        reference: Option<String>,
    },
    /// An archive, or a page that names another source.
    Http(Url),
    /// A kind that only `init` downloads, such as `s3::`.
    Other(String),
}

impl Address {
    /// An error never repeats the source, which may hold a password.
    pub(crate) fn parse(source: &str, version: Option<&str>) -> Result<Self> {
        let (package, subdir) = split_subdir(source);
        Ok(Self {
            package: Package::parse(&package, version)?,
            subdir: join_subdirs(&shorthand_subdir(&package), subdir)?,
        })
    }
}

impl Package {
    fn parse(text: &str, version: Option<&str>) -> Result<Self> {
        if let Some(rest) = text.strip_prefix("tfr://") {
            let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
            return registry(address.trim_start_matches('/'), parameter(query, "version"))
                .context("expected tfr://HOST/NAMESPACE/NAME/SYSTEM?version=VERSION");
        }
        if let Some(found) = registry(text, version.map(str::to_owned)) {
            return Ok(found);
        }
        ensure!(version.is_none(), "only a module from a registry can have a `version`");
        let forced = text.split_once("::").filter(|(kind, _)| kind.chars().all(|c| c.is_ascii_alphanumeric()));
        let (kind, rest) = forced.unwrap_or(("", text));
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        match (kind, expand_git_shorthand(address)) {
            ("" | "git", Some(url)) => git(&url, query),
            ("git", None) if address.starts_with('/') => git(&format!("file://{address}"), query),
            ("git", None) => git(address, query),
            ("", None) if address.starts_with("git://") => git(address, query),
            ("" | "http" | "https", None) if address.starts_with("https://") || address.starts_with("http://") => {
                Ok(Self::Http(Url::parse(rest).context("the URL is not valid")?))
            }
            _ => Ok(Self::Other(text.to_owned())),
        }
    }

    /// The same for every way to write this package, whatever its version constraint and credentials.
    pub(crate) fn identity(&self) -> String {
        match self {
            Self::Registry { host, name, .. } => {
                let host = host.as_deref().filter(|&host| host != OPENTOFU_REGISTRY).unwrap_or(TERRAFORM_REGISTRY);
                format!("registry::{host}/{name}")
            }
            Self::Git { url, reference } => {
                format!("git::{}?ref={}", without_credentials(url), reference.as_deref().unwrap_or_default())
            }
            Self::Http(url) => without_credentials(url).into(),
            Self::Other(text) => text.clone(),
        }
    }
}

fn without_credentials(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL that cannot have credentials.
    let _ = (url.set_password(None), url.set_username(""));
    url
}

/// Takes `//subdir` out of a source, and leaves the query with the package.
fn split_subdir(source: &str) -> (String, &str) {
    let (address, query) = source.split_at(source.find('?').unwrap_or(source.len()));
    let start = address.find("://").map_or(0, |at| at + "://".len());
    match address[start..].find("//") {
        Some(at) => (format!("{}{query}", &address[..start + at]), &address[start + at + 2..]),
        None => (source.to_owned(), ""),
    }
}

/// Resolves `.` and `..`, and refuses to leave the package.
pub(crate) fn join_subdirs(outer: &str, inner: &str) -> Result<String> {
    let mut parts = Vec::new();
    for part in [outer, inner].into_iter().flat_map(|path| path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().context("the folder after `//` lies outside the package")?),
            _ if part.contains(':') => bail!("the folder after `//` cannot have a colon in its name"),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// In `github.com/owner/name/modules/a`, the folder needs no `//`.
fn shorthand_subdir(package: &str) -> String {
    let address = package.trim_start_matches("git::").split('?').next().unwrap_or_default();
    let parts: Vec<_> = address.splitn(4, '/').collect();
    match parts[..] {
        [host, _, _, subdir] if GIT_HOSTS.contains(&host) => subdir.to_owned(),
        _ => String::new(),
    }
}

/// The URL for `github.com/owner/name` or `git@host:path`.
fn expand_git_shorthand(address: &str) -> Option<String> {
    if let Some((host, path)) = address.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
        return Some(format!("ssh://git@{host}/{}", path.trim_start_matches('/')));
    }
    let mut parts = address.split('/');
    let (host, owner, name) = (parts.next()?, parts.next()?, parts.next()?);
    GIT_HOSTS.contains(&host).then(|| format!("https://{host}/{owner}/{}.git", name.trim_end_matches(".git")))
}

fn parameter(query: &str, name: &str) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into_owned())
}

/// What this accepts is safe to hand to `git`: the URL names no remote helper, and nothing reads as an option.
fn git(address: &str, query: &str) -> Result<Package> {
    let url = Url::parse(address).context("the git URL is not valid")?;
    ensure!(
        ["https", "http", "ssh", "git", "file"].contains(&url.scheme())
            && url.as_str()[url.scheme().len()..].starts_with("://"),
        "a git URL must start with https://, http://, ssh://, git:// or file://"
    );
    let is_option = |part: &str| part.starts_with('-') || part.to_ascii_lowercase().starts_with("%2d");
    ensure!(!is_option(url.username()) && !url.host_str().is_some_and(is_option), "the git URL has no valid host");
    let reference = parameter(query, "ref");
    let is_name = |name: &str| {
        !name.starts_with(['-', '+']) && !name.contains(|c: char| c.is_control() || " :*?^~[\\".contains(c))
    };
    ensure!(reference.as_deref().is_none_or(is_name), "`ref` is not the name of a branch, a tag or a commit");
    Ok(Package::Git { url, reference })
}

fn registry(address: &str, version: Option<String>) -> Option<Package> {
    let parts: Vec<_> = address.split('/').collect();
    let (host, names) = match parts[..] {
        [_, _, _] => (None, &parts[..]),
        [host, _, _, _] if !GIT_HOSTS.contains(&host) => {
            (Some(registry_host(host).filter(|it| it.contains('.'))?), &parts[1..])
        }
        _ => return None,
    };
    let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    names.iter().all(is_name).then(|| Package::Registry { host, name: names.join("/"), version })
}

/// `host` or `host:port` in the form in which hosts are compared: lower case, Punycode, and without `:443`.
pub(crate) fn registry_host(written: &str) -> Option<String> {
    let is_plain = !written.starts_with('.') && !written.contains(['@', '/', '\\', '?', '#']);
    Url::parse(&format!("https://{written}")).ok().filter(|_| is_plain).map(|url| url.authority().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> String {
        let Address { package, subdir } = Address::parse(source, None).unwrap();
        format!("{} {subdir}", package.identity()).trim_end().to_owned()
    }

    #[test]
    fn every_spelling_of_a_package_has_one_identity() {
        for (source, expected) in [
            ("acme/net/aws", "registry::registry.terraform.io/acme/net/aws"),
            ("registry.opentofu.org/acme/net/aws//a/./b/", "registry::registry.terraform.io/acme/net/aws a/b"),
            ("Example.COM:443/acme/net/aws", "registry::example.com/acme/net/aws"),
            ("tfr:///acme/net/aws//a?version=1.0.0", "registry::registry.terraform.io/acme/net/aws a"),
            ("tfr://example.com:8443/acme/net/aws?version=1", "registry::example.com:8443/acme/net/aws"),
            ("github.com/acme/net", "git::https://github.com/acme/net.git?ref="),
            ("github.com/acme/net/aws?ref=v1", "git::https://github.com/acme/net.git?ref=v1 aws"),
            ("git::github.com/acme/net.git//a?depth=1&ref=a%2Fb", "git::https://github.com/acme/net.git?ref=a/b a"),
            ("git@example.com:acme/net.git//a?ref=v1", "git::ssh://example.com/acme/net.git?ref=v1 a"),
            ("git::ssh://git@example.com/acme/net.git//a?ref=v1", "git::ssh://example.com/acme/net.git?ref=v1 a"),
            ("git::https://me:secret@example.com/net.git?sshkey=x", "git::https://example.com/net.git?ref="),
            ("git::file:///srv/net//a", "git::file:///srv/net?ref= a"),
            ("git::/srv/net//.", "git::file:///srv/net?ref="),
            ("https://example.com/net.zip//*/a?key=a//b", "https://example.com/net.zip?key=a//b */a"),
            ("s3::https://example.com/net.zip//a", "s3::https://example.com/net.zip a"),
        ] {
            assert_eq!(read(source), expected, "{source}");
        }
    }

    #[test]
    fn nothing_becomes_an_option_a_command_or_a_way_out() {
        for source in [
            "git::--upload-pack=x",
            "git::ext::sh -c x",
            "git::https::x",
            "git::helper://example.com/a",
            "git::ssh://-oProxyCommand=x/a",
            "git::ssh://%2Do@example.com/a",
            "git@-oProxyCommand=x:a",
            "git::file:///a?ref=--upload-pack=x",
            "git::file:///a?ref=main:other",
            "git::file:///a//b/../..",
            "acme/net/aws//..\\a",
        ] {
            let parsed = Address::parse(source, None).map(|address| address.package);
            assert!(parsed.is_err(), "{source}: {parsed:?}");
        }
        assert!(Address::parse("git::file:///a", Some("1.0.0")).is_err());
    }
}
