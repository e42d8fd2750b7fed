//! The embedded providers. A provider's index is read when one of its types is first asked for, and so is each type.

use std::sync::OnceLock;

use miniz_oxide::inflate::decompress_to_vec;
use rustc_hash::FxHashMap;

use super::facts::TypeCoverage;
use super::resource::{ResourceType, provider_of};
use super::rows::Rows;
use super::schema::Object;
use super::stored::{Entry, FORMAT, Kind, Listing, Pack};
use super::table::{Row, type_of};

const INTACT: &str = "`cargo xtask` wrote the embedded file";

pub(super) struct Provider {
    pub name: &'static str,
    source: Source,
    listings: OnceLock<Vec<u8>>,
    index: OnceLock<Index>,
}

enum Source {
    Pack(&'static [u8]),
    /// No schema is embedded, and the types are those in the `coverage` table.
    Curated {
        version: &'static str,
    },
}

#[derive(Default)]
struct Index {
    version: &'static str,
    resources: FxHashMap<&'static str, Slot<Box<ResourceType>>>,
    data_sources: FxHashMap<&'static str, Slot<Object>>,
    ephemerals: FxHashMap<&'static str, Slot<Object>>,
}

struct Slot<T> {
    /// The entry's deflated chunk, and its offset there.
    place: Option<(&'static [u8], usize)>,
    decoded: OnceLock<T>,
}

macro_rules! packed {
    ($name:literal) => {
        Provider::new($name, Source::Pack(include_bytes!(concat!("../../data/generated/", $name, ".bin"))))
    };
}

pub(super) static PROVIDERS: [Provider; 11] = [
    packed!("aws"),
    packed!("azurerm"),
    packed!("google"),
    packed!("kubernetes"),
    packed!("local"),
    packed!("null"),
    packed!("random"),
    packed!("terraform"),
    packed!("time"),
    packed!("tls"),
    Provider::new("triton", Source::Curated { version: "0.9.0" }),
];

pub(super) fn resource(name: &str) -> Option<&'static ResourceType> {
    let slot = index_for(name)?.resources.get(name)?;
    Some(slot.decoded.get_or_init(|| Box::new(assemble(name, None, Rows::default()))))
}

pub(super) fn data_source(name: &str) -> Option<&'static Object> {
    Some(index_for(name)?.data_sources.get(name)?.schema())
}

pub(super) fn ephemeral(name: &str) -> Option<&'static Object> {
    Some(index_for(name)?.ephemerals.get(name)?.schema())
}

/// A type as it is with a user's additions. It need not be built in.
pub(super) fn assemble(name: &str, user_schema: Option<Object>, rows: Rows) -> ResourceType {
    let found = index_for(name).and_then(|index| Some((index.version, index.resources.get(name)?)));
    let (version, slot) = found.unzip();
    ResourceType::assemble(name, version, slot.and_then(Slot::entry), user_schema, rows)
}

fn index_for(type_name: &str) -> Option<&'static Index> {
    let name = provider_of(type_name);
    Some(PROVIDERS.iter().find(|provider| provider.name == name)?.index())
}

impl Provider {
    const fn new(name: &'static str, source: Source) -> Self {
        Self { name, source, listings: OnceLock::new(), index: OnceLock::new() }
    }

    pub(super) fn version(&self) -> &'static str {
        match self.source {
            Source::Pack(bytes) => open(bytes).version,
            Source::Curated { version } => version,
        }
    }

    fn index(&'static self) -> &'static Index {
        self.index.get_or_init(|| {
            let mut index = Index { version: self.version(), ..Index::default() };
            match self.source {
                Source::Pack(bytes) => self.list_packed(&open(bytes), &mut index),
                Source::Curated { .. } => {
                    let names = TypeCoverage::table().lines().iter().map(|line| type_of(line));
                    let own = names.filter(|name| provider_of(name) == self.name);
                    index.resources.extend(own.map(|name| (name, Slot::new(None))));
                }
            }
            index
        })
    }

    fn list_packed(&'static self, pack: &Pack<'static>, index: &mut Index) {
        let listings = self.listings.get_or_init(|| decompress_to_vec(pack.index).expect(INTACT));
        for Listing { kind, name, chunk, offset } in postcard::from_bytes::<Vec<Listing>>(listings).expect(INTACT) {
            let place = Some((pack.chunks[chunk], offset));
            match kind {
                Kind::Resource => drop(index.resources.insert(name, Slot::new(place))),
                Kind::DataSource => drop(index.data_sources.insert(name, Slot::new(place))),
                Kind::Ephemeral => drop(index.ephemerals.insert(name, Slot::new(place))),
            }
        }
    }

    #[cfg(test)]
    pub(super) fn resource_names(&'static self) -> impl Iterator<Item = &'static str> {
        self.index().resources.keys().copied()
    }
}

fn open(bytes: &'static [u8]) -> Pack<'static> {
    postcard::from_bytes::<Pack>(bytes).ok().filter(|pack| pack.format == FORMAT).expect(INTACT)
}

impl<T> Slot<T> {
    fn new(place: Option<(&'static [u8], usize)>) -> Self {
        Self { place, decoded: OnceLock::new() }
    }

    fn entry(&self) -> Option<Entry> {
        let (chunk, offset) = self.place?;
        Some(postcard::from_bytes(&decompress_to_vec(chunk).expect(INTACT)[offset..]).expect(INTACT))
    }
}

impl Slot<Object> {
    fn schema(&self) -> &Object {
        self.decoded.get_or_init(|| Object::from_stored(&self.entry().unwrap_or_default().schema))
    }
}
