//! Tells which skills a request names, and which a tool call reads or runs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;
use jiff::Timestamp;

use super::shell;
use super::turn::version_of;
use crate::agents::Library;
use crate::agents::transcript::{Action, Reference};
use crate::base::{Host, files};
use crate::settings::Settings;
use crate::skills::walk::SKILL_FILE;
use crate::skills::{SkillId, with_ids};

pub struct Attributor<'a> {
    host: &'a Host,
    settings: &'a Settings,
    library: &'a Library,
    by_dir: HashMap<&'a Path, SkillId>,
    by_dirname: HashMap<&'a str, SkillId>,
    by_command: HashMap<&'a str, SkillId>,
    /// By the names that the agent gives them.
    by_name: HashMap<&'a str, SkillId>,
    reserved_commands: &'a [String],
    /// Of each skill as it is on disk.
    versions: Vec<OnceLock<String>>,
}

/// A skill that was used.
pub struct Touch {
    pub name: String,
    /// The version on disk, if it was already there at the time.
    pub version: Option<String>,
    pub is_skill_file: bool,
    pub is_installed: bool,
}

impl<'a> Attributor<'a> {
    pub fn new(host: &'a Host, settings: &'a Settings, library: &'a Library, agent: &str) -> Self {
        let entries = library
            .inventory
            .roots
            .iter()
            .flat_map(|root| &root.entries);
        let as_found = entries.map(|entry| (files::parent(&entry.path), entry.skill));
        let real =
            with_ids(&library.inventory.found).map(|(id, found)| (found.real_dir.as_path(), id));
        let agent = library
            .agent(Some(agent))
            .or_else(|_| library.agent(None))
            .ok();
        let loaded = agent.iter().flat_map(|agent| &agent.loaded);
        let by_name = loaded
            .clone()
            .map(|loaded| (loaded.name.as_str(), loaded.skill))
            .collect();
        let commands = loaded
            .filter_map(|loaded| Some((loaded.command.as_ref()?.name.as_str(), loaded.skill)));
        Self {
            host,
            settings,
            library,
            by_dir: as_found.chain(real).collect(),
            by_dirname: library
                .primaries()
                .map(|id| (library.skills[id].dirname.as_str(), id))
                .collect(),
            by_command: commands.collect(),
            by_name,
            reserved_commands: agent.map_or(&[], |agent| &agent.reserved_commands),
            versions: vec![OnceLock::new(); library.skills.len()],
        }
    }

    /// The skills called by `/command`, `/skill name` or `$name`.
    pub fn named_in(&self, request: &str, at: Timestamp) -> Vec<Touch> {
        let by_name = |name: &str| {
            Some(self.library.names.get(name)?[0]).or_else(|| self.by_command.get(name).copied())
        };
        let slash = |line: &str| {
            // A channel may put its own `[…]` before what was typed.
            let typed = line
                .strip_prefix('[')
                .and_then(|rest| rest.split_once("] "))
                .map_or(line, |(_, typed)| typed);
            let mut words = typed.trim_start().strip_prefix('/')?.split_whitespace();
            let command = words.next()?.split(['@', ':']).next()?.to_lowercase();
            match self.by_command.get(command.as_str()) {
                Some(&skill) => Some(skill),
                None if command == "skill" => by_name(words.next()?),
                None if self.reserved_commands.contains(&command) => None,
                None => by_name(&command),
            }
        };
        let dollar = |(at, _): (usize, &str)| {
            let is_literal =
                request[..at].ends_with(|c: char| c == '\\' || c.is_ascii_alphanumeric());
            let name = request[at + 1..]
                .split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
                .next()?;
            by_name(name).filter(|_| !is_literal)
        };
        let skills = request
            .lines()
            .filter_map(slash)
            .chain(request.match_indices('$').filter_map(dollar));
        skills
            .map(|skill| self.installed(skill, at, false))
            .collect()
    }

    pub fn meant_by(&self, reference: &Reference, cwd: &str, at: Timestamp) -> Option<Touch> {
        match reference {
            Reference::Name(name) => self.called(name, at),
            Reference::Path(path) => self.owner(&self.resolve(path, Path::new(cwd)), at),
        }
    }

    fn called(&self, name: &str, at: Timestamp) -> Option<Touch> {
        let skill = self.by_name.get(name).or(self.by_command.get(name))?;
        Some(self.installed(*skill, at, true))
    }

    pub fn touched_by(&self, action: &Action, cwd: &str, at: Timestamp) -> Vec<Touch> {
        let cwd = Path::new(cwd);
        let paths = match action {
            Action::Read { path } => vec![self.resolve(path, cwd)],
            Action::Run { command, dir } => {
                self.paths_in(command, self.resolve(dir.as_deref().unwrap_or("."), cwd))
            }
            Action::Load { name } => return self.called(name, at).into_iter().collect(),
            Action::Other { .. } => Vec::new(),
        };
        paths
            .iter()
            .filter_map(|path| self.owner(path, at))
            .collect()
    }

    /// The files that a shell command may read or run.
    fn paths_in(&self, script: &str, mut cwd: PathBuf) -> Vec<PathBuf> {
        let only_handles = |program| {
            self.settings
                .transcripts
                .not_uses
                .contains(&files::file_name(Path::new(program)))
        };
        let commands = shell::commands(script);
        let mut paths = Vec::new();
        for words in &commands {
            match words.as_slice() {
                [program, dir, ..] if program == "cd" || program == "pushd" => {
                    cwd = self.resolve(dir, &cwd)
                }
                [program, ..] if !only_handles(program) => {
                    // Any word may be a file, or a command of its own, as after `bash -c`.
                    for word in words {
                        paths.push(self.resolve(word, &cwd));
                        paths.extend(
                            word.split(' ')
                                .skip(1)
                                .map(|inner| self.resolve(inner, &cwd)),
                        );
                    }
                }
                _ => {}
            }
        }
        paths
    }

    pub fn is_in_a_skill(&self, path: &Path) -> bool {
        self.owner(path, Timestamp::MIN).is_some()
    }

    pub fn resolve(&self, written: &str, cwd: &Path) -> PathBuf {
        let below_home = ["$HOME", "${HOME}"]
            .iter()
            .find_map(|home| written.strip_prefix(home));
        self.host.expand(
            &below_home.map_or(written.to_owned(), |rest| format!("~{rest}")),
            cwd,
        )
    }

    fn owner(&self, path: &Path, at: Timestamp) -> Option<Touch> {
        let is_skill_file = path.ends_with(SKILL_FILE);
        let folders = || path.ancestors().skip(1);
        // A sandbox or another machine has the same skill under another path.
        let elsewhere = || {
            let folder = folders().find(|folder| files::parent(folder).ends_with("skills"))?;
            self.by_dirname.get(folder.file_name()?.to_str()?)
        };
        match folders()
            .find_map(|folder| self.by_dir.get(folder))
            .or_else(elsewhere)
        {
            Some(&skill) => Some(self.installed(skill, at, is_skill_file)),
            None if is_skill_file && folders().skip(1).any(|folder| folder.ends_with("skills")) => {
                Some(Touch {
                    name: files::file_name(files::parent(path)),
                    version: None,
                    is_skill_file,
                    is_installed: false,
                })
            }
            None => None,
        }
    }

    fn installed(&self, skill: SkillId, at: Timestamp, is_skill_file: bool) -> Touch {
        let was_there = self.library.inventory.found[skill].stamp.changed <= at.as_nanosecond();
        let version = &self.versions[skill];
        let skill = &self.library.skills[skill];
        let on_disk = || version.get_or_init(|| version_of(&skill.as_written().text));
        Touch {
            name: skill.name.clone(),
            version: was_there.then(on_disk).cloned(),
            is_skill_file,
            is_installed: true,
        }
    }
}
