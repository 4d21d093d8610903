//! OpenAI's Codex, as of version 0.177.3.

mod budget;
mod config;
mod listing;
mod loading;
mod plugins;
mod reading;
pub(super) mod run;
mod search;
mod setup;
mod switches;
mod transcripts;
mod yaml;

use std::path::PathBuf;
use std::sync::OnceLock;

use self::loading::Prefixed;
use self::plugins::Prefixes;
use self::search::Search;
use self::setup::Setup;
use super::declared::Declared;
use super::editing::Switches;
use super::inventory::{Agent, BlindSpot, Inventory};
use super::product::{Install, Product, Variable};
use super::root::Root;
use super::transcript::Reader;
use super::view::AgentView;
use crate::base::{Host, Result};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::skills::memo::key_of;
use crate::skills::walk::Walker;

pub const ID: &str = "codex";

pub struct Codex<'a> {
    entry: Declared<'a>,
}

struct Installation {
    setup: Setup,
    /// Known once the roots have been searched.
    prefixed: OnceLock<Prefixed>,
}

impl<'a> Codex<'a> {
    pub fn new(entry: Declared<'a>) -> Self {
        Self { entry }
    }
}

impl Product for Codex<'_> {
    fn id(&self) -> &str {
        ID
    }

    fn find(&self, host: &Host) -> Result<Option<Box<dyn Install>>> {
        let Some(home) = self.entry.home(host).filter(|home| home.exists()) else {
            return Ok(None);
        };
        Ok(Some(Box::new(Installation {
            setup: Setup::read(host, home, self.entry.added_roots(host)),
            prefixed: OnceLock::new(),
        })))
    }

    fn shared_root(&self, host: &Host) -> Result<Option<PathBuf>> {
        self.entry.shared_root(host)
    }

    fn configuration_paths(&self, host: &Host) -> Vec<PathBuf> {
        let mut paths = vec![setup::system_dir(host).join(config::FILE)];
        if let Some(home) = self.entry.home(host) {
            paths.extend([home.join(config::FILE), home.join(plugins::CACHE), home]);
        }
        paths
    }

    fn read_alone(&self, skill: &Skill) -> super::reading::Reading {
        reading::read_alone(skill)
    }

    fn variables(&self) -> Vec<Variable> {
        self.entry.variables()
    }
}

impl Installation {
    fn prefixes(&self, inventory: &Inventory, roots: &[usize]) -> Prefixed {
        let mut above = Prefixes::default();
        let mut prefixed = Prefixed::new();
        for root in roots.iter().map(|&root| &inventory.roots[root]) {
            let plugin = self.setup.plugin_with(&root.dir);
            for entry in &root.entries {
                let prefix = match plugin {
                    Some(plugin) => Some(plugin.prefix.clone()),
                    None => above.of(&inventory.found[entry.skill].real_dir),
                };
                prefixed.extend(prefix.map(|prefix| (entry.path.clone(), prefix)));
            }
        }
        prefixed
    }
}

impl Install for Installation {
    fn discover(
        &self,
        inventory: &mut Inventory,
        walker: &Walker,
        projects: &[PathBuf],
    ) -> Vec<Agent> {
        if let Some(error) = &self.setup.config_error {
            // It is not known which plugins are on, so their skills must not be reported as removed.
            inventory.blind.push(BlindSpot {
                path: self.setup.home.join(plugins::CACHE),
                error: error.clone(),
            });
        }
        let mut roots = Vec::new();
        for (dir, kind) in self.setup.roots(projects) {
            roots.push(match self.setup.turned_off(&dir, kind) {
                Some(off) => {
                    inventory.add_searched_root(&dir, kind, walker, Vec::new(), |_| off.clone())
                }
                None => {
                    let search = Search::of(&dir);
                    let opened = search.opened.clone();
                    inventory.add_searched_root(&dir, kind, walker, opened, |file| {
                        search.why_not(&dir, file)
                    })
                }
            });
        }
        self.prefixed
            .get_or_init(|| self.prefixes(inventory, &roots));
        vec![Agent {
            id: ID.to_owned(),
            roots,
        }]
    }

    fn view(
        &self,
        agent: &Agent,
        roots: &[&Root],
        skills: &[Skill],
        settings: &Settings,
    ) -> AgentView {
        let prefixed = self.prefixed.get_or_init(Prefixed::new);
        let mut loading = loading::load(&self.setup, prefixed, roots, skills);
        let listing = listing::build(&self.setup, roots, &mut loading, settings);
        let mut view = AgentView::new(&agent.id, ID, loading.loaded, loading.refused);
        view.listing = Some(listing);
        view.modelled.switches = true;
        view
    }

    fn switches(&self) -> Option<&dyn Switches> {
        Some(self)
    }

    fn transcripts(&self) -> Vec<Box<dyn Reader>> {
        transcripts::readers(&self.setup.home)
    }

    fn fingerprint(&self) -> String {
        let setup = &self.setup;
        let has_bundled = setup.bundled_dir().exists();
        key_of((
            &setup.config,
            &setup.plugins,
            self.prefixed.get(),
            has_bundled,
        ))
        .to_string()
    }
}
