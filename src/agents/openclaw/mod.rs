//! OpenClaw: its files, its behaviour, and the commands by which it is driven.

mod admit;
pub mod cli;
pub mod command_path;
mod commands;
mod config;
pub mod cron;
mod document;
mod eligibility;
pub mod install;
pub mod install_policy;
mod listing;
mod loading;
mod package;
pub mod paths;
mod places;
mod plugins;
pub mod policy_setting;
pub mod reading;
mod refusal;
mod roots;
pub(super) mod run;
mod source;
mod switches;
pub mod transcripts;

use std::path::PathBuf;

use eligibility::Gates;
use install::Installation;
use paths::Paths;

use super::editing::Switches;
use super::inventory::{Agent, Inventory};
use super::product::{Install, Probe, Product, ScanPlaces, Variable};
use super::reading::Reading;
use super::root::Root;
use super::transcript::Reader;
use super::view::{AgentView, Modelled};
use crate::base::{Host, Result};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::skills::walk::Walker;

pub const ID: &str = "openclaw";

const PATH_VARIABLES: [&str; 10] = [
    "OPENCLAW_HOME",
    "OPENCLAW_STATE_DIR",
    "OPENCLAW_CONFIG_PATH",
    "OPENCLAW_WORKSPACE_DIR",
    "OPENCLAW_BUNDLED_SKILLS_DIR",
    "OPENCLAW_BUNDLED_PLUGINS_DIR",
    // OpenClaw widens its PATH with these, which decides what skills are usable.
    "MISE_DATA_DIR",
    "PNPM_HOME",
    "NPM_CONFIG_PREFIX",
    "XDG_BIN_HOME",
];
const OTHER_VARIABLES: [&str; 3] = [
    "OPENCLAW_PROFILE",
    "OPENCLAW_INCLUDE_ROOTS",
    "OPENCLAW_DISABLE_BUNDLED_PLUGINS",
];

pub struct OpenClaw;

impl Product for OpenClaw {
    fn id(&self) -> &str {
        ID
    }

    fn find(&self, host: &Host) -> Result<Option<Box<dyn Install>>> {
        Ok(Installation::find(host)?.map(|install| Box::new(install) as _))
    }

    fn shared_root(&self, host: &Host) -> Result<Option<PathBuf>> {
        Ok(Paths::find(host)?.map(|paths| paths.managed_base.join("skills")))
    }

    fn configuration_paths(&self, host: &Host) -> Vec<PathBuf> {
        match Paths::find(host) {
            Ok(Some(paths)) => document::files(&paths),
            _ => vec![host.expand(
                host.var("OPENCLAW_STATE_DIR").unwrap_or("~/.openclaw"),
                &host.cwd,
            )],
        }
    }

    fn variables(&self) -> Vec<Variable> {
        let paths = PATH_VARIABLES.map(Variable::path);
        paths
            .into_iter()
            .chain(OTHER_VARIABLES.map(Variable::plain))
            .collect()
    }

    fn read_alone(&self, skill: &Skill) -> Reading {
        reading::read_alone(skill)
    }

    fn places_for_scans(&self, host: &Host) -> Result<Option<ScanPlaces>> {
        Ok(Paths::find(host)?.map(|paths| ScanPlaces {
            registry_dir: paths.state.join("workspace/memory"),
            guides_parent: paths.state.join("workspace/skills"),
        }))
    }
}

impl Install for Installation {
    fn discover(
        &self,
        inventory: &mut Inventory,
        walker: &Walker,
        _projects: &[PathBuf],
    ) -> Vec<Agent> {
        roots::discover(self, walker, inventory)
    }

    fn view(
        &self,
        agent: &Agent,
        roots: &[&Root],
        skills: &[Skill],
        settings: &Settings,
    ) -> AgentView {
        let config = self.config.agent(&agent.id);
        let gates = Gates::new(self, config, &settings.nodes);
        let (mut loaded, refused) = loading::load(roots, skills, &self.config, &gates);
        let listing = listing::fit(&mut loaded, self, config);
        let reserved_commands = settings.openclaw.reserved_commands.clone();
        commands::assign(&mut loaded, skills, &reserved_commands);
        let mut view = AgentView::new(&agent.id, ID, loaded, refused);
        view.listing = Some(listing);
        view.reserved_commands = reserved_commands;
        view.modelled = Modelled {
            switches: true,
            needs: true,
            commands: true,
        };
        view.calls_dropped_visible = true;
        view
    }

    fn switches(&self) -> Option<&dyn Switches> {
        Some(self)
    }

    fn transcripts(&self) -> Vec<Box<dyn Reader>> {
        transcripts::readers(self)
    }

    fn agent_id(&self, written: &str) -> String {
        config::agent_id(written)
    }

    fn named_values(&self) -> Vec<(&str, &str)> {
        let variables = self
            .vars
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        variables.chain(self.config.strings_by_key()).collect()
    }

    fn fingerprint(&self) -> String {
        format!("{} {:?}", self.config.fingerprint(), self.paths.user_homes)
    }

    fn probes(&self) -> Vec<(Probe, Option<String>)> {
        self.asked_so_far()
    }

    fn answer(&self, probe: &Probe) -> Option<String> {
        self.ask_afresh(probe)
    }

    fn remember(&self, host: &Host) -> Result<()> {
        self.package
            .as_ref()
            .map_or(Ok(()), |package| package.remember(host))
    }
}
