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
use crate::store::usage::turn::Turn;
use crate::store::usage::version::Present;
use crate::text::{escape, words};

const MOST_SHOWN: usize = 6;
const MOST_SUCCESSES_SHOWN: usize = 3;
const MOST_REQUESTS: usize = 12;
/// Two turns did the same work if their steps share this many words, which are this part of all their words.
const SAME_WORK_WORDS: usize = 6;
const SAME_WORK_SHARE: f32 = 0.6;

pub struct Group {
    /// The same from night to night.
    pub key: String,
    pub label: String,
    /// `None` for a task that no skill did.
    pub skill: Option<SkillId>,
    /// The present version's turns that failed or were corrected, or the turns without a skill. The newest come first.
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
            let present = Present::of(skill, &evidence.store)?;
            let is_current = |turn: &&Turn| {
                let version = turn.use_of(&name).and_then(|used| used.version.as_deref());
                present.has_text(version) && present.had_scripts_at(turn.at)
            };
            groups.push(Group {
                key: skill.dir().to_string_lossy().into_owned(),
                label: name.clone(),
                skill: Some(id),
                cases: turns
                    .iter()
                    .filter(|turn| turn.went_wrong_with(&name))
                    .filter(is_current)
                    .cloned()
                    .collect(),
                successes: turns
                    .iter()
                    .filter(|turn| !turn.went_wrong_with(&name) && !turn.answer.is_empty())
                    .cloned()
                    .collect(),
            });
        }
    }
    let mut unaided = evidence.turns(None)?;
    unaided.retain(|turn| !turn.is_follow_up);
    // A group takes its key from its oldest request, so the key stays the same as more arrive.
    unaided.reverse();
    for members in by_task(settings, &unaided) {
        let first = &unaided[members[0]];
        groups.push(Group {
            key: first.id.clone(),
            label: format!("“{}”", words::clip(&escape::line(&first.request), 40)),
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

/// Positions in `turns`, in order. People word one task in many ways, so groups whose steps are alike are joined.
fn by_task(settings: &Settings, turns: &[Turn]) -> Vec<Vec<usize>> {
    let requests: Vec<&str> = turns.iter().map(|turn| turn.request.as_str()).collect();
    let mut tasks: Vec<(HashSet<&str>, Vec<usize>)> = Vec::new();
    for members in overlap::cluster(settings, &requests) {
        let work = words_of_steps(&turns[members[0]]);
        match tasks
            .iter_mut()
            .find(|(known, _)| is_same_work(known, &work))
        {
            Some((_, known)) => {
                known.extend(members);
                known.sort_unstable();
            }
            None => tasks.push((work, members)),
        }
    }
    tasks.into_iter().map(|(_, members)| members).collect()
}

/// Without the names in the path of its folder, which every task there shares.
fn words_of_steps(turn: &Turn) -> HashSet<&str> {
    let folder = turn.cwd.as_deref().unwrap_or_default();
    let folder: Vec<&str> = folder.split(|c: char| !c.is_alphabetic()).collect();
    turn.steps
        .iter()
        .flat_map(|step| step.input.split(|c: char| !c.is_alphabetic()))
        .filter(|word| word.len() > 2 && !folder.contains(word))
        .collect()
}

fn is_same_work(one: &HashSet<&str>, other: &HashSet<&str>) -> bool {
    let shared = one.intersection(other).count();
    let all = one.len() + other.len() - shared;
    shared >= SAME_WORK_WORDS && shared as f32 >= SAME_WORK_SHARE * all as f32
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
            if !turn.is_follow_up && !requests.contains(&&turn.request) {
                requests.push(&turn.request);
            }
        }
        let held_back: Vec<&String> = requests.into_iter().skip(1).step_by(3).collect();
        // What followed a request would give it away.
        let follows_one_held_back = |turn: &Turn| {
            turn.is_follow_up
                && self.cases.iter().any(|case| {
                    case.conversation == turn.conversation && held_back.contains(&&case.request)
                })
        };
        let is_shown =
            |turn: &&Turn| !held_back.contains(&&turn.request) && !follows_one_held_back(turn);
        let cases = self.cases.iter().filter(is_shown);
        let successes = self
            .successes
            .iter()
            .filter(|turn| is_shown(turn) && !turn.is_follow_up);
        [
            cases.take(MOST_SHOWN).collect(),
            successes.take(MOST_SUCCESSES_SHOWN).collect(),
        ]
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
                .filter(|turn| !turn.is_follow_up)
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
