//! How many characters the listing may take, which depends on the model.

use super::config::{BUDGET_VARIABLE, Config, MODEL_VARIABLE};
use crate::base::Text;
use crate::settings::claude_code::ClaudeCode;

pub const DEFAULT_FRACTION: f64 = 0.01;
const SMALL_WINDOW: usize = 200_000;
const LARGE_WINDOW: usize = 1_000_000;

/// Parts of the names of models with the older tokenizer, whose tokens are longer.
const OLDER: [&str; 9] = [
    "claude-3",
    "haiku-4",
    "sonnet-4",
    "opus-4-0",
    "opus-4-1",
    "opus-4-2025",
    "opus-4-5",
    "opus-4-6",
    "opus-4@",
];

pub struct Budget {
    pub chars: usize,
    pub assumption: Text,
    /// The whole window in characters; `None` where the variable sets the budget outright.
    window_chars: Option<usize>,
}

impl Budget {
    pub fn new(config: &Config, ours: &ClaudeCode) -> Self {
        let choices = &config.choices;
        let outright = choices.variables.get(BUDGET_VARIABLE);
        if let Some(chars) = outright
            .and_then(|value| value.trim().parse().ok())
            .filter(|&chars| chars > 0)
        {
            return Self {
                chars,
                assumption: text!(
                    "{BUDGET_VARIABLE} sets the budget, whatever the model.",
                    "预算由 {BUDGET_VARIABLE} 决定，与模型无关。"
                ),
                window_chars: None,
            };
        }
        let named = ours
            .model
            .as_ref()
            .or(choices.variables.get(MODEL_VARIABLE))
            .or(choices.model.as_ref());
        let model = named.map_or_else(|| "default".to_owned(), |name| name.to_lowercase());
        let is_older = OLDER.iter().any(|part| model.contains(part));
        let usual_window = if is_older && !model.contains("[1m]") {
            SMALL_WINDOW
        } else {
            LARGE_WINDOW
        };
        let window = ours.context_window.map_or(usual_window, usize::from);
        let per_token = if is_older { 4 } else { 3 };
        let window_chars = window.saturating_mul(per_token);
        Self {
            chars: (window_chars as f64 * choices.budget_fraction.unwrap_or(DEFAULT_FRACTION))
                as usize,
            assumption: text!(
                "The budget assumes the model `{model}`, with a window of {window} tokens. `model` and `context_window` under [claude_code] in rules.toml change that.",
                "预算按模型 `{model}`、{window} 个 token 的上下文窗口计算。可在 rules.toml 的 [claude_code] 中用 `model` 和 `context_window` 更改。"
            ),
            window_chars: Some(window_chars),
        }
    }

    /// Which setting would make room for `wanted` characters.
    pub fn remedy(&self, wanted: usize, config: &Config) -> Text {
        let file = config.user_settings.display();
        let fraction = self
            .window_chars
            .map(|chars| (wanted * 1000 / chars + 1) as f64 / 1000.0);
        match fraction.filter(|&fraction| fraction <= 1.0) {
            Some(fraction) => text!(
                "Set `skillListingBudgetFraction` to {fraction} or more in {file}, or turn skills off under `skillOverrides` there.",
                "在 {file} 中把 `skillListingBudgetFraction` 设为 {fraction} 或更大，或在其中的 `skillOverrides` 里关闭一些 Skill。"
            ),
            None => text!(
                "Set {BUDGET_VARIABLE} to {wanted} or more, or turn skills off under `skillOverrides` in {file}.",
                "把 {BUDGET_VARIABLE} 设为 {wanted} 或更大，或在 {file} 的 `skillOverrides` 里关闭一些 Skill。"
            ),
        }
    }
}
