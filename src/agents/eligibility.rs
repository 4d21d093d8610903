//! OpenClaw's gates: whether a loaded skill may be used on this machine, and by this agent.

use std::collections::HashMap;

use crate::discover::Source;
use crate::discover::openclaw::{AgentConfig, Install};
use crate::read::Skill;
use crate::read::manifest::{Manifest, Needs};

/// This machine, as Node.js names it.
pub const PLATFORM: &str = if cfg!(target_os = "macos") {
    "darwin"
} else if cfg!(windows) {
    "win32"
} else {
    std::env::consts::OS
};

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub missing: Needs,
    pub disabled: bool,
    /// A bundled skill that `skills.allowBundled` leaves out.
    pub blocked_by_allowlist: bool,
    pub blocked_by_agent_filter: bool,
}

impl Status {
    pub fn is_eligible(&self) -> bool {
        !self.disabled && !self.blocked_by_allowlist && self.missing.is_empty()
    }

    pub fn is_available(&self) -> bool {
        self.is_eligible() && !self.blocked_by_agent_filter
    }
}

pub struct Gates<'a> {
    install: &'a Install,
    agent: &'a AgentConfig,
    programs: HashMap<String, bool>,
}

impl<'a> Gates<'a> {
    pub fn new(install: &'a Install, agent: &'a AgentConfig) -> Self {
        Self { install, agent, programs: HashMap::new() }
    }

    pub fn judge(&mut self, skill: &Skill, name: &str, source: Source) -> Status {
        let config = &self.install.config;
        let manifest = Manifest::as_loaded(skill.front_for_agents());
        let key = manifest.skill_key.clone().or_else(|| self.install.install_slug(skill.dir()));
        let key = key.unwrap_or_else(|| name.to_owned());
        let allowed =
            config.allow_bundled.is_empty() || config.allow_bundled.iter().any(|entry| *entry == key || entry == name);
        Status {
            missing: self.missing(&manifest, &key),
            disabled: config.is_disabled(&key),
            blocked_by_allowlist: matches!(source, Source::Bundled | Source::Custodian) && !allowed,
            blocked_by_agent_filter: self
                .agent
                .allowlist
                .as_ref()
                .is_some_and(|names| !names.iter().any(|entry| entry == name)),
        }
    }

    fn missing(&mut self, manifest: &Manifest, key: &str) -> Needs {
        let (install, needs) = (self.install, &manifest.needs);
        let os = unless(&needs.os, needs.os.iter().any(|os| platform(os) == PLATFORM));
        if manifest.always {
            return Needs { os, ..Needs::default() };
        }
        let has_var = |name: &String| {
            let by_api_key = manifest.primary_env.as_ref() == Some(name) && install.config.gives_api_key(key);
            by_api_key || install.has_var(name) || install.config.gives_var(key, name)
        };
        Needs {
            bins: needs.bins.iter().filter(|name| !self.has_program(name)).cloned().collect(),
            any_bins: unless(&needs.any_bins, needs.any_bins.iter().any(|name| self.has_program(name))),
            env: needs.env.iter().filter(|name| !has_var(name)).cloned().collect(),
            config: needs.config.iter().filter(|path| !install.config.is_truthy(path)).cloned().collect(),
            os,
        }
    }

    fn has_program(&mut self, name: &str) -> bool {
        *self.programs.entry(name.to_owned()).or_insert_with(|| self.install.has_program(name))
    }
}

/// A choice that is not met is missing as a whole.
fn unless(choices: &[String], met: bool) -> Vec<String> {
    if met { Vec::new() } else { choices.to_vec() }
}

pub fn platform(written: &str) -> String {
    let lower = written.trim().to_lowercase();
    if lower == "macos" { "darwin".to_owned() } else { lower }
}
