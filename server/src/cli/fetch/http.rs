//! GET requests, with redirects and retries. An error names a host and never a URL, which may hold a secret.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ureq::http::{HeaderMap, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use url::{Origin, Position, Url};

use super::{MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_TIME};

const MAX_PAGE_BYTES: u64 = 32 << 20;
const MAX_REDIRECTS: usize = 10;
const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(60);
const MAX_SILENCE: Duration = Duration::from_secs(30);

pub(super) struct Client(ureq::Agent);

/// A registry's token, and the only scheme, host and port that it is sent to.
#[derive(Clone)]
pub(super) struct Token {
    pub(super) origin: Origin,
    pub(super) secret: String,
}

pub(super) struct Page {
    /// After redirects.
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
}

/// An answer that is neither a success nor a redirect.
#[derive(Debug)]
pub(super) struct Refusal {
    host: String,
    pub(super) status: StatusCode,
    retry_after: Option<Duration>,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} answered {}", self.host, self.status)
    }
}

impl std::error::Error for Refusal {}

/// With the port, unless that is the usual one.
pub(super) fn host(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

pub(super) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The URL that a reply from `from` refers to.
pub(super) fn follow(from: &Url, reference: &str) -> Result<Url> {
    let to = from.join(reference).with_context(|| format!("{} refers to a URL that is not valid", host(from)))?;
    let is_safe = to.scheme() == "https" || (to.scheme(), from.scheme()) == ("http", "http");
    ensure!(is_safe, "{} refers to a URL that is not HTTPS", host(from));
    Ok(to)
}

impl Client {
    pub(super) fn new() -> Self {
        #[allow(
            deprecated,
            reason = "the other provider adds post-quantum key exchange, and a large C library to build"
        )]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("lifecycle-ls/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(MAX_SILENCE))
            .timeout_per_read(Some(MAX_SILENCE))
            .timeout_global(Some(MAX_DOWNLOAD_TIME));
        Self(config.build().new_agent())
    }

    pub(super) fn page(&self, url: &Url, token: Option<&Token>) -> Result<Page> {
        retrying(|| {
            let mut body = Vec::new();
            let (url, headers) = self.get(url, token, MAX_PAGE_BYTES, &mut body)?;
            Ok(Page { url, headers, body })
        })
    }

    /// Leaves `file` ready for reading.
    pub(super) fn download(&self, url: &Url, token: Option<&Token>, file: &mut File) -> Result<()> {
        retrying(|| {
            file.set_len(0)?;
            file.rewind()?;
            self.get(url, token, MAX_DOWNLOAD_BYTES, file)?;
            Ok(file.rewind()?)
        })
    }

    fn get(&self, url: &Url, token: Option<&Token>, limit: u64, out: &mut dyn io::Write) -> Result<(Url, HeaderMap)> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.0.get(url.as_str());
            if let Some(token) = token.filter(|token| token.origin == url.origin()) {
                request = request.header("Authorization", format!("Bearer {}", token.secret));
            }
            let response = request.call().map_err(|error| match error {
                ureq::Error::BadUri(_) => anyhow!("the URL is not valid"),
                ureq::Error::Io(error) => error.into(),
                other => other.into(),
            });
            let (head, body) = response.with_context(|| format!("cannot reach {}", host(&url)))?.into_parts();
            if let Some(next) = header(&head.headers, "Location").filter(|_| head.status.is_redirection()) {
                url = follow(&url, next)?;
                continue;
            }
            if !head.status.is_success() {
                let retry_after = header(&head.headers, "Retry-After").and_then(|it| it.parse().ok());
                let retry_after = retry_after.map(Duration::from_secs);
                bail!(Refusal { host: host(&url).to_owned(), status: head.status, retry_after });
            }
            let fits = body.content_length().is_none_or(|length| length <= limit)
                && io::copy(&mut body.into_reader().take(limit + 1), out)
                    .with_context(|| format!("the download from {} was cut off", host(&url)))?
                    <= limit;
            ensure!(fits, "the download from {} exceeds the limit of {} MiB", host(&url), limit >> 20);
            return Ok((url, head.headers));
        }
        bail!("{} redirects more than {MAX_REDIRECTS} times", host(&url))
    }
}

fn retrying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for number in 0..ATTEMPTS - 1 {
        let result = attempt();
        match result.as_ref().err().and_then(|error| pause_after(error, FIRST_PAUSE * 2u32.pow(number))) {
            Some(pause) => std::thread::sleep(pause),
            None => return result,
        }
    }
    attempt()
}

/// How long to wait before trying again, if that can help: the server is busy, or the connection was cut.
fn pause_after(error: &anyhow::Error, usual: Duration) -> Option<Duration> {
    if let Some(Refusal { status, retry_after, .. }) = error.downcast_ref() {
        let is_busy = *status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
        return Some(retry_after.unwrap_or(usual)).filter(|&pause| is_busy && pause <= MAX_PAUSE);
    }
    let cut =
        [ErrorKind::UnexpectedEof, ErrorKind::ConnectionReset, ErrorKind::ConnectionAborted, ErrorKind::BrokenPipe];
    cut.contains(&error.downcast_ref::<io::Error>()?.kind()).then_some(usual)
}
