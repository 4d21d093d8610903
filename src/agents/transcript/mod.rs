//! What a reader of any agent's transcripts provides. For JSONL files, [`files::Files`] needs only a parser of one line.

pub mod effort;
pub mod files;
pub mod lines;
pub mod parts;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::Result;

/// Several threads may each read a transcript at once.
pub trait Reader: Sync {
    fn owner(&self) -> &Owner;
    /// With an error for each place that cannot be read. This must be cheap, since every run calls it.
    fn transcripts(&self) -> Vec<Result<Transcript>>;
    /// Passes on the events after `from`, or all of them if the transcript has been rewritten since.
    fn read(&self, transcript: &Transcript, from: &Position, sink: &mut Sink) -> Result<Position>;
}

/// The agent whose transcripts these are.
#[derive(Clone)]
pub struct Owner {
    pub product: &'static str,
    pub agent: String,
    /// Whether excerpts are kept even where `[scan] agents` does not name the product.
    pub keeps_words: bool,
}

impl Owner {
    /// The one agent of a product, whose conversations are only counted until the operator asks for more.
    pub fn sole(product: &'static str) -> Self {
        Self {
            product,
            agent: product.to_owned(),
            keeps_words: false,
        }
    }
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
        /// Where the agent records it with each request, and not at the start.
        cwd: Option<String>,
        /// The agent leaves no other record of a skill that the text calls by `/command` or `$name`.
        may_call_skills: bool,
    },
    /// The names of the skills that the model was told of.
    Listed {
        at: Option<Timestamp>,
        names: Vec<String>,
    },
    /// The agent gave the model a skill's text.
    Loaded {
        id: String,
        at: Option<Timestamp>,
        skill: Reference,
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
    /// The person did not allow the call.
    Declined {
        call: String,
    },
    Answer {
        text: String,
    },
    /// A line that is too long, or is not what it should be.
    Unreadable,
}

pub enum Reference {
    /// As the agent calls it.
    Name(String),
    /// Of its `SKILL.md`.
    Path(String),
}

pub enum Action {
    /// Asks for a skill by the name that the agent calls it.
    Load {
        name: String,
    },
    Read {
        path: String,
    },
    Run {
        command: String,
        dir: Option<String>,
    },
    Other {
        input: String,
        /// The file that it makes or replaces whole.
        writes: Option<String>,
    },
}
