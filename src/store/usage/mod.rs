//! What agents really did with their skills, from transcripts that are only ever read. See `docs/usage.md`.

mod attribute;
mod collector;
mod harmless;
mod named;
mod recorder;
pub mod redact;
pub mod reply;
mod shell;
mod source;
pub mod store;
pub mod turn;
pub mod version;

use std::path::Path;

use attribute::Attributor;
use collector::Collector;
use jiff::Timestamp;
use recorder::{Recorder, Tools};
use redact::Redactor;
use source::Source;
use store::Store;

use crate::agents::Library;
use crate::agents::transcript::Event;
use crate::base::write::Lock;
use crate::base::{Error, Host, Result};
use crate::settings::Settings;

pub struct Evidence {
    pub store: Store,
    pub redactor: Redactor,
    /// The time before which words are not kept.
    pub oldest: Timestamp,
    /// How many events this run read, and how many lines it could not.
    pub events_read: usize,
    pub lines_skipped: usize,
    /// Transcripts that could not be read. The others were.
    pub errors: Vec<Error>,
}

/// The turns that these events make, with nothing stored.
pub fn turns_in(
    events: Vec<Event>,
    host: &Host,
    settings: &Settings,
    library: &Library,
    redactor: &Redactor,
) -> Vec<turn::Turn> {
    let attributor = &Attributor::new(host, settings, library, "main");
    let tools = Tools {
        attributor,
        redactor,
        conversation: "",
        now: host.now().timestamp(),
        keeps_words: true,
    };
    let mut recorder = Recorder::default();
    let mut turns = Vec::new();
    for event in events {
        turns.extend(recorder.take(event, &tools));
    }
    turns.extend(recorder.so_far());
    turns
}

/// `days` before now.
pub fn days_ago(host: &Host, days: u32) -> Timestamp {
    Timestamp::from_second(host.now().timestamp().as_second() - i64::from(days) * 86_400)
        .unwrap_or(Timestamp::MIN)
}

impl Evidence {
    /// Reads what is new in every transcript.
    pub fn collect(host: &Host, settings: &Settings, library: &Library) -> Result<Self> {
        let redactor = Redactor::new(host, settings, library)?;
        let _lock = Lock::take(&host.data_dir()?.join("collecting"))?;
        let store = Store::open(host)?;
        let oldest = days_ago(host, settings.transcripts.keep_days);
        let mut collector = Collector::begin(&store, oldest)?;
        for reader in library
            .installs
            .iter()
            .flat_map(|install| install.transcripts())
        {
            let transcripts = reader.transcripts();
            if !transcripts.is_empty() {
                let source = Source::new(reader.as_ref(), host, settings, library, &redactor);
                collector.collect(&source, transcripts)?;
            }
        }
        version::note_scripts(library, &store, host.now().timestamp())?;
        let progress = collector.commit()?;
        Ok(Self {
            store,
            redactor,
            oldest,
            events_read: progress.events_read,
            lines_skipped: progress.lines_skipped,
            errors: progress.errors,
        })
    }

    /// The turns that used this skill, or none, the newest first. They are redacted again, since more may be known
    /// to be secret than when they were stored. Their `reads` are the files that are still there.
    pub fn turns(&self, skill: Option<&str>) -> Result<Vec<turn::Turn>> {
        let mut turns = Vec::new();
        for turn in self.store.turns(skill)? {
            let mut turn = turn.map_texts(|text| self.redactor.redact(text));
            if let Some(cwd) = &turn.cwd {
                turn.reads = named::on_disk(&turn.reads, Path::new(cwd));
            }
            turns.push(turn);
        }
        Ok(turns)
    }
}
