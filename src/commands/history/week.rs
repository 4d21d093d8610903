//! What scans have seen of all skills in the last seven days.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::base::{Result, Text};
use crate::commands::Job;
use crate::store::history::{self, History, SkillKey, Version};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct Week {
    pub since: Timestamp,
    /// The newest first.
    pub events: Vec<Event>,
}

pub struct Event {
    pub version: Version,
    pub kind: Kind,
    pub changes: Vec<Text>,
    /// A scan has since found the skill gone.
    pub is_removed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    New,
    Changed,
    Renamed,
}

pub fn run(job: &Job) -> Result<Week> {
    let since = job.host.now().timestamp() - WEEK;
    let mut events = Vec::new();
    let Some(history) = History::existing(job.host, job.settings)? else {
        return Ok(Week { since, events });
    };
    let mut skills = history.skills()?;
    if !job.scope.roots.is_empty() {
        let library = job.library()?;
        let is_covered = history::covers(&library);
        skills.retain(|skill| is_covered(&skill.marks.dir));
    }
    let is_gone: HashMap<SkillKey, bool> = skills
        .iter()
        .map(|skill| (skill.key, skill.is_gone))
        .collect();
    let mut latest: HashMap<SkillKey, &Version> = HashMap::new();
    for version in &history.versions {
        let before = latest.insert(version.skill, version);
        let is_repeat = before.is_some_and(|before| before.hash == version.hash);
        if version.seen < since || is_repeat {
            continue;
        }
        if let Some(&is_removed) = is_gone.get(&version.skill) {
            events.push(event(&history, before, version, is_removed)?);
        }
    }
    events.reverse();
    Ok(Week { since, events })
}

fn event(
    history: &History,
    before: Option<&Version>,
    version: &Version,
    is_removed: bool,
) -> Result<Event> {
    let mut kind = Kind::New;
    let mut changes = Vec::new();
    if let Some(before) = before {
        kind = Kind::Changed;
        if before.name != version.name {
            kind = Kind::Renamed;
            let old = &before.name;
            changes.push(text!("renamed from {old}", "由 {old} 改名而来"));
        }
        match history
            .whole_bundle(before)?
            .zip(history.whole_bundle(version)?)
        {
            Some((old, new)) => changes.extend(history::summary(&old, &new)),
            None => changes.push(text!("a version is damaged", "有版本已损坏")),
        }
    }
    Ok(Event {
        version: version.clone(),
        kind,
        changes,
        is_removed,
    })
}
