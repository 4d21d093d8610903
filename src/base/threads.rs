//! How many threads do the work.

use super::{Host, limits};

/// Under `ulimit -v`, a thread for each of many cores would use up the address space before any work is done.
pub fn fit_address_space(host: &Host) {
    let Some(limit) = address_space() else { return };
    let asked = host
        .var("RAYON_NUM_THREADS")
        .and_then(|count| count.parse().ok())
        .filter(|&count| count > 0);
    let wanted =
        asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let room = usize::try_from(limit / limits::ADDRESS_SPACE_PER_THREAD).unwrap_or(usize::MAX);
    // Should this fail, rayon tries again with its defaults on first use.
    let _ = rayon::ThreadPoolBuilder::new()
        .num_threads(wanted.min(room).max(1))
        .build_global();
}

/// Like `rayon::join`, but `here` stays on this thread, so that its result need not be `Send`.
pub fn meanwhile<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    let mut theirs = None;
    let ours = rayon::in_place_scope(|scope| {
        scope.spawn(|_| theirs = Some(there()));
        here()
    });
    (ours, theirs.expect("a scope waits for what it spawns"))
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}
