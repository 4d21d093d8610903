//! How many tokens Codex gives its listing, and how it shares them out.

use super::config::Config;
use crate::agents::listing::{Budget, Unit};
use crate::settings::codex::Codex;

/// The most that `skills.max_context_tokens` can give.
pub const MOST_CONFIGURED: usize = 10_000;
const PERCENT: usize = 2;
const BYTES_PER_TOKEN: usize = 4;
const DEFAULT_MODEL: &str = "gpt-6.3-astra";
const USUAL_WINDOW: usize = 272_000;

/// The start of a model's name, its window, and the most to which `model_context_window` can raise that.
const WINDOWS: [(&str, usize, usize); 7] = [
    ("gpt-6.2-sol", 500_000, 872_000),
    ("gpt-6.1-sol", 500_000, 872_000),
    ("gpt-6.1-terra", 500_000, 872_000),
    ("gpt-daybreak-red", 372_000, 372_000),
    ("gpt-daybreak-blue", USUAL_WINDOW, 872_000),
    ("gpt-5.6-", USUAL_WINDOW, 872_000),
    ("gpt-6", USUAL_WINDOW, 872_000),
];

/// The table of roots is free up to the length of the sentence that it saves.
const FREE_TABLE_BYTES: usize = 159;

pub fn of(config: &Config, ours: &Codex) -> Budget {
    if let Some(tokens) = config.skills.max_context_tokens {
        return Budget {
            ceiling: Some(MOST_CONFIGURED),
            amount: tokens.min(MOST_CONFIGURED),
            unit: Unit::Tokens,
            assumption: None,
        };
    }
    let model = ours.model.as_ref().or(config.model.as_ref());
    let model = model.map_or(DEFAULT_MODEL, String::as_str);
    let window = ours.context_window.unwrap_or_else(|| window(model, config));
    Budget {
        ceiling: Some(MOST_CONFIGURED),
        amount: (window.saturating_mul(PERCENT) / 100).max(1),
        unit: Unit::Tokens,
        assumption: Some(text!(
            "The budget assumes the model {model}, with a window of {window} tokens. Set `model` or `context_window` under [codex] in rules.toml to change that.",
            "预算按模型 {model}（上下文窗口 {window} 个 token）计算。如需更改，请在 rules.toml 的 [codex] 下设置 `model` 或 `context_window`。"
        )),
    }
}

pub fn table_cost(lines: &[String]) -> usize {
    let bytes: usize = lines.iter().map(|line| line.len() + 1).sum();
    bytes
        .saturating_sub(FREE_TABLE_BYTES)
        .div_ceil(BYTES_PER_TOKEN)
}

fn window(model: &str, config: &Config) -> usize {
    let known = WINDOWS.iter().find(|(start, ..)| model.starts_with(start));
    let &(_, usual, most) = known.unwrap_or(&("", USUAL_WINDOW, USUAL_WINDOW));
    config
        .model_context_window
        .map_or(usual, |set| set.min(most))
}

pub struct Line {
    pub name: String,
    pub description: String,
    /// Such as `r0/tides/SKILL.md`.
    pub file: String,
}

impl Line {
    /// With the first `kept` bytes of its description.
    pub fn text(&self, kept: usize) -> String {
        let Self { name, file, .. } = self;
        match &self.description[..kept] {
            "" => format!("- {name}: (file: {file})"),
            description => format!("- {name}: {description} (file: {file})"),
        }
    }

    pub fn cost(&self, kept: usize) -> usize {
        let frame = "- : (file: )\n".len() + usize::from(kept > 0);
        (frame + self.name.len() + self.file.len() + kept).div_ceil(BYTES_PER_TOKEN)
    }
}

/// For each line, how many bytes of its description stay; `None` if the line is dropped.
pub fn share(lines: &[Line], budget: usize) -> Vec<Option<usize>> {
    let bare: usize = lines.iter().map(|line| line.cost(0)).sum();
    match budget.checked_sub(bare) {
        Some(spare) => lengthen(lines, spare).into_iter().map(Some).collect(),
        None => keep_names(lines, budget),
    }
}

fn keep_names(lines: &[Line], mut left: usize) -> Vec<Option<usize>> {
    let keep = |line: &Line| {
        left = left.checked_sub(line.cost(0))?;
        Some(0)
    };
    lines.iter().map(keep).collect()
}

/// Each line gets one more character, round after round, while that fits.
fn lengthen(lines: &[Line], mut spare: usize) -> Vec<usize> {
    let mut kept = vec![0; lines.len()];
    let mut growing: Vec<usize> = (0..lines.len()).collect();
    while !growing.is_empty() {
        growing.retain(|&at| {
            let line = &lines[at];
            let Some(next) = line.description[kept[at]..].chars().next() else {
                return false;
            };
            let longer = kept[at] + next.len_utf8();
            let Some(left) = spare.checked_sub(line.cost(longer) - line.cost(kept[at])) else {
                return false;
            };
            spare = left;
            kept[at] = longer;
            true
        });
    }
    kept
}
