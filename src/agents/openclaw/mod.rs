//! OpenClaw's installation: its configuration, its agents and their roots. Nothing here starts OpenClaw.

mod admit;
pub mod catalog;
pub mod commands;
mod config;
pub mod cron;
mod document;
pub mod eligibility;
pub mod install_policy;
pub mod loading;
mod package;
mod paths;
mod plugins;
pub mod refusal;
pub mod transcripts;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub use config::{AgentConfig, Config, agent_id};
pub use package::Package;
pub use paths::Paths;

use super::inventory::{Agent, Inventory, Product};
use super::root::{Entry, Refusal, Source};
use crate::base::{Host, Result, files};
use crate::skills::walk::{SKILL_FILE, Walker};

pub struct Install {
    pub paths: Paths,
    pub config: Config,
    pub package: Option<Package>,
    pub bundled_skills: Option<PathBuf>,
    /// The environment as OpenClaw has it, `.env` files included. It holds secrets.
    vars: BTreeMap<String, String>,
    /// Where OpenClaw looks for programs.
    search_path: Vec<PathBuf>,
    asked: Mutex<HashMap<Probe, Option<String>>>,
}

/// A question about the machine on which a skill's status depends. The answer is `None` for no.
#[derive(Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Probe {
    Variable(String),
    Program(String),
    Slug(PathBuf),
}

impl Install {
    /// OpenClaw counts as installed when its state folder exists.
    pub fn find(host: &Host) -> Result<Option<Self>> {
        let Some(paths) = Paths::find(host)? else { return Ok(None) };
        let mut vars = document::environment(host, &paths);
        let config = Config::new(document::load(&paths, &mut vars)?, &paths, &vars);
        let package = Package::find(host);
        let bundled_skills = match host.var("OPENCLAW_BUNDLED_SKILLS_DIR") {
            Some(dir) => Some(host.absolute(dir)),
            None => package.as_ref().map(|package| package.dir.join("skills")),
        };
        let search_path = package::widened_path(host, package.as_ref())?;
        Ok(Some(Self { paths, config, package, bundled_skills, vars, search_path, asked: Mutex::default() }))
    }

    pub fn has_var(&self, name: &str) -> bool {
        self.ask(Probe::Variable(name.to_owned())).is_some()
    }

    /// Every variable and configured string by its name, so that the secrets among them can be redacted.
    pub fn named_values(&self) -> impl Iterator<Item = (&str, &str)> {
        self.vars.iter().map(|(name, value)| (name.as_str(), value.as_str())).chain(self.config.strings_by_key())
    }

    pub fn has_program(&self, name: &str) -> bool {
        self.ask(Probe::Program(name.to_owned())).is_some()
    }

    /// The key under which an installer registered the skill in this folder.
    pub fn install_slug(&self, skill_dir: &Path) -> Option<String> {
        self.ask(Probe::Slug(skill_dir.to_owned()))
    }

    /// Every question so far, with its answer, so that a later scan can tell whether any has changed.
    pub fn probes(&self) -> Vec<(Probe, Option<String>)> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }

    fn ask(&self, probe: Probe) -> Option<String> {
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(probe)
            .or_insert_with_key(|probe| self.answer(probe))
            .clone()
    }

    pub fn answer(&self, probe: &Probe) -> Option<String> {
        match probe {
            Probe::Variable(name) => {
                self.vars.get(name).is_some_and(|value| !value.trim().is_empty()).then(String::new)
            }
            Probe::Program(name) => self
                .search_path
                .iter()
                .any(|dir| files::is_program(&dir.join(name.trim_start_matches('/'))))
                .then(String::new),
            Probe::Slug(dir) => {
                let origin = document::read_json(&dir.join(".openclaw/source-origin.json"))?;
                origin["slug"].as_str().map(str::trim).filter(|slug| !slug.is_empty()).map(str::to_owned)
            }
        }
    }
}

/// Adds every agent with its roots, the strongest first.
pub fn survey(install: &Install, walker: &Walker, inventory: &mut Inventory) {
    let (paths, config) = (&install.paths, &install.config);
    let links = paths.managed_base.join("plugin-skills");
    for agent in &config.agents {
        inventory.note_if_absent(&agent.workspace);
        let mut plan = vec![
            (agent.workspace.join("skills"), Source::Workspace),
            (agent.workspace.join(".agents/skills"), Source::Project),
        ];
        plan.extend(paths.personal.clone().map(|dir| (dir, Source::Personal)));
        plan.push((paths.managed_base.join("skills"), Source::Managed));
        plan.push((agent.dir.join("workshop-skills"), Source::Workshop));
        if let Some(bundled) = &install.bundled_skills {
            if agent.is_system {
                plan.push((files::parent(bundled).join("custodian-skills"), Source::Custodian));
            }
            plan.push((bundled.clone(), Source::Bundled));
        }
        let mut survey = Survey { install, walker, inventory };
        let mut roots: Vec<usize> = plan.iter().map(|(dir, source)| survey.loaded_root(dir, *source)).collect();

        let mut link_names = HashSet::new();
        let mut plugin_roots = Vec::new();
        for plugin in plugins::find(install, &agent.workspace) {
            let source = Source::Plugin { bundled: plugin.bundled };
            for dir in &plugin.skill_dirs {
                plugin_roots.push(match plugin.enabled {
                    true => survey.plugin_root(dir, source, &links, &mut link_names),
                    false => survey.refused_root(dir, source, &Refusal::PluginOff { id: plugin.id.clone() }),
                });
            }
        }
        roots.extend(plugin_roots.into_iter().rev());
        for dir in config.extra_dirs.iter().rev() {
            survey.inventory.note_if_absent(dir);
            roots.push(survey.loaded_root(dir, Source::Extra));
        }
        roots.push(survey.refused_root(&links, Source::PluginLinks, &Refusal::NotAPluginLink));
        inventory.agents.push(Agent { id: agent.id.clone(), roots, product: Product::OpenClaw(agent.clone()) });
    }
}

struct Survey<'a> {
    install: &'a Install,
    walker: &'a Walker,
    inventory: &'a mut Inventory,
}

impl Survey<'_> {
    /// Orders a root's entries as OpenClaw meets them, and says why it misses the others.
    fn loaded_root(&mut self, dir: &Path, source: Source) -> usize {
        let (at, new) = self.inventory.add_root(dir, source, self.walker);
        if !new {
            return at;
        }
        let is_plain_skill =
            |real: &Path| self.inventory.by_real_dir.get(real).is_some_and(|&at| self.inventory.found[at].is_plain);
        let admission = admit::admit(dir, source, &self.install.config, is_plain_skill);
        let mut entries = Vec::new();
        for candidate in &admission.candidates {
            let Some(skill) = self.skill_at(candidate, dir) else { continue };
            let found = &self.inventory.found[skill];
            let refusal = if files::file_name(&found.path) != SKILL_FILE && !candidate.dir.join(SKILL_FILE).exists() {
                Some(Refusal::FileName)
            } else {
                (found.stamp.links > 1 && !source.is_shipped()).then_some(Refusal::HardLinked)
            };
            let reported = if admit::follows_any_link(source) { &candidate.real } else { &candidate.dir };
            entries.push(Entry { skill, path: reported.join(SKILL_FILE), refusal });
        }
        let admitted: HashSet<usize> = entries.iter().map(|entry| entry.skill).collect();
        let root = &mut self.inventory.roots[at];
        let missed = std::mem::take(&mut root.entries).into_iter().filter(|entry| !admitted.contains(&entry.skill));
        entries.extend(missed.map(|entry| Entry { refusal: Some(admission.why_not(&entry.path)), ..entry }));
        root.entries = entries;
        at
    }

    /// OpenClaw also searches inside a folder whose `skill.md` is misspelt, where our walk stopped.
    fn skill_at(&mut self, candidate: &admit::Candidate, root: &Path) -> Option<usize> {
        if let Some(&known) = self.inventory.by_real_dir.get(&candidate.real) {
            return Some(known);
        }
        if candidate.dir.ancestors().take_while(|dir| *dir != root).any(|dir| self.walker.ignores(dir)) {
            return None;
        }
        Some(self.inventory.add_found(self.walker.skill_in(&candidate.dir).ok()??))
    }

    /// OpenClaw links a plugin's skills into `plugin-skills/` whenever it runs, and knows them by those links.
    fn plugin_root(&mut self, dir: &Path, source: Source, links: &Path, taken: &mut HashSet<String>) -> usize {
        let at = self.loaded_root(dir, source);
        for entry in self.inventory.roots[at].entries.iter_mut().filter(|entry| entry.refusal.is_none()) {
            let skill_dir = files::parent(&entry.path);
            let name = files::file_name(skill_dir);
            if (skill_dir == dir || files::parent(skill_dir) == dir) && taken.insert(name.clone()) {
                entry.path = links.join(name).join(SKILL_FILE);
            }
        }
        at
    }

    fn refused_root(&mut self, dir: &Path, source: Source, refusal: &Refusal) -> usize {
        let (at, _) = self.inventory.add_root(dir, source, self.walker);
        self.inventory.roots[at].entries.iter_mut().for_each(|entry| entry.refusal = Some(refusal.clone()));
        at
    }
}
