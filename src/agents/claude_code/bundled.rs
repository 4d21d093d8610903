//! The skills and commands that are inside the program. They have no files, and yet take room and names.

use super::config::{Config, Override};

/// Each listed one, with the width of its line.
const LINES: [(&str, usize); 13] = [
    ("dataviz", 1447),
    ("update-config", 707),
    ("keybindings-help", 248),
    ("code-review", 1075),
    ("simplify", 188),
    ("fewer-permission-prompts", 191),
    ("loop", 344),
    ("claude-api", 1184),
    ("workflow-authoring", 252),
    ("run", 368),
    (OF_A_PLUGIN, 275),
    ("init", 67),
    ("security-review", 90),
];
/// These come last, and lose their descriptions before any skill does.
const YIELDING: [&str; 2] = ["init", "security-review"];
const OF_A_PLUGIN: &str = "plugin-authoring";
const ITS_PLUGIN: &str = "cc-plugin-plugin-authoring@builtin";

/// The commonest of its own commands, none of which a skill can have as an alias.
const COMMANDS: [&str; 20] = [
    "agents",
    "clear",
    "compact",
    "config",
    "context",
    "doctor",
    "exit",
    "export",
    "help",
    "hooks",
    "login",
    "logout",
    "mcp",
    "memory",
    "model",
    "permissions",
    "plugin",
    "resume",
    "skills",
    "status",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    LINES.iter().map(|(name, _)| *name).chain(COMMANDS)
}

/// The room that each line takes from the operator's skills. An operator's skill replaces the bundled one of its name.
pub fn widths(config: &Config, is_replaced: impl Fn(&str) -> bool) -> Vec<usize> {
    let mut widths = Vec::new();
    for (name, width) in LINES {
        let is_on = match name {
            OF_A_PLUGIN => config
                .plugin_switch(ITS_PLUGIN)
                .is_none_or(|switch| switch.value),
            _ => !config.choices.disables_bundled,
        };
        if !is_on || is_replaced(name) {
            continue;
        }
        match config.choices.overrides.get(name).map(|set| set.value) {
            None | Some(Override::On) if !YIELDING.contains(&name) => widths.push(width),
            None | Some(Override::On | Override::NameOnly) => widths.push("- ".len() + name.len()),
            Some(Override::Off | Override::UserInvocableOnly) => {}
        }
    }
    widths
}
