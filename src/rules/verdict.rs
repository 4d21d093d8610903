//! What the rules conclude about skills, beside findings.

use serde::{Deserialize, Serialize};

use crate::base::Text;

/// A conclusion, with the reasons for it in words that a person can check.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict<T> {
    pub value: T,
    pub evidence: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Partial,
    High,
}

/// Two overlapping skills, by their positions in the library; `a < b`.
#[derive(Clone, Debug)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    pub level: Level,
    /// From 0 to 1.
    pub score: f32,
    /// The job and the triggers that they share.
    pub shared: Text,
    /// What only each of them does.
    pub differences: Text,
    pub advice: Text,
}

/// One of the skills that overlap most with a given one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Neighbour {
    pub skill: usize,
    pub level: Level,
    pub score: f32,
    pub shared: Text,
}

impl Pair {
    pub fn has(&self, skill: usize) -> bool {
        self.a == skill || self.b == skill
    }
}
