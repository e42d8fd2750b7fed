//! The embedded releases. A release's index is read when one of its types is first asked for, and so is each type.

use std::io::Read;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use flate2::bufread::DeflateDecoder;
use rustc_hash::FxHashMap;

use super::resource::{Release, ResourceType, provider_of};
use super::rows::Rows;
use super::stored::{Entry, FORMAT, Kind, Listing, Pack};

const INTACT: &str = "`cargo xtask` wrote the embedded file";

/// One major version of one provider.
pub(super) struct Embedded {
    namespace: &'static str,
    pub name: &'static str,
    pub major: u32,
    bytes: &'static [u8],
    pack: OnceLock<Pack<'static>>,
    listings: OnceLock<Vec<u8>>,
    index: OnceLock<[FxHashMap<&'static str, Slot>; 3]>,
}

pub(super) struct Slot {
    chunk: &'static [u8],
    /// Where its entry lies once the chunk is inflated. The last one has no end.
    within: Range<usize>,
    decoded: OnceLock<Box<ResourceType>>,
}

macro_rules! embedded {
    ($($namespace:literal / $name:literal: $($major:literal)+,)+) => {
        pub(super) static RELEASES: [Embedded; [$($($major,)+)+].len()] = [$($(Embedded {
            namespace: $namespace,
            name: $name,
            major: $major,
            bytes: include_bytes!(concat!("../../data/generated/", $name, "-", $major, ".bin")),
            pack: OnceLock::new(),
            listings: OnceLock::new(),
            index: OnceLock::new(),
        },)+)+];
    };
}

embedded! {
    "hashicorp" / "aws": 6 5 4,
    "hashicorp" / "azuread": 3 2,
    "aztfmod" / "azurecaf": 1,
    "hashicorp" / "azurerm": 4 3,
    "cloudflare" / "cloudflare": 5 4,
    "datadog" / "datadog": 4 3,
    "kreuzwerker" / "docker": 4 3,
    "fastly" / "fastly": 9,
    "integrations" / "github": 6 5,
    "hashicorp" / "google": 7 6 5,
    "grafana" / "grafana": 4,
    "hetznercloud" / "hcloud": 1,
    "hashicorp" / "helm": 3 2,
    "alekc" / "kubectl": 2 1,
    "hashicorp" / "kubernetes": 3 2,
    "hashicorp" / "local": 2,
    "hashicorp" / "null": 3,
    "oracle" / "oci": 8,
    "okta" / "okta": 6,
    "pagerduty" / "pagerduty": 3,
    "cyrilgdn" / "postgresql": 1,
    "hashicorp" / "random": 3,
    "hashicorp" / "terraform": 1,
    "hashicorp" / "time": 0,
    "hashicorp" / "tls": 4,
    "joyent" / "triton": 0,
    "hashicorp" / "vault": 5,
}

/// The releases that may have a type, newest first.
pub(super) fn releases_for(type_name: &str) -> std::slice::Iter<'static, Embedded> {
    static BY_NAME: LazyLock<FxHashMap<&str, &[Embedded]>> =
        LazyLock::new(|| RELEASES.chunk_by(|a, b| a.name == b.name).map(|all| (all[0].name, all)).collect());
    BY_NAME.get(provider_of(type_name)).copied().unwrap_or_default().iter()
}

/// The name of each built-in provider, once for each release that has facts, newest first.
pub fn provider_versions() -> impl Iterator<Item = (&'static str, &'static str)> {
    RELEASES.iter().map(|release| (release.name, release.pack().version))
}

/// At most `limit` bytes.
fn inflated(bytes: &[u8], limit: usize) -> Vec<u8> {
    // It is much faster where it has room for all at once.
    let mut inflated = Vec::with_capacity(limit.min(bytes.len() * 8));
    DeflateDecoder::new(bytes).take(limit as u64).read_to_end(&mut inflated).expect(INTACT);
    inflated
}

impl Embedded {
    fn pack(&self) -> &Pack<'static> {
        let read = || postcard::from_bytes::<Pack>(self.bytes).ok().filter(|pack| pack.format == FORMAT);
        self.pack.get_or_init(|| read().expect(INTACT))
    }

    pub(super) fn index(&'static self, kind: Kind) -> &'static FxHashMap<&'static str, Slot> {
        &self.index.get_or_init(|| {
            let (pack, mut index) = (self.pack(), <[FxHashMap<_, _>; 3]>::default());
            let listings = self.listings.get_or_init(|| inflated(pack.index, usize::MAX));
            let listings: Vec<Listing<'_>> = postcard::from_bytes(listings).expect(INTACT);
            for (number, &Listing { kind, name, chunk, offset }) in listings.iter().enumerate() {
                let next = listings.get(number + 1).filter(|next| next.chunk == chunk);
                let within = offset..next.map_or(usize::MAX, |next| next.offset);
                index[kind as usize].insert(name, Slot { chunk: pack.chunks[chunk], within, decoded: OnceLock::new() });
            }
            index
        })[kind as usize]
    }

    pub(super) fn entry(&'static self, kind: Kind, name: &str) -> Option<(Release, Entry)> {
        let Slot { chunk, within, .. } = self.index(kind).get(name)?;
        let entry = postcard::from_bytes(&inflated(chunk, within.end)[within.start..]).expect(INTACT);
        let [namespace, name, version] = [self.namespace, self.name, self.pack().version].map(Into::into);
        Some((Release { namespace, name, version, major: self.major }, entry))
    }

    pub(super) fn get(&'static self, kind: Kind, name: &str) -> Option<&'static ResourceType> {
        let decode = || Box::new(ResourceType::new(name, self.entry(kind, name), None, Rows::default()));
        Some(self.index(kind).get(name)?.decoded.get_or_init(decode))
    }
}
