//! What the rules conclude about skills, beside findings.

use serde::{Deserialize, Serialize};

use crate::base::Text;
use crate::skills::SkillId;

/// A conclusion, with the reasons for it in words that a person can check.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict<T> {
    pub value: T,
    pub reason: Text,
}

impl<T> Verdict<T> {
    pub(super) fn new(value: T, reason: Text) -> Self {
        Self { value, reason }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Partial,
    High,
}

/// What a pair's level rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Copy,
    Rules,
    Model,
}

/// Two overlapping skills; `a < b`. There may be 100,000, so their differences and advice are worded only when shown.
#[derive(Clone, Debug)]
pub struct Pair {
    pub a: SkillId,
    pub b: SkillId,
    pub level: Level,
    pub basis: Basis,
    /// From 0 to 1.
    pub score: f32,
    /// The job and the triggers that they share.
    pub shared: Text,
    pub differences: Differences,
    pub advice: Advice,
}

/// How a pair's skills differ, as far as that is known.
#[derive(Clone, Debug)]
pub enum Differences {
    Measured(Likeness),
    /// In a model's words.
    Written(Box<Text>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// Byte for byte, in every file.
    Identical,
    /// The same `SKILL.md` with other supporting files.
    Repackaged,
    /// The same description and body; only the name or other frontmatter differs.
    Relabelled,
    Edited,
    Independent,
}

/// What to do about a pair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    KeepOneCopy,
    Merge,
    KeepInStep,
    Compare,
    CompareAndKeepOne,
    /// In words of its own, such as a model's.
    Written(Box<Text>),
}

impl Pair {
    pub fn has(&self, skill: SkillId) -> bool {
        self.a == skill || self.b == skill
    }
}
