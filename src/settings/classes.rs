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
    /// Words and phrases that count only when several appear.
    pub hints: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Category {
    /// The category's name in settings and in JSON. A built-in id extends that category.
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
    /// Also takes some of a broad category's skills.
    pub within: Option<Within>,
    /// `false` turns the entry off.
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

/// Which of another category's skills a category takes.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Within {
    /// The id of the category that is shared out.
    #[serde(default)]
    pub category: String,
    /// Words and phrases that name the jobs and services of the skills to take.
    #[serde(default)]
    pub words: Vec<String>,
    /// Words and phrases that only point towards those skills.
    #[serde(default)]
    pub hints: Vec<String>,
}

/// Gives each built-in category the words of its parts, before the operator's file adds to it or takes from it.
pub(super) fn lend_words_of_parts(defaults: &mut toml::Table) {
    let Some(categories) = defaults
        .get_mut("category")
        .and_then(toml::Value::as_array_mut)
    else {
        return;
    };
    let parts: Vec<toml::Value> = categories
        .iter()
        .filter_map(|category| category.get("within"))
        .cloned()
        .collect();
    for part in &parts {
        let whole = categories
            .iter_mut()
            .find(|category| category.get("id") == part.get("category"));
        let Some(whole) = whole else { continue };
        for key in ["words", "hints"] {
            let lent = part.get(key).and_then(toml::Value::as_array);
            if let Some(list) = whole.get_mut(key).and_then(toml::Value::as_array_mut) {
                list.extend(lent.into_iter().flatten().cloned());
            }
        }
    }
}

impl Visibility {
    pub fn label(self, language: crate::base::Language) -> &'static str {
        match self {
            Self::User => language.pick("user", "用户"),
            Self::Internal => language.pick("internal", "内部"),
        }
    }
}
