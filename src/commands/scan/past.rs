//! A scan's dealings with the history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::agents::Library;
use crate::base::{Error, Result, Text};
use crate::store::history::History;
use crate::store::registry::Registry;
use crate::store::registry::compare::Changes;

pub fn open<'a>(scan: &super::stages::Scan<'a>, library: &Library) -> Result<Option<History<'a>>> {
    let job = scan.job;
    // --root also works with no home, or a read-only one, as in many containers.
    let has_place = |dir: PathBuf| {
        job.scope.roots.is_empty() || scan.options.dry_run || std::fs::create_dir_all(dir).is_ok()
    };
    if !job.settings.history.enabled || !job.host.data_dir().is_ok_and(has_place) {
        return Ok(None);
    }
    if scan.options.dry_run || library.skills.is_empty() {
        return History::existing(job.host, job.settings);
    }
    History::open(job.host, job.settings).map(Some)
}

/// Keeps the library's versions, and returns what went wrong.
pub fn record(history: Result<Option<History>>, library: &Library) -> Vec<Error> {
    let recorded = match history {
        Ok(Some(history)) => history.record(library),
        Ok(None) => Ok(Vec::new()),
        Err(error) => Err(error),
    };
    let errors = recorded.unwrap_or_else(|error| vec![error]);
    errors.into_iter().map(Error::into_incomplete).collect()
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
