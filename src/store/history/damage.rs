//! Finds damaged content while the skill may still be there to mend it from.

use rusqlite::{Connection, Result};

use super::rows;
use crate::base::{hash, limits};

/// What one scan checks. It starts anywhere, so that in time a larger history is checked whole.
const CHECKED_BYTES: u64 = 4 * limits::MIB;

/// Marks the versions that turn out to be damaged, and returns the ids of those not known to be before.
pub fn find(db: &Connection) -> Result<Vec<i64>> {
    let start = db.query_row("SELECT lower(hex(randomblob(2)))", [], |row| {
        row.get::<_, String>(0)
    })?;
    let mut query = db.prepare(
        "SELECT hash, zstd FROM blobs WHERE hash >= ?1 UNION ALL SELECT hash, zstd FROM blobs WHERE hash < ?1",
    )?;
    let mut blobs = query.query([start])?;
    let mut checked = 0;
    let mut damaged = Vec::new();
    while checked < CHECKED_BYTES
        && let Some(blob) = blobs.next()?
    {
        let wanted: String = blob.get(0)?;
        let content = rows::content(blob.get_ref(1)?);
        checked += content.as_ref().map_or(0, Vec::len) as u64;
        if content.is_none_or(|bytes| hash::sha256(&bytes) != wanted) {
            damaged.push(wanted);
        }
    }
    drop(blobs);
    // With the content gone, one query finds both what was damaged and what was lost.
    for blob in damaged {
        db.execute("DELETE FROM blobs WHERE hash = ?", [blob])?;
    }
    let mut mark = db.prepare(
        "UPDATE versions SET damaged = 1 WHERE NOT damaged
            AND id IN (SELECT version FROM files WHERE blob NOT IN (SELECT hash FROM blobs)) RETURNING id",
    )?;
    let marked = mark.query_map([], |row| row.get(0))?;
    marked.collect()
}
