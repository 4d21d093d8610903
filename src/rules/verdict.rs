//! What the rules conclude about skills, beside findings.

use serde::{Deserialize, Serialize};

use crate::base::{Language, Text};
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

/// Two overlapping skills; `a < b`.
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
    /// How they differ, as far as that is known.
    pub differences: Text,
    pub advice: Advice,
}

/// What to do about a pair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    KeepOneCopy,
    Merge,
    KeepInStep,

    /// In words of its own, such as a model's.
    Written(Text),
}

/// One of the skills that overlap most with a given one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Neighbour {
    pub skill: SkillId,
    pub level: Level,
    pub score: f32,
    pub shared: Text,
}

impl Pair {
    pub fn has(&self, skill: SkillId) -> bool {
        self.a == skill || self.b == skill
    }
}

impl Advice {
    pub fn get(&self, language: Language) -> &str {
        let (en, zh) = match self {
            Self::Written(text) => return text.get(language),
            Self::KeepOneCopy => ("Merge them: keep one copy.", "合并：只保留一份。"),
            Self::Merge => (
                "Merge them, or keep the better one.",
                "合并，或只保留更好的一个。",
            ),
            Self::KeepInStep => (
                "No agent loads both, so removing one takes it from its agent. Keep them in step, or make one a link to the other.",
                "没有智能体同时加载两者，删去一个就会让对应的智能体失去它。请保持两者一致，或把其中一个改为指向另一个的链接。",
            ),
        };
        language.pick(en, zh)
    }

    pub fn text(&self) -> Text {
        Text::each(|language| self.get(language).to_owned())
    }
}
