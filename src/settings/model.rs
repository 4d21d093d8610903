//! `[model]`: an optional language model. Without it, nothing leaves the machine.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Origin, Secret};
use crate::base::Result;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    pub enabled: bool,
    /// The base of an OpenAI-compatible API, such as `http://127.0.0.1:8080/v1`.
    pub url: Option<String>,
    /// The model's name at `url`.
    pub name: String,
    pub key: Option<Secret>,
    /// Instead of `url`: a program and its arguments. `{prompt}` stands for the prompt, which otherwise goes to its stdin.
    pub command: Vec<String>,
    /// Whether it writes guides.
    pub guides: bool,
    /// In one run.
    pub max_calls: usize,
    /// In one reply.
    pub max_tokens: u32,
    /// For one call.
    pub timeout_seconds: u64,
}

impl Default for Model {
    fn default() -> Self {
        let (url, name, key, command) = Default::default();
        Self {
            enabled: true,
            url,
            name,
            key,
            command,
            guides: true,
            max_calls: 20,
            max_tokens: 1000,
            timeout_seconds: 120,
        }
    }
}

impl Model {
    pub(super) fn validate(&self, origin: &Origin) -> Result<()> {
        let problem = match (&self.url, self.command.is_empty()) {
            (Some(url), true) if url.starts_with("http://") || url.starts_with("https://") => {
                return Ok(());
            }
            (None, false) => return Ok(()),
            (Some(_), true) => text!(
                "the model's `url` must start with http:// or https://.",
                "模型的 `url` 必须以 http:// 或 https:// 开头。"
            ),
            _ => text!(
                "[model] needs either `url` or `command`.",
                "[model] 需要 `url` 或 `command`，二者取其一。"
            ),
        };
        Err(origin.error("[model]", problem))
    }
}
