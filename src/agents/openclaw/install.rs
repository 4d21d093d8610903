//! An installation of OpenClaw: its paths, its configuration, and the machine as it sees it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::config::Config;
use super::package::Package;
use super::paths::Paths;
use super::{document, package};
use crate::agents::product::Probe;
use crate::base::{Host, Result, host, process};
use crate::skills::Skill;
use crate::skills::manifest::Manifest;

pub struct Installation {
    pub paths: Paths,
    pub config: Config,
    pub package: Option<Package>,
    pub bundled_skills: Option<PathBuf>,
    /// The environment as OpenClaw has it, `.env` files included. It holds secrets.
    pub(super) vars: BTreeMap<String, String>,
    /// Where OpenClaw looks for programs.
    search_path: Vec<PathBuf>,
    asked: Mutex<HashMap<Probe, Option<String>>>,
}

impl Installation {
    /// OpenClaw counts as installed when its state folder exists.
    pub fn find(host: &Host) -> Result<Option<Self>> {
        let Some(paths) = Paths::find(host)? else {
            return Ok(None);
        };
        let mut vars = document::environment(host, &paths);
        let config = Config::new(document::load(&paths, &mut vars)?, &paths, &vars);
        let package = Package::find(host);
        let bundled_skills = match host.var("OPENCLAW_BUNDLED_SKILLS_DIR") {
            Some(dir) => Some(host.absolute(dir)),
            None => package.as_ref().map(|package| package.dir.join("skills")),
        };
        let search_path = package::widened_path(host, package.as_ref())?;
        Ok(Some(Self {
            paths,
            config,
            package,
            bundled_skills,
            vars,
            search_path,
            asked: Mutex::default(),
        }))
    }

    pub fn has_var(&self, name: &str) -> bool {
        self.ask(Probe::Variable(name.to_owned())).is_some()
    }

    pub fn has_program(&self, name: &str) -> bool {
        self.ask(Probe::Program(name.to_owned())).is_some()
    }

    /// The skill's key under `skills.entries`.
    pub fn skill_key(&self, skill: &Skill, manifest: &Manifest, name: &str) -> String {
        let key = manifest
            .skill_key
            .clone()
            .or_else(|| self.install_slug(skill));
        key.unwrap_or_else(|| name.to_owned())
    }

    /// The key under which an installer registered the skill in this folder.
    fn install_slug(&self, skill: &Skill) -> Option<String> {
        let has_record = skill.dot_entries.iter().any(|name| name == ".openclaw");
        has_record.then(|| self.ask(Probe::InstalledAs(skill.dir().to_owned())))?
    }

    /// Every question so far, with its answer, so that a later scan can tell whether any has changed.
    pub fn asked_so_far(&self) -> Vec<(Probe, Option<String>)> {
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
            .into_iter()
            .collect()
    }

    fn ask(&self, probe: Probe) -> Option<String> {
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(probe)
            .or_insert_with_key(|probe| self.ask_afresh(probe))
            .clone()
    }

    pub fn ask_afresh(&self, probe: &Probe) -> Option<String> {
        match probe {
            Probe::Variable(name) => self
                .vars
                .get(&host::variable_key(name))
                .is_some_and(|value| !value.trim().is_empty())
                .then(String::new),
            Probe::Program(name) => {
                process::find_in(name.trim_start_matches('/'), &self.search_path)
                    .map(|_| String::new())
            }
            Probe::InstalledAs(dir) => {
                let origin = document::read_json(&dir.join(".openclaw/source-origin.json"))?;
                origin["slug"]
                    .as_str()
                    .map(str::trim)
                    .filter(|slug| !slug.is_empty())
                    .map(str::to_owned)
            }
        }
    }
}
