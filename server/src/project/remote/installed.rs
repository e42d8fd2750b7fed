//! The modules that `terraform init` has installed, as its `modules.json` lists them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use lifecycle_engine::{Installed, RemoteSource};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::address::{Address, Package};
use super::constraint::{Constraint, parse_version};
use crate::project::folder::DATA_FOLDER;
use crate::project::paths::normalize;
use crate::project::source::{Source, Stamps};

const MANIFEST: &str = "modules.json";

static DATA_DIR: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("TF_DATA_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from));

/// Where `init` installs the modules of the root module in `dir`.
fn modules_dir(dir: &Path) -> PathBuf {
    data_dir(dir).join("modules")
}

/// `.terraform`, unless `TF_DATA_DIR` names another folder.
pub(in crate::project) fn data_dir(dir: &Path) -> PathBuf {
    normalize(&dir.join(DATA_DIR.as_deref().unwrap_or(Path::new(DATA_FOLDER))))
}

/// Whether `init` fills this folder, for whichever root module.
pub(super) fn is_filled_by_init(folder: &Path) -> bool {
    static CHOSEN: LazyLock<Option<PathBuf>> = LazyLock::new(|| DATA_DIR.as_ref().map(|_| modules_dir(Path::new(""))));
    // A folder of the user's own may have the name that `TF_DATA_DIR` gives, but then it has no manifest.
    folder.ends_with(DATA_FOLDER)
        || CHOSEN.as_ref().is_some_and(|chosen| folder.ends_with(chosen) && folder.join(MANIFEST).is_file())
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Record>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    source: Option<String>,
    version: Option<String>,
    dir: PathBuf,
    #[serde(skip)]
    address: Option<Address>,
}

/// The records of remote modules, in order of key.
#[derive(Debug)]
struct Records {
    records: Vec<Record>,
    by_key: FxHashMap<String, usize>,
}

/// The manifest only adds knowledge, so a damaged one counts as missing.
pub(in crate::project) fn read_installed(
    source: &dyn Source,
    dir: &Path,
    has_data_folder: bool,
    stamps: &mut Stamps,
) -> Option<Arc<dyn Installed>> {
    if !has_data_folder && DATA_DIR.is_none() {
        return None;
    }
    let text = stamps.text(source, &modules_dir(dir).join(MANIFEST)).ok()?;
    let mut records = serde_json::from_str::<Manifest>(&text).ok()?.modules;
    records.retain(|it| !it.key.is_empty() && !it.source.as_ref().is_some_and(|source| source.starts_with('.')));
    records.sort_by(|a, b| a.key.cmp(&b.key));
    for record in &mut records {
        record.dir = normalize(&dir.join(&record.dir));
        record.address = record.source.as_ref().and_then(|source| Address::parse(source, None).ok());
    }
    let by_key = records.iter().enumerate().map(|(at, record)| (record.key.clone(), at)).collect();
    Some(Arc::new(Records { records, by_key }))
}

impl Installed for Records {
    fn folder(&self, key: &str, source: &RemoteSource) -> Option<&Path> {
        let constraint = Constraint::parse(source.version.as_deref()).ok()?;
        let address = Address::parse(&source.source, source.version.as_deref()).ok();
        let has_version = |record: &&Record| {
            source.version.is_none()
                || record.version.as_deref().and_then(parse_version).is_some_and(|version| constraint.allows(&version))
        };
        let has_source = |record: &&Record| {
            record.source.as_ref() == Some(&source.source)
                || record.address.as_ref().zip(address.as_ref()).is_some_and(|(recorded, it)| is_same(recorded, it))
        };
        let own = self.by_key.get(key).map(|&at| &self.records[at]);
        let own = own.filter(|record| record.source.is_none() || has_source(record)).filter(has_version);
        // For a new or renamed call, `init` would install the newest version in a range, which may be another.
        let is_range =
            matches!(address, Some(Address { package: Package::Registry { .. }, .. })) && constraint.exact().is_none();
        let other = || self.records.iter().filter(|_| !is_range).filter(has_source).find(has_version);
        own.or_else(other).map(|record| &*record.dir)
    }

    fn folders(&self) -> Vec<&Path> {
        self.records.iter().map(|record| &*record.dir).collect()
    }
}

fn is_same(recorded: &Address, written: &Address) -> bool {
    recorded.subdir == written.subdir
        && match (&recorded.package, &written.package) {
            // `init` records the URL that it makes of an absolute path, or of a bucket's short form.
            (Package::Other(url), Package::Other(short)) if !short.contains("://") => {
                url.contains("://") && short.find('/').is_some_and(|at| url.ends_with(&short[at..]))
            }
            (recorded, written) => recorded.identity() == written.identity(),
        }
}
