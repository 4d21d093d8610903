//! Reads a `SKILL.md` the way that an `[[agent]]` entry describes.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::document;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::agents::openclaw::reading::rejects;
use crate::agents::reading::{Described, Hiding, Offer, Reading};
use crate::base::decode::Encoding;
use crate::settings::agent_parts::{InvalidYaml, Parsing};
use crate::settings::agents::{NamedBy, OtherAgent};
use crate::skills::Skill;
use crate::skills::fault::{Fault, FaultKind};
use crate::skills::yaml::{self, YamlError};

pub struct Read {
    pub name: String,
    pub description: String,
    pub front: Value,
}

/// `folder` is the name of the skill's folder on the agent's path to it.
pub fn read(agent: &OtherAgent, skill: &Skill, folder: &str) -> Result<Read, NotLoaded> {
    let mut read = match &agent.frontmatter {
        Some(parsing) => as_declared(parsing, skill, folder)?,
        None => as_we_do(agent, skill)?,
    };
    if agent.named_by == NamedBy::Folder {
        read.name = folder.to_owned();
    }
    Ok(read)
}

/// What the agent makes of the file, wherever that lies.
pub fn alone(agent: &OtherAgent, skill: &Skill) -> Reading {
    let read = match read(agent, skill, &skill.dirname) {
        Ok(read) => read,
        Err(refusal) => return Reading::Refused(refusal.why),
    };
    let capped = capped(agent, &read.description);
    let has_comment = |fault: &Fault| match &fault.kind {
        FaultKind::CutByComment { lost } => !read.description.contains(lost),
        _ => false,
    };
    let described = if read.description.is_empty() {
        Described::Missing
    } else if read.front.get("description").is_none() {
        Described::FromBody
    } else if skill.faults.iter().any(has_comment) {
        Described::Cut
    } else if capped.is_some() {
        Described::Capped
    } else {
        Described::AsWritten
    };
    Reading::Offered(Offer {
        name: read.name,
        description: capped.unwrap_or(read.description),
        described,
        hiding: Hiding::None,
    })
}

/// What is left of a description that is over the agent's limit.
pub fn capped(agent: &OtherAgent, description: &str) -> Option<String> {
    const MARK: &str = "...";
    let limit = agent.frontmatter.as_ref()?.description_limit?;
    description.chars().nth(limit)?;
    let kept = description.chars().take(limit.saturating_sub(MARK.len()));
    Some(kept.chain(MARK.chars()).collect())
}

fn as_we_do(agent: &OtherAgent, skill: &Skill) -> Result<Read, NotLoaded> {
    let is_lenient = agent.needs_frontmatter == Some(false) && !skill.text.is_empty();
    let mut faults = skill.faults.iter();
    if let Some(fault) = faults.find(|fault| !is_lenient && rejects(fault)) {
        return Err(NotLoaded::invalid(fault));
    }
    Ok(Read {
        name: skill.name.clone(),
        description: skill.description.clone(),
        front: skill.front.values.clone().into(),
    })
}

fn as_declared(parsing: &Parsing, skill: &Skill, folder: &str) -> Result<Read, NotLoaded> {
    let is_unread = |fault: &&Fault| {
        matches!(
            fault.kind,
            FaultKind::Unreadable { .. } | FaultKind::NotAFile | FaultKind::TooLarge
        )
    };
    if let Some(fault) = skill.faults.iter().find(is_unread) {
        return Err(NotLoaded::invalid(fault));
    }
    let front = match skill.faults.iter().find(|fault| hides(parsing, fault)) {
        Some(_) if parsing.required.is_empty() => Value::Null,
        Some(fault) => return Err(NotLoaded::invalid(fault)),
        None => parse(parsing, skill)?,
    };
    if let Some(key) = missing_key(parsing, &front) {
        return Err(NotLoaded::new(
            Obstacle::Invalid,
            text!(
                "its frontmatter has no `{key}` that is text",
                "frontmatter 中没有文本类型的 `{key}`"
            ),
            text!(
                "Write `{key}: \"…\"` there, with the key in lower case.",
                "请在其中写上 `{key}: \"…\"`，键名用小写。"
            ),
        ));
    }
    let name = document::text(&front["name"]).filter(|name| !name.is_empty());
    let name = name.as_deref().unwrap_or(folder);
    Ok(Read {
        name: name.replace(|c| parsing.dashed_in_names.contains(c), "-"),
        description: document::text(&front["description"]).unwrap_or_default(),
        front,
    })
}

/// Whether the agent sees no frontmatter in a file with this fault.
fn hides(parsing: &Parsing, fault: &Fault) -> bool {
    match fault.kind {
        FaultKind::Encoding(encoding) => parsing.needs_utf8 || encoding == Encoding::Utf16,
        FaultKind::NoFrontmatter
        | FaultKind::BlankBeforeFence
        | FaultKind::Unclosed
        | FaultKind::TooComplex => true,
        _ => false,
    }
}

fn missing_key<'a>(parsing: &'a Parsing, front: &Value) -> Option<&'a String> {
    let is_text = |key: &str| document::at(front, key).is_some_and(Value::is_string);
    parsing.required.iter().find(|key| !is_text(key))
}

fn parse(parsing: &Parsing, skill: &Skill) -> Result<Value, NotLoaded> {
    let inside = skill.text.lines().skip(1);
    let lines: Vec<&str> = inside.take_while(|line| line.trim_end() != "---").collect();
    let parsed = match parsing.invalid_yaml {
        InvalidYaml::Refuse => parse_yaml(&lines),
        InvalidYaml::QuoteColons => parse_yaml(&lines).or_else(|_| {
            let quoted: Vec<String> = lines.iter().map(|line| quote_colon(line)).collect();
            parse_yaml(&quoted)
        }),
        InvalidYaml::ReadLines => {
            let parsed = parse_yaml(&lines).or_else(|_| parse_yaml(&last_of_each_key(&lines)));
            let parsed = parsed
                .ok()
                .filter(|front| missing_key(parsing, front).is_none());
            Ok(parsed.unwrap_or_else(|| line_by_line(&lines, parsing.any_case)))
        }
    };
    parsed.map_err(|error| {
        let fault = match error {
            YamlError::TooComplex => Fault {
                kind: FaultKind::TooComplex,
                line: 2,
            },
            YamlError::Invalid { cause, line } => Fault {
                kind: FaultKind::InvalidYaml { key: None, cause },
                line: line.min(lines.len()) + 1,
            },
        };
        NotLoaded::invalid(&fault)
    })
}

/// Agents' parsers take what ours does not: a tab as indent or after a key, and a closing bracket in the first column.
fn parse_yaml(lines: &[impl AsRef<str>]) -> Result<Value, YamlError> {
    let lines: Vec<&str> = lines.iter().map(AsRef::as_ref).collect();
    yaml::parse(&lines.join("\n")).or_else(|error| {
        let relaxed = lines.join("\n").replace('\t', " ");
        let relaxed = relaxed.replace("\n}", "\n }").replace("\n]", "\n ]");
        yaml::parse(&relaxed).map_err(|_| error)
    })
}

/// The key and the value of a line that starts an entry.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end();
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    is_key.then(|| (key, value.trim()))
}

fn quote_colon(line: &str) -> String {
    match entry(line) {
        Some((key, value)) if value.contains(':') && !value.starts_with(['"', '\'']) => {
            format!("{key}: {}", Value::from(value))
        }
        _ => line.to_owned(),
    }
}

fn last_of_each_key<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let mut entries: Vec<&[&str]> = lines
        .chunk_by(|_, next| entry(next).is_none())
        .rev()
        .filter(|lines| entry(lines[0]).is_none_or(|(key, _)| seen.insert(key)))
        .collect();
    entries.reverse();
    entries.concat()
}

/// Indented lines continue a description. Anywhere else, indentation counts for nothing.
fn line_by_line(lines: &[&str], any_case: bool) -> Value {
    let mut front = Map::new();
    let mut lines = lines.iter().peekable();
    while let Some(line) = lines.next() {
        let Some((key, value)) = entry(line.trim_start()) else {
            continue;
        };
        let key = if any_case {
            key.to_lowercase()
        } else {
            key.to_owned()
        };
        let mut parts = vec![value];
        if key == "description" {
            while let Some(more) = lines.next_if(|line| line.starts_with([' ', '\t'])) {
                parts.push(more.trim());
            }
        }
        front.insert(key, parts.join(" ").into());
    }
    front.into()
}
