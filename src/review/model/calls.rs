//! Counts a run's calls against its limit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::failure::Failure;

pub struct Calls {
    made: AtomicUsize,
    most: usize,
    timeout: Duration,
}

impl Calls {
    pub fn new(most: usize, timeout_seconds: u64) -> Self {
        Self {
            made: AtomicUsize::new(0),
            most,
            timeout: Duration::from_secs(timeout_seconds),
        }
    }

    /// Allows one more call, and says how long it may take.
    pub fn take(&self) -> Result<Duration, Failure> {
        if self.made.fetch_add(1, Ordering::Relaxed) < self.most {
            Ok(self.timeout)
        } else {
            Err(Failure::CallsUsed)
        }
    }
}
