//! One line of a transcript. Both eras have the same events; those that we do not know are passed over.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;

use super::envelope;
use crate::agents::transcript::lines::Format;
use crate::agents::transcript::parts::{Part, get, items, or_default, plain, string, time};
use crate::agents::transcript::{Action, Event, Reference};

pub const FORMAT: Format = Format {
    marks: &["message", "session"],
    parse,
};

/// Under Code Mode, the record of a call that the model's code made.
const NESTED_CALL: &str = "openclaw.nested-tool.v1";

/// Under Code Mode, this call leaves no record but the code itself.
static SKILL_READ: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bskills\s*\.\s*read\s*\(\s*(?:["'`]([^"'`\n]+)["'`])?"#)
        .expect("a valid pattern")
});
static STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["'`]([^"'`\s]+)["'`]"#).expect("a valid pattern"));

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    r#type: Part<'a>,
    id: Part<'a>,
    timestamp: Part<'a>,
    cwd: Part<'a>,
    message: Part<'a>,
    /// Cold storage wraps each event in its database row.
    row: Part<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    #[serde(default)]
    role: String,
    #[serde(borrow)]
    content: Part<'a>,
    custom_type: Part<'a>,
    timestamp: Part<'a>,
    tool_call_id: Part<'a>,
    is_error: Part<'a>,
    details: Part<'a>,
}

#[derive(Deserialize)]
struct Block<'a> {
    r#type: String,
    #[serde(borrow)]
    text: Part<'a>,
    content: Part<'a>,
    id: Part<'a>,
    name: Part<'a>,
    arguments: Part<'a>,
}

#[derive(Default, Deserialize)]
struct Arguments {
    path: Option<String>,
    file_path: Option<String>,
    command: Option<String>,
    workdir: Option<String>,
    /// The Codex runtime's word for `workdir`.
    cwd: Option<String>,
    code: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Nested<'a> {
    #[serde(borrow)]
    tool_call_id: Part<'a>,
    tool_name: Part<'a>,
    input: Part<'a>,
    result: Part<'a>,
    is_error: Part<'a>,
}

#[derive(Default, Deserialize)]
struct NestedResult<'a> {
    #[serde(borrow)]
    content: Part<'a>,
    details: Part<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Details<'a> {
    #[serde(borrow)]
    exit_code: Part<'a>,
    status: Part<'a>,
}

#[derive(Deserialize)]
struct Row {
    event_json: String,
}

/// `None` if the line is not a JSON object.
pub fn parse(line: &[u8]) -> Option<Vec<Event>> {
    let line: Line = serde_json::from_slice(line).ok()?;
    match get::<Row>(line.row) {
        Some(row) => Some(events(&serde_json::from_str(&row.event_json).ok()?)),
        None => Some(events(&line)),
    }
}

fn events(line: &Line) -> Vec<Event> {
    match (
        or_default::<String>(line.r#type).as_str(),
        get::<Message>(line.message),
    ) {
        ("session", _) => vec![Event::Started {
            cwd: or_default(line.cwd),
        }],
        ("message", Some(message)) => of_message(
            &message,
            or_default(line.id),
            time(line.timestamp).or_else(|| time(message.timestamp)),
        ),
        _ => Vec::new(),
    }
}

fn of_message(message: &Message, id: String, at: Option<Timestamp>) -> Vec<Event> {
    match message.role.as_str() {
        "user" => vec![Event::Request {
            id,
            at,
            text: envelope::strip(&text_of(message.content)),
            cwd: None,
            may_call_skills: true,
        }],
        "assistant" => {
            let text = text_of(message.content);
            let mut events = Vec::new();
            if !text.trim().is_empty() {
                events.push(Event::Answer { text });
            }
            for block in items::<Block>(message.content) {
                if block.r#type == "toolCall" {
                    events.extend(call(
                        or_default(block.id),
                        at,
                        or_default(block.name),
                        block.arguments,
                    ));
                }
            }
            events
        }
        "toolResult" => vec![outcome(
            message.tool_call_id,
            message.is_error,
            message.content,
            message.details,
        )],
        "custom" if or_default::<String>(message.custom_type) == NESTED_CALL => {
            get(message.details)
                .map(|nested| of_nested(&nested, at))
                .unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn of_nested(nested: &Nested, at: Option<Timestamp>) -> Vec<Event> {
    let result: NestedResult = get(nested.result).unwrap_or_default();
    let mut events = call(
        or_default(nested.tool_call_id),
        at,
        or_default(nested.tool_name),
        nested.input,
    );
    events.push(outcome(
        nested.tool_call_id,
        nested.is_error,
        result.content,
        result.details,
    ));
    events
}

fn text_of(content: Part) -> String {
    if let Some(text) = string(content) {
        return text;
    }
    // The Codex runtime writes its results in blocks of their own type.
    let texts: Vec<String> = items::<Block>(content)
        .iter()
        .filter(|block| matches!(block.r#type.as_str(), "text" | "toolResult"))
        .filter_map(|block| get(block.text).or_else(|| get(block.content)))
        .collect();
    texts.join("\n")
}

/// The call, and the skills that its code reads.
fn call(id: String, at: Option<Timestamp>, tool: String, input: Part) -> Vec<Event> {
    let arguments: Arguments = or_default(input);
    let code = arguments.code.filter(|_| tool == "exec");
    let action = match (
        tool.as_str(),
        arguments.path.or(arguments.file_path),
        arguments.command,
    ) {
        ("read", Some(path), _) => Action::Read { path },
        ("exec" | "bash", _, Some(command)) if code.is_none() => Action::Run {
            command,
            dir: arguments.workdir.or(arguments.cwd),
        },
        (tool, path, _) => Action::Other {
            input: plain(&or_default(input)),
            writes: path.filter(|_| tool == "write"),
        },
    };
    let mut events = vec![Event::Call {
        id: id.clone(),
        at,
        tool,
        action,
    }];
    for name in skills_read_by(&code.unwrap_or_default()) {
        events.push(Event::Loaded {
            id: id.clone(),
            at,
            skill: Reference::Name(name.to_owned()),
        });
    }
    events
}

/// Where the code passes a variable, as in a loop, any of its strings may be a name.
fn skills_read_by(code: &str) -> Vec<&str> {
    let literals: Option<Vec<&str>> = SKILL_READ
        .captures_iter(code)
        .map(|read| Some(read.get(1)?.as_str()))
        .collect();
    literals.unwrap_or_else(|| {
        STRING
            .captures_iter(code)
            .filter_map(|string| Some(string.get(1)?.as_str()))
            .collect()
    })
}

fn outcome(call: Part, is_error: Part, content: Part, details: Part) -> Event {
    let mut text = text_of(content);
    let details: Details = get(details).unwrap_or_default();
    let exit_code: Option<i64> = get(details.exit_code);
    // A command that exits 1 is "completed", with `isError` false.
    let failed = exit_code.is_some_and(|code| code != 0)
        || or_default(is_error)
        || matches!(
            or_default::<String>(details.status).as_str(),
            "error" | "failed"
        );
    // OpenClaw repeats the exit code in words, after the command's own last line.
    if let Some(start) = exit_code.and_then(|code| {
        text.rfind('(')
            .filter(|_| text.ends_with(&format!(" {code})")))
    }) {
        text.truncate(start);
    }
    Event::Outcome {
        call: or_default(call),
        failed,
        exit_code,
        text,
    }
}
