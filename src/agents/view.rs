//! What each agent makes of the skills in its roots: from file to prompt.

use std::collections::HashMap;
use std::path::PathBuf;

use super::inventory::{Agent, Inventory, Product};
use super::openclaw::catalog::Catalog;
use super::openclaw::commands::Command;
use super::openclaw::eligibility::{Gates, Status};
use super::openclaw::refusal::NotLoaded;
use super::root::Source;
use crate::agents::openclaw::commands;
use crate::settings::Settings;
use crate::skills::Skill;

pub struct AgentView {
    pub id: String,
    /// The winner of each name, in the agent's order.
    pub loaded: Vec<Loaded>,
    /// The other skills in its roots, by their position in the library.
    pub refused: HashMap<usize, NotLoaded>,
    /// Known only for OpenClaw's agents, as are `commands`.
    pub catalog: Option<Catalog>,
    pub commands: Vec<Command>,
    by_skill: HashMap<usize, usize>,
}

/// A skill as the agent reads it, which is not always as we do.
pub struct Loaded {
    /// Its position in the library.
    pub skill: usize,
    pub name: String,
    pub description: String,
    pub path: PathBuf,
    pub source: Source,
    pub status: Status,
}

pub type Loading = (Vec<Loaded>, HashMap<usize, NotLoaded>);

impl AgentView {
    pub fn all(inventory: &Inventory, skills: &[Skill], settings: &Settings) -> Vec<Self> {
        inventory.agents.iter().filter_map(|agent| Self::new(agent, inventory, skills, settings)).collect()
    }

    fn new(agent: &Agent, inventory: &Inventory, skills: &[Skill], settings: &Settings) -> Option<Self> {
        let roots = agent.roots.iter().map(|&root| &inventory.roots[root]);
        let ((loaded, refused), catalog, commands) = match &agent.product {
            Product::OpenClaw(config) => {
                let install = inventory.openclaw.as_ref()?;
                let loading = super::openclaw::loading::load(
                    roots,
                    skills,
                    &install.config,
                    Gates::new(install, config, &settings.nodes),
                );
                let (catalog, commands) = rayon::join(
                    || Catalog::new(&loading.0, install, config),
                    || commands::assign(&loading.0, skills, &settings.openclaw.reserved_commands),
                );
                (loading, Some(catalog), commands)
            }
            Product::Other(description) => {
                (super::declared::loading::load(roots, skills, description), None, Vec::new())
            }
        };
        let by_skill = loaded.iter().enumerate().map(|(at, loaded)| (loaded.skill, at)).collect();
        Some(Self { id: agent.id.clone(), loaded, refused, catalog, commands, by_skill })
    }

    pub fn get(&self, skill: usize) -> Option<&Loaded> {
        self.by_skill.get(&skill).map(|&at| &self.loaded[at])
    }

    /// Whether the skill is in any of its roots.
    pub fn reaches(&self, skill: usize) -> bool {
        self.by_skill.contains_key(&skill) || self.refused.contains_key(&skill)
    }

    pub fn can_use(&self, skill: usize) -> bool {
        self.get(skill).is_some_and(|loaded| loaded.status.is_available())
    }

    /// Whether the prompt has no room for it.
    pub fn drops(&self, skill: usize) -> bool {
        self.catalog
            .as_ref()
            .zip(self.by_skill.get(&skill))
            .is_some_and(|(catalog, at)| catalog.dropped.binary_search(at).is_ok())
    }

    pub fn command(&self, skill: usize) -> Option<&Command> {
        let at = self.commands.binary_search_by_key(self.by_skill.get(&skill)?, |command| command.loaded).ok()?;
        self.commands.get(at)
    }
}
