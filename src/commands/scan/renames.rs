//! Tells a renamed skill from one that went and another that came.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::agents::Library;
use crate::commands::Job;
use crate::store::history::{History, Rename};
use crate::store::registry::Registry;
use crate::store::registry::compare::Changes;

/// The old name of each new one that has any.
pub fn find(
    job: &Job,
    library: &Library,
    registry: &Registry,
    changes: &Changes,
) -> BTreeMap<String, String> {
    let mut renamed = BTreeMap::new();
    // The predecessor's names were a model's reading, so a difference from ours proves nothing.
    let mut gone: HashSet<&String> = changes
        .removed
        .iter()
        .filter(|name| !registry.skills[*name].is_predecessors())
        .collect();
    if gone.is_empty() || changes.new.is_empty() {
        return renamed;
    }
    let by_history = by_history(job, library)
        .into_iter()
        .map(|rename| (rename.new_name, rename.old_name));
    for (new, old) in by_history.chain(by_description(library, registry, changes)) {
        if changes.new.contains(&new) && !renamed.contains_key(&new) && gone.remove(&old) {
            renamed.insert(new, old);
        }
    }
    renamed
}

/// Whatever makes this fail is reported when the scan comes to keep its versions.
fn by_history(job: &Job, library: &Library) -> Vec<Rename> {
    if !job.settings.history.enabled {
        return Vec::new();
    }
    let Ok(Some(history)) = History::existing(job.host, job.settings) else {
        return Vec::new();
    };
    history
        .census(library)
        .map(|census| census.renames())
        .unwrap_or_default()
}

/// The history may be off, or ahead of the registry after a killed scan. Each pair is a new name and an old one.
fn by_description(
    library: &Library,
    registry: &Registry,
    changes: &Changes,
) -> Vec<(String, String)> {
    #[derive(Default)]
    struct Bearers<'a> {
        old: Vec<&'a String>,
        new: Vec<&'a String>,
    }
    let mut bearers: HashMap<&str, Bearers> = HashMap::new();
    for name in &changes.removed {
        let description = &registry.skills[name].description;
        bearers.entry(description).or_default().old.push(name);
    }
    for name in &changes.new {
        let description = &library.skills[library.names[name][0]].description;
        bearers.entry(description).or_default().new.push(name);
    }
    bearers.remove("");
    bearers
        .into_values()
        .filter(|alike| alike.old.len() == 1 && alike.new.len() == 1)
        .map(|alike| (alike.new[0].clone(), alike.old[0].clone()))
        .collect()
}
