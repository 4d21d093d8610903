//! The roots that were searched, and every skill that was found below them.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::not_loaded::NotLoaded;
use super::root::{Entry, Root, RootKind};
use crate::base::{Error, files, paths};
use crate::skills::SkillId;
use crate::skills::walk::{Found, Walker};

#[derive(Clone)]
pub struct Agent {
    pub id: String,
    /// Positions in [`Inventory::roots`], the strongest first.
    pub roots: Vec<usize>,
}

/// A place that could not be read. Whatever was known to be below it is not thereby gone.
pub struct BlindSpot {
    pub path: PathBuf,
    pub error: Error,
}

/// How much of what the agents load is wanted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Coverage {
    #[default]
    Everything,
    /// A scan of the agents that `[scan] agents` names. It tracks skill folders, so no command files.
    ChosenScan,
    /// A scan with no such setting, which an upgrade must not widen.
    DefaultScan,
}

impl Coverage {
    pub fn is_for_scan(self) -> bool {
        self != Self::Everything
    }
}

#[derive(Default)]
pub struct Inventory {
    pub coverage: Coverage,
    pub roots: Vec<Root>,
    /// Each skill once, however many paths lead to it.
    pub found: Vec<Found>,
    pub blind: Vec<BlindSpot>,
    /// Folders that a configuration names and that do not exist: never made, or on a drive that is away.
    pub absent: Vec<PathBuf>,
    by_real_dir: HashMap<PathBuf, SkillId>,
}

impl Inventory {
    /// Adds a folder that is no agent's, and returns the skills in it.
    pub fn add_folder(&mut self, dir: &Path, walker: &Walker) -> Vec<SkillId> {
        let (root, _) = self.add_root(dir, RootKind::FOLDER, walker);
        self.roots[root]
            .entries
            .iter()
            .map(|entry| entry.skill)
            .collect()
    }

    /// Forgets the skills that `keep` refuses, as if they had never been found.
    pub fn retain(&mut self, keep: impl Fn(&Found) -> bool) {
        self.by_real_dir.clear();
        let mut new_ids = Vec::new();
        for found in std::mem::take(&mut self.found) {
            new_ids.push(keep(&found).then(|| self.add_found(found)));
        }
        for root in &mut self.roots {
            root.entries
                .retain_mut(|entry| new_ids[entry.skill].map(|id| entry.skill = id).is_some());
        }
    }

    /// Walks a root, unless that was done for another agent, and returns its position and whether it is new.
    pub(super) fn add_root(
        &mut self,
        dir: &Path,
        kind: RootKind,
        walker: &Walker,
    ) -> (usize, bool) {
        if let Some(known) = self
            .roots
            .iter()
            .position(|root| root.dir == dir && root.kind == kind)
        {
            return (known, false);
        }
        let dir = &paths::native(dir);
        let is_an_agents = kind != RootKind::FOLDER;
        let walked = walker.walk(dir, is_an_agents);
        log::info!("searched {}: {} skills", dir.display(), walked.found.len());
        for (path, error) in walked.unreadable {
            // Agents need not have every root. A broken link in a root's place is another matter.
            let never_made =
                error.kind() == ErrorKind::NotFound && is_an_agents && !path.is_symlink();
            if !never_made && !self.blind.iter().any(|known| known.path == path) {
                self.blind.push(BlindSpot {
                    error: Error::reading(&path, error),
                    path,
                });
            }
        }
        let mut entries = Vec::new();
        for found in walked.found {
            entries.push(Entry {
                path: found.path.clone(),
                skill: self.add_found(found),
                passed_over: None,
            });
        }
        self.roots.push(Root {
            dir: dir.to_owned(),
            kind,
            entries,
        });
        (self.roots.len() - 1, true)
    }

    /// Adds a root that its agent searches in a way of its own, and returns its position.
    ///
    /// `opened` are the `SKILL.md` files that the agent opens there, in its order and by its paths, so two may be one
    /// skill. Every other skill in the root follows them, passed over for the reason that `why_not` gives.
    pub(super) fn add_searched_root(
        &mut self,
        dir: &Path,
        kind: RootKind,
        walker: &Walker,
        opened: Vec<PathBuf>,
        why_not: impl Fn(&Path) -> NotLoaded,
    ) -> usize {
        let (root, is_new) = self.add_root(dir, kind, walker);
        if !is_new {
            return root;
        }
        let walked = std::mem::take(&mut self.roots[root].entries);
        let by_path: HashMap<&Path, SkillId> = walked
            .iter()
            .map(|entry| (entry.path.as_path(), entry.skill))
            .collect();
        let mut entries = Vec::new();
        for path in opened {
            let known = by_path.get(path.as_path()).copied();
            if let Some(skill) = known.or_else(|| self.add_skill_at(&path, walker)) {
                entries.push(Entry {
                    skill,
                    path,
                    passed_over: None,
                });
            }
        }
        let is_opened: HashSet<SkillId> = entries.iter().map(|entry| entry.skill).collect();
        for mut entry in walked {
            if !is_opened.contains(&entry.skill) {
                entry.pass_over(why_not(&entry.path));
                entries.push(entry);
            }
        }
        self.roots[root].entries = entries;
        root
    }

    /// Adds a root of command files, each with its name, and returns its position.
    pub(super) fn add_command_root(
        &mut self,
        dir: &Path,
        kind: RootKind,
        commands: Vec<(String, PathBuf)>,
    ) -> usize {
        let mut entries = Vec::new();
        for (name, path) in commands {
            match Found::command(name, &path) {
                Ok(found) => entries.push(Entry {
                    skill: self.add_found(found),
                    path,
                    passed_over: None,
                }),
                Err(error) => self.blind.push(BlindSpot {
                    error: Error::reading(&path, error),
                    path,
                }),
            }
        }
        self.roots.push(Root {
            dir: dir.to_owned(),
            kind,
            entries,
        });
        self.roots.len() - 1
    }

    fn add_skill_at(&mut self, file: &Path, walker: &Walker) -> Option<SkillId> {
        match walker.skill_in(files::parent(file)) {
            Ok(found) => found.map(|found| self.add_found(found)),
            Err(error) => {
                self.blind.push(BlindSpot {
                    path: file.to_owned(),
                    error: Error::reading(file, error),
                });
                None
            }
        }
    }

    pub fn add_found(&mut self, found: Found) -> SkillId {
        *self
            .by_real_dir
            .entry(found.real_dir.clone())
            .or_insert_with(|| {
                self.found.push(found);
                SkillId::new(self.found.len() - 1)
            })
    }

    /// The skill in this folder, whose links are resolved.
    pub fn in_real_dir(&self, real_dir: &Path) -> Option<SkillId> {
        self.by_real_dir.get(real_dir).copied()
    }

    pub(super) fn note_if_absent(&mut self, dir: &Path) {
        if !dir.exists() {
            self.absent.push(dir.to_owned());
        }
    }
}
