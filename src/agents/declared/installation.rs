//! A declared agent as it is installed here: its roots, and its settings.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::places::Places;
use super::switches::Switches;
use super::{document, extensions, loading, search, turning};
use crate::agents::editing::{self, Outcome, Request};
use crate::agents::inventory::{Agent, BlindSpot, Inventory};
use crate::agents::not_loaded::NotLoaded;
use crate::agents::product::Install;
use crate::agents::root::{Root, RootKind};
use crate::agents::view::AgentView;
use crate::base::Result;
use crate::settings::Settings;
use crate::settings::agents::OtherAgent;
use crate::skills::Skill;
use crate::skills::walk::{SKILL_FILE, Walker};

pub struct Installation {
    entry: OtherAgent,
    places: Places,
    /// Read during discovery, since projects have switches too.
    switches: OnceLock<Switches>,
}

impl Installation {
    pub fn new(entry: OtherAgent, places: Places) -> Self {
        Self {
            entry,
            places,
            switches: OnceLock::new(),
        }
    }

    /// Roots are shared by folder and kind, so an agent that searches in its own way needs kinds of its own.
    fn own_kind(&self, kind: RootKind) -> RootKind {
        RootKind {
            name: format!("{}:{}", self.entry.id, kind.name).leak(),
            ..kind
        }
    }

    fn add_root(
        &self,
        dir: &Path,
        kind: RootKind,
        inventory: &mut Inventory,
        walker: &Walker,
    ) -> usize {
        let depth = self.entry.depth;
        if let Some(search) = &self.entry.search {
            let opened = search::opened(dir, search, depth);
            let why_not = |file: &Path| search::why_not(dir, file, search, depth);
            return inventory.add_searched_root(dir, self.own_kind(kind), walker, opened, why_not);
        }
        let (root, _) = inventory.add_root(dir, kind, walker);
        for entry in &mut inventory.roots[root].entries {
            if !entry.path.with_file_name(SKILL_FILE).exists() {
                entry.pass_over(NotLoaded::file_name());
            }
        }
        root
    }

    fn paths(&self, written: &[String], projects: &[PathBuf]) -> Vec<PathBuf> {
        written
            .iter()
            .flat_map(|root| self.places.paths(root, projects))
            .collect()
    }

    fn configured_roots(&self, projects: &[PathBuf], blind: &mut Vec<BlindSpot>) -> Vec<PathBuf> {
        let Some(declared) = &self.entry.more_roots else {
            return Vec::new();
        };
        let mut written = Vec::new();
        for file in self.places.files(&declared.files, projects) {
            if let Some(settings) = document::read(&file, declared.format, blind)
                && let Some(roots) = document::at(&settings, &declared.key)
            {
                written = document::items(Some(roots));
            }
        }
        let bases = self.places.paths(&declared.relative_to, projects);
        let base = bases.first().map_or(Path::new(""), PathBuf::as_path);
        written
            .iter()
            .map(|root| self.places.expand(root, base))
            .filter(|root| root.is_absolute())
            .collect()
    }

    fn add_extensions(
        &self,
        projects: &[PathBuf],
        inventory: &mut Inventory,
        walker: &Walker,
    ) -> Vec<usize> {
        let start = projects.first().or(self.places.user_home.as_ref());
        let (Some(declared), Some(start)) = (&self.entry.extensions, start) else {
            return Vec::new();
        };
        let mut roots = Vec::new();
        for folder in self.places.paths(&declared.folder, projects) {
            for extension in extensions::find(declared, &folder, start, &mut inventory.blind) {
                let dir = &extension.root;
                roots.push(match extension.off {
                    Some(off) => {
                        let kind = self.own_kind(RootKind::OWN);
                        inventory.add_searched_root(dir, kind, walker, Vec::new(), |_| off.clone())
                    }
                    None => self.add_root(dir, RootKind::OWN, inventory, walker),
                });
            }
        }
        roots
    }
}

impl Install for Installation {
    fn discover(
        &self,
        inventory: &mut Inventory,
        walker: &Walker,
        projects: &[PathBuf],
    ) -> Vec<Agent> {
        let projects = self.places.projects(self.entry.projects, projects);
        if let Some(switch) = &self.entry.off_switch {
            let written = [&switch.file].into_iter().chain(&switch.other_files);
            let files = self.places.files(written, &projects);
            self.switches
                .get_or_init(|| Switches::read(switch, &files, &mut inventory.blind));
        }
        let mut roots = Vec::new();
        for dir in self.paths(&self.entry.roots, &projects) {
            roots.push(self.add_root(&dir, RootKind::OWN, inventory, walker));
        }
        for dir in self.configured_roots(&projects, &mut inventory.blind) {
            inventory.note_if_absent(&dir);
            roots.push(self.add_root(&dir, RootKind::OWN, inventory, walker));
        }
        roots.extend(self.add_extensions(&projects, inventory, walker));
        for dir in self.paths(&self.entry.shipped_roots, &projects) {
            roots.push(self.add_root(&dir, RootKind::SHIPPED, inventory, walker));
        }
        vec![Agent {
            id: self.entry.id.clone(),
            roots,
        }]
    }

    fn view(&self, agent: &Agent, roots: &[&Root], skills: &[Skill], _: &Settings) -> AgentView {
        loading::load(&agent.id, roots, skills, &self.entry, self.switches.get())
    }

    fn fingerprint(&self) -> String {
        format!("{:?}", self.switches.get())
    }

    fn switches(&self) -> Option<&dyn editing::Switches> {
        let declared = self.entry.off_switch.as_ref()?;
        turning::is_possible(declared).then_some(self)
    }
}

impl editing::Switches for Installation {
    fn product(&self) -> &str {
        &self.entry.id
    }

    fn plan(&self, requests: &[Request], outcome: &mut Outcome) -> Result<()> {
        let (Some(declared), Some(switches)) = (&self.entry.off_switch, self.switches.get()) else {
            return Ok(());
        };
        let own_file = self.places.paths(&declared.file, &[]).pop();
        for request in requests {
            turning::plan(declared, switches, own_file.as_deref(), request, outcome)?;
        }
        Ok(())
    }
}
