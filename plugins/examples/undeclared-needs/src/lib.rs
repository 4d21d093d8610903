//! Finds commands and environment variables that a skill's shell blocks use and its frontmatter does not declare.

mod script;
mod shell;

use std::collections::BTreeSet;

use serde::Deserialize;
use skill_guardian_sdk::{
    Finding, Manifest, Plugin, Report, Result, Rule, Severity, Skill, Value, text, word_list,
};

use script::{Script, Use};

const COMMAND: &str = "command";
const VARIABLE: &str = "variable";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Commands and variables that all of the operator's machines have.
    present: BTreeSet<String>,
}

struct UndeclaredNeeds {
    present: BTreeSet<String>,
    common: Vec<&'static str>,
    prefixes: Vec<&'static str>,
    shells: Vec<&'static str>,
    endings: Vec<&'static str>,
    stand_ins: Vec<&'static str>,
    declaring_keys: Vec<&'static str>,
}

impl Plugin for UndeclaredNeeds {
    type Settings = Settings;

    fn manifest() -> Manifest {
        let summary = text!(
            "Finds what a skill uses but does not declare.",
            "查找 Skill 用到却未声明的依赖。"
        );
        let consequence = text!(
            "The agent offers the skill on machines that lack it, and fails halfway through a task.",
            "在缺少它的机器上，智能体仍会使用此 Skill，并在任务中途失败。"
        );
        Manifest::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), summary)
            .rule(Rule {
                id: COMMAND,
                severity: Severity::Note,
                summary: text!("A shell block runs a program that is not declared.", "Shell 代码块运行了未声明的程序。"),
                consequence: consequence.clone(),
                help: text!(
                    "If the skill cannot work without it, list it in `metadata.openclaw.requires.bins` or `compatibility`.",
                    "如果 Skill 离不开它，请写入 `metadata.openclaw.requires.bins` 或 `compatibility`。"
                ),
            })
            .rule(Rule {
                id: VARIABLE,
                severity: Severity::Note,
                summary: text!(
                    "A shell block reads a credential or address that is neither set nor declared.",
                    "Shell 代码块读取了既未设置也未声明的凭据或地址。"
                ),
                consequence,
                help: text!(
                    "If the skill cannot work without it, list it in `metadata.openclaw.requires.env` or `compatibility`.",
                    "如果 Skill 离不开它，请写入 `metadata.openclaw.requires.env` 或 `compatibility`。"
                ),
            })
    }

    fn new(settings: Settings) -> Result<Self> {
        let list = |words| word_list(words).collect();
        Ok(Self {
            present: settings.present,
            common: list(include_str!("../words/commands.txt")),
            prefixes: list(include_str!("../words/prefixes.txt")),
            shells: list(include_str!("../words/shells.txt")),
            endings: list(include_str!("../words/variable-endings.txt")),
            stand_ins: list(include_str!("../words/stand-ins.txt")),
            declaring_keys: list(include_str!("../words/declaring-keys.txt")),
        })
    }

    fn check(&self, skill: &Skill) -> Result<Report> {
        let Script {
            mut commands,
            mut variables,
            defined,
        } = Script::of(skill, &self.shells, &self.prefixes);
        commands.retain(|name, _| !self.common.contains(name) && !ships(skill, name));
        variables.retain(|name, _| self.endings.iter().any(|ending| name.ends_with(ending)));
        let mut report = Report::default();
        if commands.is_empty() && variables.is_empty() {
            return Ok(report);
        }
        let mut declared = BTreeSet::new();
        self.gather(skill.frontmatter(), false, &mut declared);
        let is_met = |name: &str| {
            defined.contains(name)
                || self.stand_ins.iter().any(|start| name.starts_with(start))
                || self.present.contains(name)
                || declared.contains(&name.to_ascii_lowercase())
        };
        if let Some((line, names)) = unmet(commands, is_met) {
            let message = text!(
                "It runs {names}, which it does not declare.",
                "运行了未声明的 {names}。"
            );
            report.add(Finding::new(COMMAND, line, message));
        }
        if let Some((line, names)) = unmet(variables, is_met) {
            let message = text!(
                "It reads {names}, which it does not declare.",
                "读取了未声明的 {names}。"
            );
            report.add(Finding::new(VARIABLE, line, message));
        }
        Ok(report)
    }
}

impl UndeclaredNeeds {
    /// Collects, in lower case, the words below the declaring keys. Agents differ in where they nest them.
    fn gather(&self, value: &Value, declaring: bool, words: &mut BTreeSet<String>) {
        match value {
            Value::Object(entries) => {
                for (key, value) in entries {
                    words.extend(declaring.then(|| key.to_ascii_lowercase()));
                    self.gather(
                        value,
                        declaring || self.declaring_keys.contains(&key.as_str()),
                        words,
                    );
                }
            }
            Value::Array(items) => items
                .iter()
                .for_each(|item| self.gather(item, declaring, words)),
            Value::String(text) if declaring => {
                let parts = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
                words.extend(parts.map(str::to_ascii_lowercase));
            }
            // Some skills give `metadata` as a string of JSON.
            Value::String(text) if text.starts_with('{') => {
                self.gather(&text.parse().unwrap_or_default(), false, words)
            }
            _ => {}
        }
    }
}

/// Whether one of the skill's own files is the program.
fn ships(skill: &Skill, command: &str) -> bool {
    skill.files.iter().any(|file| {
        file.path
            .rsplit('/')
            .next()
            .and_then(|name| name.split('.').next())
            == Some(command)
    })
}

/// The first line of any unmet need, and their names: one finding says it all.
fn unmet(uses: Use, is_met: impl Fn(&str) -> bool) -> Option<(u32, String)> {
    const MOST_NAMES: usize = 8;
    let mut unmet: Vec<(u32, &str)> = uses
        .into_iter()
        .filter(|(name, _)| !is_met(name))
        .map(|(name, line)| (line, name))
        .collect();
    unmet.sort_unstable();
    let mut names: Vec<String> = unmet
        .iter()
        .take(MOST_NAMES)
        .map(|(_, name)| format!("`{name}`"))
        .collect();
    names.extend(unmet.get(MOST_NAMES).map(|_| "…".to_owned()));
    Some((unmet.first()?.0, names.join(", ")))
}

skill_guardian_sdk::export!(UndeclaredNeeds);

#[cfg(test)]
mod tests;
