//! Stores what is new in the transcripts, and keeps account of what was read.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::source::{Batch, Source, Unread};
use super::store::Store;
use crate::agents::transcript::Transcript;
use crate::base::{Error, Result};

/// Few enough that a killed run loses little work, and that the file never holds many which will be dropped.
const TURNS_PER_COMMIT: usize = 10_000;

#[derive(Default)]
pub struct Progress {
    pub events_read: usize,
    pub lines_skipped: usize,
    pub errors: Vec<Error>,
}

pub struct Collector<'a> {
    store: &'a Store,
    /// The time before which words are not kept.
    oldest: Timestamp,
    /// Of each transcript, when it was last read.
    stamps: HashMap<String, String>,
    uncommitted: usize,
    progress: Progress,
}

impl<'a> Collector<'a> {
    pub fn begin(store: &'a Store, oldest: Timestamp) -> Result<Self> {
        let stamps = store.stamps()?;
        store.begin()?;
        Ok(Self {
            store,
            oldest,
            stamps,
            uncommitted: 0,
            progress: Progress::default(),
        })
    }

    /// Fails only if the store does. A transcript that cannot be read is noted, and the others are read.
    pub fn collect(&mut self, source: &Source, transcripts: Vec<Result<Transcript>>) -> Result<()> {
        let mut unread = Vec::new();
        for transcript in transcripts {
            match transcript.and_then(|transcript| self.unread(source, transcript)) {
                Ok(found) => unread.extend(found),
                Err(error) => self.progress.errors.push(error),
            }
        }
        let mut failures = BTreeMap::new();
        source.read_all(unread, |batch| {
            self.add(source, &batch)?;
            if let Some(end) = batch.end {
                match end.cursor {
                    Ok(cursor) => self.store.save_cursor(&end.key, &end.stamp, &cursor)?,
                    Err(error) => _ = failures.insert(end.key, error),
                }
            }
            Ok(())
        })?;
        self.progress.errors.extend(failures.into_values());
        Ok(())
    }

    pub fn commit(mut self) -> Result<Progress> {
        self.store.commit(self.oldest)?;
        // A database fails in the same way for each of its sessions.
        let errors = &mut self.progress.errors;
        errors.dedup_by(|later, earlier| later.message == earlier.message);
        Ok(self.progress)
    }

    fn unread(&self, source: &Source, transcript: Transcript) -> Result<Option<Unread>> {
        let key = format!("{}/{}", source.agent, transcript.key);
        if self.stamps.get(&key) == Some(&transcript.stamp) {
            return Ok(None);
        }
        Ok(Some(Unread {
            cursor: self.store.cursor(&key)?,
            key,
            transcript,
        }))
    }

    fn add(&mut self, source: &Source, batch: &Batch) -> Result<()> {
        self.progress.events_read += batch.events_read;
        self.progress.lines_skipped += batch.lines_skipped;
        for (at, names) in &batch.listings {
            self.store.add_listing(&source.agent, *at, names)?;
        }
        self.store.count(&source.agent, &batch.turns)?;
        if source.keeps_words {
            self.store.keep_words(&batch.turns, self.oldest)?;
        }
        self.uncommitted += batch.turns.len();
        if self.uncommitted >= TURNS_PER_COMMIT {
            self.uncommitted = 0;
            self.store.commit(self.oldest)?;
            self.store.begin()?;
        }
        Ok(())
    }
}
