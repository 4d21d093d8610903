//! `[[rule]]`: the pipeline's entries.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably not what the author meant.
    Warning,
    /// The agent will not load the skill, or it is dangerous.
    Error,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleEntry {
    pub id: String,
    pub enabled: Option<bool>,
    pub severity: Option<Severity>,
    /// Names of skills that this rule stays silent about.
    #[serde(default)]
    pub skip: Vec<String>,
}
