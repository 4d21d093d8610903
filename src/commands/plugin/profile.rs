//! What an operator should know of a plugin before trusting it.

use crate::agents::openclaw::install_policy::Decision;
use crate::base::Text;
use crate::commands::gate::policy::Policy;
use crate::rules::plugin::{Access, Plugin};
use crate::rules::{About, Pipeline};
use crate::settings::Settings;

pub struct Profile {
    pub name: String,
    pub version: String,
    pub summary: Text,
    pub sha256: String,
    pub access: Access,
    pub rules: Vec<About>,
    /// The ids of the rules whose findings make the gate block, under these settings.
    pub blocking: Vec<String>,
    /// Whether the settings let it run.
    pub is_on: bool,
}

impl Profile {
    pub fn new(plugin: Plugin, settings: &Settings, pipeline: &Pipeline) -> Self {
        let access = Access::of(&plugin);
        let manifest = plugin.manifest;
        let policy = Policy::new(settings, pipeline);
        let mut running = pipeline.catalogue();
        running.retain(|(about, on)| *on && manifest.rules.iter().any(|rule| rule.id == about.id));
        let blocking = running
            .iter()
            .filter(|(about, _)| policy.decide(&about.id, about.severity) == Decision::Block)
            .map(|(about, _)| about.id.clone())
            .collect();
        let is_on = pipeline.is_running(&manifest.name);
        Self {
            name: manifest.name,
            version: manifest.version,
            summary: manifest.summary,
            sha256: plugin.sha256,
            access,
            rules: manifest.rules,
            blocking,
            is_on,
        }
    }
}
