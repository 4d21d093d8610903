//! The history's tables, and the upgrade from the first format, which knew a skill only by its folder.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use rusqlite::Connection;

use super::identity::{Known, Marks, SkillKey, recognise};
use super::rows::{self, Version};
use crate::base::Result;
use crate::base::database::Database;

const VERSION: u32 = 2;
const FIRST: &str = "
    CREATE TABLE blobs (hash TEXT PRIMARY KEY, zstd BLOB NOT NULL);
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, dir TEXT NOT NULL, hash TEXT NOT NULL, stamp TEXT NOT NULL, seen INTEGER NOT NULL);
    CREATE TABLE files (
        version INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE, path TEXT NOT NULL, blob TEXT NOT NULL,
        executable INTEGER NOT NULL, PRIMARY KEY (version, path)) WITHOUT ROWID";
const SECOND: &str = "
    CREATE TABLE skills (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, dir TEXT NOT NULL, stamp TEXT NOT NULL,
        description TEXT NOT NULL, opening TEXT NOT NULL, gone INTEGER NOT NULL);
    CREATE TABLE left_out (
        version INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE, path TEXT NOT NULL, reason TEXT NOT NULL,
        PRIMARY KEY (version, path)) WITHOUT ROWID;
    DROP INDEX IF EXISTS versions_by_dir;
    ALTER TABLE versions ADD skill INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE versions ADD promised INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE versions ADD damaged INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE versions ADD partial INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE files ADD private INTEGER NOT NULL DEFAULT 0";

pub fn open(path: &Path) -> Result<Database> {
    let database = Database::open(path, &format!("{FIRST}; {SECOND}"), VERSION)?;
    database.upgrade(VERSION, |db| {
        db.execute_batch(SECOND)?;
        identify(db)
    })?;
    Ok(database)
}

/// Replays the scans that added the versions, to find which skill each belongs to.
fn identify(db: &Connection) -> rusqlite::Result<()> {
    let versions = rows::versions(db)?;
    let last_in: HashMap<&Path, i64> = versions
        .iter()
        .map(|version| (version.dir.as_path(), version.id))
        .collect();
    let mut skills: BTreeMap<SkillKey, Known> = BTreeMap::new();
    for scan in scans(&versions) {
        let seen: Vec<Marks> = scan
            .iter()
            .map(|version| marks(db, version))
            .collect::<rusqlite::Result<_>>()?;
        let dirs: HashSet<&Path> = seen.iter().map(|marks| marks.dir.as_path()).collect();
        let names: HashSet<&str> = seen.iter().map(|marks| marks.name.as_str()).collect();
        let may_have_moved = |Marks { name, dir, .. }: &Marks| {
            names.contains(name.as_str()) && last_in[dir.as_path()] < scan[0].id && !dir.exists()
        };
        let candidates: Vec<&Known> = skills
            .values()
            .filter(|known| {
                dirs.contains(known.marks.dir.as_path())
                    || known.is_gone
                    || may_have_moved(&known.marks)
            })
            .collect();
        let keys: Vec<Option<SkillKey>> = recognise(&candidates, &seen)
            .iter()
            .map(|found| found.map(|known| known.key))
            .collect();
        for known in skills.values_mut() {
            known.is_gone |= dirs.contains(known.marks.dir.as_path());
        }
        for ((version, marks), key) in scan.iter().zip(seen).zip(keys) {
            let key = rows::save_skill(db, key, &marks)?;
            db.execute(
                "UPDATE versions SET skill = ? WHERE id = ?",
                [key.0, version.id],
            )?;
            let is_gone = false;
            skills.insert(
                key,
                Known {
                    key,
                    marks,
                    is_gone,
                },
            );
        }
    }
    skills
        .values()
        .filter(|known| known.is_gone)
        .try_for_each(|known| rows::mark_gone(db, known.key))
}

/// One scan's versions have the same time, and no folder twice.
fn scans(versions: &[Version]) -> Vec<Vec<&Version>> {
    let mut scans: Vec<Vec<&Version>> = Vec::new();
    let mut dirs = HashSet::new();
    for version in versions {
        match scans.last_mut() {
            Some(scan) if scan[0].seen == version.seen && !dirs.contains(&version.dir) => {
                scan.push(version);
            }
            _ => {
                scans.push(vec![version]);
                dirs.clear();
            }
        }
        dirs.insert(&version.dir);
    }
    scans
}

fn marks(db: &Connection, version: &Version) -> rusqlite::Result<Marks> {
    let skill = rows::bundle(db, version)?.and_then(|bundle| bundle.skill(&version.dir));
    // A damaged version still has a name and a folder to go by.
    let read = skill.map_or_else(Marks::default, |skill| Marks::of(&skill, String::new()));
    Ok(Marks {
        name: version.name.clone(),
        dir: version.dir.clone(),
        stamp: version.stamp.clone(),
        ..read
    })
}
