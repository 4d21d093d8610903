//! Codex's reading of a `SKILL.md`, and of the `agents/openai.yaml` beside it.

use std::path::Path;

use super::yaml::{self, BadLine, Node};
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::agents::reading::{Described, Hiding, Offer, Reading};
use crate::base::decode::Encoding;
use crate::base::{Text, files, limits, paths};
use crate::skills::Skill;
use crate::skills::fault::{Fault, FaultKind};

pub const SIDECAR: &str = "agents/openai.yaml";
pub const DESCRIPTION_CHARS: usize = 1_024;
const NAME_CHARS: usize = 64;

pub struct Head {
    pub name: String,
    pub description: String,
}

#[derive(Default)]
pub struct Policy {
    pub is_explicit_only: bool,
    pub is_for_other_products: bool,
}

pub fn read(skill: &Skill) -> Result<Head, NotLoaded> {
    if let Some(reason) = skill.faults.iter().find_map(unreadable) {
        return Err(reason);
    }
    let written = skill.as_written();
    let head = read_text(written)?;
    if std::ptr::eq(written, skill) {
        return Ok(head);
    }
    // Keys must not reach any output, and a mask may itself be no valid YAML.
    Ok(read_text(skill).unwrap_or_else(|_| Head {
        name: one_line(&skill.name),
        description: one_line(&skill.description),
    }))
}

pub fn read_alone(skill: &Skill) -> Reading {
    let head = match read(skill) {
        Ok(head) => head,
        Err(reason) => return Reading::Refused(reason.why),
    };
    let is_cut = |fault: &Fault| matches!(fault.kind, FaultKind::CutByComment { .. });
    let described = if skill.faults.iter().any(is_cut) {
        Described::Cut
    } else if head.description.chars().count() > DESCRIPTION_CHARS {
        Described::Capped
    } else {
        Described::AsWritten
    };
    Reading::Offered(Offer {
        name: head.name,
        description: head.description,
        described,
        hiding: Hiding::None,
    })
}

fn unreadable(fault: &Fault) -> Option<NotLoaded> {
    match fault.kind {
        FaultKind::Encoding(Encoding::Utf8Bom) => Some(invalid(
            text!(
                "the file starts with a byte-order mark, behind which Codex finds no frontmatter",
                "文件以 BOM 开头，Codex 因此找不到 frontmatter"
            ),
            text!(
                "Save it as UTF-8 without the mark.",
                "请另存为不带 BOM 的 UTF-8。"
            ),
        )),
        FaultKind::Encoding(_)
        | FaultKind::Unreadable { .. }
        | FaultKind::NotAFile
        | FaultKind::TooLarge => Some(NotLoaded::invalid(fault)),
        _ => None,
    }
}

fn read_text(skill: &Skill) -> Result<Head, NotLoaded> {
    let block = frontmatter(&skill.text)?;
    let head = read_block(&block).or_else(|first| read_block(&repair(&block)).map_err(|_| first));
    // A full-width colon is the cause of whatever else is wrong.
    let explain = |reason: NotLoaded| {
        let mut faults = skill.faults.iter();
        let colon = faults.find(|fault| fault.kind == FaultKind::FullWidthColon);
        colon.map_or(reason, NotLoaded::invalid)
    };
    let mut head = head.map_err(explain)?;
    if head.name.is_empty() {
        let real = paths::canonical(skill.dir());
        head.name = one_line(&files::file_name(real.as_deref().unwrap_or(skill.dir())));
    }
    if head.name.chars().count() > NAME_CHARS {
        return Err(invalid(
            text!(
                "its name is longer than {NAME_CHARS} characters",
                "名称超过 {NAME_CHARS} 个字符"
            ),
            text!("Shorten `name`.", "请缩短 `name`。"),
        ));
    }
    if head.description.is_empty() {
        return Err(explain(fault(FaultKind::NoDescription, 1)));
    }
    Ok(head)
}

fn frontmatter(text: &str) -> Result<String, NotLoaded> {
    let mut lines = text.lines();
    if lines.next().map(str::trim) != Some("---") {
        return Err(fault(FaultKind::NoFrontmatter, 1));
    }
    let mut block = Vec::new();
    for line in lines {
        if line.trim() == "---" {
            return Ok(block.join("\n"));
        }
        block.push(line);
    }
    Err(fault(FaultKind::Unclosed, 1))
}

fn read_block(block: &str) -> Result<Head, NotLoaded> {
    let top = yaml::parse(block).map_err(|BadLine(line)| {
        let kind = FaultKind::InvalidYaml {
            key: None,
            cause: String::new(),
        };
        fault(kind, line.min(block.lines().count()) + 1)
    })?;
    match only(&top, "metadata")? {
        None | Some(Node::Empty | Node::Unread) => {}
        Some(metadata @ Node::Map(_)) => {
            text_of(metadata, "short-description")?;
        }
        Some(_) => {
            return Err(invalid(
                text!("`metadata` is not a mapping", "`metadata` 不是映射"),
                text!(
                    "Put indented `key: value` lines under `metadata:`, or remove it. In JSON, look for a missing bracket or quote.",
                    "请在 `metadata:` 下写缩进的 `key: value`，或删除它。如果写的是 JSON，请检查是否缺少括号或引号。"
                ),
            ));
        }
    }
    Ok(Head {
        name: text_of(&top, "name")?,
        description: text_of(&top, "description")?,
    })
}

/// Only the keys that Codex reads may not be repeated.
fn only<'a>(map: &'a Node, key: &str) -> Result<Option<&'a Node>, NotLoaded> {
    let mut values = map.all(key);
    if values.len() > 1 {
        return Err(invalid(
            text!("the key `{key}` is repeated", "键 `{key}` 重复"),
            text!("Keep one `{key}`.", "只保留一个 `{key}`。"),
        ));
    }
    Ok(values.pop())
}

fn text_of(map: &Node, key: &str) -> Result<String, NotLoaded> {
    match only(map, key)? {
        None | Some(Node::Empty | Node::Null) => Ok(String::new()),
        Some(Node::Text(text)) => Ok(one_line(text)),
        Some(_) => Err(invalid(
            text!(
                "`{key}` is a list or a mapping, not text",
                "`{key}` 是列表或映射，而不是文本"
            ),
            text!(
                "Write `{key}` as one quoted string.",
                "请把 `{key}` 写成一个带引号的字符串。"
            ),
        )),
    }
}

/// Codex's second try, in which values that look like prose are quoted, line by line.
fn repair(block: &str) -> String {
    let mut lines = Vec::new();
    let mut block_scalar_at = None;
    for line in block.lines() {
        let indent = line.len() - line.trim_start_matches(' ').len();
        block_scalar_at = block_scalar_at.filter(|&at| indent > at || line.trim().is_empty());
        match key_and_value(line).filter(|_| block_scalar_at.is_none()) {
            Some((_, value)) if value.starts_with(['|', '>']) => {
                block_scalar_at = Some(indent);
                lines.push(line.to_owned());
            }
            Some((key, value)) if is_prose(value) => {
                lines.push(format!("{key}: '{}'", value.replace('\'', "''")));
            }
            _ => lines.push(line.to_owned()),
        }
    }
    lines.join("\n")
}

/// The value is without its comment.
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    if key.trim().is_empty() || !rest.starts_with(char::is_whitespace) {
        return None;
    }
    let mut hashes = rest.match_indices('#').map(|(at, _)| at);
    let comment = hashes.find(|&at| rest[..at].ends_with(char::is_whitespace));
    Some((key, rest[..comment.unwrap_or(rest.len())].trim()))
}

fn is_prose(value: &str) -> bool {
    if value.starts_with(['"', '\'']) {
        return false;
    }
    let mut after_colons = value.split(':').skip(1);
    after_colons.any(|after| after.starts_with(char::is_whitespace))
        || (value.starts_with(['[', '{', '@', '`']) && yaml::parse(value).is_err())
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn invalid(cause: Text, fix: Text) -> NotLoaded {
    NotLoaded::new(Obstacle::Invalid, cause, fix)
}

fn fault(kind: FaultKind, line: usize) -> NotLoaded {
    NotLoaded::invalid(&Fault { kind, line })
}

/// Codex passes over a sidecar that it cannot read.
pub fn policy(skill_dir: &Path) -> Policy {
    read_policy(&skill_dir.join(SIDECAR)).unwrap_or_default()
}

fn read_policy(file: &Path) -> Option<Policy> {
    let text = String::from_utf8(files::read(file, limits::CONFIG_BYTES).ok()?).ok()?;
    let top = yaml::parse(text.trim_start_matches('\u{feff}')).ok()?;
    let policy = top.get("policy")?;
    let implicit = policy.get("allow_implicit_invocation").and_then(Node::text);
    let products: Vec<&str> = match policy.get("products") {
        Some(Node::List(items)) => items.iter().filter_map(Node::text).collect(),
        _ => Vec::new(),
    };
    let is_codex = |product: &&str| product.eq_ignore_ascii_case("codex");
    Some(Policy {
        is_explicit_only: matches!(implicit, Some("false" | "False" | "FALSE")),
        is_for_other_products: !products.is_empty() && !products.iter().any(is_codex),
    })
}
