//! The history's database. SQLite makes each scan's additions all or nothing, in one file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, params};
use zstd::bulk::Compressor;

use crate::base::database::Database;
use crate::base::{Result, hash, limits};
use crate::settings::scan::History as Retention;
use crate::skills::bundle::{Bundle, File};

const VERSION: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE blobs (hash TEXT PRIMARY KEY, zstd BLOB NOT NULL);
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, dir TEXT NOT NULL, hash TEXT NOT NULL, stamp TEXT NOT NULL, seen INTEGER NOT NULL);
    CREATE INDEX versions_by_dir ON versions (dir, id);
    CREATE TABLE files (
        version INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE, path TEXT NOT NULL, blob TEXT NOT NULL,
        executable INTEGER NOT NULL, PRIMARY KEY (version, path)) WITHOUT ROWID";
/// The versions that a newer one in the same folder has replaced.
const REPLACED: &str = "id NOT IN (SELECT max(id) FROM versions GROUP BY dir)";

pub struct Store(Database);

#[derive(Clone)]
pub struct Version {
    id: i64,
    pub name: String,
    pub dir: PathBuf,
    /// Its bundle's.
    pub hash: String,
    /// What the registry knows it by.
    pub stamp: String,
    pub seen: Timestamp,
}

/// A version ready to be added. Hashing and compressing come first, since they can run in parallel.
pub struct Prepared {
    name: String,
    dir: String,
    hash: String,
    stamp: String,
    /// Path, hash, compressed content and executable bit.
    files: Vec<(String, String, Vec<u8>, bool)>,
}

impl Prepared {
    pub fn new(name: &str, dir: &Path, stamp: String, bundle: &Bundle) -> Option<Self> {
        let file = |(path, file): (&String, &File)| {
            Some((
                path.clone(),
                hash::sha256(&file.bytes),
                compress(&file.bytes)?,
                file.executable,
            ))
        };
        let files = bundle.files.iter().map(file).collect::<Option<_>>()?;
        Some(Self {
            name: name.to_owned(),
            dir: dir.to_str()?.to_owned(),
            hash: bundle.hash(),
            stamp,
            files,
        })
    }
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        Database::open(path, SCHEMA, VERSION).map(Self)
    }

    /// Every version, the oldest first.
    pub fn versions(&self) -> Result<Vec<Version>> {
        self.0.with(|db| {
            let mut query =
                db.prepare("SELECT id, name, dir, hash, stamp, seen FROM versions ORDER BY id")?;
            let versions = query.query_map([], |row| {
                let dir = row.get::<_, String>(2)?.into();
                let seen = Timestamp::from_second(row.get(5)?).unwrap_or_default();
                Ok(Version {
                    id: row.get(0)?,
                    name: row.get(1)?,
                    dir,
                    hash: row.get(3)?,
                    stamp: row.get(4)?,
                    seen,
                })
            })?;
            versions.collect()
        })
    }

    pub fn bundle(&self, version: &Version) -> Result<Bundle> {
        let files = self.0.with(|db| {
            let mut query =
                db.prepare("SELECT path, zstd, executable FROM files JOIN blobs ON blob = hash WHERE version = ?")?;
            let files = query.query_map([version.id], |row| {
                let bytes = zstd::bulk::decompress(&row.get::<_, Vec<u8>>(1)?, limits::BUNDLE_FILE_BYTES as usize)
                    .unwrap_or_default();
                Ok((row.get(0)?, File { bytes, executable: row.get(2)?, private: false }))
            })?;
            files.collect()
        })?;
        Some(Bundle { files })
            .filter(|bundle| bundle.hash() == version.hash)
            .ok_or_else(|| self.0.failure(&"a version does not match its hash"))
    }

    /// Adds versions in one transaction, until the content takes `most_bytes`. Returns whether all fitted.
    pub fn add(
        &self,
        versions: impl Iterator<Item = Prepared>,
        now: Timestamp,
        most_bytes: u64,
    ) -> Result<bool> {
        self.0.with(|db| {
            let transaction = db.unchecked_transaction()?;
            let mut size = size(db)?;
            let mut fitted = true;
            let mut add_version = db.prepare(
                "INSERT INTO versions (name, dir, hash, stamp, seen) VALUES (?, ?, ?, ?, ?)",
            )?;
            let mut add_blob = db.prepare("INSERT OR IGNORE INTO blobs VALUES (?, ?)")?;
            let mut add_file = db.prepare("INSERT INTO files VALUES (?, ?, ?, ?)")?;
            for version in versions {
                if size >= most_bytes {
                    fitted = false;
                    break;
                }
                let id = add_version.insert(params![
                    version.name,
                    version.dir,
                    version.hash,
                    version.stamp,
                    now.as_second()
                ])?;
                for (path, hash, zstd, executable) in &version.files {
                    size += (add_blob.execute(params![hash, zstd])? * zstd.len()) as u64;
                    add_file.execute(params![id, path, hash, executable])?;
                }
            }
            transaction.commit().map(|()| fitted)
        })
    }

    /// Applies the retention, leaving a tenth of the cap free. The last version of a skill that exists always stays.
    pub fn prune(&self, retention: &Retention, now: Timestamp) -> Result<()> {
        let cutoff = now.as_second() - i64::from(retention.keep_days) * 86_400;
        let sweep = "DELETE FROM blobs WHERE hash NOT IN (SELECT blob FROM files)";
        let versions = self.versions()?;
        let last: HashMap<&Path, &Version> = versions
            .iter()
            .map(|version| (version.dir.as_path(), version))
            .collect();
        self.0.with(|db| {
            let transaction = db.unchecked_transaction()?;
            let aged = "DELETE FROM versions WHERE id IN (SELECT id FROM (
                SELECT id, lead(seen) OVER (PARTITION BY dir ORDER BY id) AS replaced,
                       row_number() OVER (PARTITION BY dir ORDER BY id DESC) AS place FROM versions) WHERE replaced < ? OR place > ?)";
            if versions.len() > last.len() && db.execute(aged, params![cutoff, retention.keep_versions.max(1)])? > 0 {
                db.execute(sweep, [])?;
            }
            let too_large = || size(db).map(|size| size > u64::from(retention.max_mib) * limits::MIB / 10 * 9);
            while too_large()? && db.execute(&format!("DELETE FROM versions WHERE id IN (SELECT id FROM versions WHERE {REPLACED} ORDER BY id LIMIT 1 + ?)"), [versions.len() as i64 / 50])? > 0 {
                db.execute(sweep, [])?;
            }
            if too_large()? {
                last.values().filter(|version| !version.dir.exists()).try_for_each(|version| db.execute("DELETE FROM versions WHERE id = ?", [version.id]).map(drop))?;
                db.execute(sweep, [])?;
            }
            transaction.commit()
        })
    }
}

fn compress(bytes: &[u8]) -> Option<Vec<u8>> {
    thread_local! {
        /// Making one costs as much as using it.
        static COMPRESSOR: RefCell<Option<Compressor<'static>>> = RefCell::new(Compressor::new(1).ok());
    }
    COMPRESSOR.with_borrow_mut(|compressor| compressor.as_mut()?.compress(bytes).ok())
}

/// The pages in use, which SQLite knows without reading them.
fn size(db: &Connection) -> rusqlite::Result<u64> {
    let query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    db.query_row(query, [], |row| row.get::<_, i64>(0))
        .map(i64::unsigned_abs)
}
