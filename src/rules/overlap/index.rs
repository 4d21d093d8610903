//! Proposes the pairs worth comparing: those that share a main job, telling terms or a trigger.

use foldhash::HashMap;
use rayon::prelude::*;

use super::features::Features;
use super::vector::{Key, Vector};
use crate::skills::{SkillId, with_ids};

/// A job below this weight is a side feature.
const MAIN_JOB: f32 = 0.2;
const TELLING_TERMS: usize = 10;
/// Lifts terms, of which a skill has many light ones, to the scale of jobs.
const TERM_SCALE: f32 = 1.7;
const TRIGGER: f32 = 0.4;
/// The dot product of two skills' keys from which they are compared in full.
const PROMISING: f32 = 0.3;
/// Of the promising others, at most this many are compared in full.
const MOST_CANDIDATES: usize = 400;
/// A key that more skills than this have finds only those in which it weighs most.
const MOST_PER_KEY: usize = 600;

pub struct Index {
    keys: Vec<Vector>,
    postings: HashMap<Key, Vec<(SkillId, f32)>>,
}

/// One thread's running totals, kept between look-ups so that each costs only what it touches.
pub struct Search<'a> {
    index: &'a Index,
    totals: Vec<f32>,
}

impl Index {
    pub fn new(library: &[Features], includes: impl Fn(SkillId) -> bool + Sync) -> Self {
        let keys = |id: SkillId| {
            if includes(id) {
                keys_of(&library[id])
            } else {
                Vector::default()
            }
        };
        Self::of(SkillId::all_in_parallel(library.len()).map(keys).collect()).pruned(MOST_PER_KEY)
    }

    pub fn of(keys: Vec<Vector>) -> Self {
        let mut postings = HashMap::<Key, Vec<_>>::default();
        for (skill, keys) in with_ids(&keys) {
            for (key, weight) in keys.iter() {
                postings.entry(key).or_default().push((skill, weight));
            }
        }
        Self { keys, postings }
    }

    /// Keeps for each key the skills in which it weighs most, which bounds the cost of a look-up.
    pub fn pruned(mut self, most: usize) -> Self {
        for skills in self
            .postings
            .values_mut()
            .filter(|skills| skills.len() > most)
        {
            skills.select_nth_unstable_by(most, heaviest_first);
            skills.truncate(most);
        }
        self
    }

    pub fn search(&self) -> Search<'_> {
        Search {
            index: self,
            totals: vec![0.0; self.keys.len()],
        }
    }
}

impl Search<'_> {
    /// The others worth comparing in full, the most promising first.
    pub fn candidates(&mut self, skill: SkillId, wanted: impl Fn(SkillId) -> bool) -> Vec<SkillId> {
        let mut found = self.totals_with(skill);
        found.retain(|&(other, total)| total >= PROMISING && wanted(other));
        best(found, MOST_CANDIDATES)
    }

    /// The `most` others with the greatest dot product, the greatest first. Each shares a key with `skill`.
    pub fn closest(&mut self, skill: SkillId, most: usize) -> Vec<SkillId> {
        best(self.totals_with(skill), most)
    }

    /// The dot product with each other skill that shares a key.
    fn totals_with(&mut self, skill: SkillId) -> Vec<(SkillId, f32)> {
        let mut touched = Vec::new();
        for (key, weight) in self.index.keys[skill].iter() {
            for &(other, theirs) in self.index.postings.get(&key).into_iter().flatten() {
                if self.totals[other] == 0.0 {
                    touched.push(other);
                }
                self.totals[other] += weight * theirs;
            }
        }
        touched
            .into_iter()
            .map(|other| (other, std::mem::take(&mut self.totals[other])))
            .filter(|&(other, _)| other != skill)
            .collect()
    }
}

fn best(mut weighed: Vec<(SkillId, f32)>, most: usize) -> Vec<SkillId> {
    if weighed.len() > most {
        weighed.select_nth_unstable_by(most, heaviest_first);
        weighed.truncate(most);
    }
    ranked(weighed)
}

/// The heaviest first.
pub fn ranked(mut weighed: Vec<(SkillId, f32)>) -> Vec<SkillId> {
    weighed.sort_unstable_by(heaviest_first);
    weighed.into_iter().map(|(skill, _)| skill).collect()
}

fn heaviest_first(a: &(SkillId, f32), b: &(SkillId, f32)) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

fn keys_of(features: &Features) -> Vector {
    let jobs = features
        .jobs
        .iter()
        .filter(|&(_, weight)| weight >= MAIN_JOB);
    let terms = features
        .terms
        .clone()
        .heaviest(TELLING_TERMS)
        .reweigh(|_, weight| weight * TERM_SCALE);
    jobs.chain(terms.iter())
        .chain(
            features
                .triggers
                .iter()
                .map(|trigger| (trigger.key, TRIGGER)),
        )
        .collect()
}
