//! Path arithmetic that touches no file.

use std::path::Path;

pub(crate) use lifecycle_engine::normalize;

/// The way from the folder `base` to `path`, with `/` on every platform. Both are absolute and normal.
pub(crate) fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // Another drive on Windows.
        return path.to_string_lossy().replace('\\', "/");
    }
    let up = base.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    let parts: Vec<_> = up.chain(down).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// The folder of a file.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
