//! How everything else refers to a skill.

use std::ops::{Index, IndexMut};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A skill of one library. It indexes every list that has one item for each of that library's skills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SkillId(usize);

impl SkillId {
    pub const fn new(position: usize) -> Self {
        Self(position)
    }

    /// The ids of a library of `count` skills, in order.
    pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..count).map(Self)
    }

    pub fn all_in_parallel(count: usize) -> impl IndexedParallelIterator<Item = Self> {
        (0..count).into_par_iter().map(Self)
    }
}

/// The items of a list that has one for each skill, each with its skill's id.
pub fn with_ids<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (SkillId, T)> {
    (0..).map(SkillId).zip(items)
}

impl<T> Index<SkillId> for [T] {
    type Output = T;

    fn index(&self, id: SkillId) -> &T {
        &self[id.0]
    }
}

impl<T> Index<SkillId> for Vec<T> {
    type Output = T;

    fn index(&self, id: SkillId) -> &T {
        &self[id.0]
    }
}

impl<T> IndexMut<SkillId> for Vec<T> {
    fn index_mut(&mut self, id: SkillId) -> &mut T {
        &mut self[id.0]
    }
}
