//! The history's tables as values.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::types::{Type, Value, ValueRef};
use rusqlite::{Connection, Result, Row, params};

use super::identity::{Known, Marks, SkillKey};
use crate::base::limits;
use crate::skills::bundle::{Bundle, File, LeftOut};

#[derive(Clone)]
pub struct Version {
    pub(super) id: i64,
    pub skill: SkillKey,
    /// The name and the folder that the skill had then.
    pub name: String,
    pub dir: PathBuf,
    /// Its bundle's.
    pub hash: String,
    /// What the registry knows it by.
    pub stamp: String,
    pub seen: Timestamp,
    /// We replaced it, and promised that this can be undone.
    pub(super) is_promised: bool,
    pub(super) is_damaged: bool,
    /// It is from the first format, which kept nothing of a folder such as `cache/`.
    pub(super) is_partial: bool,
}

impl Version {
    /// What a person knows it by.
    pub fn short_hash(&self) -> &str {
        self.hash.get(..8).unwrap_or(&self.hash)
    }
}

/// Every version, the oldest first.
pub fn versions(db: &Connection) -> Result<Vec<Version>> {
    versions_where(db, "true")
}

/// The same for the skills that have more than one.
pub fn versions_of_edited(db: &Connection) -> Result<Vec<Version>> {
    versions_where(
        db,
        "skill IN (SELECT skill FROM versions GROUP BY skill HAVING count(*) > 1)",
    )
}

fn versions_where(db: &Connection, condition: &str) -> Result<Vec<Version>> {
    let mut query = db.prepare(&format!(
        "SELECT id, skill, name, dir, hash, stamp, seen, promised, damaged, partial FROM versions WHERE {condition} ORDER BY id",
    ))?;
    let versions = query.query_map([], |row| {
        let seen = row.get(6)?;
        Ok(Version {
            id: row.get(0)?,
            skill: SkillKey(row.get(1)?),
            name: row.get(2)?,
            dir: path_in(row, 3)?,
            hash: row.get(4)?,
            stamp: row.get(5)?,
            seen: Timestamp::from_second(seen)
                .map_err(|_| rusqlite::Error::IntegralValueOutOfRange(6, seen))?,
            is_promised: row.get(7)?,
            is_damaged: row.get(8)?,
            is_partial: row.get(9)?,
        })
    })?;
    versions.collect()
}

pub fn skills(db: &Connection) -> Result<Vec<Known>> {
    let mut query = db.prepare(
        "SELECT id, name, dir, stamp, description, opening, gone FROM skills ORDER BY id",
    )?;
    let skills = query.query_map([], |row| {
        Ok(Known {
            key: SkillKey(row.get(0)?),
            marks: Marks {
                name: row.get(1)?,
                dir: path_in(row, 2)?,
                stamp: row.get(3)?,
                description: row.get(4)?,
                opening: row.get(5)?,
            },
            is_gone: row.get(6)?,
        })
    })?;
    skills.collect()
}

/// Notes how a skill looks now. With no key, it is a new one.
pub fn save_skill(db: &Connection, key: Option<SkillKey>, marks: &Marks) -> Result<SkillKey> {
    let mut save = db.prepare("INSERT OR REPLACE INTO skills VALUES (?, ?, ?, ?, ?, ?, 0)")?;
    save.insert(params![
        key.map(|key| key.0),
        marks.name,
        stored_path(&marks.dir),
        marks.stamp,
        marks.description,
        marks.opening
    ])
    .map(SkillKey)
}

pub fn mark_gone(db: &Connection, key: SkillKey) -> Result<()> {
    db.execute("UPDATE skills SET gone = 1 WHERE id = ?", [key.0])
        .map(drop)
}

/// `None` if its files are damaged.
pub fn bundle(db: &Connection, version: &Version) -> Result<Option<Bundle>> {
    let mut query = db.prepare(
        "SELECT path, zstd, executable, private FROM files JOIN blobs ON blob = hash WHERE version = ?",
    )?;
    let mut rows = query.query([version.id])?;
    let mut bundle = Bundle::default();
    while let Some(row) = rows.next()? {
        let Some(bytes) = content(row.get_ref(1)?) else {
            return Ok(None);
        };
        let file = File {
            bytes,
            executable: row.get(2)?,
            private: row.get(3)?,
        };
        bundle.files.insert(row.get(0)?, file);
    }
    Ok((bundle.hash() == version.hash).then_some(bundle))
}

/// `None` if it is damaged.
pub fn content(zstd: ValueRef) -> Option<Vec<u8>> {
    let most = limits::BUNDLE_FILE_BYTES.max(limits::SKILL_FILE_BYTES);
    zstd::bulk::decompress(zstd.as_blob().ok()?, most as usize).ok()
}

/// The paths that were in the skill's folder and are not in this version.
pub fn left_out(db: &Connection, version: &Version) -> Result<Vec<LeftOut>> {
    let mut query =
        db.prepare("SELECT path, reason FROM left_out WHERE version = ? ORDER BY path")?;
    let paths = query.query_map([version.id], |row| {
        let reason = serde_json::from_str(row.get_ref(1)?.as_str()?).map_err(|error| {
            rusqlite::Error::FromSqlConversionFailure(1, Type::Text, error.into())
        })?;
        Ok(LeftOut {
            path: row.get(0)?,
            reason,
        })
    })?;
    paths.collect()
}

/// The bytes in use, which SQLite knows without reading them.
pub fn size(db: &Connection) -> Result<u64> {
    let query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    db.query_row(query, [], |row| row.get::<_, i64>(0))
        .map(i64::unsigned_abs)
}

/// Text, or bytes where it is not UTF-8.
pub fn stored_path(path: &Path) -> Value {
    match path.to_str() {
        Some(text) => Value::Text(text.to_owned()),
        None => Value::Blob(path.as_os_str().as_encoded_bytes().to_vec()),
    }
}

fn path_in(row: &Row, column: usize) -> Result<PathBuf> {
    match row.get_ref(column)? {
        #[cfg(unix)]
        ValueRef::Blob(bytes) => {
            use std::os::unix::ffi::OsStrExt;
            Ok(std::ffi::OsStr::from_bytes(bytes).into())
        }
        ValueRef::Text(bytes) => Ok(String::from_utf8_lossy(bytes).into_owned().into()),
        #[cfg(not(unix))]
        ValueRef::Blob(bytes) => Ok(String::from_utf8_lossy(bytes).into_owned().into()),
        _ => Err(rusqlite::Error::InvalidColumnType(
            column,
            "dir".into(),
            Type::Null,
        )),
    }
}
