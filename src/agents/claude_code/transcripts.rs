//! `projects/<folder>/<session>.jsonl`, and each session's `subagents/`.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use super::ID;
use crate::agents::transcript::files::Files;
use crate::agents::transcript::lines::Format;
use crate::agents::transcript::parts::{Part, get, inside, items, or_default, plain, texts, time};
use crate::agents::transcript::{Action, Event, Owner, Reader, Reference};
use crate::skills::walk::SKILL_FILE;

const FORMAT: Format = Format {
    marks: &["\"user\"", "\"assistant\"", "\"skill_listing\""],
    parse,
};

/// Starts the message that holds a skill's text.
const BASE_DIRECTORY: &str = "Base directory for this skill: ";
const DECLINED: &str = "The user doesn't want to proceed with this tool use";
/// Start what is written as the user's, and is no request.
const NOTICES: [&str; 4] = [
    "<local-command-",
    "<bash-stdout>",
    "<task-notification>",
    "[Request interrupted",
];

/// Start a block that Claude Code or an editor puts beside a person's words.
const ASIDES: [&str; 3] = ["<system-reminder>", "<ide_opened_file>", "<ide_selection>"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(borrow)]
    r#type: Part<'a>,
    uuid: Part<'a>,
    timestamp: Part<'a>,
    cwd: Part<'a>,
    message: Part<'a>,
    attachment: Part<'a>,
    is_meta: Part<'a>,
    is_compact_summary: Part<'a>,
    is_sidechain: Part<'a>,
    attribution_skill: Part<'a>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Part<'a>,
}

#[derive(Deserialize)]
struct Block<'a> {
    r#type: String,
    #[serde(borrow)]
    id: Part<'a>,
    name: Part<'a>,
    input: Part<'a>,
    tool_use_id: Part<'a>,
    is_error: Part<'a>,
    content: Part<'a>,
}

#[derive(Default, Deserialize)]
struct Input {
    skill: Option<String>,
    file_path: Option<String>,
    command: Option<String>,
}

#[derive(Deserialize)]
struct Attachment {
    r#type: String,
    names: Vec<String>,
}

/// `config_dir` is `~/.claude`, or what replaces it.
pub fn readers(config_dir: &Path) -> Vec<Box<dyn Reader>> {
    vec![Box::new(Files {
        owner: Owner::sole(ID),
        dir: config_dir.join("projects"),
        depth: 6,
        conversation_of: session_of,
        format: &FORMAT,
    })]
}

/// A subagent's file lies in a folder that is named after its session.
fn session_of(file: &Path) -> Option<&str> {
    let session = file.iter().nth(1)?.to_str()?;
    (file.extension()? == "jsonl").then(|| session.trim_end_matches(".jsonl"))
}

/// Lines of other types repeat these calls and messages.
pub(super) fn parse(line: &[u8]) -> Option<Vec<Event>> {
    let line: Line = serde_json::from_slice(line).ok()?;
    Some(match or_default::<String>(line.r#type).as_str() {
        "user" => line.of_user(),
        "assistant" => line.of_assistant(),
        "attachment" => line.listing().into_iter().collect(),
        _ => Vec::new(),
    })
}

impl<'a> Line<'a> {
    fn at(&self) -> Option<Timestamp> {
        time(self.timestamp)
    }

    fn content(&self) -> Part<'a> {
        get::<Message>(self.message)?.content
    }

    fn loaded(&self, skill: Reference) -> Event {
        Event::Loaded {
            id: or_default(self.uuid),
            at: self.at(),
            skill,
        }
    }

    fn listing(&self) -> Option<Event> {
        let attachment: Attachment = get(self.attachment)?;
        (attachment.r#type == "skill_listing").then(|| Event::Listed {
            at: self.at(),
            names: attachment.names,
        })
    }

    fn of_user(&self) -> Vec<Event> {
        let content = self.content();
        let blocks: Vec<Block> = items(content);
        let results: Vec<Event> = blocks
            .iter()
            .filter(|block| block.r#type == "tool_result")
            .map(outcome)
            .collect();
        if !results.is_empty() {
            return results;
        }
        let mut texts = texts(content);
        if texts.len() > 1 {
            texts.retain(|text| !ASIDES.iter().any(|start| text.starts_with(start)));
        }
        let text = texts.join("\n");
        if let Some(rest) = text.strip_prefix(BASE_DIRECTORY) {
            let dir = rest.lines().next().unwrap_or_default();
            return vec![self.loaded(Reference::Path(format!("{dir}/{SKILL_FILE}")))];
        }
        let is_notice = NOTICES.iter().any(|start| text.starts_with(start));
        if is_notice || or_default(self.is_meta) || or_default(self.is_compact_summary) {
            return Vec::new();
        }
        match inside(&text, "command-name").filter(|_| text.starts_with("<command-")) {
            Some(command) => {
                let arguments = inside(&text, "command-args").unwrap_or_default();
                let name = command.trim_start_matches('/').to_owned();
                vec![
                    self.request(format!("{command} {arguments}")),
                    self.loaded(Reference::Name(name)),
                ]
            }
            None => vec![self.request(text)],
        }
    }

    fn request(&self, text: String) -> Event {
        Event::Request {
            id: or_default(self.uuid),
            at: self.at(),
            text,
            cwd: get(self.cwd),
            may_call_skills: false,
        }
    }

    fn of_assistant(&self) -> Vec<Event> {
        let content = self.content();
        let mut events = Vec::new();
        // A subagent may work for a skill that was loaded in another file.
        if or_default(self.is_sidechain)
            && let Some(name) = get(self.attribution_skill)
        {
            events.push(self.loaded(Reference::Name(name)));
        }
        let text = texts(content).join("\n");
        if !text.trim().is_empty() {
            events.push(Event::Answer { text });
        }
        for block in items::<Block>(content) {
            if block.r#type == "tool_use" {
                events.push(self.call(&block));
            }
        }
        events
    }

    fn call(&self, block: &Block) -> Event {
        let tool: String = or_default(block.name);
        let input: Input = or_default(block.input);
        let writes = input.file_path.clone().filter(|_| tool == "Write");
        let action = match tool.as_str() {
            "Skill" => input.skill.map(|name| Action::Load {
                name: name.trim_start_matches('/').to_owned(),
            }),
            "Read" => input.file_path.map(|path| Action::Read { path }),
            "Bash" => input.command.map(|command| Action::Run {
                command,
                dir: get(self.cwd),
            }),
            _ => None,
        };
        Event::Call {
            id: or_default(block.id),
            at: self.at(),
            tool,
            action: action.unwrap_or_else(|| Action::Other {
                input: plain(&or_default(block.input)),
                writes,
            }),
        }
    }
}

fn outcome(block: &Block) -> Event {
    let call = or_default(block.tool_use_id);
    let failed: bool = or_default(block.is_error);
    let mut text = texts(block.content).join("\n");
    let mut exit_code = None;
    if failed {
        if text.starts_with(DECLINED) {
            return Event::Declined { call };
        }
        let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
        exit_code = first
            .strip_prefix("Exit code ")
            .and_then(|code| code.parse().ok());
        text = match exit_code {
            Some(_) => rest.to_owned(),
            None => inside(&text, "tool_use_error").unwrap_or(&text).to_owned(),
        };
    }
    Event::Outcome {
        call,
        failed,
        exit_code,
        text,
    }
}
