//! Each skill's closest overlaps, for the page. Comparing all pairs is most of a large scan, so they are remembered.
//!
//! A newcomer makes each word a little less rare, which moves every score. So once more than one skill in a
//! hundred has come, gone or changed, all pairs are compared again.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::agents::Library;
use crate::rules::verdict::{Neighbour, Pair};
use crate::skills::SkillId;
use crate::store::cache::{STALE_SHARE, content_id};
use crate::store::registry::compare::Changes;

const KEY: &str = "neighbours";
/// More than the page shows, since it leaves out copies of one name and skills that no agent can use.
const MOST: usize = 8;

/// A skill's neighbours as its memo keeps them.
#[derive(Serialize, Deserialize)]
struct Remembered {
    library_size: usize,
    /// Each with its content's id, since a [`SkillId`] holds only in one library.
    neighbours: Vec<(String, Neighbour)>,
}

pub struct Recalled {
    content_ids: Vec<String>,
    /// `None` for a skill that must be compared again.
    lists: Vec<Option<Vec<Neighbour>>>,
    /// No list is taken from a memo.
    is_afresh: bool,
    /// In the memos. A model's new verdict may change any list.
    key: (&'static str, i64),
}

impl Recalled {
    pub fn new(library: &Library, changes: &Changes, verdicts_revision: i64) -> Self {
        let key = (KEY, verdicts_revision);
        let skills = &library.skills;
        let content_ids: Vec<String> = skills.par_iter().map(content_id).collect();
        let remembered: Vec<Option<Remembered>> =
            skills.par_iter().map(|skill| skill.memo.get(key)).collect();
        let known = remembered.iter().flatten().count();
        let size_then = remembered
            .iter()
            .flatten()
            .next()
            .map_or(0, |list| list.library_size);
        let is_afresh = (skills.len().max(size_then) - known) * STALE_SHARE > skills.len();

        let by_content: HashMap<&str, SkillId> = content_ids
            .iter()
            .map(String::as_str)
            .zip(library.ids())
            .collect();
        // The report needs every pair of a newcomer.
        let is_usable = |id: SkillId| !is_afresh && !changes.arrived[id];
        let lists = SkillId::all_in_parallel(skills.len())
            .zip(remembered)
            .map(|(id, list)| list.filter(|_| is_usable(id))?.in_library(&by_content))
            .collect();
        Self {
            content_ids,
            lists,
            is_afresh,
            key,
        }
    }

    pub fn to_compare(&self) -> Vec<bool> {
        self.lists.iter().map(Option::is_none).collect()
    }

    /// Adds the pairs that were found for [`Self::to_compare`], and remembers the result.
    pub fn complete(self, library: &Library, pairs: &[Pair]) -> Vec<Vec<Neighbour>> {
        let compared = self.to_compare();
        let mut lists = strongest_of_each(library, pairs);
        lists
            .par_iter_mut()
            .zip(self.lists)
            .for_each(|(list, recalled)| {
                list.extend(
                    recalled
                        .into_iter()
                        .flatten()
                        .filter(|old| !compared[old.skill]),
                );
                list.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.skill.cmp(&b.skill)));
                list.truncate(MOST);
            });
        // Only lists that were all made together agree with each other.
        if self.is_afresh {
            library
                .skills
                .par_iter()
                .zip(&lists)
                .for_each(|(skill, list)| {
                    let neighbours = list
                        .iter()
                        .map(|it| (self.content_ids[it.skill].clone(), it.clone()))
                        .collect();
                    skill.memo.set(
                        self.key,
                        &Remembered {
                            library_size: lists.len(),
                            neighbours,
                        },
                    );
                });
        }
        lists
    }
}

impl Remembered {
    /// `None` if a neighbour has gone, which leaves room for another.
    fn in_library(self, by_content: &HashMap<&str, SkillId>) -> Option<Vec<Neighbour>> {
        self.neighbours
            .into_iter()
            .map(|(content, neighbour)| {
                Some(Neighbour {
                    skill: *by_content.get(content.as_str())?,
                    ..neighbour
                })
            })
            .collect()
    }
}

/// `pairs` come strongest first.
fn strongest_of_each(library: &Library, pairs: &[Pair]) -> Vec<Vec<Neighbour>> {
    let skills = &library.skills;
    let mut lists: Vec<Vec<Neighbour>> = vec![Vec::new(); skills.len()];
    for pair in pairs
        .iter()
        .filter(|pair| skills[pair.a].name != skills[pair.b].name)
    {
        for (own, other) in [(pair.a, pair.b), (pair.b, pair.a)] {
            if lists[own].len() < MOST {
                lists[own].push(Neighbour {
                    skill: other,
                    level: pair.level,
                    score: pair.score,
                    shared: pair.shared.clone(),
                });
            }
        }
    }
    lists
}
