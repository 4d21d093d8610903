//! Which versions go. A scan prunes only the skills that it covers, and counts only their size.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use rusqlite::{Connection, Result};

use super::identity::SkillKey;
use super::rows::{self, Version};
use crate::base::limits;
use crate::settings::scan::History as Retention;

pub fn most_bytes(retention: &Retention) -> u64 {
    u64::from(retention.max_mib) * limits::MIB
}

/// How much the content of these skills takes, or a larger figure if that is below `of_note` too.
pub fn size(db: &Connection, skills: &HashSet<SkillKey>, of_note: u64) -> Result<u64> {
    let whole = rows::size(db)?;
    if whole < of_note {
        return Ok(whole);
    }
    Ok(Usage::of(db, skills)?.bytes)
}

/// Leaves a tenth of the cap free, if it can. A skill's newest version stays, even once the skill is removed,
/// and so does the last that we replaced. Others that we replaced go only by age.
pub fn prune(
    db: &Connection,
    skills: &HashSet<SkillKey>,
    retention: &Retention,
    now: Timestamp,
) -> Result<()> {
    let cutoff = now.as_second() - i64::from(retention.keep_days) * 86_400;
    let versions = rows::versions_of_edited(db)?;
    let mut timelines: BTreeMap<SkillKey, Vec<&Version>> = BTreeMap::new();
    for version in versions
        .iter()
        .filter(|version| skills.contains(&version.skill))
    {
        timelines.entry(version.skill).or_default().push(version);
    }
    let mut expired = Vec::new();
    let mut spare = Vec::new();
    for timeline in timelines.values() {
        let last_promised = timeline.iter().rposition(|version| version.is_promised);
        for (place, pair) in timeline.windows(2).enumerate() {
            let is_old = pair[1].seen.as_second() < cutoff;
            let is_surplus = timeline.len() - place > retention.keep_versions as usize;
            if Some(place) == last_promised || (pair[0].is_promised && !is_old) {
                continue;
            }
            if is_old || is_surplus {
                expired.push(pair[0].id);
            } else {
                spare.push(pair[0].id);
            }
        }
    }

    let target = most_bytes(retention) / 10 * 9;
    if !spare.is_empty() && rows::size(db)? > target {
        let mut usage = Usage::of(db, skills)?;
        expired.iter().for_each(|&id| usage.release(id));
        spare.sort_unstable();
        for id in spare {
            if usage.bytes <= target {
                break;
            }
            usage.release(id);
            expired.push(id);
        }
    }
    for id in &expired {
        db.execute("DELETE FROM versions WHERE id = ?", [id])?;
    }
    if !expired.is_empty() {
        db.execute(
            "DELETE FROM blobs WHERE hash NOT IN (SELECT blob FROM files)",
            [],
        )?;
    }
    Ok(())
}

/// The content that some skills use. Versions share it, so it is free only once the last of them goes.
#[derive(Default)]
struct Usage {
    bytes: u64,
    /// Each version's blobs, with their sizes.
    blobs: HashMap<i64, Vec<(i64, u64)>>,
    users: HashMap<i64, usize>,
}

impl Usage {
    fn of(db: &Connection, skills: &HashSet<SkillKey>) -> Result<Self> {
        let mut query = db.prepare(
            "SELECT skill, version, blobs.rowid, length(zstd)
             FROM versions JOIN files ON version = id JOIN blobs ON blob = blobs.hash",
        )?;
        let mut files = query.query([])?;
        let mut usage = Self::default();
        while let Some(file) = files.next()? {
            if !skills.contains(&SkillKey(file.get(0)?)) {
                continue;
            }
            let blob = file.get(2)?;
            let bytes = file.get::<_, i64>(3)?.unsigned_abs();
            usage
                .blobs
                .entry(file.get(1)?)
                .or_default()
                .push((blob, bytes));
            let users = usage.users.entry(blob).or_default();
            if *users == 0 {
                usage.bytes += bytes;
            }
            *users += 1;
        }
        Ok(usage)
    }

    fn release(&mut self, version: i64) {
        for (blob, bytes) in self.blobs.remove(&version).into_iter().flatten() {
            let users = self.users.entry(blob).or_default();
            *users -= 1;
            if *users == 0 {
                self.bytes -= bytes;
            }
        }
    }
}
