//! The interface behind which every agent stands.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::editing::Switches;
use super::inventory::{Agent, Inventory};
use super::reading::Reading;
use super::root::Root;
use super::transcript::Reader;
use super::view::AgentView;
use crate::base::{Host, Result};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::skills::walk::Walker;

/// A program that uses skills, whether or not it is on this machine.
pub trait Product {
    /// Its name in `[scan] agents`.
    fn id(&self) -> &str;

    /// Reads its configuration. `None` if it is not installed.
    fn find(&self, host: &Host) -> Result<Option<Box<dyn Install>>>;

    /// Where a skill goes that all of its agents should get. `None` if it is not installed.
    fn shared_root(&self, host: &Host) -> Result<Option<PathBuf>>;

    /// The files and folders on which [`Self::find`] depends, whether they exist or are broken.
    fn configuration_paths(&self, host: &Host) -> Vec<PathBuf>;

    /// The environment variables that decide what it loads. None holds a secret.
    fn variables(&self) -> Vec<Variable>;

    /// What it makes of this file, wherever that lies and whether or not the product is installed.
    fn read_alone(&self, _skill: &Skill) -> Reading {
        Reading::NotModelled
    }

    /// A product that has places for our files gets them, and by default a scan covers it alone.
    fn places_for_scans(&self, _host: &Host) -> Result<Option<ScanPlaces>> {
        Ok(None)
    }
}

/// A product as it is installed here. It has one agent, or several.
pub trait Install: Send + Sync {
    /// Walks its roots into `inventory`, and returns its agents, the default one first.
    fn discover(
        &self,
        inventory: &mut Inventory,
        walker: &Walker,
        projects: &[PathBuf],
    ) -> Vec<Agent>;

    /// What one of its agents loads from its roots, and tells its model.
    fn view(
        &self,
        agent: &Agent,
        roots: &[&Root],
        skills: &[Skill],
        settings: &Settings,
    ) -> AgentView;

    fn transcripts(&self) -> Vec<Box<dyn Reader>> {
        Vec::new()
    }

    /// `None` where we cannot edit its settings.
    fn switches(&self) -> Option<&dyn Switches> {
        None
    }

    /// An agent's id as the product would spell it.
    fn agent_id(&self, written: &str) -> String {
        written.to_owned()
    }

    /// Every variable and configured string by its name, so that the secrets among them can be redacted.
    fn named_values(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    /// Changes with anything in its configuration that [`Self::view`] reads.
    fn fingerprint(&self) -> String {
        String::new()
    }

    /// Every question that [`Self::view`] has asked of the machine, with its answer.
    fn probes(&self) -> Vec<(Probe, Option<String>)> {
        Vec::new()
    }

    /// Asks the machine afresh. The answer is `None` for no.
    fn answer(&self, _probe: &Probe) -> Option<String> {
        None
    }

    /// Stores what a scheduled scan, with its bare environment, could not find out.
    fn remember(&self, _host: &Host) -> Result<()> {
        Ok(())
    }
}

pub struct Variable {
    pub name: String,
    /// It names one file or folder, which may be relative to the working directory.
    pub is_path: bool,
}

pub struct ScanPlaces {
    pub registry_dir: PathBuf,
    /// The folder that holds the guides folder.
    pub guides_parent: PathBuf,
}

/// A question about the machine on which a skill's status depends.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Probe {
    Variable(String),
    Program(String),
    /// The name under which an installer registered the skill in this folder.
    InstalledAs(PathBuf),
}

impl Variable {
    pub fn path(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            is_path: true,
        }
    }

    pub fn plain(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            is_path: false,
        }
    }
}
