//! Ctrl-C and SIGTERM. A child has a process group of its own, which the terminal does not signal, so we must.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The process groups of the children that are running.
static GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static WAS_ASKED: AtomicBool = AtomicBool::new(false);

/// Held while a child starts, so that no signal comes between its start and its entry.
pub(super) fn groups() -> MutexGuard<'static, Vec<u32>> {
    listen();
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on the first signal only sets [`was_asked`], and the second ends the process.
pub fn defer() {
    IS_DEFERRED.store(true, Ordering::SeqCst);
    listen();
}

pub fn was_asked() -> bool {
    WAS_ASKED.load(Ordering::SeqCst)
}

#[cfg(unix)]
fn listen() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        std::thread::spawn(move || {
            for signal in &mut signals {
                if IS_DEFERRED.load(Ordering::SeqCst) && !WAS_ASKED.swap(true, Ordering::SeqCst) {
                    continue;
                }
                // The lock is kept, so that no other child starts and none is reported as having failed.
                let groups = GROUPS.lock().unwrap_or_else(PoisonError::into_inner);
                end(&groups);
                if IS_DEFERRED.load(Ordering::SeqCst) {
                    std::process::exit(0);
                }
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    });
}

/// Asks first, since a child may have children of its own to end.
#[cfg(unix)]
fn end(groups: &[u32]) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let send = |signal| {
        for pid in groups
            .iter()
            .filter_map(|&id| Pid::from_raw(id.try_into().ok()?))
        {
            // It fails only if the group has already gone.
            let _ = kill_process_group(pid, signal);
        }
    };
    if !groups.is_empty() {
        send(Signal::TERM);
        std::thread::sleep(std::time::Duration::from_millis(300));
        send(Signal::KILL);
    }
}

/// On Windows the console sends Ctrl-C to every child itself.
#[cfg(not(unix))]
fn listen() {}
