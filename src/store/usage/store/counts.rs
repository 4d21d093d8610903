//! The sums that `usage` shows.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::params;

use super::{Store, time};
use crate::base::Result;

/// Counted in conversations.
#[derive(Clone, Default)]
pub struct Count {
    pub uses: u32,
    pub failures: u32,
    pub corrections: u32,
    pub last_used: Option<Timestamp>,
}

pub struct RepeatedError {
    pub skill: String,
    pub line: String,
    pub conversations: u32,
}

/// What is known of one agent.
pub struct Coverage {
    pub agent: String,
    pub conversations: u32,
    pub first: Timestamp,
    pub last: Timestamp,
}

impl Store {
    /// Of one agent, or of all.
    pub fn counts(&self, agent: Option<&str>, since: Timestamp) -> Result<HashMap<String, Count>> {
        let query = "SELECT skill, count(DISTINCT conversation), count(DISTINCT iif(failed, conversation, NULL)), max(at),
            count(DISTINCT iif(corrected, conversation, NULL))
            FROM uses JOIN conversations ON id = conversation WHERE at >= ? AND agent = coalesce(?, agent) GROUP BY skill";
        self.rows(query, params![since.as_second(), agent], |row| {
            Ok((
                row.get(0)?,
                Count {
                    uses: row.get(1)?,
                    failures: row.get(2)?,
                    corrections: row.get(4)?,
                    last_used: Some(time(row, 3)?),
                },
            ))
        })
    }

    /// The commonest first.
    pub fn repeated_errors(
        &self,
        agent: Option<&str>,
        since: Timestamp,
    ) -> Result<Vec<RepeatedError>> {
        let query =
            "SELECT skill, max(line), count(DISTINCT conversation) AS times FROM errors JOIN uses USING (turn, skill)
            JOIN conversations ON id = conversation WHERE at >= ? AND agent = coalesce(?, agent)
            GROUP BY skill, kind HAVING times > 1 ORDER BY times DESC, skill, kind LIMIT 1000";
        self.rows(query, params![since.as_second(), agent], |row| {
            Ok(RepeatedError {
                skill: row.get(0)?,
                line: row.get(1)?,
                conversations: row.get(2)?,
            })
        })
    }

    pub fn coverage(&self, since: Timestamp) -> Result<Vec<Coverage>> {
        let query = "SELECT agent, count(*), max(min(first), ?1), max(last) FROM conversations WHERE last >= ?1 GROUP BY agent";
        self.rows(query, [since.as_second()], |row| {
            Ok(Coverage {
                agent: row.get(0)?,
                conversations: row.get(1)?,
                first: time(row, 2)?,
                last: time(row, 3)?,
            })
        })
    }
}
