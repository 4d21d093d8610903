//! `[evidence]`, `[visibility]` and `[[category]]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Wording;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// Everyday conversation is enough to use it.
    #[default]
    User,
    /// For developers, administrators or other skills.
    Internal,
}

/// How the visibility and category rules read a skill.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// Phrases such as "do not use for". The rest of their sentence does not count.
    pub negations: Vec<String>,
    /// What follows one of these, to the end of its clause, says how a skill works, and weighs little.
    pub means: Vec<String>,
    /// Phrases that mean nothing although they hold a listed word, such as "zip code".
    pub neutral: Vec<String>,
}

/// Tells the skills that anyone can ask for from internal tools.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VisibilityRule {
    /// Phrases with which a description says that the skill only serves other skills.
    pub helper_phrases: Vec<String>,
    /// Phrases such as "requires", which make a skill named on the same line a dependency.
    pub dependency_phrases: Vec<String>,
    /// Signs of work for developers, administrators or the agent itself.
    pub internal: Signs,
    /// Signs of everyday work, beside the `words` of the broad categories.
    pub user: Signs,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Signs {
    /// Words and phrases that are strong evidence.
    pub words: Vec<String>,
    /// Words and phrases that count only in numbers.
    pub hints: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Category {
    pub id: String,
    /// Its heading in the README; the id by default.
    pub title: Option<Wording>,
    /// Shown in the guides of skills that have none of their own.
    pub emoji: Option<String>,
    /// Words and phrases that name its jobs and services.
    #[serde(default)]
    pub words: Vec<String>,
    /// Words and phrases that only point towards it.
    #[serde(default)]
    pub hints: Vec<String>,
    /// Gives way to any other category that a skill clearly matches, as the built-in ones do.
    #[serde(default)]
    pub broad: bool,
    /// `false` turns the entry off.
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

impl Visibility {
    pub fn label(self, language: crate::base::Language) -> &'static str {
        match self {
            Self::User => language.pick("user", "用户"),
            Self::Internal => language.pick("internal", "内部"),
        }
    }
}
