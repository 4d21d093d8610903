//! `evidence.sqlite`: counts for ever, the words of recent turns, and how far each transcript was read.

mod counts;
mod versions;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, Statement, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::counts::Count;
pub use self::versions::{Mishap, Period};
use super::recorder::Recorder;
use super::turn::Turn;
use crate::agents::transcript::Position;
use crate::base::database::Database;
use crate::base::{Host, Result};

const FILE: &str = "evidence.sqlite";
const VERSION: u32 = 2;
/// In `turns`, `skill` is empty for a turn that used none, and `machine` for this machine's.
const SCHEMA: &str = "
    CREATE TABLE cursors (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, open_since INTEGER, json TEXT NOT NULL);
    CREATE TABLE conversations (id TEXT PRIMARY KEY, agent TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE uses (turn TEXT, skill TEXT, conversation TEXT NOT NULL, at INTEGER NOT NULL, failed INTEGER NOT NULL, PRIMARY KEY (turn, skill)) WITHOUT ROWID;
    CREATE TABLE errors (turn TEXT, skill TEXT, kind TEXT, line TEXT NOT NULL, PRIMARY KEY (turn, skill, kind)) WITHOUT ROWID;
    CREATE TABLE turns (id TEXT, skill TEXT, machine TEXT NOT NULL, at INTEGER NOT NULL, json TEXT NOT NULL, PRIMARY KEY (id, skill))";
/// The second version's readers find more, so every transcript is read again. What the first one counted `is_final`,
/// because a skill that has been removed since would not be recognised.
const SECOND_VERSION: &str = "
    CREATE TABLE listings (agent TEXT, hash TEXT, last INTEGER NOT NULL, names TEXT NOT NULL, PRIMARY KEY (agent, hash));
    ALTER TABLE uses ADD COLUMN is_final INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE uses ADD COLUMN corrected INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE uses ADD COLUMN version TEXT;
    CREATE TABLE scripts (skill_file TEXT NOT NULL, since TEXT NOT NULL, hash TEXT NOT NULL);
    CREATE INDEX scripts_by_skill ON scripts (skill_file);
    UPDATE uses SET is_final = 1;
    DELETE FROM cursors";
const ADD_WORDS: &str = "INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, ?)";
const TURNS_PER_SKILL: i64 = 100;
const TURNS_WITHOUT_SKILL: i64 = 1000;

pub struct Store(Database);

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    pub position: Position,
    pub recorder: Recorder,
}

impl Store {
    pub fn open(host: &Host) -> Result<Self> {
        let path = host.data_dir()?.join(FILE);
        let database = Database::open(&path, &format!("{SCHEMA}; {SECOND_VERSION}"), VERSION)?;
        database.upgrade(VERSION, |db| {
            db.execute_batch(&format!("PRAGMA secure_delete = ON; {SECOND_VERSION}"))
        })?;
        // Whoever opens this file goes on to write, so the upgrade is saved at once.
        database.change(|_| Ok(()))?;
        Ok(Self(database))
    }

    /// Only for [`Self::mishaps`], [`Self::periods`] and [`Self::skills`]: the file is not made, upgraded or locked.
    pub fn existing(host: &Host) -> Result<Option<Self>> {
        let path = host.data_dir()?.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let database = Database::open(&path, &format!("{SCHEMA}; {SECOND_VERSION}"), VERSION)?;
        Ok(Some(Self(database)))
    }

    /// The stamp that each transcript had when it was last read.
    pub(super) fn stamps(&self) -> Result<HashMap<String, String>> {
        self.rows("SELECT key, stamp FROM cursors", [], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }

    pub(super) fn cursor(&self, key: &str) -> Result<Cursor> {
        let cursor = self.0.with(|db| {
            db.query_row("SELECT json FROM cursors WHERE key = ?", [key], parsed)
                .optional()
        })?;
        Ok(cursor.unwrap_or_default())
    }

    pub(super) fn begin(&self) -> Result<()> {
        // Ids are hashes, so rows land all over the file, and the usual 2 MiB of cache would not hold their pages.
        let begin = "PRAGMA secure_delete = ON; PRAGMA cache_size = -49152; BEGIN IMMEDIATE";
        self.0.with(|db| db.execute_batch(begin))
    }

    /// Drops the words that are too old or too many, and commits.
    pub(super) fn commit(&self, oldest: Timestamp) -> Result<()> {
        let prune = "DELETE FROM turns WHERE rowid IN (SELECT number FROM (
            SELECT rowid AS number, at, skill, row_number() OVER (PARTITION BY skill ORDER BY at DESC, id) AS place FROM turns)
            WHERE at < ? OR place > iif(skill = '', ?, ?))";
        // A transcript's last turn stays open, with its words, but one this old will not go on.
        let close =
            "UPDATE cursors SET open_since = NULL, json = json_remove(json, '$.recorder.open', '$.recorder.calls')
            WHERE open_since < ?";
        self.0.with(|db| {
            db.execute(close, [oldest.as_second()])?;
            db.execute(
                prune,
                [oldest.as_second(), TURNS_WITHOUT_SKILL, TURNS_PER_SKILL],
            )?;
            db.execute_batch("COMMIT")
        })
    }

    pub(super) fn save_cursor(&self, key: &str, stamp: &str, cursor: &Cursor) -> Result<()> {
        let open_since = cursor.recorder.open_since().map(Timestamp::as_second);
        self.0.with(|db| {
            let values = params![key, stamp, open_since, json(cursor)?];
            db.execute("REPLACE INTO cursors VALUES (?, ?, ?, ?)", values)
                .map(drop)
        })
    }

    /// Counting a turn again, as one that was still open, replaces it.
    pub(super) fn count(&self, agent: &str, turns: &[Turn]) -> Result<()> {
        self.0.with(|db| {
            let mut add_conversation = db.prepare(
                "INSERT INTO conversations VALUES (?1, ?2, ?3, ?3)
                ON CONFLICT DO UPDATE SET agent = ?2, first = min(first, ?3), last = max(last, ?3)",
            )?;
            let mut drop_uses = db.prepare("DELETE FROM uses WHERE turn = ? AND NOT is_final")?;
            let mut add_use = db.prepare(
                "INSERT INTO uses VALUES (?1, ?2, ?3, ?4, ?5, 0, ?6, ?7)
                ON CONFLICT DO UPDATE SET failed = ?5, corrected = ?6, version = ?7",
            )?;
            let mut drop_errors = db.prepare("DELETE FROM errors WHERE turn = ? AND skill = ?")?;
            let mut add_error = db.prepare("REPLACE INTO errors VALUES (?, ?, ?, ?)")?;
            for turn in turns {
                let at = turn.at.as_second();
                add_conversation.execute(params![turn.conversation, agent, at])?;
                drop_uses.execute([&turn.id])?;
                for used in &turn.skills {
                    add_use.execute(params![
                        turn.id,
                        used.name,
                        turn.conversation,
                        at,
                        !used.errors.is_empty(),
                        turn.correction.is_some(),
                        used.version
                    ])?;
                    drop_errors.execute([&turn.id, &used.name])?;
                    for line in &used.errors {
                        // Times, ids and counts differ between two cases of one error.
                        let kind: String = line.chars().filter(|c| !c.is_ascii_digit()).collect();
                        add_error.execute([&turn.id, &used.name, &kind, line])?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Of those turns that are not older than `oldest`.
    pub(super) fn keep_words(&self, turns: &[Turn], oldest: Timestamp) -> Result<()> {
        self.0.with(|db| {
            let mut drop_words = db.prepare("DELETE FROM turns WHERE id = ?")?;
            let mut add = db.prepare(ADD_WORDS)?;
            for turn in turns {
                drop_words.execute([&turn.id])?;
                if turn.at.as_second() >= oldest.as_second() {
                    add_words(&mut add, "", turn)?;
                }
            }
            Ok(())
        })
    }

    /// Most conversations have the same listing, which is stored once.
    pub(super) fn add_listing(&self, agent: &str, at: Timestamp, names: &[String]) -> Result<()> {
        let add = "INSERT INTO listings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET last = ?3 WHERE last < ?3";
        self.0.with(|db| {
            let names = json(&names)?;
            let hash = crate::base::hash::md5(names.as_bytes());
            db.execute(add, params![agent, hash, at.as_second(), names])
                .map(drop)
        })
    }

    /// Every name that the agent's model was told of. `None` if no listing was recorded.
    pub fn listed(&self, agent: &str, since: Timestamp) -> Result<Option<HashSet<String>>> {
        // A conversation may go on long after its listing was sent.
        let query = "SELECT names FROM listings WHERE agent = ?1
            AND last >= min(?2, (SELECT min(first) FROM conversations WHERE agent = ?1 AND last >= ?2))";
        let listings: Vec<Vec<String>> =
            self.rows(query, params![agent, since.as_second()], parsed)?;
        Ok((!listings.is_empty()).then(|| listings.into_iter().flatten().collect()))
    }

    /// Replaces all that is known from other machines.
    pub fn replace_shared(&self, machine: &str, turns: &[Turn], oldest: Timestamp) -> Result<()> {
        self.begin()?;
        self.0.with(|db| {
            db.execute("DELETE FROM turns WHERE machine = ?", [machine])?;
            let mut add = db.prepare(ADD_WORDS)?;
            turns
                .iter()
                .try_for_each(|turn| add_words(&mut add, machine, &turn.clone().without_paths()))
        })?;
        self.commit(oldest)
    }

    /// The skills that have turns, here or on another machine.
    pub fn skills(&self) -> Result<Vec<String>> {
        self.rows(
            "SELECT DISTINCT skill FROM turns WHERE skill != '' ORDER BY skill",
            [],
            |row| row.get(0),
        )
    }

    /// The turns that used this skill, or none; the newest first.
    pub(super) fn turns(&self, skill: Option<&str>) -> Result<Vec<Turn>> {
        let query = "SELECT json FROM turns WHERE skill = ? ORDER BY id";
        let mut turns: Vec<Turn> = self.rows(query, [skill.unwrap_or_default()], parsed)?;
        // The column has only whole seconds.
        turns.sort_by_key(|turn| std::cmp::Reverse(turn.at));
        Ok(turns)
    }

    /// This machine's newest turns, for other machines.
    pub fn own_turns(&self, most: u32) -> Result<Vec<Turn>> {
        let query =
            "SELECT json FROM turns WHERE machine = '' GROUP BY id ORDER BY at DESC, id LIMIT ?";
        self.rows(query, [most], |row| parsed(row).map(Turn::without_paths))
    }

    fn rows<T, C: FromIterator<T>>(
        &self,
        query: &str,
        values: impl rusqlite::Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<C> {
        self.0
            .with(|db| db.prepare(query)?.query_map(values, read)?.collect())
    }
}

/// Talk without tools teaches no skill anything, so its words are not kept.
fn add_words(add: &mut Statement, machine: &str, turn: &Turn) -> rusqlite::Result<()> {
    let without = (turn.skills.is_empty() && !turn.steps.is_empty()).then_some("");
    for skill in turn
        .skills
        .iter()
        .map(|used| used.name.as_str())
        .chain(without)
    {
        add.execute(params![
            turn.id,
            skill,
            machine,
            turn.at.as_second(),
            json(turn)?
        ])?;
    }
    Ok(())
}

fn json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn parsed<T: DeserializeOwned>(row: &Row) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(0)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
    })
}

fn time(row: &Row, column: usize) -> rusqlite::Result<Timestamp> {
    let second = row.get(column)?;
    Timestamp::from_second(second)
        .map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, second))
}
