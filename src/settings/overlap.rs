//! `[overlap]`, `[[distinct]]`, and the lexicon: `[[job]]`, `[[service]]` and `[[action]]`.
//!
//! Fields that begin with `_` are accepted here, and matter only to the overlay or to a reader.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Overlap {
    /// The score, from 0 to 1, from which a pair is `high`. Unset, `high` is for what the rules know to be duplicates.
    pub high: Option<f32>,
    /// The score from which a pair is `partial`. Unset, a pair needs 0.5 and two signs of likeness.
    pub partial: Option<f32>,
    /// Words that say nothing about what a skill does.
    pub common_words: Vec<String>,
}

impl Overlap {
    /// No pair below this score is listed.
    pub fn partial(&self) -> f32 {
        self.partial.unwrap_or(0.5)
    }

    /// No pair below this score is `high`.
    pub fn high(&self) -> f32 {
        self.high.unwrap_or(0.75)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Distinct {
    /// Needed only to change or turn off the entry from another file.
    #[serde(rename = "id")]
    _id: Option<String>,
    /// Names of skills or of their folders. No two of them overlap.
    #[serde(default)]
    pub skills: Vec<String>,
    /// Why, for whoever reads this file.
    #[serde(rename = "reason")]
    _reason: Option<String>,
    /// `false` turns the entry off.
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// A name for the job. A built-in id extends that entry.
    pub id: String,
    /// Ways to say it. Alerts use the first English and the first Chinese one.
    #[serde(default)]
    pub words: Vec<String>,
    /// Words that often mean something else, and count for less.
    #[serde(default)]
    pub hints: Vec<String>,
    /// It is a whole field, so two skills in it need more in common.
    #[serde(default)]
    pub broad: bool,
    /// `false` turns the entry off.
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Service {
    /// A name for the service. A built-in id extends that entry.
    pub id: String,
    /// Its names. Alerts use the first English and the first Chinese one.
    #[serde(default)]
    pub words: Vec<String>,
    /// The id of the job that naming this service implies.
    pub job: Option<String>,
    /// `false` turns the entry off.
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// A name for the action. A built-in id extends that entry.
    pub id: String,
    /// Ways to say it. Alerts use the first English and the first Chinese one.
    #[serde(default)]
    pub words: Vec<String>,
    /// `false` turns the entry off.
    #[serde(rename = "enabled")]
    _enabled: Option<bool>,
}

/// The built-in `rules/triggers.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TriggerWords {
    pub cues: Vec<String>,
    pub exclusions: Vec<String>,
}
