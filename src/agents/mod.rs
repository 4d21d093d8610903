//! What each agent makes of the skills in its roots.

pub mod eligibility;
mod loading;
mod reason;

use std::collections::HashMap;
use std::path::PathBuf;

use crate::discover::{Inventory, Product, Source};
use crate::read::Skill;
use eligibility::Status;
pub use reason::NotLoaded;

pub struct AgentView {
    pub id: String,
    /// The winner of each name, in the agent's order.
    pub loaded: Vec<Loaded>,
    /// The other skills in its roots, by their position in the library.
    pub refused: HashMap<usize, NotLoaded>,
    by_skill: HashMap<usize, usize>,
}

/// A skill as the agent reads it, which is not always as we do.
pub struct Loaded {
    /// Its position in the library.
    pub skill: usize,
    pub name: String,
    pub path: PathBuf,
    pub source: Source,
    pub status: Status,
}

impl AgentView {
    pub fn all(inventory: &Inventory, skills: &[Skill]) -> Vec<Self> {
        let view = |agent: &crate::discover::Agent| {
            let roots = agent.roots.iter().map(|&root| &inventory.roots[root]);
            let (loaded, refused) = match (&agent.product, &inventory.openclaw) {
                (Product::OpenClaw(config), Some(install)) => loading::load(roots, skills, install, config),
                (Product::OpenClaw(_), None) => Default::default(),
            };
            let by_skill = loaded.iter().enumerate().map(|(at, loaded)| (loaded.skill, at)).collect();
            Self { id: agent.id.clone(), loaded, refused, by_skill }
        };
        inventory.agents.iter().map(view).collect()
    }

    pub fn get(&self, skill: usize) -> Option<&Loaded> {
        self.by_skill.get(&skill).map(|&at| &self.loaded[at])
    }

    pub fn can_use(&self, skill: usize) -> bool {
        self.get(skill).is_some_and(|loaded| loaded.status.is_available())
    }
}
