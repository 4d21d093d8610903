//! Finds the agents on this machine, their roots, and every skill below those.

use std::path::{Path, PathBuf};

use super::inventory::{Agent, Coverage, Inventory};
use super::known;
use super::product::Install;
use crate::base::{Host, Result};
use crate::settings::Settings;
use crate::skills::walk::Walker;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    /// Every agent, and the project in the working directory.
    #[default]
    Everything,
    /// What the daily scan tracks, which must not depend on where it is started.
    Tracked,
}

#[derive(Default)]
pub struct Discovery {
    pub inventory: Inventory,
    pub installs: Vec<Installed>,
}

pub struct Installed {
    pub install: Box<dyn Install>,
    pub agents: Vec<Agent>,
}

impl Discovery {
    pub fn of_machine(
        host: &Host,
        settings: &Settings,
        reach: Reach,
        walker: &Walker,
    ) -> Result<Self> {
        let mut discovery = Self::default();
        let mut projects = match reach {
            Reach::Everything => projects_here(host),
            Reach::Tracked => Vec::new(),
        };
        for written in &settings.scan.projects {
            let dir = settings.origin.resolve(host, written);
            discovery.inventory.note_if_absent(&dir);
            projects.push(dir);
        }
        let chosen = &settings.scan.agents;
        let mut has_default_cover = !settings.scan.roots.is_empty();
        discovery.inventory.coverage = match reach {
            Reach::Everything => Coverage::Everything,
            Reach::Tracked if chosen.is_empty() => Coverage::DefaultScan,
            Reach::Tracked => Coverage::ChosenScan,
        };
        for product in known::products(settings) {
            if reach == Reach::Tracked
                && !chosen.is_empty()
                && !chosen.iter().any(|id| id == product.id())
            {
                continue;
            }
            // An agent that scans leave out is covered only where there would be nothing else to scan.
            let mut entries = settings.agents.iter();
            let is_left_out =
                entries.any(|entry| entry.id == product.id() && !entry.is_scanned_by_default());
            if reach == Reach::Tracked && chosen.is_empty() && is_left_out && has_default_cover {
                continue;
            }
            let Some(install) = product.find(host)? else {
                log::info!("{} is not installed", product.id());
                continue;
            };
            discovery.add(install, walker, &projects);
            has_default_cover |= !is_left_out;
            if reach == Reach::Tracked
                && chosen.is_empty()
                && product.places_for_scans(host)?.is_some()
            {
                break;
            }
        }
        for written in &settings.scan.roots {
            discovery
                .inventory
                .add_folder(&settings.origin.resolve(host, written), walker);
        }
        Ok(discovery)
    }

    /// The default agent comes first.
    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.installs.iter().flat_map(|installed| &installed.agents)
    }

    fn add(&mut self, install: Box<dyn Install>, walker: &Walker, projects: &[PathBuf]) {
        let mut agents = install.discover(&mut self.inventory, walker, projects);
        for agent in &mut agents {
            // One product's agent may well be named after another product.
            if self.agents().any(|known| known.id == agent.id) {
                agent.id = format!("other:{}", agent.id);
            }
        }
        self.installs.push(Installed { install, agents });
    }
}

/// The working directory and its parents, up to the top of its repository.
fn projects_here(host: &Host) -> Vec<PathBuf> {
    let depth = host
        .cwd
        .ancestors()
        .position(|dir| dir.join(".git").exists())
        .unwrap_or(0);
    host.cwd
        .ancestors()
        .take(depth + 1)
        .map(Path::to_owned)
        .collect()
}
