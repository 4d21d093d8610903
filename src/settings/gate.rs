//! `[gate]`: what stops an install.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// More ids of rules, or names of plugins, whose findings block an install, whatever their severity.
    pub block: Vec<String>,
}
