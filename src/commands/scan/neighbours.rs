//! Each skill's closest overlaps, for the page. Comparing all pairs is most of a large scan, so they are remembered.
//!
//! A newcomer makes each word a little less rare, which moves every score. So once more than one skill in a
//! hundred has come, gone or changed, all pairs are compared again.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::agents::Library;
use crate::rules::verdict::{Neighbour, Pair};
use crate::store::cache::memos::{
    STALE_SHARE, {self},
};
use crate::store::registry::compare::Changes;

const KEY: &str = "neighbours";
/// More than the page shows, since it leaves out copies of one name and skills that no agent can use.
const MOST: usize = 8;

/// The library's size at the time, and each neighbour with its id, since positions move.
type Stored = (usize, Vec<(String, Neighbour)>);

/// A skill's pairs, each with the position of its other side.
type Found<'a> = Vec<(usize, &'a Pair)>;

pub struct Recalled {
    ids: Vec<String>,
    /// `None` for a skill that must be compared again.
    lists: Vec<Option<Vec<Neighbour>>>,
    /// No skill is taken from memory.
    afresh: bool,
}

impl Recalled {
    pub fn new(library: &Library, changes: &Changes) -> Self {
        let skills = &library.skills;
        let (ids, stored): (Vec<String>, Vec<Option<Stored>>) =
            skills.par_iter().map(|skill| (memos::id(skill), skill.memo.get(KEY))).unzip();
        let positions: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
        let known = stored.iter().flatten().count();
        let size_then = stored.iter().flatten().map(|(size, _)| *size).next().unwrap_or(0);
        let afresh = (skills.len().max(size_then) - known) * STALE_SHARE > skills.len();
        let place =
            |(id, neighbour): (String, Neighbour)| Some(Neighbour { skill: *positions.get(id.as_str())?, ..neighbour });
        // The report needs every pair of a newcomer, and a list that lost a member has room for another.
        let recall = |(at, list): (usize, Option<Stored>)| {
            list.filter(|_| !afresh && !changes.arrived[at])?.1.into_iter().map(place).collect()
        };
        let lists = stored.into_par_iter().enumerate().map(recall).collect();
        Self { ids, lists, afresh }
    }

    pub fn to_compare(&self) -> Vec<bool> {
        self.lists.iter().map(Option::is_none).collect()
    }

    /// Adds the pairs that were found for [`Self::to_compare`], and remembers the result.
    pub fn complete(self, library: &Library, pairs: &[Pair]) -> Vec<Vec<Neighbour>> {
        let (skills, compared) = (&library.skills, self.to_compare());
        let mut found: Vec<Found> = vec![Vec::new(); skills.len()];
        // They come strongest first.
        for pair in pairs.iter().filter(|pair| skills[pair.a].name != skills[pair.b].name) {
            for (own, other) in [(pair.a, pair.b), (pair.b, pair.a)] {
                if found[own].len() < MOST {
                    found[own].push((other, pair));
                }
            }
        }
        let merge = |(at, (recalled, found)): (usize, (Option<Vec<Neighbour>>, Found))| {
            let mut list: Vec<Neighbour> = recalled.into_iter().flatten().filter(|old| !compared[old.skill]).collect();
            list.extend(found.into_iter().map(|(skill, pair)| Neighbour {
                skill,
                level: pair.level,
                score: pair.score,
                shared: pair.shared.clone(),
            }));
            list.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.skill.cmp(&b.skill)));
            list.truncate(MOST);
            // Only lists that were all made together agree with each other.
            if self.afresh {
                skills[at]
                    .memo
                    .set(KEY, &(skills.len(), list.iter().map(|it| (&self.ids[it.skill], it)).collect::<Vec<_>>()));
            }
            list
        };
        self.lists.into_par_iter().zip(found).enumerate().map(merge).collect()
    }
}
