//! What Claude Code takes from one file. It refuses no frontmatter: what it cannot parse, it ignores.

use super::yaml::{self, Field, Fields};
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::skills::Skill;
use crate::skills::fault::FaultKind;

const MOST_BYTES: u64 = 1_000_000;
const MOST_CHARS_FROM_BODY: usize = 100;
pub const MOST_DESCRIPTION_CHARS: usize = 1536;

pub struct Front {
    pub name: Option<String>,
    pub description: Option<String>,
    pub when_to_use: Option<String>,
    /// The body's first line, which stands in for a missing description.
    pub first_line: Option<String>,
    pub is_for_the_model: bool,
    pub is_for_users: bool,
    /// It joins the listing only once a file that matches `paths` is read.
    pub waits_for_paths: bool,
}

pub fn refusal(skill: &Skill) -> Option<NotLoaded> {
    let size = skill.size;
    if size > MOST_BYTES {
        return Some(NotLoaded::new(
            Obstacle::TooLarge,
            text!(
                "the file has {size} bytes, and Claude Code reads none over {MOST_BYTES}",
                "文件有 {size} 字节，而 Claude Code 不读取超过 {MOST_BYTES} 字节的文件"
            ),
            text!(
                "Move the details into files beside it.",
                "把细节移到旁边的其他文件中。"
            ),
        ));
    }
    let mut faults = skill.faults.iter();
    faults
        .find(|fault| {
            matches!(
                fault.kind,
                FaultKind::Unreadable { .. } | FaultKind::NotAFile
            )
        })
        .map(NotLoaded::invalid)
}

impl Front {
    pub fn read(skill: &Skill) -> Self {
        let text = skill.text_for_agents();
        let (block, body) = yaml::split(text).unwrap_or(("", text));
        let fields = yaml::parse(block).unwrap_or_default();
        let switch = |key| scalar(&fields, key).map(|value| is_yes(&value));
        Self {
            name: scalar(&fields, "name"),
            description: scalar(&fields, "description"),
            when_to_use: scalar(&fields, "when_to_use"),
            first_line: first_line(body),
            is_for_the_model: switch("disable-model-invocation") != Some(true),
            is_for_users: switch("user-invocable") != Some(false),
            waits_for_paths: fields.get("paths").is_some_and(is_narrower_than_all),
        }
    }

    /// What follows its name in the listing, before any cut. `fallback` describes a file with no text.
    pub fn entry(&self, fallback: &str) -> String {
        let description = self.description.as_deref().or(self.first_line.as_deref());
        let mut text = description.unwrap_or(fallback).to_owned();
        if let Some(when) = &self.when_to_use {
            text = format!("{text} - {when}");
        }
        let is_break = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
        let parts: Vec<&str> = text
            .split(is_break)
            .filter(|part| !part.is_empty())
            .collect();
        parts.join(" ").replace('<', "&lt;").replace('>', "&gt;")
    }
}

/// At most `most` UTF-16 units, which is how JavaScript counts, ending in `mark` if anything was lost.
pub fn cut(text: &str, most: usize, mark: &str) -> String {
    if text.encode_utf16().count() <= most {
        return text.to_owned();
    }
    let mut used = mark.encode_utf16().count();
    let kept = text.chars().take_while(|c| {
        used += c.len_utf16();
        used <= most
    });
    kept.chain(mark.chars()).collect()
}

fn scalar(fields: &Fields, key: &str) -> Option<String> {
    match fields.get(key)? {
        Field::Text(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        _ => None,
    }
}

pub fn is_yes(value: &str) -> bool {
    matches!(value.to_lowercase().as_str(), "true" | "yes" | "on" | "1")
}

fn is_narrower_than_all(paths: &Field) -> bool {
    let is_narrow = |pattern: &str| !matches!(pattern.trim(), "" | "**" | "**/**");
    match paths {
        Field::Null => false,
        Field::Text(patterns) => patterns.split(',').any(is_narrow),
        Field::Several(patterns) => patterns.iter().any(|pattern| is_narrow(pattern)),
    }
}

fn first_line(body: &str) -> Option<String> {
    let line = body.lines().map(str::trim).find(|line| !line.is_empty())?;
    let title = line.trim_start_matches('#');
    let is_heading = title.starts_with(char::is_whitespace);
    let text = if is_heading { title.trim_start() } else { line };
    Some(cut(text, MOST_CHARS_FROM_BODY, "..."))
}
