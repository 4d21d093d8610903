//! What a reader of any agent's transcripts provides. To add an agent, implement [`Reader`] and list it in `readers`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::Result;

pub trait Reader {
    /// The agent whose transcripts these are.
    fn agent(&self) -> &str;
    /// This must be cheap, since every run calls it.
    fn transcripts(&self) -> Result<Vec<Transcript>>;
    /// Passes on the events after `from`, or all of them if the transcript has been rewritten since.
    fn read(&self, transcript: &Transcript, from: &Position, sink: &mut Sink) -> Result<Position>;
}

pub type Sink<'a> = dyn FnMut(Event) -> Result<()> + 'a;

pub struct Transcript {
    /// Unique among the agent's transcripts.
    pub key: String,
    /// One conversation may be in several transcripts, as after a migration.
    pub conversation: String,
    /// Changes whenever there is more to read.
    pub stamp: String,
}

/// How far a transcript has been read; the default is its start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Position {
    pub offset: u64,
    /// Tells whether what lies before `offset` is still what was read.
    pub check: String,
}

pub enum Event {
    Started {
        cwd: String,
    },
    Request {
        id: String,
        at: Option<Timestamp>,
        text: String,
    },
    Call {
        id: String,
        at: Option<Timestamp>,
        tool: String,
        action: Action,
    },
    Outcome {
        call: String,
        failed: bool,
        exit_code: Option<i64>,
        text: String,
    },
    Answer {
        text: String,
    },
    /// A line that is too long, or is not what it should be.
    Unreadable,
}

pub enum Action {
    Read {
        path: String,
    },
    Run {
        command: String,
        dir: Option<String>,
    },
    Other {
        input: String,
    },
}
