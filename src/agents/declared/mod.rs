//! Agents that `[[agent]]` describes, with no code of their own.

mod loading;

use std::path::PathBuf;

use super::inventory::{Agent, Inventory};
use super::not_loaded::NotLoaded;
use super::product::{Install, Product, Variable};
use super::root::{Root, RootKind};
use super::view::AgentView;
use crate::base::{Host, Result};
use crate::settings::agents::OtherAgent;
use crate::settings::{Origin, Settings};
use crate::skills::Skill;
use crate::skills::walk::{SKILL_FILE, Walker};

pub struct Declared<'a> {
    entry: &'a OtherAgent,
    origin: &'a Origin,
}

struct Installation {
    entry: OtherAgent,
    roots: Vec<(Place, RootKind)>,
}

pub enum Place {
    Fixed(PathBuf),
    InEachProject(PathBuf),
}

impl Place {
    pub fn dirs(&self, projects: &[PathBuf]) -> Vec<PathBuf> {
        match self {
            Self::Fixed(dir) => vec![dir.clone()],
            Self::InEachProject(rest) => projects.iter().map(|top| top.join(rest)).collect(),
        }
    }
}

impl<'a> Declared<'a> {
    pub fn new(entry: &'a OtherAgent, origin: &'a Origin) -> Self {
        Self { entry, origin }
    }

    /// The roots that the operator put after the built-in ones.
    pub fn added_roots(&self, host: &Host) -> Vec<Place> {
        let added = self.entry.added_roots().unwrap_or_default();
        added
            .iter()
            .filter_map(|written| self.place(host, written))
            .collect()
    }

    /// Its own folder, whether or not that exists.
    pub fn home(&self, host: &Host) -> Option<PathBuf> {
        let moved = self
            .entry
            .home_variable
            .as_deref()
            .and_then(|name| host.var(name));
        moved
            .or(self.entry.home.as_deref())
            .map(|home| self.origin.resolve(host, home))
    }

    fn place(&self, host: &Host, written: &str) -> Option<Place> {
        if let Some(rest) = below(written, "{home}") {
            return Some(Place::Fixed(self.home(host)?.join(rest)));
        }
        Some(match below(written, "{project}") {
            Some(rest) => Place::InEachProject(rest.into()),
            None => Place::Fixed(self.origin.resolve(host, written)),
        })
    }
}

fn below<'a>(written: &'a str, marker: &str) -> Option<&'a str> {
    written
        .strip_prefix(marker)
        .map(|rest| rest.trim_start_matches('/'))
}

impl Product for Declared<'_> {
    fn id(&self) -> &str {
        &self.entry.id
    }

    fn find(&self, host: &Host) -> Result<Option<Box<dyn Install>>> {
        if self.home(host).is_some_and(|home| !home.exists()) {
            return Ok(None);
        }
        let mut roots = Vec::new();
        for (list, kind) in [
            (&self.entry.roots, RootKind::OWN),
            (&self.entry.shipped_roots, RootKind::SHIPPED),
        ] {
            let places = list.iter().filter_map(|written| self.place(host, written));
            roots.extend(places.map(|place| (place, kind)));
        }
        Ok(Some(Box::new(Installation {
            entry: self.entry.clone(),
            roots,
        })))
    }

    fn shared_root(&self, host: &Host) -> Result<Option<PathBuf>> {
        let home = self.home(host).filter(|home| home.exists());
        let in_home = self
            .entry
            .roots
            .iter()
            .find_map(|root| below(root, "{home}"));
        Ok(home.zip(in_home).map(|(home, rest)| home.join(rest)))
    }

    fn configuration_paths(&self, host: &Host) -> Vec<PathBuf> {
        self.home(host).into_iter().collect()
    }

    fn variables(&self) -> Vec<Variable> {
        self.entry
            .home_variable
            .iter()
            .map(|name| Variable::plain(name))
            .collect()
    }
}

impl Install for Installation {
    fn discover(
        &self,
        inventory: &mut Inventory,
        walker: &Walker,
        projects: &[PathBuf],
    ) -> Vec<Agent> {
        let mut roots = Vec::new();
        for (place, kind) in &self.roots {
            for dir in place.dirs(projects) {
                let (root, _) = inventory.add_root(&dir, *kind, walker);
                for entry in &mut inventory.roots[root].entries {
                    if !entry.path.with_file_name(SKILL_FILE).exists() {
                        entry.pass_over(NotLoaded::file_name());
                    }
                }
                roots.push(root);
            }
        }
        vec![Agent {
            id: self.entry.id.clone(),
            roots,
        }]
    }

    fn view(&self, agent: &Agent, roots: &[&Root], skills: &[Skill], _: &Settings) -> AgentView {
        loading::load(&agent.id, roots, skills, &self.entry)
    }
}
