//! A scan's additions to the history.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use rayon::prelude::*;
use rusqlite::Connection;

use super::adding::{Adder, Prepared};
use super::census::{Census, Sighting};
use super::identity::SkillKey;
use super::rows::{self, Version};
use super::{damage, retention};
use crate::agents::Library;
use crate::base::{Error, Result, Text, files, hash, limits, threads};
use crate::settings::scan::History as Retention;
use crate::skills::Skill;
use crate::skills::bundle::Packer;

/// Skills are packed about this much at a time, so that memory does not grow with the library.
const BYTES_AT_ONCE: u64 = limits::MIB;

pub struct Recorder<'a> {
    pub packer: &'a Packer,
    pub retention: &'a Retention,
    pub now: Timestamp,
}

/// What a scan could not keep.
#[derive(Default)]
pub struct Shortfall {
    pub is_full: bool,
    pub unread: Vec<Error>,
    /// Versions that were found damaged, and that no skill on disk could mend.
    pub damaged: Vec<Version>,
}

impl Recorder<'_> {
    pub fn record(&self, db: &Connection, library: &Library) -> rusqlite::Result<Shortfall> {
        let known = rows::skills(db)?;
        let (damaged, census) =
            threads::meanwhile(|| damage::find(db), || Census::take(&known, library));
        let damaged = damaged?;
        follow(db, &census)?;
        let mut covered = census.keys();
        let mut shortfall = self.add(db, library, &census, &mut covered)?;
        retention::prune(db, &covered, self.retention, self.now)?;
        if !damaged.is_empty() {
            for version in rows::versions(db)? {
                if damaged.contains(&version.id) && rows::bundle(db, &version)?.is_none() {
                    shortfall.damaged.push(version);
                }
            }
        }
        Ok(shortfall)
    }

    /// The new skills join `covered`.
    fn add(
        &self,
        db: &Connection,
        library: &Library,
        census: &Census,
        covered: &mut HashSet<SkillKey>,
    ) -> rusqlite::Result<Shortfall> {
        let versions = rows::versions(db)?;
        let newest: HashMap<SkillKey, &Version> = versions
            .iter()
            .map(|version| (version.skill, version))
            .collect();
        let last = |seen: &Sighting| newest.get(&seen.before.as_ref()?.key).copied();
        let is_kept = |seen: &Sighting| {
            last(seen).is_some_and(|last| {
                last.stamp == seen.now.stamp && !last.is_damaged && !last.is_partial
            })
        };
        let mut wanted: Vec<(&Skill, &Sighting)> = (library.skills.iter().zip(&census.sightings))
            .filter(|(skill, seen)| !skill.text.is_empty() && !is_kept(seen))
            .collect();
        // If room runs out, the skills that have a past come first.
        wanted.sort_by_key(|(_, seen)| seen.before.is_none());

        let most = retention::most_bytes(self.retention);
        let mut own = retention::size(db, covered, most / 10)?;
        let mut whole = rows::size(db)?;
        let mut shortfall = Shortfall::default();
        let mut adder = Adder::new(db, self.now)?;
        let mut keep =
            |ready: Vec<(&Sighting, Result<Option<Prepared>>)>| -> rusqlite::Result<bool> {
                for (seen, prepared) in ready {
                    // Any number of folders may be scanned with --root, so their newcomers share one cap.
                    let is_stranger = library.installs.is_empty() && seen.before.is_none();
                    if own >= most || (is_stranger && whole >= most) {
                        return Ok(false);
                    }
                    match prepared {
                        Ok(Some(prepared)) => {
                            let added = adder.add(&prepared, last(seen))?;
                            covered.insert(added.key);
                            own += added.bytes;
                            whole += added.bytes;
                        }
                        Ok(None) => {}
                        Err(error) => shortfall.unread.push(error),
                    }
                }
                Ok(true)
            };
        // Each batch is packed while the one before it is written, so an empty one comes last.
        let mut ready = Vec::new();
        for batch in batches(&wanted).chain([&[][..]]) {
            let packing = batch.par_iter();
            let packing = packing.map(|&(skill, seen)| (seen, self.prepare(skill, seen)));
            let (had_room, packed) = threads::meanwhile(|| keep(ready), || packing.collect());
            if !had_room? {
                shortfall.is_full = true;
                break;
            }
            ready = packed;
        }
        Ok(shortfall)
    }

    /// `None` for a skill that was edited or removed in mid-scan, which is left to the next one.
    fn prepare(&self, skill: &Skill, seen: &Sighting) -> Result<Option<Prepared>> {
        let packed = match self.packer.pack(skill) {
            Err(_) if !skill.path.exists() => return Ok(None),
            packed => packed?,
        };
        let is_as_read =
            (packed.bundle.files.get(&files::file_name(&skill.path))).is_some_and(|file| {
                file.bytes == skill.text.as_bytes() || hash::md5(&file.bytes) == skill.hash
            });
        is_as_read
            .then(|| Prepared::new(seen.now.clone(), &packed))
            .transpose()
    }
}

fn batches<'a, T>(wanted: &'a [(&'a Skill, T)]) -> impl Iterator<Item = &'a [(&'a Skill, T)]> {
    let mut bytes = 0;
    wanted.split_inclusive(move |(skill, _)| {
        let others = skill.supporting.all().map(|file| file.stamp.size);
        bytes = others.fold(bytes + skill.size, u64::saturating_add);
        let is_full = bytes >= BYTES_AT_ONCE;
        if is_full {
            bytes = 0;
        }
        is_full
    })
}

/// Notes where the skills are now, and which are gone.
pub fn follow(db: &Connection, census: &Census) -> rusqlite::Result<()> {
    for Sighting { now, before } in &census.sightings {
        if let Some(before) = before
            .as_ref()
            .filter(|before| before.is_gone || before.marks != *now)
        {
            rows::save_skill(db, Some(before.key), now)?;
        }
    }
    census
        .gone
        .iter()
        .filter(|known| !known.is_gone)
        .try_for_each(|known| rows::mark_gone(db, known.key))
}

impl Shortfall {
    /// `file` is the history's.
    pub fn into_errors(self, file: &str, retention: &Retention) -> Vec<Error> {
        let mut errors = self.unread;
        if self.is_full {
            let most = retention.max_mib;
            errors.push(Error::incomplete(text!(
                "the history is full, so some versions were not kept. Raise `max_mib` under [history], which is {most}.",
                "历史记录已满，部分版本未能保存。请调高 [history] 的 `max_mib`（当前为 {most}）。"
            )));
        }
        if !self.damaged.is_empty() {
            let versions: Vec<String> = (self.damaged.iter())
                .map(|version| format!("{} {}", version.name, version.short_hash()))
                .collect();
            let versions = Text::list(&versions, 5);
            errors.push(Error::incomplete(text!(
                "{file} is damaged, and these versions cannot be restored: {versions}. If you need them, put the file back from a backup.",
                "{file} 已损坏，以下版本无法恢复：{versions}。如仍需要，请从备份还原该文件。";
                versions
            )));
        }
        errors
    }
}
