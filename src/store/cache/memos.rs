//! What the scans of one registry keep for the next: each skill's [`Memo`], and how the last scan ended.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::Bytes;

use super::file;
use crate::agents::Library;
use crate::base::hash::Fingerprint;
use crate::base::{files, limits, write};
use crate::skills::Skill;
use crate::skills::known_hashes::KnownHashes;
use crate::skills::memo::Memo;

/// Up to one skill in this many may be missing from the file before it is written anew.
const STALE_SHARE: usize = 100;
const MEMOS: &str = "memos";
const LAST_SCAN: &str = "last-scan";

pub struct ScanCache {
    pub(super) dir: PathBuf,
    /// Of the build and the settings: all that a memo may silently depend on.
    pub(super) key: String,
}

#[derive(Default)]
pub struct Memos {
    pub hashes: KnownHashes,
    file: Arc<Vec<u8>>,
    /// Where in the file each skill's values are, by [`content_id`] and then by key.
    places: HashMap<String, Vec<(u64, Range<usize>)>>,
}

/// Changes with anything in the skill's folder that is part of it.
fn content_id(skill: &Skill) -> String {
    let path = skill.path.as_os_str().as_encoded_bytes();
    let mut id = Fingerprint::of([
        path,
        skill.dirname.as_bytes(),
        skill.hash.as_bytes(),
        skill.supporting.hash().as_bytes(),
    ]);
    // Work on a part of the text does not hold for the whole.
    id.add_value(skill.text.len());
    if !skill.supporting.is_hashed_whole() {
        id.add_value(&skill.supporting.files);
    }
    id.add_value(&skill.supporting.untracked);
    id.short()
}

impl ScanCache {
    /// Empty if the file is missing, damaged or for another key.
    pub fn load_memos(&self) -> Memos {
        self.read_memos().unwrap_or_default()
    }

    fn read_memos(&self) -> Option<Memos> {
        let bytes = files::read(&self.dir.join(MEMOS), limits::RECORD_BYTES).ok()?;
        let mut rest = bytes.as_slice();
        file::read_record::<&str>(&mut rest).filter(|key| *key == self.key)?;
        let hashes = file::read_record(&mut rest)?;
        let place = |(key, value): (u64, &[u8])| {
            let start = value.as_ptr().addr() - bytes.as_ptr().addr();
            (key, start..start + value.len())
        };
        let mut places = HashMap::default();
        while !rest.is_empty() {
            let (id, values): (String, Vec<(u64, &[u8])>) = file::read_record(&mut rest)?;
            places.insert(id, values.into_iter().map(place).collect());
        }
        Some(Memos {
            hashes,
            file: Arc::new(bytes),
            places,
        })
    }

    /// Writes what this run used, unless nearly all of it came from the file.
    pub fn save_memos(&self, library: &Library, started: Timestamp) {
        let skills = &library.skills;
        let has_new = |skill: &&Skill| skill.memo.slots().is_some_and(|slots| slots.has_new());
        if skills.iter().filter(has_new).count() * STALE_SHARE <= skills.len() {
            return;
        }
        let mut hashes = KnownHashes::default();
        for (skill, found) in skills.iter().zip(&library.inventory.found) {
            // One that could not be read has the hash of no bytes.
            if !skill.text.is_empty() {
                hashes.add(&found.path, found.stamp, started, &skill.hash);
            }
        }
        write::sweep(&self.dir);
        file::replace(&self.dir.join(MEMOS), |out| {
            file::write_record(out, &self.key)?;
            file::write_record(out, &hashes)?;
            for skill in skills {
                let Some(slots) = skill.memo.slots() else {
                    continue;
                };
                let used = slots.used().map(|(key, value)| (key, Bytes::new(value)));
                let used: Vec<_> = used.collect();
                file::write_record(out, &(content_id(skill), used))?;
            }
            Ok(())
        });
    }

    pub fn last_scan<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = files::read(&self.dir.join(LAST_SCAN), limits::RECORD_BYTES).ok()?;
        let mut rest = bytes.as_slice();
        file::read_record::<&str>(&mut rest).filter(|key| *key == self.key)?;
        file::read_record(&mut rest)
    }

    pub fn save_last_scan(&self, value: &impl Serialize) {
        file::replace(&self.dir.join(LAST_SCAN), |out| {
            file::write_record(out, &self.key)?;
            file::write_record(out, value)
        });
    }
}

impl Memos {
    /// Gives every skill a memo: its old one, or an empty one.
    pub fn hand_out(mut self, skills: &mut [Skill]) {
        let ids: Vec<String> = skills.par_iter().map(content_id).collect();
        let remembered = ids
            .iter()
            .filter(|id| self.places.contains_key(*id))
            .count();
        log::info!(
            "cache: earlier work on {remembered} of {} skills is reused",
            ids.len()
        );
        for (skill, id) in skills.iter_mut().zip(ids) {
            let places = self.places.remove(&id).unwrap_or_default();
            skill.memo = Memo::new(self.file.clone(), places.into_iter());
        }
    }
}
