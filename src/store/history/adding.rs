//! Adds a version to the history.

use std::cell::RefCell;
use std::io;

use jiff::Timestamp;
use rusqlite::{Connection, Statement, params};
use zstd::bulk::Compressor;

use super::identity::{Marks, SkillKey};
use super::rows::{self, Version};
use crate::base::{Error, Result, hash};
use crate::skills::bundle::{LeftOut, Packed};

/// A version ready to be added. Hashing and compressing come first, since they can run in parallel.
pub struct Prepared {
    marks: Marks,
    hash: String,
    files: Vec<PreparedFile>,
    left_out: Vec<LeftOut>,
}

struct PreparedFile {
    path: String,
    hash: String,
    zstd: Vec<u8>,
    executable: bool,
    private: bool,
}

pub struct Added {
    pub key: SkillKey,
    pub version: i64,
    /// How much the content grew.
    pub bytes: u64,
}

impl Prepared {
    pub fn new(marks: Marks, packed: &Packed) -> Result<Self> {
        let mut files = Vec::new();
        for (path, file) in &packed.bundle.files {
            files.push(PreparedFile {
                path: path.clone(),
                hash: hash::sha256(&file.bytes),
                zstd: compress(&file.bytes)
                    .map_err(|error| Error::reading(&marks.dir.join(path), error))?,
                executable: file.executable,
                private: file.private,
            });
        }
        Ok(Self {
            marks,
            hash: packed.bundle.hash(),
            files,
            left_out: packed.left_out.clone(),
        })
    }
}

/// The statements that add versions, prepared once for all of a scan's.
pub struct Adder<'a> {
    db: &'a Connection,
    now: Timestamp,
    add_version: Statement<'a>,
    add_blob: Statement<'a>,
    add_file: Statement<'a>,
}

impl<'a> Adder<'a> {
    pub fn new(db: &'a Connection, now: Timestamp) -> rusqlite::Result<Self> {
        Ok(Self {
            db,
            now,
            add_version: db.prepare("INSERT INTO versions (skill, name, dir, hash, stamp, seen, partial) VALUES (?, ?, ?, ?, ?, ?, 0)")?,
            add_blob: db.prepare("INSERT INTO blobs VALUES (?1, ?2) ON CONFLICT DO UPDATE SET zstd = ?2 WHERE zstd != ?2")?,
            add_file: db.prepare("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)")?,
        })
    }

    /// `last` is the skill's newest version. If it has the same files, it is written afresh, which mends any damage.
    pub fn add(&mut self, new: &Prepared, last: Option<&Version>) -> rusqlite::Result<Added> {
        let db = self.db;
        let Marks {
            name, dir, stamp, ..
        } = &new.marks;
        let key = rows::save_skill(db, last.map(|last| last.skill), &new.marks)?;
        let version = match last.filter(|last| last.hash == new.hash) {
            Some(last) => {
                db.execute(
                    "UPDATE versions SET stamp = ?, damaged = 0, partial = 0 WHERE id = ?",
                    params![stamp, last.id],
                )?;
                db.execute("DELETE FROM left_out WHERE version = ?", [last.id])?;
                last.id
            }
            None => self.add_version.insert(params![
                key.0,
                name,
                rows::stored_path(dir),
                new.hash,
                stamp,
                self.now.as_second()
            ])?,
        };
        let mut bytes = 0;
        for file in &new.files {
            let written = self.add_blob.execute(params![file.hash, file.zstd])?;
            bytes += (written * file.zstd.len()) as u64;
            self.add_file.execute(params![
                version,
                file.path,
                file.hash,
                file.executable,
                file.private
            ])?;
        }
        for LeftOut { path, reason } in &new.left_out {
            let reason = serde_json::to_string(reason)
                .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
            db.execute(
                "INSERT OR IGNORE INTO left_out VALUES (?, ?, ?)",
                params![version, path, reason],
            )?;
        }
        Ok(Added {
            key,
            version,
            bytes,
        })
    }
}

fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    thread_local! {
        /// Making one costs as much as using it.
        static COMPRESSOR: RefCell<Option<Compressor<'static>>> = const { RefCell::new(None) };
    }
    COMPRESSOR.with_borrow_mut(|slot| match slot {
        Some(compressor) => compressor.compress(bytes),
        None => slot.insert(Compressor::new(1)?).compress(bytes),
    })
}
