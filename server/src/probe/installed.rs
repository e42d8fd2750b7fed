//! Finds the providers that `init` has installed.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

/// One release of a provider.
pub struct Installed {
    /// With its registry.
    pub source: String,
    /// As its folder spells it.
    pub version: String,
    /// The program that serves it.
    pub binary: PathBuf,
}

/// Each `HOST/NAMESPACE/NAME/VERSION/PLATFORM/terraform-provider-NAME…` for this operating system.
pub fn installed(folder: &Path) -> Vec<Installed> {
    let system = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
    let mut walk = WalkBuilder::new(folder);
    let files = walk.standard_filters(false).follow_links(true).max_depth(Some(6)).sort_by_file_name(Ord::cmp).build();
    let read = |binary: PathBuf| {
        let steps: Vec<_> = binary.strip_prefix(folder).ok()?.iter().map(|it| it.to_str()).collect::<Option<_>>()?;
        let [host, namespace, name, version, platform, file] = steps[..] else { return None };
        let is_binary = platform.starts_with(system) && file.starts_with(&format!("terraform-provider-{name}"));
        let (source, version) = (format!("{host}/{namespace}/{name}"), version.to_owned());
        is_binary.then_some(Installed { source, version, binary })
    };
    let mut found: Vec<_> = files.flatten().filter_map(|entry| read(entry.into_path())).collect();
    found.dedup_by(|a, b| (&a.source, &a.version) == (&b.source, &b.version));
    found
}
