//! Says when a scan is due: at the start, and after each burst of changes.

mod plan;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use notify::{Event, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use plan::Plan;

use super::scope::Scope;
use crate::base::{Error, Host, Result, interrupt};

/// A burst is over when nothing has changed for this long.
const QUIET: Duration = Duration::from_secs(1);
/// A burst that never ends is scanned this often.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// A scan that could not finish, as when the disk was full, is tried again: soon at first, then ever more rarely.
const FIRST_RETRY: Duration = Duration::from_secs(5);
const LAST_RETRY: Duration = Duration::from_secs(3600);
const TICK: Duration = Duration::from_millis(100);

pub struct Watch<'a> {
    host: &'a Host,
    scope: &'a Scope,
    armed: Option<RecommendedWatcher>,
    plan: Option<Arc<Plan>>,
    changed: Arc<AtomicBool>,

    /// Why some folder is not watched, and whether that has been said.
    trouble: Option<Error>,
    told: bool,
    /// How long to wait for a change before scanning without one.
    retry: Option<Duration>,
}

impl<'a> Watch<'a> {
    pub fn new(host: &'a Host, scope: &'a Scope) -> Self {
        interrupt::defer();
        Self {
            host,
            scope,
            armed: None,
            plan: None,
            changed: Arc::default(),
            trouble: None,
            told: false,
            retry: None,
        }
    }

    /// Waits until a scan is due, or returns `false` after a signal. The watches are then already
    /// in place, so what changes during the scan leads to another.
    pub fn next_scan_is_due(&mut self) -> Result<bool> {
        let since = Instant::now();
        let is_retry_due = || self.retry.is_some_and(|wait| since.elapsed() >= wait);
        while self.armed.is_some()
            && !self.changed.load(Ordering::SeqCst)
            && !interrupt::was_asked()
            && !is_retry_due()
        {
            std::thread::sleep(TICK);
        }
        let deadline = Instant::now() + LONGEST_WAIT;
        if self.armed.is_some() {
            self.settle(deadline);
        }
        // A folder that has only now come under watch may still be filling.
        while !interrupt::was_asked() && self.arm()? && Instant::now() < deadline {
            self.settle(deadline);
        }
        Ok(!interrupt::was_asked())
    }

    pub fn scan_ended(&mut self, is_incomplete: bool) {
        self.retry = is_incomplete.then(|| {
            self.retry
                .map_or(FIRST_RETRY, |wait| LAST_RETRY.min(wait * 2))
        });
    }

    /// Why some folder is not watched, once for as long as that lasts.
    pub fn take_new_trouble(&mut self) -> Option<Error> {
        let told = std::mem::replace(&mut self.told, self.trouble.is_some());
        self.trouble.clone().filter(|_| !told)
    }

    fn settle(&self, deadline: Instant) {
        let mut last = Instant::now();
        while last.elapsed() < QUIET && Instant::now() < deadline && !interrupt::was_asked() {
            std::thread::sleep(TICK);
            if self.changed.swap(false, Ordering::SeqCst) {
                last = Instant::now();
            }
        }
    }

    /// Watches what the settings and the agents now call for, and says whether that takes in a new folder.
    /// It always starts afresh, because a watch does not pass to a folder that replaces another.
    fn arm(&mut self) -> Result<bool> {
        let plan = Arc::new(Plan::new(self.host, self.scope));
        let judge = plan.clone();
        let changed = self.changed.clone();
        let on_event = move |event: notify::Result<Event>| {
            // After an error or an overflow, anything may have changed.
            if event.ok().is_none_or(|event| {
                event.need_rescan() || event.paths.iter().any(|path| judge.matters(path))
            }) {
                changed.store(true, Ordering::SeqCst);
            }
        };
        // The old watches go first, since the system rations them. The scan that follows covers the gap.
        self.armed = None;
        let writes_only = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(on_event, writes_only).map_err(cannot_watch)?;
        let mut pending: Vec<PathOp> = if cfg!(target_os = "macos") {
            // Only some 20 paths can be watched there, and a whole tree costs no more than its top.
            plan.outermost().map(PathOp::watch_recursive).collect()
        } else if cfg!(windows) {
            // A watched folder is held open, and the skill around it could then be neither moved nor replaced.
            let watch = |folder: &PathBuf| {
                if plan.is_tree(folder) {
                    PathOp::watch_recursive(folder)
                } else {
                    PathOp::watch_non_recursive(folder)
                }
            };
            plan.outside_trees().map(watch).collect()
        } else {
            plan.folders().map(PathOp::watch_non_recursive).collect()
        };
        self.trouble = None;
        while let Err(failure) = watcher.update_paths(pending) {
            if !matches!(failure.source.kind, notify::ErrorKind::PathNotFound) {
                self.trouble
                    .get_or_insert_with(|| cannot_watch(&failure.source));
            }
            pending = failure.remaining;
        }
        let grew = self
            .plan
            .as_ref()
            .is_none_or(|old| plan.folders().any(|folder| !old.watches(folder)));
        (self.armed, self.plan) = (Some(watcher), Some(plan));
        Ok(grew)
    }
}

fn cannot_watch(cause: impl std::fmt::Display) -> Error {
    Error::incomplete(text!(
        "cannot watch for every change: {cause}. Check the folder's permissions and, on Linux, the fs.inotify limits; or use `schedule`.",
        "无法监视全部变化：{cause}。请检查文件夹权限（Linux 上还有 fs.inotify 限额），或改用 `schedule`。"
    ))
}
