//! Module sources and archives. Their parsers are private to the binary, so they are compiled in from its source.

#![allow(dead_code, reason = "the binary uses more of each file")]

#[path = "../../server/src/project/remote/address.rs"]
mod address;
#[path = "../../server/src/cli/fetch/archive.rs"]
mod archive;
#[path = "../../server/src/project/remote/constraint.rs"]
mod constraint;

use std::fs;
use std::io::Cursor;
use std::path::{Component, Path};

use lifecycle_engine::RemoteSource;

/// A source, and after a line break its version constraint. The folder that it names must lie inside the package.
pub fn sources(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (source, version) = text.split_once('\n').map_or((text, None), |(source, version)| (source, Some(version)));
    drop(RemoteSource { source: source.to_owned(), version: version.map(str::to_owned) }.to_string());
    if let Ok(address) = address::Address::parse(source, version) {
        assert!(Path::new(&address.subdir).components().all(|part| matches!(part, Component::Normal(_))));
        address.package.identity();
    }
    if let Ok(constraint) = constraint::Constraint::parse(version) {
        constraint::parse_version(source).inspect(|version| _ = constraint.allows(version));
    }
}

/// Nothing may appear beside the folder, and no link that stays may lead out of it.
pub fn archives(bytes: &[u8]) {
    let outer = tempfile::tempdir().unwrap();
    let into = outer.path().canonicalize().unwrap().join("package");
    fs::create_dir(&into).unwrap();
    let is_unpacked = archive::unpack(Cursor::new(bytes), &into).is_ok();
    assert_eq!(fs::read_dir(&outer).unwrap().count(), 1);
    let mut folders = Vec::from_iter(is_unpacked.then(|| into.clone()));
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            assert!(entry.path().canonicalize().ok().is_none_or(|real| real.starts_with(&into)));
            folders.extend(entry.file_type().unwrap().is_dir().then(|| entry.path()));
        }
    }
}
