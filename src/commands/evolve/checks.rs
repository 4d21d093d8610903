//! Has a model draft tasks' checks from what was recorded. It never sees the edit, so it cannot favour it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::task::{Check, Origin, Task};
use super::tasks::EVALS;
use crate::base::decode;
use crate::review::model::{Failure, Model, Prompt};
use crate::review::questions::object;
use crate::skills::bundle::Bundle;
use crate::store::usage::redact::{CUT, REDACTED, Redactor};
use crate::store::usage::turn::{Step, Turn};
use crate::text::{escape, words};

const MOST_CHECKS: usize = 4;
/// The checks of more might not fit in one reply.
const TASKS_A_CALL: usize = 12;
const STEP_CHARS: usize = 500;
const SKILL_FILE_BYTES: usize = 4000;
const MOST_SCRIPTS: usize = 3;

const INSTRUCTIONS: &str = include_str!("../../../rules/prompts/checks.md");
const ABOUT_UNUSED: &str = "The tasks marked `Done by hand` passed over the installed skill below, which is there for such work. \
The recorded outcome lacks whatever that skill adds, so check the request's own facts and also one mark of the skill's outcome.";

/// A task, with its recorded turn and then the turns in which its work went on.
pub struct Recorded {
    pub task: Task,
    pub turns: Vec<Turn>,
}

#[derive(Deserialize)]
struct Answer {
    tasks: Vec<Drafted>,
}

#[derive(Deserialize)]
struct Drafted {
    /// Counts from 1.
    task: usize,
    /// Read one by one, so that a bad check costs no other.
    checks: Vec<Value>,
}

/// Fills in the tasks' checks. `unused` is from [`quote_skill`], and `step_bytes` is for all the steps in one prompt.
pub fn draft(
    model: &Model,
    recorded: &mut [Recorded],
    unused: Option<&str>,
    step_bytes: usize,
) -> Result<(), Failure> {
    for batch in recorded.chunks_mut(TASKS_A_CALL) {
        let answer = model.ask(&prompt(batch, unused, step_bytes))?;
        take_checks(answer, batch);
    }
    Ok(())
}

/// A skill's `SKILL.md` and the files that it names, redacted, one to a line.
pub fn quote_skill(skill: &Bundle, redactor: &Redactor) -> String {
    let Some(own) = skill.skill_file() else {
        return String::new();
    };
    let text = decode::lossy(&own.1.bytes);
    let named = skill.files.iter().filter(|(path, file)| {
        *path != own.0 && *path != EVALS && text.contains(path.as_str()) && !file.bytes.contains(&0)
    });
    let lines: Vec<String> = std::iter::once(own)
        .chain(named.take(MOST_SCRIPTS))
        .map(|(path, file)| {
            let text = redactor.excerpt(&decode::lossy(&file.bytes), SKILL_FILE_BYTES);
            format!("Skill file: {}", json!({"path": path, "text": text}))
        })
        .collect();
    lines.join("\n")
}

fn take_checks(answer: Answer, recorded: &mut [Recorded]) {
    for Drafted { task, checks } in answer.tasks {
        let Some(Recorded { task, .. }) = task.checked_sub(1).and_then(|at| recorded.get_mut(at))
        else {
            continue;
        };
        task.checks = checks
            .into_iter()
            .filter_map(|check| serde_json::from_value(check).ok())
            .filter(|check| is_usable(check, task))
            .take(MOST_CHECKS)
            .collect();
    }
}

fn is_usable(check: &Check, task: &Task) -> bool {
    let is_allowed = match check {
        // Transcripts are untrusted, so nothing drafted from them is run.
        Check::Command(_) => false,
        Check::FileExists(path) => !task.files.contains(path),
        _ => true,
    };
    let text = check.to_string();
    is_allowed && check.is_sound() && !text.contains(REDACTED) && !text.contains(CUT)
}

fn prompt(recorded: &[Recorded], unused: Option<&str>, step_bytes: usize) -> Prompt {
    let turns: usize = recorded.iter().map(|it| it.turns.len()).sum();
    let step_bytes = step_bytes / turns.max(1);
    let tasks = (1..)
        .zip(recorded)
        .map(|(number, recorded)| describe(number, recorded, step_bytes));
    let unused = unused.map(|skill| format!("{ABOUT_UNUSED}\n{skill}"));
    let parts: Vec<String> = unused.into_iter().chain(tasks).collect();
    let text = json!({"type": "string"});
    let check = json!({"anyOf": [
        object(json!({"contains": text})),
        object(json!({"lacks": text})),
        object(json!({"matches": text})),
        object(json!({"file_exists": text})),
        object(json!({"file_contains": object(json!({"path": text, "text": text}))})),
    ]});
    let drafted = object(json!({
        "task": {"type": "integer"},
        "checks": {"type": "array", "items": check, "maxItems": MOST_CHECKS},
    }));
    Prompt {
        instructions: INSTRUCTIONS.trim_end().to_owned(),
        example: None,
        question: parts.join("\n\n"),
        schema: object(
            json!({"tasks": {"type": "array", "items": drafted, "maxItems": recorded.len()}}),
        ),
    }
}

/// Each part takes one line, so that no text in it can pose as another.
fn describe(number: usize, recorded: &Recorded, step_bytes: usize) -> String {
    let mut lines = vec![
        format!("Task {number}"),
        format!("Request: {}", escape::line(&recorded.task.prompt)),
        format!("Files: {}", json!(recorded.task.files)),
    ];
    if recorded.task.origin == Origin::Unaided {
        lines.push("Done by hand, with no skill.".to_owned());
    }
    let mut was_question = false;
    for turn in &recorded.turns {
        if was_question {
            lines.push(format!("The person's reply: {}", json!(turn.request)));
        }
        was_question = turn.correction.is_none();
        lines.extend(last_steps(&turn.steps, step_bytes));
        match &turn.correction {
            Some(correction) => {
                lines.push(format!("Wrong answer: {}", json!(turn.answer)));
                lines.push(format!("The person's correction: {}", json!(correction)));
            }
            None => lines.push(format!("Answer: {}", json!(turn.answer))),
        }
    }
    lines.join("\n")
}

/// The outcome is in the last ones.
fn last_steps(steps: &[Step], mut room: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for step in steps.iter().rev() {
        let shown = json!({
            "tool": step.tool,
            "input": words::clip(&step.input, STEP_CHARS),
            "output": words::clip(&step.output, STEP_CHARS),
            "failed": step.failed,
        });
        let line = format!("Step: {shown}");
        let Some(left) = room.checked_sub(line.len()) else {
            break;
        };
        room = left;
        lines.push(line);
    }
    lines.reverse();
    lines
}
