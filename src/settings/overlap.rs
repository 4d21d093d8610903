//! `[overlap]` and `[[distinct]]`.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Overlap {
    /// The score, from 0 to 1, from which a pair is `high`.
    pub high: f32,
    /// The score from which a pair is `partial`.
    pub partial: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Distinct {
    /// Needed only to change or turn off the entry from another file.
    pub id: Option<String>,
    /// Names of skills or of their folders. No two of them overlap.
    #[serde(default)]
    pub skills: Vec<String>,
    /// Why, for whoever reads this file.
    pub reason: Option<String>,
    pub enabled: Option<bool>,
}
