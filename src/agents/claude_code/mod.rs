//! Claude Code: its files and its behaviour, as seen from outside in version 2.1.358.

mod alone;
mod budget;
mod bundled;
mod config;
mod hiding;
mod listing;
mod loading;
mod plugins;
mod reading;
mod roots;
pub(super) mod run;
mod search;
mod switches;
mod transcripts;
mod yaml;

use std::path::PathBuf;
use std::sync::OnceLock;

use budget::Budget;
use config::{Config, Paths};
use roots::Source;

use super::declared::{Declared, Place};
use super::editing::Switches;
use super::inventory::{Agent, Inventory};
use super::product::{Install, Product, Variable};
use super::reading::Reading;
use super::root::Root;
use super::transcript::Reader;
use super::view::AgentView;
use crate::base::{Host, Result};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::skills::walk::Walker;

pub const ID: &str = "claude-code";

pub struct ClaudeCode<'a> {
    entry: Declared<'a>,
}

struct Installation {
    paths: Paths,
    added_roots: Vec<Place>,
    /// For a session in the working directory.
    here: Config,
    /// For a scan, which must not depend on where it is started.
    anywhere: Config,
    discovered: OnceLock<Discovered>,
}

struct Discovered {
    is_for_scan: bool,
    /// One for each of the agent's roots.
    sources: Vec<Source>,
}

impl<'a> ClaudeCode<'a> {
    pub fn new(entry: Declared<'a>) -> Self {
        Self { entry }
    }

    fn paths(&self, host: &Host) -> Option<Paths> {
        Some(Paths::new(host, self.entry.home(host)?))
    }
}

impl Product for ClaudeCode<'_> {
    fn id(&self) -> &str {
        ID
    }

    fn find(&self, host: &Host) -> Result<Option<Box<dyn Install>>> {
        let Some(paths) = self.paths(host).filter(|paths| paths.home.exists()) else {
            return Ok(None);
        };
        Ok(Some(Box::new(Installation {
            added_roots: self.entry.added_roots(host),
            here: Config::read(host, &paths, Some(&host.cwd)),
            anywhere: Config::read(host, &paths, None),
            paths,
            discovered: OnceLock::new(),
        })))
    }

    fn shared_root(&self, host: &Host) -> Result<Option<PathBuf>> {
        self.entry.shared_root(host)
    }

    fn configuration_paths(&self, host: &Host) -> Vec<PathBuf> {
        let Some(paths) = self.paths(host) else {
            return Vec::new();
        };
        // `.claude.json` is left out, since every session rewrites it.
        let mut all = paths.settings_files(None);
        all.extend([paths.installed_plugins(), paths.marketplaces(), paths.home]);
        all
    }

    fn read_alone(&self, skill: &Skill) -> Reading {
        alone::read(skill)
    }

    fn variables(&self) -> Vec<Variable> {
        let mut variables = self.entry.variables();
        variables.extend(config::VARIABLES.map(Variable::plain));
        variables
    }
}

impl Installation {
    fn config(&self, is_for_scan: bool) -> &Config {
        if is_for_scan {
            &self.anywhere
        } else {
            &self.here
        }
    }

    fn discovered(&self) -> &Discovered {
        self.discovered.get_or_init(|| Discovered {
            is_for_scan: false,
            sources: Vec::new(),
        })
    }
}

impl Install for Installation {
    fn discover(
        &self,
        inventory: &mut Inventory,
        walker: &Walker,
        projects: &[PathBuf],
    ) -> Vec<Agent> {
        let coverage = inventory.coverage;
        let discovered = self.discovered.get_or_init(|| {
            let is_for_scan = coverage.is_for_scan();
            let config = self.config(is_for_scan);
            let added = self
                .added_roots
                .iter()
                .flat_map(|place| place.dirs(projects));
            Discovered {
                is_for_scan,
                sources: roots::sources(&self.paths, config, projects, added.collect(), coverage),
            }
        });
        let sources = discovered.sources.iter();
        vec![Agent {
            id: ID.to_owned(),
            roots: sources
                .map(|source| search::add(source, inventory, walker))
                .collect(),
        }]
    }

    fn view(
        &self,
        agent: &Agent,
        roots: &[&Root],
        skills: &[Skill],
        settings: &Settings,
    ) -> AgentView {
        let discovered = self.discovered();
        let config = self.config(discovered.is_for_scan);
        let (mut offers, refused) = loading::load(&discovered.sources, roots, skills, config);
        let budget = Budget::new(config, &settings.claude_code);
        let mut listing = listing::fit(&mut offers, config, &budget);
        if discovered.is_for_scan {
            listing.caveats.push(text!(
                "A scan leaves out command files, and plugins unless `[scan] agents` names claude-code. `snapshot` counts them.",
                "扫描不包含命令文件；除非 `[scan] agents` 列出 claude-code，也不包含插件。`snapshot` 会把它们算上。"
            ));
        }
        let loaded = offers.into_iter().map(|offer| offer.loaded).collect();
        let mut view = AgentView::new(&agent.id, ID, loaded, refused);
        view.listing = Some(listing);
        view.modelled.switches = true;
        view.modelled.commands = true;
        view
    }

    fn switches(&self) -> Option<&dyn Switches> {
        Some(self)
    }

    fn transcripts(&self) -> Vec<Box<dyn Reader>> {
        transcripts::readers(&self.paths.home)
    }

    fn fingerprint(&self) -> String {
        let discovered = self.discovered();
        let config = self.config(discovered.is_for_scan);
        format!("{} {:?}", config.fingerprint(), discovered.sources)
    }
}
