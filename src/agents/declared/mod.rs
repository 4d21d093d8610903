//! Agents that `[[agent]]` describes, with no code of their own.

mod conditions;
mod document;
mod extensions;
mod installation;
mod loading;
mod places;
mod reading;
mod search;
mod switches;
mod turning;
mod yaml_list;

use std::path::PathBuf;

use installation::Installation;
pub use places::Place;
use places::{Places, below};

use super::product::{Install, Product, Variable};
use super::reading::Reading;
use crate::base::{Host, Result};
use crate::settings::Settings;
use crate::settings::agents::OtherAgent;
use crate::skills::Skill;

pub struct Declared<'a> {
    entry: &'a OtherAgent,
    settings: &'a Settings,
}

impl<'a> Declared<'a> {
    pub fn new(entry: &'a OtherAgent, settings: &'a Settings) -> Self {
        Self { entry, settings }
    }

    /// The roots that the operator put after the built-in ones.
    pub fn added_roots(&self, host: &Host) -> Vec<Place> {
        let places = self.places(host);
        let added = self.entry.added_roots().unwrap_or_default();
        added
            .iter()
            .filter_map(|written| places.place(written))
            .collect()
    }

    /// Its own folder, whether or not that exists.
    pub fn home(&self, host: &Host) -> Option<PathBuf> {
        let origin = &self.settings.origin;
        let variable = self.entry.home_variable.as_deref();
        let Some(moved) = variable.and_then(|name| host.var(name)) else {
            return Some(origin.resolve(host, self.entry.home.as_deref()?));
        };
        let mut home = origin.resolve(host, moved);
        home.extend(&self.entry.home_below_variable);
        Some(home)
    }

    fn places(&self, host: &Host) -> Places {
        Places::new(host, self.settings, self.home(host))
    }
}

impl Product for Declared<'_> {
    fn id(&self) -> &str {
        &self.entry.id
    }

    fn find(&self, host: &Host) -> Result<Option<Box<dyn Install>>> {
        if self.home(host).is_some_and(|home| !home.exists()) {
            return Ok(None);
        }
        let installation = Installation::new(self.entry.clone(), self.places(host));
        Ok(Some(Box::new(installation)))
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
        let switch = self.entry.off_switch.iter();
        let switches = switch.flat_map(|switch| switch.other_files.iter().chain([&switch.file]));
        let roots = self.entry.more_roots.iter().flat_map(|more| &more.files);
        let mut paths = self.places(host).files(switches.chain(roots), &[]);
        paths.extend(self.home(host));
        paths
    }

    fn read_alone(&self, skill: &Skill) -> Reading {
        reading::alone(self.entry, skill)
    }

    fn variables(&self) -> Vec<Variable> {
        self.entry
            .home_variable
            .iter()
            .map(|name| Variable::plain(name))
            .collect()
    }
}
