//! Turns an agent's transcripts into batches of turns, on every core, for one thread to store.

use std::collections::BTreeMap;
use std::sync::mpsc::{SyncSender, sync_channel};

use jiff::Timestamp;
use rayon::prelude::*;

use super::attribute::Attributor;
use super::recorder::Tools;
use super::redact::Redactor;
use super::store::Cursor;
use super::turn::Turn;
use crate::agents::Library;
use crate::agents::transcript::{Event, Owner, Reader, Transcript};
use crate::base::hash::Fingerprint;
use crate::base::{Error, Host, Result, Text};
use crate::settings::Settings;

/// Together these bound the memory of turns that wait to be stored.
const TURNS_PER_BATCH: usize = 64;
const WAITING_BATCHES: usize = 16;

/// A reader, with what is needed to make turns of its events.
pub struct Source<'a> {
    reader: &'a dyn Reader,
    /// As the library calls it.
    pub agent: String,
    pub keeps_words: bool,
    attributor: Attributor<'a>,
    redactor: &'a Redactor,
    now: Timestamp,
}

/// A transcript that has more to read.
pub struct Unread {
    /// Unique among all agents' transcripts.
    pub key: String,
    pub transcript: Transcript,
    pub cursor: Cursor,
}

/// What a stretch of one transcript held.
#[derive(Default)]
pub struct Batch {
    pub turns: Vec<Turn>,
    /// The names of the skills that the model was told of, and when.
    pub listings: Vec<(Timestamp, Vec<String>)>,
    pub events_read: usize,
    pub lines_skipped: usize,
    /// Only a transcript's last batch has one.
    pub end: Option<End>,
}

pub struct End {
    pub key: String,
    pub stamp: String,
    /// Where the next run goes on, or why the transcript could not be read to its end.
    pub cursor: Result<Cursor>,
}

impl<'a> Source<'a> {
    pub fn new(
        reader: &'a dyn Reader,
        host: &'a Host,
        settings: &'a Settings,
        library: &'a Library,
        redactor: &'a Redactor,
    ) -> Self {
        let owner = reader.owner();
        let agent = agent_id(owner, library);
        Self {
            attributor: Attributor::new(host, settings, library, &agent),
            keeps_words: owner.keeps_words
                || settings.scan.agents.iter().any(|id| id == owner.product),
            agent,
            reader,
            redactor,
            now: host.now().timestamp(),
        }
    }

    /// Hands each batch to `store` on this thread, which must not be one of rayon's. Only a conversation's own
    /// batches come in order, so that of two copies of a turn the same one always wins.
    pub fn read_all(
        &self,
        unread: Vec<Unread>,
        store: impl FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let mut conversations: BTreeMap<String, Vec<Unread>> = BTreeMap::new();
        for one in unread {
            let conversation = one.transcript.conversation.clone();
            conversations.entry(conversation).or_default().push(one);
        }
        let (sender, receiver) = sync_channel(WAITING_BATCHES);
        rayon::in_place_scope(|scope| {
            scope.spawn(move |_| {
                // This fails only once `store` has, whose error is the one to report.
                let _ = conversations
                    .into_values()
                    .par_bridge()
                    .flat_map_iter(|transcripts| transcripts)
                    .try_for_each(|unread| self.read(unread, &sender));
            });
            receiver.into_iter().try_for_each(store)
        })
    }

    fn read(&self, unread: Unread, sender: &SyncSender<Batch>) -> Result<()> {
        let Unread {
            key,
            transcript,
            cursor: Cursor {
                position,
                mut recorder,
            },
        } = unread;
        let conversation =
            Fingerprint::of([&self.reader.owner().agent, &transcript.conversation]).short();
        let tools = Tools {
            attributor: &self.attributor,
            keeps_words: self.keeps_words,
            redactor: self.redactor,
            conversation: &conversation,
            now: self.now,
        };
        let send = |batch| {
            let sent = sender.send(batch);
            sent.map_err(|error| Error::incomplete(Text::same(error.to_string())))
        };
        let mut batch = Batch::default();
        let position = self.reader.read(&transcript, &position, &mut |event| {
            match event {
                Event::Unreadable => batch.lines_skipped += 1,
                _ => batch.events_read += 1,
            }
            match event {
                Event::Listed { at, names } => batch.listings.push((at.unwrap_or(self.now), names)),
                _ => batch.turns.extend(recorder.take(event, &tools)),
            }
            if batch.turns.len() + batch.listings.len() >= TURNS_PER_BATCH {
                send(std::mem::take(&mut batch))?;
            }
            Ok(())
        });
        if position.is_ok() {
            batch.turns.extend(recorder.so_far());
        }
        batch.end = Some(End {
            key,
            stamp: transcript.stamp,
            cursor: position.map(|position| Cursor { position, recorder }),
        });
        send(batch)
    }
}

/// One product's agent may be named after another product, and their counts must stay apart.
fn agent_id(owner: &Owner, library: &Library) -> String {
    let is_taken = library
        .agents
        .iter()
        .any(|agent| agent.id == owner.agent && agent.product != owner.product);
    if is_taken {
        format!("other:{}", owner.agent)
    } else {
        owner.agent.clone()
    }
}
