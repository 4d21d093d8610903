//! Folds a transcript's events into turns. Its state is stored, so that the next run goes on in mid-turn.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::attribute::{Attributor, Touch};
use super::named::{self, Named};
use super::redact::Redactor;
use super::reply::{self, Reply};
use super::shell;
use super::turn::{Step, Turn, Use, version_of};
use crate::agents::transcript::{Action, Event};
use crate::base::hash::Fingerprint;
use crate::text::{escape, words};

const REQUEST_BYTES: usize = 2000;
const TEXT_BYTES: usize = 600;
/// Of one turn; the same bounds its skills and each one's errors.
const MOST_STEPS: usize = 40;
const MOST_FILES: usize = 100;

pub struct Tools<'a> {
    pub attributor: &'a Attributor<'a>,
    pub redactor: &'a Redactor,
    pub conversation: &'a str,
    /// For events that carry no time.
    pub now: Timestamp,
    /// If not, a turn has only its skills and their errors.
    pub keeps_words: bool,
}

impl Tools<'_> {
    fn words(&self, text: &str, bytes: usize) -> String {
        if self.keeps_words {
            self.redactor.excerpt(text, bytes)
        } else {
            String::new()
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recorder {
    cwd: String,
    open: Option<Turn>,
    /// Calls that wait for their results.
    calls: Vec<Call>,
    /// The open turn's answer ends with a question.
    has_asked: bool,
    /// Fingerprints of the files that the open turn made, which are no inputs of it.
    written: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Call {
    id: String,
    tool: String,
    input: String,
    uses: Vec<Use>,
    /// It only fetches a skill's instructions.
    is_for_instructions: bool,
    /// Its result is a file's text.
    is_read: bool,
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
            Event::Request {
                id,
                at,
                text,
                cwd,
                may_call_skills,
            } => {
                let mut ended = self.so_far();
                let mut turn = begin(tools, &id, at, tools.words(&text, REQUEST_BYTES));
                if let Some(ended) = &mut ended
                    && (tools.keeps_words || !ended.skills.is_empty())
                {
                    let reply = Reply::of(&text, self.has_asked);
                    turn.is_follow_up = reply != Reply::NewRequest;
                    if reply == Reply::Correction {
                        ended.correction = Some(tools.words(&text, TEXT_BYTES));
                    }
                }
                if may_call_skills {
                    for touch in attributor.named_in(&text, turn.at) {
                        note(&mut turn, used(touch, redactor));
                    }
                }
                let cwd = cwd.unwrap_or_else(|| self.cwd.clone());
                turn.cwd = (tools.keeps_words && !cwd.is_empty()).then(|| cwd.clone());
                *self = Self {
                    cwd,
                    open: Some(turn),
                    ..Self::default()
                };
                return ended;
            }
            Event::Loaded { id, at, skill } => {
                let turn = self
                    .open
                    .get_or_insert_with(|| begin(tools, &id, at, String::new()));
                let touch = attributor.meant_by(&skill, &self.cwd, at.unwrap_or(turn.at))?;
                note(turn, used(touch, redactor));
            }
            Event::Call {
                id,
                at,
                tool,
                action,
            } => {
                self.call(&id, at, &tool, &action, tools);
                self.note_files(&action, tools);
            }
            Event::Declined { call } => drop(self.take_call(&call)),
            Event::Outcome {
                call,
                failed,
                exit_code,
                text,
            } => {
                let call = self.take_call(&call)?;
                finish(self.open.as_mut()?, call, failed, exit_code, &text, tools);
            }
            Event::Answer { text } => {
                self.has_asked = reply::is_question(&text);
                self.open.as_mut()?.answer = tools.words(&text, TEXT_BYTES);
            }
            Event::Listed { .. } | Event::Unreadable => {}
        }
        None
    }

    fn call(
        &mut self,
        id: &str,
        at: Option<Timestamp>,
        tool: &str,
        action: &Action,
        tools: &Tools,
    ) {
        // An agent may record one call twice, the second time in more detail.
        self.take_call(id);
        let turn = self
            .open
            .get_or_insert_with(|| begin(tools, id, at, String::new()));
        let touches = tools
            .attributor
            .touched_by(action, &self.cwd, at.unwrap_or(turn.at));
        let (Action::Read { path: input }
        | Action::Load { name: input }
        | Action::Run { command: input, .. }
        | Action::Other { input, .. }) = action;
        // A command that fails in silence is its own error line.
        let needs_input = tools.keeps_words || !turn.skills.is_empty() || !touches.is_empty();
        let only_fetches = matches!(action, Action::Read { .. } | Action::Load { .. });
        let call = Call {
            id: Fingerprint::of([id]).short(),
            tool: tools.words(tool, 60),
            input: if needs_input {
                tools.redactor.excerpt(input, TEXT_BYTES)
            } else {
                String::new()
            },
            is_for_instructions: only_fetches && touches.iter().any(|touch| touch.is_skill_file),
            is_read: matches!(action, Action::Read { .. }),
            uses: touches
                .into_iter()
                .take(MOST_STEPS)
                .map(|touch| used(touch, tools.redactor))
                .collect(),
        };
        self.calls.truncate(MOST_STEPS);
        self.calls.insert(0, call);
    }

    fn note_files(&mut self, action: &Action, tools: &Tools) {
        let Some(turn) = self.open.as_mut().filter(|turn| turn.cwd.is_some()) else {
            return;
        };
        let fingerprint = |path: &str| Fingerprint::of([path]).short();
        let redacted = match (action, self.calls.first()) {
            (Action::Run { command, .. }, _) if command.len() > TEXT_BYTES => {
                &tools.words(command, shell::COMMAND_BYTES)
            }
            // Redacting is slow, and the call that was just noted has all of a short command.
            (_, Some(call)) => &call.input,
            (_, None) => return,
        };
        for file in named::files_of(action, redacted, Path::new(&self.cwd), tools.attributor) {
            match file {
                Named::Written(path) if self.written.len() < MOST_FILES => {
                    self.written.push(fingerprint(&path));
                }
                Named::Read(path) if turn.reads.len() < MOST_FILES => {
                    if turn.reads.contains(&path) || self.written.contains(&fingerprint(&path)) {
                        continue;
                    }
                    turn.reads.push(tools.words(&path, TEXT_BYTES));
                }
                _ => {}
            }
        }
    }

    fn take_call(&mut self, id: &str) -> Option<Call> {
        let id = Fingerprint::of([id]).short();
        let at = self.calls.iter().position(|call| call.id == id)?;
        Some(self.calls.remove(at))
    }

    pub fn open_since(&self) -> Option<Timestamp> {
        self.open.as_ref().map(|turn| turn.at)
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
    tools: &Tools,
) {
    let is_skill_text = call.is_read && call.is_for_instructions && !failed;
    // A `SKILL.md` that could not be read taught the agent nothing.
    if !(call.is_for_instructions && failed) {
        for used in call.uses {
            let version = used
                .version
                .or_else(|| is_skill_text.then(|| version_of(text)));
            note(turn, Use { version, ..used });
        }
    }
    let is_blamed = failed && !turn.skills.is_empty();
    if !tools.keeps_words && !is_blamed {
        return;
    }
    let output = if is_skill_text {
        String::new()
    } else {
        tools.redactor.excerpt(text, TEXT_BYTES)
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
    if !tools.keeps_words {
        return;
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
