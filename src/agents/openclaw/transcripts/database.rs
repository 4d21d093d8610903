//! `openclaw-agent.sqlite`, which a gateway may be writing to.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, params};
use zstd::zstd_safe::{DCtx, ResetDirective};

use super::events;
use crate::agents::transcript::{Event, Owner, Position, Reader, Sink, Transcript, lines};
use crate::base::files::{self, Stamp};
use crate::base::{Error, Result, limits, paths};

// The tables in which a session's events can be.
const LIVE: &str = "transcript_events";
const ARCHIVED: &str = "session_transcript_archives";
const COLD: &str = "session_transcript_cold_archives";

pub struct Sessions {
    owner: Owner,
    path: PathBuf,
    cold_dir: PathBuf,
    /// Connections that no thread is using.
    idle: Mutex<Vec<Opened>>,
}

struct Opened {
    db: Connection,
    /// The file's stamp, where it is read without locks.
    at_rest: Option<Stamp>,
}

impl Sessions {
    pub fn new(owner: Owner, path: PathBuf, cold_dir: PathBuf) -> Self {
        Self {
            owner,
            path,
            cold_dir,
            idle: Mutex::default(),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Opened>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let failed = |error| Error::reading(&self.path, error);
        let idle = self.idle().pop();
        let opened = idle.map_or_else(|| open(&self.path), Ok).map_err(failed)?;
        let value = work(&opened.db).map_err(failed)?;
        let at_rest = opened.at_rest;
        self.idle().push(opened);
        match at_rest {
            Some(before) if Some(before) != stamp(&self.path) => {
                let path = self.path.display();
                Err(Error::incomplete(text!(
                    "OpenClaw began to write {path} while it was being read. Run again to read the rest.",
                    "读取期间 OpenClaw 开始写入 {path}。请再运行一次以读取其余内容。"
                )))
            }
            _ => Ok(value),
        }
    }

    fn read_live(&self, session: &str, from: &Position, sink: &mut Sink) -> Result<Position> {
        let mut position = from.clone();
        let mut passed = Ok(());
        self.with(|db| {
            let before = "SELECT CAST(created_at AS TEXT) FROM transcript_events WHERE session_id = ? AND seq = ? - 1";
            let check: Option<String> =
                db.query_row(before, params![session, from.offset as i64], |row| row.get(0)).optional()?;
            let start = if check.as_ref() == Some(&from.check) { from.offset as i64 } else { 0 };
            // The first releases with a database did not compress.
            let zstd = if db.column_exists(None::<&str>, LIVE, "event_zstd")? { "event_zstd" } else { "NULL" };
            let most = limits::TRANSCRIPT_LINE_BYTES;
            let mut query = db.prepare(&format!(
                "SELECT seq, CAST(created_at AS TEXT), iif(octet_length(event_json) > {most}, NULL, event_json), {zstd}
                 FROM transcript_events WHERE session_id = ? AND seq >= ? ORDER BY seq"
            ))?;
            let mut rows = query.query(params![session, start])?;
            let mut unpacker = DCtx::create();
            while let (Some(row), Ok(())) = (rows.next()?, &passed) {
                position = Position { offset: row.get::<_, i64>(0)?.unsigned_abs() + 1, check: row.get(1)? };
                passed = events_in(row, &mut unpacker).unwrap_or(vec![Event::Unreadable]).into_iter().try_for_each(&mut *sink);
            }
            Ok(())
        })?;
        passed.map(|()| position)
    }

    fn read_archive(&self, table: &str, name: &str, sink: &mut Sink) -> Result<()> {
        let query = format!("SELECT archive_blob FROM {table} WHERE archive_name = ?");
        match self
            .with(|db| db.query_row(&query, [name], |row| row.get::<_, Option<Vec<u8>>>(0)))?
        {
            Some(blob) => lines::read_archive(
                &self.path,
                blob.as_slice(),
                !blob.trim_ascii_start().starts_with(b"{") && !blob.is_empty(),
                &events::FORMAT,
                sink,
            ),
            None => {
                let path = self.cold_dir.join(files::file_name(Path::new(name)));
                lines::read_archive(
                    &path,
                    File::open(&path).map_err(|error| Error::reading(&path, error))?,
                    true,
                    &events::FORMAT,
                    sink,
                )
            }
        }
    }

    fn list(&self) -> Result<Vec<Transcript>> {
        if !self.path.is_file() {
            return Ok(Vec::new());
        }
        let archives = |table| {
            (
                table,
                format!("SELECT archive_name, session_id, archive_sha256 FROM {table}"),
            )
        };
        let live = format!(
            "SELECT session_id, session_id, seq || ' ' || created_at FROM {LIVE} JOIN
             (SELECT session_id, max(seq) AS seq FROM {LIVE} GROUP BY session_id) USING (session_id, seq)"
        );
        self.with(|db| {
            let mut transcripts = Vec::new();
            for (table, query) in [archives(ARCHIVED), archives(COLD), (LIVE, live)] {
                if db.table_exists(None::<&str>, table)? {
                    let transcript = |row: &Row| {
                        Ok(Transcript {
                            key: format!("{table}/{}", row.get::<_, String>(0)?),
                            conversation: row.get(1)?,
                            stamp: row.get(2)?,
                        })
                    };
                    transcripts.extend(
                        db.prepare(&query)?
                            .query_map([], transcript)?
                            .collect::<rusqlite::Result<Vec<_>>>()?,
                    );
                }
            }
            Ok(transcripts)
        })
    }
}

impl Reader for Sessions {
    fn owner(&self) -> &Owner {
        &self.owner
    }

    fn transcripts(&self) -> Vec<Result<Transcript>> {
        match self.list() {
            Ok(transcripts) => transcripts.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    }

    fn read(&self, transcript: &Transcript, from: &Position, sink: &mut Sink) -> Result<Position> {
        match transcript.key.split_once('/') {
            Some((table @ (ARCHIVED | COLD), name)) => self
                .read_archive(table, name, sink)
                .map(|()| Position::default()),
            _ => self.read_live(&transcript.conversation, from, sink),
        }
    }
}

fn events_in(row: &Row, unpacker: &mut DCtx<'static>) -> Option<Vec<Event>> {
    if let Ok(json) = row.get_ref(2).ok()?.as_bytes() {
        return events::parse(json);
    }
    let mut json = Vec::new();
    let packed = row.get_ref(3).ok()?.as_bytes().ok()?;
    // The last row may have left it in the middle of a frame.
    unpacker.reset(ResetDirective::SessionOnly).ok()?;
    zstd::Decoder::with_context(packed, unpacker)
        .take(limits::TRANSCRIPT_LINE_BYTES)
        .read_to_end(&mut json)
        .ok()?;
    events::parse(&json)
}

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|metadata| Stamp::of(&metadata))
}

/// Even a read-only connection makes `-wal` and `-shm` files, so a database that has none is read as immutable.
fn open(path: &Path) -> rusqlite::Result<Opened> {
    let real = paths::real(path);
    let at_rest = stamp(path).filter(|_| {
        !real
            .with_file_name(files::file_name(&real) + "-wal")
            .exists()
    });
    let name = percent_encode(real.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let mode = if at_rest.is_some() {
        "immutable=1"
    } else {
        "mode=ro"
    };
    let db = Connection::open_with_flags(
        format!("file:{name}?{mode}"),
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )?;
    db.busy_timeout(Duration::from_secs(30))?;
    Ok(Opened { db, at_rest })
}
