//! Reads and writes one provider's generated file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;

use crate::stored::{Entry, FORMAT, Kind, Listing, Pack};

/// A chunk is inflated from its start for one type, so this trades the file's size against the cost of a first lookup.
const CHUNK_BYTES: usize = 4 * 1024;
const BEST_COMPRESSION: u8 = 10;

#[derive(Debug, PartialEq)]
pub struct Provider {
    pub version: String,
    pub entries: BTreeMap<(Kind, String), Entry>,
}

impl Provider {
    pub fn read(path: &Path) -> Result<Self> {
        let context = || format!("cannot read {}", path.display());
        Self::decode(&std::fs::read(path).with_context(context)?).with_context(context)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, self.encode()?).with_context(|| format!("cannot write {}", path.display()))
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.first() == Some(&FORMAT), "it is not in format {FORMAT}");
        let inflate = |bytes: &[u8]| decompress_to_vec(bytes).map_err(|error| anyhow!("{error}"));
        let pack: Pack = postcard::from_bytes(bytes)?;
        let chunks = pack.chunks.iter().map(|chunk| inflate(chunk)).collect::<Result<Vec<_>>>()?;
        let mut entries = BTreeMap::new();
        for listing in postcard::from_bytes::<Vec<Listing>>(&inflate(pack.index)?)? {
            let entry = chunks.get(listing.chunk).and_then(|chunk| chunk.get(listing.offset..));
            let entry = postcard::from_bytes(entry.context("its index points outside it")?)?;
            entries.insert((listing.kind, listing.name.to_owned()), entry);
        }
        Ok(Self { version: pack.version.to_owned(), entries })
    }

    fn encode(&self) -> Result<Vec<u8>> {
        // A data source goes beside the resource of its name, whose words it repeats.
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|((kind, name), _)| (name, kind));
        let mut chunks: Vec<Vec<u8>> = Vec::new();
        let mut listings = Vec::new();
        for ((kind, name), entry) in entries {
            let bytes = postcard::to_allocvec(entry)?;
            if chunks.last().is_none_or(|chunk| chunk.len() + bytes.len() > CHUNK_BYTES) {
                chunks.push(Vec::new());
            }
            let chunk = chunks.len() - 1;
            listings.push(Listing { kind: *kind, name, chunk, offset: chunks[chunk].len() });
            chunks[chunk].extend(bytes);
        }
        let index = compress_to_vec(&postcard::to_allocvec(&listings)?, BEST_COMPRESSION);
        let chunks: Vec<_> = chunks.iter().map(|chunk| compress_to_vec(chunk, BEST_COMPRESSION)).collect();
        let chunks = chunks.iter().map(Vec::as_slice).collect();
        Ok(postcard::to_allocvec(&Pack { format: FORMAT, version: &self.version, index: &index, chunks })?)
    }
}
