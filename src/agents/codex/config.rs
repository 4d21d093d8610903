//! What Codex's `config.toml` says about skills.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::{Error, Result, files, limits};
use crate::text::words;

pub const FILE: &str = "config.toml";

#[derive(Default, Hash, Deserialize)]
#[serde(default)]
pub struct Config {
    pub model: Option<String>,
    pub model_context_window: Option<usize>,
    pub project_root_markers: Option<Vec<String>>,
    pub features: Features,
    pub skills: Skills,
    /// By `name@marketplace`.
    pub plugins: BTreeMap<String, Switch>,
}

#[derive(Default, Hash, Deserialize)]
#[serde(default)]
pub struct Features {
    pub omit_skill_descriptions: Option<bool>,
    pub plugins: Option<bool>,
}

#[derive(Default, Hash, Deserialize)]
#[serde(default)]
pub struct Skills {
    pub include_instructions: Option<bool>,
    pub max_context_tokens: Option<usize>,
    pub bundled: Switch,
    pub config: Vec<SkillSwitch>,
}

#[derive(Default, Hash, Deserialize)]
pub struct Switch {
    enabled: Option<bool>,
}

#[derive(Hash, Deserialize)]
pub struct SkillSwitch {
    pub name: Option<String>,
    pub path: Option<PathBuf>,
    pub enabled: bool,
}

impl Switch {
    pub fn is_on(&self) -> bool {
        self.enabled != Some(false)
    }
}

impl Config {
    /// The user's file, laid over the system's.
    pub fn read(system: &Path, user: &Path) -> Result<Self> {
        let system = Self::read_one(system)?;
        let mut config = Self::read_one(user)?;
        config.fill_from(system);
        Ok(config)
    }

    fn read_one(file: &Path) -> Result<Self> {
        let text = files::read_text(file, limits::CONFIG_BYTES)?.unwrap_or_default();
        // The error's own display quotes the line, which may hold a key.
        toml::from_str(&text).map_err(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = words::line_at(&text, offset);
            let file = file.display();
            let cause = error.message();
            Error::incomplete(text!(
                "{file}, line {line}: {cause}. Mend it; until then Codex's skills are shown as with its default settings.",
                "{file} 第 {line} 行：{cause}。请修正；在此之前，Codex 的 Skill 按默认设置显示。"
            ))
        })
    }

    fn fill_from(&mut self, weaker: Self) {
        fn fill<T>(value: &mut Option<T>, weaker: Option<T>) {
            *value = value.take().or(weaker);
        }
        fill(&mut self.model, weaker.model);
        fill(&mut self.model_context_window, weaker.model_context_window);
        fill(&mut self.project_root_markers, weaker.project_root_markers);
        let features = &mut self.features;
        fill(
            &mut features.omit_skill_descriptions,
            weaker.features.omit_skill_descriptions,
        );
        fill(&mut features.plugins, weaker.features.plugins);
        let skills = &mut self.skills;
        fill(
            &mut skills.include_instructions,
            weaker.skills.include_instructions,
        );
        fill(
            &mut skills.max_context_tokens,
            weaker.skills.max_context_tokens,
        );
        fill(&mut skills.bundled.enabled, weaker.skills.bundled.enabled);
        for (id, switch) in weaker.plugins {
            self.plugins.entry(id).or_insert(switch);
        }
    }

    pub fn omits_descriptions(&self) -> bool {
        self.features.omit_skill_descriptions != Some(false)
    }

    /// The last entry that means a skill decides. An entry with both a name and a path means none.
    pub fn switch_for(&self, name: &str, real_file: &Path) -> Option<&SkillSwitch> {
        self.skills
            .config
            .iter()
            .rfind(|entry| match (&entry.name, &entry.path) {
                (Some(wanted), None) => wanted.trim() == name,
                (None, Some(path)) => path.as_os_str() == real_file.as_os_str(),
                _ => false,
            })
    }
}
