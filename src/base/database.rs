//! Our own SQLite files: private to the user, versioned, and with errors that name them.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::{Error, Result, files};

/// How long another run's lock is waited for.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Database {
    path: PathBuf,
    connection: Connection,
}

impl Database {
    /// A new file gets `schema` and `version`. One of a later version is refused.
    pub fn open(path: &Path, schema: &str, version: u32) -> Result<Self> {
        if !path.exists() {
            create_private(path).map_err(|error| Error::writing(path, error))?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection =
            Connection::open_with_flags(path, flags).map_err(|error| failure(path, &error))?;
        // SQLite does not wait for a lock on behalf of a transaction that began by reading.
        connection.set_transaction_behavior(TransactionBehavior::Immediate);
        let database = Self {
            path: path.to_owned(),
            connection,
        };
        let found = database.with(|db| {
            let stored = || stored_version(db);
            db.busy_timeout(PATIENCE)?;
            db.execute_batch("PRAGMA foreign_keys = ON")?;
            if stored()? == 0 {
                db.execute_batch("PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE")?;
                // Another run may have got there first.
                if stored()? == 0 {
                    db.execute_batch(&format!("{schema}; PRAGMA user_version = {version}"))?;
                }
                db.execute_batch("COMMIT")?;
            }
            stored()
        })?;
        if found > version {
            Err(Error::newer_format(path, found.into(), version.into()))
        } else {
            Ok(database)
        }
    }

    /// Brings an older file up to `version`. That is saved with the first [`Self::change`], so a run that only reads leaves the file as it was.
    pub fn upgrade(
        &self,
        version: u32,
        work: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<()> {
        self.with(|db| {
            if stored_version(db)? == version {
                return Ok(());
            }
            db.execute_batch("BEGIN IMMEDIATE")?;
            // Another run may have got there first.
            if stored_version(db)? == version {
                return db.execute_batch("COMMIT");
            }
            work(db)?;
            db.pragma_update(None, "user_version", version)
        })
    }

    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => busy(&self.path),
            _ => self.failure(&error),
        })
    }

    /// Does all of `work` or none of it, with no other run writing meanwhile.
    pub fn change<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.with(|db| {
            if !db.is_autocommit() {
                db.execute_batch("COMMIT")?;
            }
            let transaction = db.unchecked_transaction()?;
            let outcome = work(db)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }

    pub fn failure(&self, cause: &dyn Display) -> Error {
        failure(&self.path, cause)
    }
}

fn stored_version(db: &Connection) -> rusqlite::Result<u32> {
    db.query_row("PRAGMA user_version", [], |row| row.get(0))
}

fn busy(path: &Path) -> Error {
    let path = path.display();
    let seconds = PATIENCE.as_secs();
    Error::incomplete(text!(
        "another program has kept {path} locked for {seconds} seconds. Run again when it has finished.",
        "{path} 已被另一个程序锁定 {seconds} 秒。请等它结束后重试。"
    ))
}

fn create_private(path: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(files::parent(path))?;
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
}

fn failure(path: &Path, cause: &dyn Display) -> Error {
    let path = path.display();
    Error::incomplete(text!(
        "cannot use {path}: {cause}. Check its permissions and the free space; if it is damaged, move it away to start a new one.",
        "无法使用 {path}：{cause}。请检查权限和剩余空间；若文件已损坏，把它移走即可重新开始。"
    ))
}
