//! Keeps each skill's [`Memo`] between runs, in one file a registry. Losing the file costs only time.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::files::{
    Stamp, {self},
};
use crate::base::hash::Fingerprint;
use crate::base::{Host, limits, write};
use crate::settings::Settings;
use crate::skills::Skill;
use crate::skills::memo::{
    Memo, Slot, State, {self},
};

/// Up to one skill in this many may be missing from the file before it is written anew.
pub const STALE_SHARE: usize = 100;

pub struct Cache {
    /// This registry's own folder in the cache.
    pub dir: PathBuf,
    /// Of the build and the settings: all that a memo may silently depend on.
    pub key: String,
}

/// Each remembered skill's slots, by [`id`].
#[derive(Default)]
pub struct Stored(HashMap<String, Vec<Slot>>);

/// Changes with anything in the skill's folder that is part of it.
pub fn id(skill: &Skill) -> String {
    let path = skill.path.as_os_str().as_encoded_bytes();
    let mut id =
        Fingerprint::of([path, skill.dirname.as_bytes(), skill.hash.as_bytes(), skill.supporting.hash().as_bytes()]);
    if !skill.supporting.is_hashed_whole() {
        id.add_value(&skill.supporting.files);
    }
    id.short()
}

impl Cache {
    /// `None` with no cache folder.
    pub fn new(host: &Host, settings: &Settings, registry: &Path) -> Option<Self> {
        let mut key = Fingerprint::of([env!("CARGO_PKG_VERSION"), &settings.origin.text]);
        let build = Stamp::at(&std::env::current_exe().ok()?)?;
        key.add_value((build.size, build.modified, &settings.origin.path));
        let name = Fingerprint::of([registry.as_os_str().as_encoded_bytes()]).short();
        Some(Self { dir: host.cache_dir().ok()?.join("scans").join(name), key: key.finish() })
    }

    /// Empty if the file is missing, damaged or for another key.
    pub fn load(&self) -> Stored {
        let parse = |buffer: Arc<Vec<u8>>| {
            let (mut rest, mut stored) = (buffer.strip_prefix(self.key.as_bytes())?, Stored::default());
            while !rest.is_empty() {
                let (record, sum) = (take(&mut rest)?, take(&mut rest)?);
                let mut record = Some(record).filter(|record| memo::key_of(record).to_le_bytes() == sum)?;
                let slots = stored.0.entry(String::from_utf8_lossy(take(&mut record)?).into_owned()).or_default();
                while !record.is_empty() {
                    let key = u64::from_le_bytes(take(&mut record)?.try_into().ok()?);
                    let bytes = take(&mut record)?;
                    let start = bytes.as_ptr().addr() - buffer.as_ptr().addr();
                    slots.push(Slot {
                        key,
                        buffer: buffer.clone(),
                        range: start..start + bytes.len(),
                        state: State::Idle,
                    });
                }
            }
            Some(stored)
        };
        files::read(&self.dir.join("memos"), limits::RECORD_BYTES)
            .ok()
            .map(Arc::new)
            .and_then(parse)
            .unwrap_or_default()
    }

    /// Writes what this run used, unless nearly all of it came from the file. A failure only slows the next run.
    pub fn save(&self, skills: &[Skill]) {
        let has_new =
            |skill: &&Skill| skill.memo.slots().is_some_and(|slots| slots.iter().any(|slot| slot.state == State::New));
        if skills.iter().filter(has_new).count() * STALE_SHARE > skills.len() && write::private_dir(&self.dir).is_ok() {
            let _ = self.write(skills);
        }
    }

    /// Not synced to disk: each record has a checksum instead.
    fn write(&self, skills: &[Skill]) -> std::io::Result<()> {
        write::sweep(&self.dir);
        let file = tempfile::Builder::new().prefix(write::TEMPORARY_PREFIX).tempfile_in(&self.dir)?;
        let (mut out, mut record) = (BufWriter::with_capacity(1 << 18, file.as_file()), Vec::new());
        out.write_all(self.key.as_bytes())?;
        for skill in skills {
            record.clear();
            put(&mut record, id(skill).as_bytes())?;
            for slot in
                skill.memo.slots().iter().flat_map(|slots| slots.iter()).filter(|slot| slot.state != State::Idle)
            {
                put(&mut record, &slot.key.to_le_bytes())?;
                put(&mut record, slot.bytes())?;
            }
            put(&mut out, &record)?;
            put(&mut out, &memo::key_of(record.as_slice()).to_le_bytes())?;
        }
        out.flush()?;
        drop(out);
        file.persist(self.dir.join("memos")).map(drop).map_err(|failure| failure.error)
    }
}

impl Stored {
    /// Gives every skill a memo: its old one, or an empty one.
    pub fn hand_out(mut self, skills: &mut [Skill]) {
        let ids: Vec<String> = skills.par_iter().map(id).collect();
        for (skill, id) in skills.iter_mut().zip(ids) {
            skill.memo = Memo::new(self.0.remove(&id).unwrap_or_default());
        }
    }
}

fn put(out: &mut impl Write, bytes: &[u8]) -> std::io::Result<()> {
    out.write_all(&(bytes.len() as u32).to_le_bytes())?;
    out.write_all(bytes)
}

fn take<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, after) = rest.split_first_chunk()?;
    let (bytes, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *rest = after;
    Some(bytes)
}
