//! `[codex]`.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Codex {
    /// The model whose window sets the listing's budget; by default the one in Codex's `config.toml`.
    pub model: Option<String>,
    /// That window in tokens, for a model whose window we do not know.
    pub context_window: Option<usize>,
}
