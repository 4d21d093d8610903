//! `sessions/YYYY/MM/DD/rollout-*.jsonl`, and the archived ones.

use std::path::Path;

use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::ID;
use crate::agents::transcript::files::Files;
use crate::agents::transcript::lines::Format;
use crate::agents::transcript::parts::{Part, get, inside, items, or_default, texts, time};
use crate::agents::transcript::{Action, Event, Owner, Reader, Reference};
use crate::skills::walk::SKILL_FILE;

const FORMAT: Format = Format {
    marks: &[
        "\"item_completed\"",
        "<skill",
        "\"function_call",
        "_message\"",
        "\"session_meta\"",
    ],
    parse,
};

const SHELL_TOOLS: [&str; 3] = ["exec_command", "shell_command", "shell"];

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    r#type: Part<'a>,
    timestamp: Part<'a>,
    payload: Part<'a>,
}

#[derive(Default, Deserialize)]
struct Payload<'a> {
    #[serde(borrow)]
    r#type: Part<'a>,
    id: Part<'a>,
    cwd: Part<'a>,
    role: Part<'a>,
    content: Part<'a>,
    item: Part<'a>,
    message: Part<'a>,
    call_id: Part<'a>,
    name: Part<'a>,
    arguments: Part<'a>,
    output: Part<'a>,
}

#[derive(Deserialize)]
struct Item<'a> {
    r#type: String,
    #[serde(borrow)]
    id: Part<'a>,
    content: Part<'a>,
    command: Part<'a>,
    cwd: Part<'a>,
    parsed_cmd: Part<'a>,
    status: Part<'a>,
    exit_code: Part<'a>,
    aggregated_output: Part<'a>,
}

/// What Codex makes of one command in a command line.
#[derive(Deserialize)]
struct Parsed {
    r#type: String,
    path: Option<String>,
}

#[derive(Deserialize)]
struct ShellArguments<'a> {
    #[serde(borrow, alias = "cmd")]
    command: Part<'a>,
    workdir: Option<String>,
}

/// `home` is `~/.codex`, or what replaces it.
pub fn readers(home: &Path) -> Vec<Box<dyn Reader>> {
    let reader = |folder| -> Box<dyn Reader> {
        Box::new(Files {
            owner: Owner::sole(ID),
            dir: home.join(folder),
            depth: 4,
            conversation_of: session_of,
            format: &FORMAT,
        })
    };
    vec![reader("sessions"), reader("archived_sessions")]
}

fn session_of(file: &Path) -> Option<&str> {
    let name = file.file_name()?.to_str()?.strip_prefix("rollout-")?;
    name.trim_end_matches(".zst").strip_suffix(".jsonl")
}

fn parse(line: &[u8]) -> Option<Vec<Event>> {
    let line: Line = serde_json::from_slice(line).ok()?;
    let at = time(line.timestamp);
    let payload: Payload = get(line.payload).unwrap_or_default();
    let outer: String = or_default(line.r#type);
    let inner: String = or_default(payload.r#type);
    let event = match (outer.as_str(), inner.as_str()) {
        ("session_meta", _) => Some(Event::Started {
            cwd: or_default(payload.cwd),
        }),
        ("response_item", "message") => return Some(of_message(&payload, at)),
        ("event_msg", "item_completed") => {
            return Some(
                get(payload.item)
                    .map(|item| of_item(&item, at))
                    .unwrap_or_default(),
            );
        }
        // A rollout that has no items has only these.
        ("event_msg", "user_message") => {
            Some(request(String::new(), at, or_default(payload.message)))
        }
        ("event_msg", "agent_message") => get(payload.message).map(|text| Event::Answer { text }),
        ("response_item", "function_call") => direct_call(&payload, at),
        ("response_item", "function_call_output") => Some(direct_outcome(&payload)),
        _ => None,
    };
    Some(event.into_iter().collect())
}

/// `$name` loads nothing if two skills have the name, so only the message that holds the skill counts.
fn request(id: String, at: Option<Timestamp>, text: String) -> Event {
    Event::Request {
        id,
        at,
        text,
        cwd: None,
        may_call_skills: false,
    }
}

/// What Codex itself adds to the conversation: the listing, and a skill that was called by `$name`.
fn of_message(message: &Payload, at: Option<Timestamp>) -> Vec<Event> {
    let role: String = or_default(message.role);
    let event = |text: &String| match role.as_str() {
        "developer" => Some(Event::Listed {
            at,
            names: listed_in(inside(text, "skills_instructions")?),
        }),
        "user" if text.starts_with("<skill>") => Some(Event::Loaded {
            id: or_default(message.id),
            at,
            skill: Reference::Path(inside(text, "path")?.to_owned()),
        }),
        _ => None,
    };
    texts(message.content).iter().filter_map(event).collect()
}

/// The names in lines of `- name: description (file: path)`.
fn listed_in(listing: &str) -> Vec<String> {
    listing
        .lines()
        .filter(|line| line.contains("(file: "))
        .filter_map(|line| line.strip_prefix("- ")?.split_once(": "))
        .map(|(name, _)| name.to_owned())
        .collect()
}

fn of_item(item: &Item, at: Option<Timestamp>) -> Vec<Event> {
    match item.r#type.as_str() {
        "UserMessage" => vec![request(
            or_default(item.id),
            at,
            texts(item.content).join("\n"),
        )],
        "AgentMessage" => vec![Event::Answer {
            text: texts(item.content).join("\n"),
        }],
        "CommandExecution" => execution(item, at),
        _ => Vec::new(),
    }
}

/// Where the model runs commands from JavaScript, nothing else tells that one failed.
fn execution(item: &Item, at: Option<Timestamp>) -> Vec<Event> {
    let id: String = or_default(item.id);
    let status: String = or_default(item.status);
    if status == "declined" {
        return vec![Event::Declined { call: id }];
    }
    let dir = get(item.cwd).map(|cwd: String| match cwd.strip_prefix("file://") {
        // The drive follows a third `/`.
        Some(path) if cfg!(windows) => {
            let path = percent_decode_str(path.trim_start_matches('/'));
            path.decode_utf8_lossy().into_owned()
        }
        Some(path) => percent_decode_str(path).decode_utf8_lossy().into_owned(),
        None => cwd,
    });
    let action = match items::<Parsed>(item.parsed_cmd).as_slice() {
        [
            Parsed {
                r#type,
                path: Some(path),
            },
        ] if r#type == "read" && path.ends_with(&format!("/{SKILL_FILE}")) => {
            let dir = dir
                .filter(|_| !path.starts_with(['~', '$']))
                .unwrap_or_default();
            Action::Read {
                path: Path::new(&dir).join(path).to_string_lossy().into_owned(),
            }
        }
        _ => Action::Run {
            command: script(item.command),
            dir,
        },
    };
    let exit_code: Option<i64> = get(item.exit_code);
    vec![
        Event::Call {
            id: id.clone(),
            at,
            tool: "exec_command".to_owned(),
            action,
        },
        Event::Outcome {
            call: id,
            failed: status == "failed" || exit_code.is_some_and(|code| code != 0),
            exit_code,
            text: or_default(item.aggregated_output),
        },
    ]
}

/// A command line, without the shell that it is given to.
fn script(command: Part) -> String {
    let words = get(command).map_or_else(|| items(command), |line: String| vec![line]);
    match words.as_slice() {
        [line] => line.clone(),
        [_, flag, line] if matches!(flag.as_str(), "-c" | "-lc") => line.clone(),
        _ => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" ")),
    }
}

fn direct_call(call: &Payload, at: Option<Timestamp>) -> Option<Event> {
    let tool = get(call.name).filter(|name: &String| SHELL_TOOLS.contains(&name.as_str()))?;
    let json: String = get(call.arguments)?;
    let arguments: ShellArguments = serde_json::from_str(&json).ok()?;
    Some(Event::Call {
        id: or_default(call.call_id),
        at,
        tool,
        action: Action::Run {
            command: script(arguments.command),
            dir: arguments.workdir,
        },
    })
}

fn direct_outcome(result: &Payload) -> Event {
    let output = texts(result.output).join("\n");
    let (head, text) = output.split_once("Output:\n").unwrap_or(("", &output));
    let exit_code: Option<i64> = head.lines().find_map(|line| {
        let code = line
            .strip_prefix("Process exited with code ")
            .or(line.strip_prefix("Exit code: "))?;
        code.parse().ok()
    });
    Event::Outcome {
        call: or_default(result.call_id),
        failed: exit_code.is_some_and(|code| code != 0),
        exit_code,
        text: text.to_owned(),
    }
}
