//! `[claude_code]`.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

/// What Claude Code's budget for its list of skills is worked out from.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClaudeCode {
    /// The model that you run it with; by default, the one that its own settings name.
    pub model: Option<String>,
    /// The model's window in tokens, where its name does not tell.
    pub context_window: Option<NonZeroUsize>,
}
