//! Where each skill of the history is now, going by a library that was just read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::identity::{Known, Marks, SkillKey, recognise};
use crate::agents::Library;
use crate::skills::Skill;
use crate::skills::walk::holds_skill;

pub struct Census {
    /// One for each skill of the library, in its order.
    pub sightings: Vec<Sighting>,
    /// The skills of the library's roots that are no longer there.
    pub gone: Vec<Known>,
}

pub struct Sighting {
    pub now: Marks,
    /// `None` for a new skill.
    pub before: Option<Known>,
}

/// A skill that has another name or another folder than when it was last seen.
#[derive(Debug, PartialEq, Eq)]
pub struct Rename {
    pub skill: SkillKey,
    pub old_name: String,
    pub new_name: String,
    pub old_dir: PathBuf,
    pub new_dir: PathBuf,
}

pub fn marks(skill: &Skill) -> Marks {
    Marks::of(skill, stamp(skill))
}

fn stamp(skill: &Skill) -> String {
    format!("{}{}", skill.hash, skill.supporting.hash())
}

/// Whether a folder is one of those that the library was read from, or below one.
pub fn covers(library: &Library) -> impl Fn(&Path) -> bool {
    let roots: HashSet<&Path> = (library.inventory.roots.iter())
        .map(|root| root.dir.as_path())
        .collect();
    move |dir| dir.ancestors().any(|above| roots.contains(above))
}

impl Census {
    pub fn take(known: &[Known], library: &Library) -> Self {
        let by_stamp: foldhash::HashMap<&str, &Marks> = known
            .iter()
            .map(|known| (known.marks.stamp.as_str(), &known.marks))
            .collect();
        let see = |skill: &Skill| {
            let stamp = stamp(skill);
            match by_stamp.get(stamp.as_str()) {
                Some(same) => Marks::with_opening(skill, stamp, same.opening.clone()),
                None => Marks::of(skill, stamp),
            }
        };
        let seen: Vec<Marks> = library.skills.par_iter().map(see).collect();
        let dirs: foldhash::HashSet<&Path> = library.skills.iter().map(Skill::dir).collect();
        let is_covered = covers(library);
        // A skill that this library passes over, or that is another's, has gone nowhere.
        let candidates: Vec<&Known> = known
            .iter()
            .filter(|known| {
                let dir = known.marks.dir.as_path();
                dirs.contains(dir) || (is_covered(dir) && (known.is_gone || !holds_skill(dir)))
            })
            .collect();
        let found = recognise(&candidates, &seen);
        let placed: HashSet<SkillKey> = found.iter().flatten().map(|known| known.key).collect();
        Self {
            gone: candidates
                .into_iter()
                .filter(|known| !placed.contains(&known.key))
                .cloned()
                .collect(),
            sightings: seen
                .into_iter()
                .zip(found)
                .map(|(now, before)| Sighting {
                    now,
                    before: before.cloned(),
                })
                .collect(),
        }
    }

    /// The history's skills that this census accounts for.
    pub fn keys(&self) -> HashSet<SkillKey> {
        let present = self
            .sightings
            .iter()
            .filter_map(|seen| seen.before.as_ref());
        present.chain(&self.gone).map(|known| known.key).collect()
    }

    /// The renames and moves since the last scan that kept versions.
    pub fn renames(&self) -> Vec<Rename> {
        self.sightings.iter().filter_map(Sighting::rename).collect()
    }
}

impl Sighting {
    fn rename(&self) -> Option<Rename> {
        let before = self.before.as_ref().filter(|before| !before.is_gone)?;
        let old = &before.marks;
        (old.name != self.now.name || old.dir != self.now.dir).then(|| Rename {
            skill: before.key,
            old_name: old.name.clone(),
            new_name: self.now.name.clone(),
            old_dir: old.dir.clone(),
            new_dir: self.now.dir.clone(),
        })
    }
}
