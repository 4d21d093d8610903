//! Which version of a skill each failure belongs to.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::params;

use super::{Store, json, parsed, time};
use crate::base::Result;

/// A use that failed or was corrected.
pub struct Mishap {
    pub skill: String,
    pub conversation: String,
    pub at: Timestamp,
    /// Of the `SKILL.md`.
    pub version: Option<String>,
    /// It was counted in the first format, which did not note the version.
    pub predates_versions: bool,
}

/// A time in which a skill's scripts stayed the same.
pub struct Period {
    pub since: Timestamp,
    /// Their hash.
    pub scripts: String,
}

impl Store {
    fn is_first_version(&self) -> Result<bool> {
        self.0.with(|db| {
            db.query_row(
                "SELECT user_version = 1 FROM pragma_user_version",
                [],
                |row| row.get(0),
            )
        })
    }

    pub fn mishaps(&self, since: Timestamp) -> Result<Vec<Mishap>> {
        let query = if self.is_first_version()? {
            "SELECT skill, conversation, at, NULL, 1 FROM uses WHERE at >= ? AND failed"
        } else {
            "SELECT skill, conversation, at, version, is_final AND version IS NULL FROM uses
            WHERE at >= ? AND (failed OR corrected)"
        };
        self.rows(query, [since.as_second()], |row| {
            Ok(Mishap {
                skill: row.get(0)?,
                conversation: row.get(1)?,
                at: time(row, 2)?,
                version: row.get(3)?,
                predates_versions: row.get(4)?,
            })
        })
    }

    /// The oldest first.
    pub fn periods(&self, skill_file: &Path) -> Result<Vec<Period>> {
        if self.is_first_version()? {
            return Ok(Vec::new());
        }
        let query = "SELECT since, hash FROM scripts WHERE skill_file = ? ORDER BY rowid";
        self.rows(query, [skill_file.to_string_lossy()], |row| {
            Ok(Period {
                since: parsed(row)?,
                scripts: row.get(1)?,
            })
        })
    }

    pub fn add_period(&self, skill_file: &Path, period: &Period) -> Result<()> {
        self.0.with(|db| {
            let values = params![
                skill_file.to_string_lossy(),
                json(&period.since)?,
                period.scripts
            ];
            db.execute("INSERT INTO scripts VALUES (?, ?, ?)", values)
                .map(drop)
        })
    }

    /// Here or on another machine.
    pub fn used_skills(&self) -> Result<Vec<String>> {
        let query = "SELECT skill FROM uses UNION SELECT skill FROM turns";
        self.rows(query, [], |row| row.get(0))
    }
}
