//! The skills that go wrong most, by the evidence that is already stored.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::Job;
use crate::agents::Library;
use crate::base::Result;
use crate::store::usage::days_ago;
use crate::store::usage::store::{Mishap, Store};
use crate::store::usage::version::Present;

#[derive(Serialize)]
pub struct Failing {
    pub skill: String,
    /// In which its present version failed or was corrected.
    pub conversations: usize,
    pub command: String,
}

/// The worst first.
pub fn find(job: &Job, library: &Library) -> Result<Vec<Failing>> {
    let Some(store) = Store::existing(job.host)? else {
        return Ok(Vec::new());
    };
    let since = days_ago(job.host, job.settings.transcripts.keep_days);
    let mut by_skill: BTreeMap<String, Vec<Mishap>> = BTreeMap::new();
    for mishap in store.mishaps(since)? {
        let of_skill = by_skill.entry(mishap.skill.clone()).or_default();
        of_skill.push(mishap);
    }
    let with_excerpts = store.skills()?;
    let enough = job.settings.evolve.min_conversations.max(1);
    let mut failing = Vec::new();
    for (name, mishaps) in by_skill {
        let mut conversations = HashSet::new();
        let mut can_evolve = false;
        for &id in library.names.get(&name).into_iter().flatten() {
            let present = Present::of(&library.skills[id], &store)?;
            let is_current = |mishap: &&Mishap| {
                (mishap.predates_versions || present.has_text(mishap.version.as_deref()))
                    && present.had_scripts_at(mishap.at)
            };
            conversations.extend(mishaps.iter().filter(is_current).map(|it| &it.conversation));
            can_evolve |= !library.is_shipped(id) && with_excerpts.contains(&name);
        }
        if conversations.len() < enough {
            continue;
        }
        let command = match shlex::try_quote(&name) {
            Ok(quoted) if can_evolve && !name.starts_with('-') => {
                format!("skill-guardian evolve propose {quoted}")
            }
            _ => "skill-guardian usage".to_owned(),
        };
        failing.push(Failing {
            skill: name,
            conversations: conversations.len(),
            command,
        });
    }
    failing.sort_by_key(|it| Reverse(it.conversations));
    Ok(failing)
}
