//! The embedded releases. A release's index is read when one of its types is first asked for, and so is each type.

use std::sync::OnceLock;

use miniz_oxide::inflate::decompress_to_vec;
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
    listings: OnceLock<Vec<u8>>,
    index: OnceLock<[FxHashMap<&'static str, Slot>; 3]>,
}

pub(super) struct Slot {
    chunk: &'static [u8],
    offset: usize,
    decoded: OnceLock<Box<ResourceType>>,
}

macro_rules! embedded {
    ($($namespace:literal / $name:literal: $($major:literal)+,)+) => {
        pub(super) static RELEASES: [Embedded; [$($($major,)+)+].len()] = [$($(Embedded {
            namespace: $namespace,
            name: $name,
            major: $major,
            bytes: include_bytes!(concat!("../../data/generated/", $name, "-", $major, ".bin")),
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
    let provider = provider_of(type_name);
    RELEASES.chunk_by(|a, b| a.name == b.name).find(|all| all[0].name == provider).unwrap_or_default().iter()
}

/// The name of each built-in provider, once for each release that has facts, newest first.
pub fn provider_versions() -> impl Iterator<Item = (&'static str, &'static str)> {
    RELEASES.iter().map(|release| (release.name, release.pack().version))
}

impl Embedded {
    fn pack(&self) -> Pack<'static> {
        postcard::from_bytes::<Pack>(self.bytes).ok().filter(|pack| pack.format == FORMAT).expect(INTACT)
    }

    pub(super) fn index(&'static self, kind: Kind) -> &'static FxHashMap<&'static str, Slot> {
        &self.index.get_or_init(|| {
            let (pack, mut index) = (self.pack(), <[FxHashMap<_, _>; 3]>::default());
            let listings = self.listings.get_or_init(|| decompress_to_vec(pack.index).expect(INTACT));
            for Listing { kind, name, chunk, offset } in postcard::from_bytes::<Vec<_>>(listings).expect(INTACT) {
                index[kind as usize].insert(name, Slot { chunk: pack.chunks[chunk], offset, decoded: OnceLock::new() });
            }
            index
        })[kind as usize]
    }

    pub(super) fn entry(&'static self, kind: Kind, name: &str) -> Option<(Release, Entry)> {
        let slot = self.index(kind).get(name)?;
        let entry = postcard::from_bytes(&decompress_to_vec(slot.chunk).expect(INTACT)[slot.offset..]).expect(INTACT);
        let [namespace, name, version] = [self.namespace, self.name, self.pack().version].map(Into::into);
        Some((Release { namespace, name, version, major: self.major }, entry))
    }

    pub(super) fn get(&'static self, kind: Kind, name: &str) -> Option<&'static ResourceType> {
        let decode = || Box::new(ResourceType::new(name, self.entry(kind, name), None, Rows::default()));
        Some(self.index(kind).get(name)?.decoded.get_or_init(decode))
    }
}
