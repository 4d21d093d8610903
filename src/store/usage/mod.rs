//! What agents really did with their skills, from transcripts that are only ever read. See `docs/usage.md`.

mod attribute;
mod harmless;
mod named;
mod recorder;
pub mod redact;
pub mod reply;
mod shell;
pub mod store;
pub mod turn;
pub mod version;

use std::path::Path;

use attribute::Attributor;
use jiff::Timestamp;
use recorder::{Recorder, Tools};
use redact::Redactor;
use store::{Cursor, Store};

use crate::agents::Library;
use crate::agents::transcript::{Event, Owner, Reader, Transcript};
use crate::base::hash::Fingerprint;
use crate::base::write::Lock;
use crate::base::{Error, Host, Result};
use crate::settings::Settings;

/// Few enough that a killed run loses little work, and that the file never holds many which will be dropped.
const TURNS_PER_COMMIT: usize = 5000;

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
    uncommitted: usize,
}

/// A reader, with what is needed to make turns of its events.
struct Source<'a> {
    reader: Box<dyn Reader>,
    /// As the library calls it.
    agent: String,
    attributor: Attributor<'a>,
    keeps_words: bool,
}

impl<'a> Source<'a> {
    fn new(
        reader: Box<dyn Reader>,
        host: &'a Host,
        settings: &'a Settings,
        library: &'a Library,
    ) -> Self {
        let owner = reader.owner();
        let agent = agent_id(owner, library);
        Self {
            attributor: Attributor::new(host, settings, library, &agent),
            keeps_words: owner.keeps_words
                || settings.scan.agents.iter().any(|id| id == owner.product),
            agent,
            reader,
        }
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
        let mut evidence = Self {
            store: Store::open(host)?,
            redactor,
            oldest: days_ago(host, settings.transcripts.keep_days),
            events_read: 0,
            lines_skipped: 0,
            errors: Vec::new(),
            uncommitted: 0,
        };
        let stamps = evidence.store.stamps()?;
        evidence.store.begin()?;
        for reader in library
            .installs
            .iter()
            .flat_map(|install| install.transcripts())
        {
            let transcripts = reader.transcripts();
            if transcripts.is_empty() {
                continue;
            }
            let source = Source::new(reader, host, settings, library);
            for transcript in transcripts {
                let read = transcript.and_then(|transcript| {
                    let key = format!("{}/{}", source.agent, transcript.key);
                    if stamps.get(&key) == Some(&transcript.stamp) {
                        return Ok(());
                    }
                    evidence.read(&source, &transcript, &key, host.now().timestamp())
                });
                evidence.errors.extend(read.err());
            }
        }
        // A database fails in the same way for each of its sessions.
        evidence
            .errors
            .dedup_by(|later, earlier| later.message == earlier.message);
        version::note_scripts(library, &evidence.store, host.now().timestamp())?;
        evidence.store.commit(evidence.oldest)?;
        Ok(evidence)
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

    fn read(
        &mut self,
        source: &Source,
        transcript: &Transcript,
        key: &str,
        now: Timestamp,
    ) -> Result<()> {
        let store = &self.store;
        let Source { reader, agent, .. } = source;
        let conversation =
            Fingerprint::of([&reader.owner().agent, &transcript.conversation]).short();
        let tools = Tools {
            attributor: &source.attributor,
            keeps_words: source.keeps_words,
            redactor: &self.redactor,
            conversation: &conversation,
            now,
        };
        let Cursor {
            position,
            mut recorder,
        }: Cursor = store.cursor(key)?;
        let mut keep = |turn: &turn::Turn| {
            store.count(agent, turn)?;
            if source.keeps_words {
                store.keep_words(turn)?;
            }
            self.uncommitted = (self.uncommitted + 1) % TURNS_PER_COMMIT;
            if self.uncommitted == 0 {
                store.commit(self.oldest).and_then(|()| store.begin())
            } else {
                Ok(())
            }
        };
        let position = reader.read(transcript, &position, &mut |event| {
            match event {
                Event::Unreadable => self.lines_skipped += 1,
                _ => self.events_read += 1,
            }
            if let Event::Listed { at, names } = &event {
                store.add_listing(agent, at.unwrap_or(now), names)?;
            }
            recorder.take(event, &tools).iter().try_for_each(&mut keep)
        })?;
        let last = recorder.so_far();
        last.iter().try_for_each(keep)?;
        store.save_cursor(
            key,
            &transcript.stamp,
            last.map(|turn| turn.at),
            &Cursor { position, recorder },
        )
    }
}
