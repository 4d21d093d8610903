//! `[model]`: an optional language model. Without it, nothing leaves the machine.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Origin, Secret};
use crate::base::Result;

/// Keys of a request that would change what is asked, give the model tools, or change the reply's form.
const RESERVED_KEYS: [&str; 4] = ["messages", "tools", "functions", "stream"];

/// An agent on this machine whose model can be asked without giving it tools.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Openclaw,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    /// With `false`, only `review --with` asks a model.
    pub enabled: bool,
    /// The base of an OpenAI-compatible API, such as `http://127.0.0.1:8080/v1`.
    pub url: Option<String>,
    /// The model's name at `url`.
    pub name: String,
    /// The environment variable or file that holds the API key for `url`.
    pub key: Option<Secret>,
    /// Instead of `url`: a program and its arguments. `{prompt}` stands for the prompt, which otherwise goes to its stdin.
    pub command: Vec<String>,
    /// Instead of `url` or `command`: the model of an agent on this machine.
    pub with: Option<Preset>,
    /// More keys for each request to `url`, such as `reasoning_effort`. They replace those that skill-guardian sends.
    /// `messages`, `tools`, `functions` and `stream` are refused.
    pub extra_body: BTreeMap<String, serde_json::Value>,
    /// Whether scans ask it about new and changed skills. With `false`, a scan sends nothing.
    pub guides: bool,
    /// How many calls are under way at once: 4 for `url` and 2 for a program, unless set.
    pub parallel: Option<NonZeroUsize>,
    /// The most calls in one run of `scan` or `evolve`, retries included. `review` has no limit.
    pub max_calls: usize,
    /// The most tokens in one reply from `url`. Many servers count the model's thinking too.
    pub max_tokens: u32,
    /// How long one call may take.
    pub timeout_seconds: u64,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            enabled: true,
            url: None,
            name: String::new(),
            key: None,
            command: Vec::new(),
            with: None,
            extra_body: BTreeMap::new(),
            guides: true,
            parallel: None,
            max_calls: 20,
            max_tokens: 8000,
            timeout_seconds: 120,
        }
    }
}

impl Model {
    pub(super) fn validate(&self, origin: &Origin) -> Result<()> {
        let routes = [
            self.url.is_some(),
            !self.command.is_empty(),
            self.with.is_some(),
        ];
        let is_http = |url: &String| url.starts_with("http://") || url.starts_with("https://");
        let reserved = RESERVED_KEYS
            .iter()
            .find(|key| self.extra_body.contains_key(**key));
        let problem = if routes.iter().filter(|is_set| **is_set).count() != 1 {
            text!(
                "[model] needs either `url` or `command` or `with`, and only one of them.",
                "[model] 需要 `url`、`command` 或 `with`，三者取其一。"
            )
        } else if !self.url.iter().all(is_http) {
            text!(
                "the model's `url` must start with http:// or https://.",
                "模型的 `url` 必须以 http:// 或 https:// 开头。"
            )
        } else if let Some(key) = reserved {
            text!(
                "the model's `extra_body` may not set `{key}`. Remove that key.",
                "模型的 `extra_body` 不能设置 `{key}`，请删除该键。"
            )
        } else {
            return Ok(());
        };
        Err(origin.error("[model]", problem))
    }
}
