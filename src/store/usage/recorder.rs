//! Folds a transcript's events into turns. Its state is stored, so that the next run goes on in mid-turn.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::attribute::{Attributor, Touch};
use super::redact::Redactor;
use super::turn::{Step, Turn, Use, version_of};
use crate::agents::transcript::{Action, Event};
use crate::base::hash::Fingerprint;
use crate::text::{escape, words};

const REQUEST_BYTES: usize = 2000;
const TEXT_BYTES: usize = 600;
/// Of one turn; the same bounds its skills and each one's errors.
const MOST_STEPS: usize = 40;

pub struct Tools<'a> {
    pub attributor: &'a Attributor<'a>,
    pub redactor: &'a Redactor,
    pub conversation: &'a str,
    /// For events that carry no time.
    pub now: Timestamp,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recorder {
    cwd: String,
    open: Option<Turn>,
    /// Calls that wait for their results.
    calls: Vec<Call>,
}

#[derive(Serialize, Deserialize)]
struct Call {
    id: String,
    tool: String,
    input: String,
    uses: Vec<Use>,
    is_read: bool,
    is_of_skill_file: bool,
}

impl Recorder {
    /// Returns the turn that this event ends.
    pub fn take(&mut self, event: Event, tools: &Tools) -> Option<Turn> {
        let Tools {
            attributor,
            redactor,
            ..
        } = tools;
        match event {
            Event::Started { cwd } => {
                return std::mem::replace(
                    self,
                    Self {
                        cwd,
                        ..Self::default()
                    },
                )
                .so_far();
            }
            Event::Request { id, at, text } => {
                let ended = self.so_far();
                let mut turn = begin(tools, &id, at, redactor.excerpt(&text, REQUEST_BYTES));
                for touch in attributor.named_in(&text, turn.at) {
                    note(&mut turn, used(touch, redactor));
                }
                (self.open, self.calls) = (Some(turn), Vec::new());
                return ended;
            }
            Event::Call {
                id,
                at,
                tool,
                action,
            } => {
                let turn = self
                    .open
                    .get_or_insert_with(|| begin(tools, &id, at, String::new()));
                let touches = attributor.touched_by(&action, &self.cwd, at.unwrap_or(turn.at));
                let (Action::Read { path: input }
                | Action::Run { command: input, .. }
                | Action::Other { input }) = &action;
                self.calls.truncate(MOST_STEPS);
                self.calls.insert(
                    0,
                    Call {
                        id: Fingerprint::of([id]).short(),
                        tool: redactor.excerpt(&tool, 60),
                        input: redactor.excerpt(input, TEXT_BYTES),
                        is_read: matches!(action, Action::Read { .. }),
                        is_of_skill_file: touches.iter().any(|touch| touch.is_skill_file),
                        uses: touches
                            .into_iter()
                            .take(MOST_STEPS)
                            .map(|touch| used(touch, redactor))
                            .collect(),
                    },
                );
            }
            Event::Outcome {
                call,
                failed,
                exit_code,
                text,
            } => {
                let id = Fingerprint::of([call]).short();
                let call = self
                    .calls
                    .remove(self.calls.iter().position(|call| call.id == id)?);
                finish(
                    self.open.as_mut()?,
                    call,
                    failed,
                    exit_code,
                    &text,
                    redactor,
                );
            }
            Event::Answer { text } => {
                self.open.as_mut()?.answer = redactor.excerpt(&text, TEXT_BYTES)
            }
            Event::Unreadable => {}
        }
        None
    }

    /// The open turn, as if it ended here.
    pub fn so_far(&self) -> Option<Turn> {
        let mut turn = self.open.clone()?;
        self.calls
            .iter()
            .flat_map(|call| &call.uses)
            .for_each(|used| note(&mut turn, used.clone()));
        Some(turn)
    }
}

fn begin(tools: &Tools, event: &str, at: Option<Timestamp>, request: String) -> Turn {
    // The same in every transcript that holds this conversation.
    let id = Fingerprint::of([
        tools.conversation,
        event,
        &at.unwrap_or_default().to_string(),
    ])
    .short();
    Turn {
        id,
        conversation: tools.conversation.to_owned(),
        at: at.unwrap_or(tools.now),
        request,
        ..Turn::default()
    }
}

fn used(touch: Touch, redactor: &Redactor) -> Use {
    // The name of a skill that is not installed comes from the transcript.
    let name = if touch.is_installed {
        touch.name
    } else {
        redactor.excerpt(&touch.name, 200)
    };
    Use {
        name,
        version: touch.version,
        errors: Vec::new(),
    }
}

/// Makes this the skill that is being followed.
fn note(turn: &mut Turn, mut used: Use) {
    if let Some(at) = turn.skills.iter().position(|known| known.name == used.name) {
        let known = turn.skills.remove(at);
        used = Use {
            version: known.version.or(used.version),
            ..known
        };
    }
    if turn.skills.len() < MOST_STEPS {
        turn.skills.push(used);
    }
}

fn finish(
    turn: &mut Turn,
    call: Call,
    failed: bool,
    exit_code: Option<i64>,
    text: &str,
    redactor: &Redactor,
) {
    let is_skill_text = call.is_read && call.is_of_skill_file && !failed;
    // A `SKILL.md` that could not be read taught the agent nothing.
    if !(call.is_read && call.is_of_skill_file && failed) {
        for used in call.uses {
            let version = used
                .version
                .or_else(|| is_skill_text.then(|| version_of(text)));
            note(turn, Use { version, ..used });
        }
    }
    let output = if is_skill_text {
        String::new()
    } else {
        redactor.excerpt(text, TEXT_BYTES)
    };
    let step = Step {
        tool: call.tool,
        input: call.input,
        output,
        failed,
        exit_code,
    };
    if let Some(used) = turn
        .skills
        .last_mut()
        .filter(|used| failed && used.errors.len() < MOST_STEPS)
    {
        used.errors.push(telling_line(&step));
    }
    if turn.steps.len() == MOST_STEPS {
        turn.steps
            .remove(turn.steps.iter().position(|step| !step.failed).unwrap_or(0));
    }
    turn.steps.push(step);
}

/// Programs and tracebacks end with the cause.
fn telling_line(step: &Step) -> String {
    let line = step
        .output
        .lines()
        .rfind(|line| line.chars().any(char::is_alphabetic));
    let silent = || format!("exit {}: {}", step.exit_code.unwrap_or(1), step.input);
    words::clip(&escape::line(&line.map_or_else(silent, str::to_owned)), 160)
}
