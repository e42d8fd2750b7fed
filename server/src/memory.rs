//! Tunes the allocator. Huge pages make a command faster, and a server much larger.

/// Comes first, since reading the command line would already take huge pages.
pub(crate) fn for_any_run() {
    allow_huge_pages(false);
}

/// A command may read a whole project, and then ends.
pub(crate) fn for_speed() {
    allow_huge_pages(true);
}

/// A server stays for hours, and its threads take turns to need memory.
pub(crate) fn for_size() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}

#[cfg(target_os = "linux")]
fn allow_huge_pages(is_allowed: bool) {
    rustix::thread::disable_transparent_huge_pages(!is_allowed).unwrap_or_default();
}

#[cfg(not(target_os = "linux"))]
fn allow_huge_pages(_: bool) {}
