//! Compares the library with the registry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;

use super::{Entry, Registry, SeenCopy};
use crate::agents::Library;
use crate::base::{Error, json};
use crate::skills::listing::Cause;
use crate::skills::{Skill, SkillId, with_ids};

#[derive(Default)]
pub struct Changes {
    pub new: BTreeSet<String>,
    pub changed: BTreeMap<String, Change>,
    pub removed: Vec<String>,
    /// The old names of those among `changed` that were renamed.
    pub renamed: BTreeMap<String, String>,
    /// Names with a copy in a place that cannot be read today. Their entries stay as they are.
    pub frozen: BTreeSet<String>,
    /// For each skill: it is a file that no scan has seen.
    pub arrived: Vec<bool>,
    /// For each skill: it arrived, or differs from what was seen.
    pub touched: Vec<bool>,
    /// For each skill: what identifies its content now.
    pub copies: Vec<SeenCopy>,
    pub errors: Vec<Error>,
}

#[derive(Default, PartialEq, Eq)]
pub struct Change {
    pub skill_file: bool,
    pub supporting: bool,
    /// A copy came or went, or another one now wins.
    pub copies: bool,
}

pub fn compare(library: &Library, registry: &Registry) -> Changes {
    let copy = |skill: &Skill| SeenCopy {
        path: json::path(&skill.path),
        hash: skill.hash.clone(),
        files_hash: skill.supporting.hash().to_owned(),
    };
    let count = library.skills.len();
    let mut changes = Changes {
        copies: library.skills.par_iter().map(copy).collect(),
        arrived: vec![false; count],
        touched: vec![false; count],
        ..Changes::default()
    };
    changes.freeze(library, registry);
    changes.freeze_partly_read(library, registry);
    for (name, skills) in &library.names {
        match registry.skills.get(name) {
            Some(_) if changes.frozen.contains(name) => {}
            Some(entry) => {
                let change = changes.of_known_name(entry, skills);
                if change != Change::default() {
                    changes.changed.insert(name.clone(), change);
                }
            }
            None => {
                changes.new.insert(name.clone());
                skills
                    .iter()
                    .for_each(|&id| (changes.arrived[id], changes.touched[id]) = (true, true));
            }
        }
    }
    let gone =
        |name: &&String| !library.names.contains_key(*name) && !changes.frozen.contains(*name);
    changes.removed = registry.skills.keys().filter(gone).cloned().collect();
    changes
}

impl Changes {
    fn freeze(&mut self, library: &Library, registry: &Registry) {
        let inventory = &library.inventory;
        let places = inventory.blind.iter().map(|spot| (&spot.path, false));
        for (place, absent) in places.chain(inventory.absent.iter().map(|dir| (dir, true))) {
            // A predecessor may have written paths of another machine, which say nothing about ours.
            let below = |entry: &Entry| {
                !(absent && entry.is_predecessors())
                    && entry
                        .files()
                        .iter()
                        .any(|copy| Path::new(&copy.path).starts_with(place))
            };
            let names: Vec<String> = registry
                .skills
                .iter()
                .filter(|(_, entry)| below(entry))
                .map(|(name, _)| name.clone())
                .collect();
            if absent && !names.is_empty() {
                let place = place.display();
                let count = names.len();
                self.errors.push(Error::incomplete(text!(
                    "{place} is missing, so its skills ({count}) are kept as they were. Bring it back; or, to let them go, take it out of the configuration or create it empty.",
                    "{place} 不存在，其中的 {count} 个 Skill 保持原样。请恢复该文件夹；若确实不再需要，请从配置中删去它，或建一个空文件夹。"
                )));
            }
            self.frozen.extend(names);
        }
    }

    /// Files that cannot be read today must not pass for changed or removed.
    fn freeze_partly_read(&mut self, library: &Library, registry: &Registry) {
        for (id, skill) in with_ids(&library.skills) {
            let Some(entry) = registry.skills.get(&skill.name) else {
                continue;
            };
            let files_hash = &self.copies[id].files_hash;
            if entry.is_predecessors()
                || entry
                    .files()
                    .iter()
                    .any(|seen| seen.files_hash == *files_hash)
            {
                continue;
            }
            for part in skill.supporting.unread() {
                if let Cause::Refused(cause) = &part.cause
                    && part.is_tracked
                {
                    self.errors
                        .push(Error::reading(&skill.dir().join(&part.path), cause));
                    self.frozen.insert(skill.name.clone());
                }
            }
        }
    }

    fn of_known_name(&mut self, entry: &Entry, skills: &[SkillId]) -> Change {
        let mut change = Change::default();
        let mut unmatched = entry.files();
        if entry.is_predecessors() {
            // It tracked one copy by its `SKILL.md` alone, and perhaps not the copy that we put first.
            change.skill_file = !skills
                .iter()
                .any(|&id| self.copies[id].hash == unmatched[0].hash);
            self.touched[skills[0]] = change.skill_file;
            return change;
        }
        let same_content =
            |a: &SeenCopy, b: &SeenCopy| a.hash == b.hash && a.files_hash == b.files_hash;
        let another_wins = entry.path != self.copies[skills[0]].path
            && !same_content(&unmatched[0], &self.copies[skills[0]]);
        // A file is the same one if it is in the same place; else if it moved; else if it took a lost one's place.
        let tests: [fn(&SeenCopy, &SeenCopy) -> bool; 3] =
            [|old, new| old.path == new.path, same_content, |_, _| true];
        let mut pending = skills.to_vec();
        for is_same in tests {
            pending.retain(|&id| {
                let new = &self.copies[id];
                let Some(old) = unmatched
                    .iter()
                    .position(|old| is_same(old, new))
                    .map(|old| unmatched.remove(old))
                else {
                    return true;
                };
                change.skill_file |= old.hash != new.hash;
                change.supporting |= old.files_hash != new.files_hash;
                self.touched[id] = !same_content(&old, new);
                false
            });
        }
        pending
            .iter()
            .for_each(|&id| (self.arrived[id], self.touched[id]) = (true, true));
        change.copies =
            !pending.is_empty() || !unmatched.is_empty() || (another_wins && skills.len() > 1);
        change
    }
}
