//! Tells once of each thing in a root that was meant to be a skill.

use super::stages::Scan;
use crate::agents::inventory::Inventory;
use crate::agents::{Library, strays};
use crate::base::{Result, Text, json};
use crate::commands::glance::{self, Action};
use crate::rules::Wanted;
use crate::skills::stray::Stray;
use crate::store::registry::{Entry, Registry};

pub fn find(scan: &Scan, inventory: &Inventory) -> Result<Vec<Stray>> {
    let job = scan.job;
    if !scan.pipeline.gives(Wanted::Strays) {
        return Ok(Vec::new());
    }
    let walker = job.scope.walker(job.host, job.settings)?;
    Ok(strays::find(&inventory.roots, &|path| walker.ignores(path)))
}

/// What `status` advises about them.
pub fn actions(scan: &Scan, found: Vec<Stray>) -> Result<Vec<Action>> {
    let library = Library::of_strays(found, scan.job.settings)?;
    let all = vec![true; library.skills.len()];
    let assessment = scan.pipeline.run(&library, &all, &[Wanted::Strays]);
    Ok(glance::actions(
        &scan.pipeline,
        &library,
        &assessment.findings,
    ))
}

/// Records them in `next`, and words those that `old` does not have.
pub fn notice(scan: &Scan, found: &[Stray], old: &Registry, next: &mut Registry) -> Option<Text> {
    next.strays = found.iter().map(|stray| json::path(&stray.path)).collect();
    // An upgrade is no news by itself.
    let predates = |entry: &Entry| entry.has_outdated_marks() || entry.is_predecessors();
    if old.skills.values().any(predates) {
        return None;
    }
    let untold: Vec<String> = found
        .iter()
        .map(|stray| &stray.path)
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
