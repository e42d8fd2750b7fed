//! Unpacks a zip or tar archive into a folder, and writes nothing outside it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tar::EntryType;

const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 64;
const MAX_LINK_BYTES: u64 = 4096;

/// `into` is an empty folder. The archive's first bytes tell its format.
pub(super) fn unpack(archive: impl Read + Seek, into: &Path) -> Result<()> {
    let mut archive = BufReader::new(archive);
    match archive.fill_buf()? {
        [b'P', b'K', ..] => unpack_zip(archive, into),
        [0x1f, 0x8b, ..] => unpack_tar(flate2::bufread::MultiGzDecoder::new(archive), into),
        start if start.get(257..262) == Some(b"ustar") => unpack_tar(archive, into),
        _ => bail!("it is not a zip, tar.gz or tar archive"),
    }
}

pub(super) fn unpack_tar(stream: impl Read, into: &Path) -> Result<()> {
    // Headers take room too, and a long name is read whole.
    let mut archive = tar::Archive::new(stream.take(MAX_UNPACKED_BYTES + 2048 * MAX_ENTRIES as u64));
    let mut folder = Folder::new(into);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    for entry in archive.entries()? {
        let entry = entry?;
        let path = folder.admit(&text(&entry.path_bytes()))?;
        let target = entry.link_name_bytes().map(|bytes| text(&bytes)).unwrap_or_default();
        match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => folder.write(&path, entry.size(), entry)?,
            EntryType::Symlink => folder.links.push((path, target)),
            EntryType::Link => {
                let original = folder.admit(&target)?;
                ensure!(original != path, "a file is a link to itself");
                let original = File::open(original).context("a hard link leads to no file")?;
                folder.write(&path, original.metadata()?.len(), original)?;
            }
            _ => {}
        }
    }
    // The checksum of a gzip stream is at its end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    folder.finish()
}

fn unpack_zip(file: impl Read + Seek, into: &Path) -> Result<()> {
    let (mut archive, mut folder) = (zip::ZipArchive::new(file)?, Folder::new(into));
    for number in 0..archive.len() {
        let entry = archive.by_index(number)?;
        let path = folder.admit(&entry.name()?)?;
        if entry.is_symlink() {
            folder.links.push((path, io::read_to_string(entry.take(MAX_LINK_BYTES))?));
        } else if !entry.is_dir() {
            folder.write(&path, entry.size(), entry)?;
        }
    }
    folder.finish()
}

/// The folder that is being filled. Symbolic links are made last, so that nothing is written through one.
struct Folder<'a> {
    root: &'a Path,
    entries: usize,
    bytes: u64,
    links: Vec<(PathBuf, String)>,
}

impl<'a> Folder<'a> {
    fn new(root: &'a Path) -> Self {
        Self { root, entries: 0, bytes: 0, links: Vec::new() }
    }

    /// Counts an entry, and gives its place.
    fn admit(&mut self, name: &str) -> Result<PathBuf> {
        self.entries += 1;
        ensure!(self.entries <= MAX_ENTRIES, "it has more than the limit of {MAX_ENTRIES} files");
        let name = name.replace('\\', "/");
        let parts = || Path::new(&name).components();
        let stays_inside = parts().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(stays_inside, "`{name:.200}` would be written outside its folder");
        ensure!(parts().count() <= MAX_DEPTH, "its folders are nested deeper than the limit of {MAX_DEPTH}");
        Ok(self.root.join(&name))
    }

    fn write(&mut self, path: &Path, size: u64, content: impl Read) -> Result<()> {
        self.bytes = self.bytes.saturating_add(size);
        ensure!(self.bytes <= MAX_UNPACKED_BYTES, "its files exceed the limit of {} MiB", MAX_UNPACKED_BYTES >> 20);
        make_parent(path)?;
        // Asking for one byte more makes a zip entry reach its end, where its checksum is compared.
        let written = io::copy(&mut content.take(size + 1), &mut File::create(path)?)?;
        ensure!(written == size, "a file does not have the size that its header gives");
        Ok(())
    }

    /// Keeps the links that lead to something in the package.
    fn finish(self) -> Result<()> {
        self.links.iter().try_for_each(|(path, _)| make_parent(path))?;
        for (path, target) in &self.links {
            link(target, path).context("cannot create a symbolic link")?;
        }
        let root = fs::canonicalize(self.root)?;
        for (path, _) in self.links.iter().filter(|(path, _)| path.is_symlink()) {
            if !fs::canonicalize(path).is_ok_and(|target| target.starts_with(&root)) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

#[cfg(unix)]
fn link(target: &str, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// As git does where links need privileges.
#[cfg(not(unix))]
fn link(target: &str, path: &Path) -> io::Result<()> {
    fs::write(path, target)
}
