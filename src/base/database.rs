//! Our own SQLite files: private to the user, versioned, and with errors that name them.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use super::{Error, Result, files};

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
        let connection =
            Connection::open_with_flags(path, flags).map_err(|error| failure(path, &error))?;
        let database = Self {
            path: path.to_owned(),
            connection,
        };
        let found = database.with(|db| {
            let stored = || db.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0));
            db.busy_timeout(Duration::from_secs(60))?;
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

    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| self.failure(&error))
    }

    pub fn failure(&self, cause: &dyn Display) -> Error {
        failure(&self.path, cause)
    }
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
