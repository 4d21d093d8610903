//! Sorts evidence by skill, or else by task, and decides what the model may see of it.

use std::collections::HashSet;

use crate::agents::Library;
use crate::base::Result;
use crate::base::hash::Fingerprint;
use crate::commands::evolve::task::{Origin, Task};
use crate::rules::overlap;
use crate::settings::Settings;
use crate::skills::SkillId;
use crate::store::usage::Evidence;
use crate::store::usage::turn::{Turn, version_of};
use crate::text::words;

const MOST_SHOWN: usize = 6;
const MOST_SUCCESSES_SHOWN: usize = 3;
const MOST_REQUESTS: usize = 12;

pub struct Group {
    /// The same from night to night.
    pub key: String,
    pub label: String,
    /// `None` for a task that no skill did.
    pub skill: Option<SkillId>,
    /// The failures of the present version, or the turns without a skill. The newest come first.
    pub cases: Vec<Turn>,
    pub successes: Vec<Turn>,
}

/// Those with the most conversations come first.
pub fn all(settings: &Settings, library: &Library, evidence: &Evidence) -> Result<Vec<Group>> {
    let mut groups = Vec::new();
    for name in evidence.store.skills()? {
        let turns = evidence.turns(Some(&name))?;
        // What came with the agent is replaced by its next upgrade.
        for &id in library
            .names
            .get(&name)
            .into_iter()
            .flatten()
            .filter(|&&id| !library.is_shipped(id))
        {
            let skill = &library.skills[id];
            let version = Some(version_of(&library.skills[id].text));
            let is_current = |turn: &&Turn| {
                turn.use_of(&name)
                    .is_some_and(|used| used.version == version)
            };
            groups.push(Group {
                key: skill.dir().to_string_lossy().into_owned(),
                label: name.clone(),
                skill: Some(id),
                cases: turns
                    .iter()
                    .filter(|turn| turn.failed_with(&name))
                    .filter(is_current)
                    .cloned()
                    .collect(),
                successes: turns
                    .iter()
                    .filter(|turn| !turn.failed_with(&name) && !turn.answer.is_empty())
                    .cloned()
                    .collect(),
            });
        }
    }
    let mut unaided = evidence.turns(None)?;
    // The oldest request founds its group, which so keeps its key as more arrive.
    unaided.reverse();
    for members in overlap::cluster(
        settings,
        &unaided
            .iter()
            .map(|turn| turn.request.as_str())
            .collect::<Vec<_>>(),
    )? {
        let first = &unaided[members[0]];
        groups.push(Group {
            key: first.id.clone(),
            label: format!(
                "“{}”",
                words::clip(&crate::text::escape::line(&first.request), 40)
            ),
            skill: None,
            cases: members
                .iter()
                .rev()
                .map(|&id| unaided[id].clone())
                .collect(),
            successes: Vec::new(),
        });
    }
    groups.sort_by_key(|group| {
        (
            group.skill.is_none(),
            std::cmp::Reverse(group.conversations()),
        )
    });
    Ok(groups)
}

impl Group {
    pub fn conversations(&self) -> usize {
        self.cases
            .iter()
            .map(|turn| &turn.conversation)
            .collect::<HashSet<_>>()
            .len()
    }

    /// The cases and successes for the model. Every third request is held back, to test the edit on.
    pub fn shown(&self) -> [Vec<&Turn>; 2] {
        let mut requests: Vec<&String> = Vec::new();
        for turn in self.cases.iter().rev() {
            if !requests.contains(&&turn.request) {
                requests.push(&turn.request);
            }
        }
        let held_back: Vec<&String> = requests.into_iter().skip(1).step_by(3).collect();
        let is_shown = |turn: &&Turn| !held_back.contains(&&turn.request);
        [
            (&self.cases, MOST_SHOWN),
            (&self.successes, MOST_SUCCESSES_SHOWN),
        ]
        .map(|(turns, most)| turns.iter().filter(is_shown).take(most).collect())
    }

    /// Each request once, as a task that still needs a check.
    pub fn requests(&self) -> Vec<Task> {
        let mut seen = HashSet::new();
        let origin = if self.skill.is_some() {
            Origin::Failure
        } else {
            Origin::Unaided
        };
        let of_kind = |(turns, origin): (&Vec<Turn>, Origin)| {
            let tasks = turns
                .iter()
                .filter_map(|turn| Task::replaying(turn, origin));
            tasks
                .filter(|task| seen.insert(task.prompt.clone()))
                .take(MOST_REQUESTS)
                .collect::<Vec<_>>()
        };
        [(&self.cases, origin), (&self.successes, Origin::Success)]
            .into_iter()
            .flat_map(of_kind)
            .collect()
    }

    /// Changes when there is something new to tell the model.
    pub fn fingerprint(&self, rejected: usize) -> String {
        Fingerprint::of(
            self.cases
                .iter()
                .map(|turn| turn.id.clone())
                .chain([rejected.to_string()]),
        )
        .short()
    }
}
