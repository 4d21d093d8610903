//! A scan's dealings with the history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::agents::Library;
use crate::base::{Result, Text};
use crate::store::history::History;
use crate::store::registry::Registry;
use crate::store::registry::compare::Changes;

pub fn open<'a>(scan: &super::stages::Scan<'a>, library: &Library) -> Result<Option<History<'a>>> {
    let job = scan.job;
    // --root also works with no home, or a read-only one, as in many containers.
    let has_place = |dir: PathBuf| {
        job.scope.roots.is_empty() || scan.options.dry_run || std::fs::create_dir_all(dir).is_ok()
    };
    match job.settings.history.enabled
        && !library.skills.is_empty()
        && job.host.data_dir().is_ok_and(has_place)
    {
        false => Ok(None),
        true if scan.options.dry_run => History::existing(job.host, job.settings),
        true => History::open(job.host, job.settings).map(Some),
    }
}

/// What changed in each changed skill, in a few words, where the history can tell.
pub fn details(
    history: &History,
    library: &Library,
    registry: &Registry,
    changes: &Changes,
) -> BTreeMap<String, Vec<Text>> {
    let of_name = |name: &String| {
        let id = *library
            .names
            .get(name)?
            .iter()
            .find(|&&id| changes.touched[id] && !changes.arrived[id])?;
        let before = registry.skills.get(name)?.files();
        let before = before
            .iter()
            .find(|copy| copy.path == changes.copies[id].path)
            .or(before.first())?;
        Some((
            name.clone(),
            history.changes_since(before, &library.skills[id])?,
        ))
    };
    changes.changed.keys().filter_map(of_name).collect()
}
