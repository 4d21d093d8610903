//! Unified diffs.

use std::time::Duration;

use similar::TextDiff;

/// Empty if the texts are the same.
pub fn unified(old_name: &str, old: &str, new_name: &str, new: &str) -> String {
    // Past the time limit the diff is still right, only longer than it need be.
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(old, new);
    diff.unified_diff().header(old_name, new_name).to_string()
}
