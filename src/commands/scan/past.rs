//! A scan's dealings with the history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::reach::Reach;
use crate::agents::Library;
use crate::base::{Error, Result, Text};
use crate::store::history::{History, summary};
use crate::store::registry::Registry;
use crate::store::registry::compare::Changes;
use crate::text::secrets::Secrets;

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

/// What the history can tell of the changed skills, by name.
#[derive(Default)]
pub struct Updates {
    /// What changed, in a few words.
    pub details: BTreeMap<String, Vec<Text>>,
    /// Only for those that reach something new.
    pub reach: BTreeMap<String, Reach>,
    /// Some skill's earlier version is not at hand, so what it newly reaches is unknown.
    pub has_gaps: bool,
}

pub fn updates(
    history: Option<&History>,
    library: &Library,
    registry: &Registry,
    changes: &Changes,
    secrets: &Secrets,
) -> Updates {
    let mut updates = Updates::default();
    for name in changes.changed.keys() {
        let seen = registry.skills[name].files();
        let mut reach = Reach::default();
        for &id in library.names[name]
            .iter()
            .filter(|&&id| changes.touched[id])
        {
            let before = seen
                .iter()
                .find(|copy| copy.path == changes.copies[id].path)
                .unwrap_or(&seen[0]);
            let Some((old, new)) =
                history.and_then(|history| history.then_and_now(before, &library.skills[id]))
            else {
                updates.has_gaps = true;
                continue;
            };
            reach.add_update(&old, &new, secrets);
            let parts = summary(&old, &new);
            if !changes.arrived[id] && !parts.is_empty() {
                updates.details.entry(name.clone()).or_insert(parts);
            }
        }
        if !reach.is_empty() {
            updates.reach.insert(name.clone(), reach);
        }
    }
    updates
}
