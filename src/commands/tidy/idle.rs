//! Tells a skill that nobody wants from one that has not had its chance yet.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use crate::agents::Library;
use crate::base::Result;
use crate::commands::Job;
use crate::commands::usage::Usage;
use crate::skills::SkillId;
use crate::store::history::History;
use crate::store::usage::store::Store;

/// Fewer conversations than this say little about what people ask for.
pub const ENOUGH_CONVERSATIONS: u32 = 10;

/// A skill that an agent has offered and never used.
pub struct Idle {
    pub agent: String,
    pub skill: SkillId,
    /// The agent's conversations since the skill arrived.
    pub conversations: u32,
}

pub fn find(job: &Job, library: &Library, usage: &Usage, store: &Store) -> Result<Vec<Idle>> {
    let arrivals = arrivals(job, library)?;
    let mut coverage = HashMap::new();
    for &time in BTreeSet::from_iter(&arrivals) {
        for known in store.coverage(time)? {
            coverage.insert((known.agent, time), known.conversations);
        }
    }
    let mut found = Vec::new();
    for idle in &usage.idle {
        let Some(skill) = library.at_path(&idle.path) else {
            continue;
        };
        let key = (idle.agent.clone(), arrivals[skill]);
        found.push(Idle {
            agent: idle.agent.clone(),
            skill,
            conversations: coverage.get(&key).copied().unwrap_or(0),
        });
    }
    Ok(found)
}

/// When each of the library's skills arrived. Those that the first scan found count as always there.
fn arrivals(job: &Job, library: &Library) -> Result<Vec<Timestamp>> {
    let always = vec![Timestamp::MIN; library.skills.len()];
    let Some(history) = History::existing(job.host, job.settings)? else {
        return Ok(always);
    };
    let Some(first_scan) = history.versions.first().map(|version| version.seen) else {
        return Ok(always);
    };
    let mut first_seen = HashMap::new();
    for version in &history.versions {
        first_seen.entry(version.skill).or_insert(version.seen);
    }
    let mut arrivals = Vec::new();
    for sighting in history.census(library)?.sightings {
        let seen = sighting.before.and_then(|known| first_seen.get(&known.key));
        arrivals.push(match seen {
            Some(&seen) if seen == first_scan => Timestamp::MIN,
            Some(&seen) => seen,
            None => Timestamp::MAX,
        });
    }
    Ok(arrivals)
}
