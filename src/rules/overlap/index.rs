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
    pub fn new(library: &[Features]) -> Self {
        let keys: Vec<Vector> = library.par_iter().map(keys_of).collect();
        let mut postings = HashMap::<Key, Vec<_>>::default();
        for (skill, keys) in with_ids(&keys) {
            for (key, weight) in keys.iter() {
                postings.entry(key).or_default().push((skill, weight));
            }
        }
        Self { keys, postings }
    }

    pub fn search(&self) -> Search<'_> {
        Search {
            index: self,
            totals: vec![0.0; self.keys.len()],
        }
    }
}

impl Search<'_> {
    /// Both sides are indexed and looked up by the same keys, so each finds the other or neither does.
    pub fn candidates(&mut self, skill: SkillId, wanted: impl Fn(SkillId) -> bool) -> Vec<SkillId> {
        let mut touched = Vec::new();
        for (key, weight) in self.index.keys[skill].iter() {
            for &(other, theirs) in self.index.postings.get(&key).into_iter().flatten() {
                if self.totals[other] == 0.0 {
                    touched.push(other);
                }
                self.totals[other] += weight * theirs;
            }
        }
        touched.retain(|&other| {
            std::mem::take(&mut self.totals[other]) >= PROMISING && other != skill && wanted(other)
        });
        touched
    }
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
