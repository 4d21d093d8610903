//! A scan's dealings with the history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Job;
use crate::agents::Library;
use crate::base::{Result, Text};
use crate::store::history::History;
use crate::store::registry::Registry;
use crate::store::registry::compare::Changes;

pub fn open<'a>(job: &Job<'a>, library: &Library) -> Result<Option<History<'a>>> {
    // --root also works with no home, or a read-only one, as in many containers.
    let has_place = |dir: PathBuf| job.scope.roots.is_empty() || job.dry_run || std::fs::create_dir_all(dir).is_ok();
    match job.settings.history.enabled && !library.skills.is_empty() && job.host.data_dir().is_ok_and(has_place) {
        false => Ok(None),
        true if job.dry_run => History::existing(job.host, job.settings),
        true => History::open(job.host, job.settings).map(Some),
    }
}

/// What changed in each changed skill, in a few words, where the history can tell.
pub fn details<'a>(
    history: &History,
    library: &Library,
    registry: &Registry,
    changes: &'a Changes,
) -> BTreeMap<&'a String, Vec<Text>> {
    let of_name = |name: &'a String| {
        let at = *library.names.get(name)?.iter().find(|&&at| changes.touched[at] && !changes.arrived[at])?;
        let before = registry.skills.get(name)?.files();
        let before = before.iter().find(|copy| copy.path == changes.copies[at].path).or(before.first())?;
        Some((name, history.changes_since(before, &library.skills[at])?))
    };
    changes.changed.keys().filter_map(of_name).collect()
}
