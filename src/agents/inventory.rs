//! Finds the agents, their skill roots, and every skill below those.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::openclaw::Install;
use super::root::{Entry, Root, Source};
use crate::agents::openclaw;
use crate::base::{Error, Host, Result};
use crate::settings::Settings;
use crate::settings::agents::OtherAgent;
use crate::skills::walk::{Found, Walker};

pub struct Agent {
    pub id: String,
    /// Positions in [`Inventory::roots`], the strongest first.
    pub roots: Vec<usize>,
    pub product: Product,
}

pub enum Product {
    OpenClaw(openclaw::AgentConfig),
    Other(OtherAgent),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    /// Every agent, and the project in the working directory.
    #[default]
    Everything,
    /// What the daily scan tracks, which must not depend on where it is started.
    Tracked,
}

/// A place that could not be read. Whatever was known to be below it is not thereby gone.
pub struct BlindSpot {
    pub path: PathBuf,
    pub error: Error,
}

#[derive(Default)]
pub struct Inventory {
    /// The default agent comes first.
    pub agents: Vec<Agent>,
    pub roots: Vec<Root>,
    /// Each skill once, however many paths lead to it.
    pub found: Vec<Found>,
    pub blind: Vec<BlindSpot>,
    /// Folders that a configuration names and that do not exist: never made, or on a drive that is away.
    pub absent: Vec<PathBuf>,
    pub openclaw: Option<Install>,
    pub(super) by_real_dir: HashMap<PathBuf, usize>,
}

impl Inventory {
    /// Adds a folder that is no agent's, and returns the skills in it.
    pub fn add_folder(&mut self, dir: &Path, walker: &Walker) -> Vec<usize> {
        let (root, _) = self.add_root(dir, Source::Folder, walker);
        self.roots[root].entries.iter().map(|entry| entry.skill).collect()
    }

    /// Forgets the skills that `keep` refuses, as if they had never been found.
    pub fn retain(&mut self, keep: impl Fn(&Found) -> bool) {
        self.by_real_dir.clear();
        let all = std::mem::take(&mut self.found).into_iter();
        let moved: Vec<Option<usize>> = all.map(|found| keep(&found).then(|| self.add_found(found))).collect();
        for root in &mut self.roots {
            root.entries.retain_mut(|entry| moved[entry.skill].map(|at| entry.skill = at).is_some());
        }
    }

    /// The skills of the agents on this machine.
    pub fn of_machine(host: &Host, settings: &Settings, reach: Reach, walker: &Walker) -> Result<Self> {
        let mut inventory = Self::default();
        let chosen = &settings.scan.agents;
        let covers = |id: &str, by_default: bool| match reach {
            Reach::Everything => true,
            Reach::Tracked if chosen.is_empty() => by_default,
            Reach::Tracked => chosen.iter().any(|name| name == id),
        };
        if covers("openclaw", true)
            && let Some(install) = Install::find(host)?
        {
            openclaw::survey(&install, walker, &mut inventory);
            inventory.openclaw = Some(install);
        }
        let mut projects: Vec<PathBuf> =
            settings.scan.projects.iter().map(|dir| settings.origin.resolve(host, dir)).collect();
        projects.iter().for_each(|dir| inventory.note_if_absent(dir));
        if reach == Reach::Everything {
            projects.splice(..0, super::declared::roots::projects_here(host));
        }
        let without_openclaw = inventory.openclaw.is_none();
        for agent in settings.agents.iter().filter(|agent| covers(&agent.id, without_openclaw)) {
            super::declared::roots::survey(agent, host, settings, &projects, walker, &mut inventory);
        }
        for written in &settings.scan.roots {
            inventory.add_folder(&settings.origin.resolve(host, written), walker);
        }
        Ok(inventory)
    }

    /// Walks a root, unless that was done for another agent, and returns its position and whether it is new.
    pub(super) fn add_root(&mut self, dir: &Path, source: Source, walker: &Walker) -> (usize, bool) {
        if let Some(known) = self.roots.iter().position(|root| root.dir == dir && root.source == source) {
            return (known, false);
        }
        let walked = walker.walk(dir, source != Source::Folder);
        for (path, error) in walked.unreadable {
            // Agents need not have every root. A broken link in a root's place is another matter.
            let never_made = error.kind() == ErrorKind::NotFound && source != Source::Folder && !path.is_symlink();
            if !never_made && !self.blind.iter().any(|known| known.path == path) {
                self.blind.push(BlindSpot { error: Error::reading(&path, error), path });
            }
        }
        let entry = |found: Found| Entry { path: found.path.clone(), skill: self.add_found(found), refusal: None };
        let entries = walked.found.into_iter().map(entry).collect();
        self.roots.push(Root { dir: dir.to_owned(), source, entries });
        (self.roots.len() - 1, true)
    }

    pub(super) fn add_found(&mut self, found: Found) -> usize {
        *self.by_real_dir.entry(found.real_dir.clone()).or_insert_with(|| {
            self.found.push(found);
            self.found.len() - 1
        })
    }

    pub(super) fn note_if_absent(&mut self, dir: &Path) {
        if !dir.exists() {
            self.absent.push(dir.to_owned());
        }
    }
}
