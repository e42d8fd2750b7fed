//! Tunes the allocator.

/// Huge pages make a server much larger. They speed up runs that follow each other, as in a benchmark, but a single run
/// takes up to twice as long in a virtual machine that has given its free memory back.
///
/// Comes first, since reading the command line would already take some.
pub(crate) fn refuse_huge_pages() {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).unwrap_or_default();
}

/// A server stays for hours, and its threads take turns to need memory.
pub(crate) fn release_early() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}
