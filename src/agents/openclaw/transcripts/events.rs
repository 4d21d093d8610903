//! One line of a transcript. Both eras have the same events; those that we do not know are passed over.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::agents::transcript::{Action, Event};

/// Any part may be of a shape that we do not expect, so each is parsed on its own.
type Part<'a> = Option<&'a RawValue>;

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
    role: String,
    #[serde(borrow)]
    content: Part<'a>,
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

fn get<'a, T: Deserialize<'a>>(part: Part<'a>) -> Option<T> {
    serde_json::from_str(part?.get()).ok()
}

fn or_default<T: DeserializeOwned + Default>(part: Part) -> T {
    get(part).unwrap_or_default()
}

fn time(part: Part) -> Option<Timestamp> {
    get(part).or_else(|| Timestamp::from_millisecond(get(part)?).ok())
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
            time(line.timestamp).or(time(message.timestamp)),
        ),
        _ => Vec::new(),
    }
}

fn of_message(message: &Message, id: String, at: Option<Timestamp>) -> Vec<Event> {
    let blocks: Vec<Block> = get::<Vec<&RawValue>>(message.content)
        .into_iter()
        .flatten()
        .filter_map(|block| get(Some(block)))
        .collect();
    let of_type = |wanted: &'static str| blocks.iter().filter(move |block| block.r#type == wanted);
    let joined = || {
        of_type("text")
            .filter_map(|block| get(block.text))
            .collect::<Vec<String>>()
            .join("\n")
    };
    let text: String = get(message.content).unwrap_or_else(joined);
    match message.role.as_str() {
        "user" => vec![Event::Request { id, at, text }],
        "assistant" => {
            let answer = (!text.trim().is_empty()).then_some(Event::Answer { text });
            answer
                .into_iter()
                .chain(of_type("toolCall").map(|block| call(block, at)))
                .collect()
        }
        "toolResult" => vec![outcome(message, text)],
        _ => Vec::new(),
    }
}

fn call(block: &Block, at: Option<Timestamp>) -> Event {
    let (tool, arguments): (String, Arguments) =
        (or_default(block.name), or_default(block.arguments));
    let action = match (
        tool.as_str(),
        arguments.path.or(arguments.file_path),
        arguments.command,
    ) {
        ("read", Some(path), _) => Action::Read { path },
        ("exec" | "bash", _, Some(command)) => Action::Run {
            command,
            dir: arguments.workdir,
        },
        _ => Action::Other {
            input: plain(&or_default(block.arguments)),
        },
    };
    Event::Call {
        id: or_default(block.id),
        at,
        tool,
        action,
    }
}

/// Arguments without JSON's escapes, behind which a secret would not be recognised.
fn plain(value: &Value) -> String {
    let lines: Vec<String> = match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| labelled(key, value))
            .collect(),
        _ => vec![value.to_string()],
    };
    lines.join("\n")
}

/// The quotes show where a value with spaces ends.
fn labelled(key: &str, value: &Value) -> String {
    if value.is_string() {
        format!("{key}: \"{}\"", plain(value))
    } else {
        format!("{key}: {}", plain(value))
    }
}

fn outcome(message: &Message, mut text: String) -> Event {
    let details: Details = get(message.details).unwrap_or_default();
    let exit_code: Option<i64> = get(details.exit_code);
    // A command that exits 1 is "completed", with `isError` false.
    let failed = exit_code.is_some_and(|code| code != 0)
        || or_default(message.is_error)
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
        call: or_default(message.tool_call_id),
        failed,
        exit_code,
        text,
    }
}
