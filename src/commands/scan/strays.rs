//! Tells once of each thing in a root that was meant to be a skill.

use std::path::PathBuf;

use super::stages::Scan;
use crate::agents::inventory::Inventory;
use crate::agents::strays;
use crate::base::{Result, Text, json};
use crate::rules::Wanted;
use crate::store::registry::{Entry, Registry};

pub fn find(scan: &Scan, inventory: &Inventory) -> Result<Vec<PathBuf>> {
    let job = scan.job;
    if !scan.pipeline.gives(Wanted::Strays) {
        return Ok(Vec::new());
    }
    let walker = job.scope.walker(job.host, job.settings)?;
    let found = strays::find(&inventory.roots, &|path| walker.ignores(path));
    Ok(found.into_iter().map(|stray| stray.path).collect())
}

/// Records them in `next`, and words those that `old` does not have.
pub fn notice(scan: &Scan, found: &[PathBuf], old: &Registry, next: &mut Registry) -> Option<Text> {
    next.strays = found.iter().map(|path| json::path(path)).collect();
    // An upgrade is no news by itself.
    let predates = |entry: &Entry| entry.has_outdated_marks() || entry.is_predecessors();
    if old.skills.values().any(predates) {
        return None;
    }
    let untold: Vec<String> = found
        .iter()
        .filter(|path| !old.strays.contains(&json::path(path)))
        .map(|path| crate::text::escape::line(&scan.job.host.shorten(path)))
        .collect();
    untold.first()?;
    let paths = Text::list(&untold, 5);
    Some(text!(
        "Meant to be a skill, but no agent loads it: {paths}. For the cause and the fix: skill-guardian check",
        "本应是 Skill，但没有智能体会加载：{paths}。查看原因和修法：skill-guardian check";
        paths
    ))
}
