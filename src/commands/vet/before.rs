//! What the agents have without the install, worked out without reading the library twice.

use crate::agents::Library;
use crate::agents::discovery::Discovery;
use crate::agents::inventory::Agent;
use crate::agents::root::Root;
use crate::agents::view::AgentView;
use crate::settings::Settings;
use crate::skills::walk::Found;
use crate::skills::{Skill, SkillId};

pub struct Before {
    /// Those of each install.
    agents: Vec<Vec<Agent>>,
    roots: Vec<Root>,
    found: Vec<Found>,
}

impl Before {
    pub fn of(discovery: &Discovery) -> Self {
        Self {
            agents: discovery
                .installs
                .iter()
                .map(|installed| installed.agents.clone())
                .collect(),
            roots: discovery.inventory.roots.clone(),
            found: discovery.inventory.found.clone(),
        }
    }

    /// The agents in the library's order, with its ids. A replaced skill has an id past the library's last.
    pub fn views(
        mut self,
        library: &mut Library,
        newcomer: SkillId,
        settings: &Settings,
    ) -> Vec<AgentView> {
        let count = library.skills.len();
        let mut ids = Vec::new();
        for found in &self.found {
            let kept = library.inventory.in_real_dir(&found.real_dir);
            ids.push(kept.filter(|&id| id != newcomer).unwrap_or_else(|| {
                library.skills.push(Skill::read(found));
                SkillId::new(library.skills.len() - 1)
            }));
        }
        for entry in self.roots.iter_mut().flat_map(|root| &mut root.entries) {
            entry.skill = ids[entry.skill];
        }
        let mut views = Vec::new();
        for (install, agents) in library.installs.iter().zip(&self.agents) {
            for agent in agents {
                let roots: Vec<&Root> = agent.roots.iter().map(|&root| &self.roots[root]).collect();
                views.push(install.view(agent, &roots, &library.skills, settings));
            }
        }
        library.skills.truncate(count);
        views
    }
}
