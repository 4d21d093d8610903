//! The parts of a skill that a rule can be limited to.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use crate::base::error::suggestion;
use crate::base::{Error, Result};
use crate::settings::{Globs, Origin};
use crate::skills::Skill;

pub enum Scope {
    All,
    Name,
    Description,
    /// A path of keys into the frontmatter.
    Key(Vec<String>),
    Body,
    Prose,
    Code,
    Files,
}

/// A stretch of text to search.
pub struct Passage<'a> {
    pub text: Cow<'a, str>,
    pub range: Range<usize>,
    pub file: Option<&'a Path>,
    /// For a parsed value, whose offsets are not the file's.
    pub line: Option<usize>,
    /// The line of the file on which `text` starts.
    pub first_line: usize,
    pub is_binary: bool,
}

/// Finds the lines of offsets in a passage, counting on from the last one.
pub struct Lines<'a> {
    passage: &'a Passage<'a>,
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(passage: &'a Passage) -> Self {
        Self {
            passage,
            offset: 0,
            line: passage.first_line,
        }
    }

    pub fn at(&mut self, offset: usize) -> usize {
        if offset < self.offset {
            *self = Self::new(self.passage);
        }
        let between = &self.passage.text.as_bytes()[self.offset..offset];
        self.line += memchr::memchr_iter(b'\n', between).count();
        self.offset = offset;
        self.passage.line.unwrap_or(self.line)
    }
}

impl Scope {
    pub fn parse(name: &str, origin: &Origin) -> Result<Self> {
        const NAMES: [&str; 8] = [
            "all",
            "name",
            "description",
            "frontmatter.KEY",
            "body",
            "prose",
            "code",
            "files",
        ];
        Ok(match (name, name.strip_prefix("frontmatter.")) {
            (_, Some(keys)) if !keys.is_empty() => {
                Self::Key(keys.split('.').map(str::to_owned).collect())
            }
            ("all", _) => Self::All,
            ("name", _) => Self::Name,
            ("description", _) => Self::Description,
            ("body", _) => Self::Body,
            ("prose", _) => Self::Prose,
            ("code", _) => Self::Code,
            ("files", _) => Self::Files,
            _ => {
                let hint = suggestion(name, NAMES);
                let known = NAMES.join(", ");
                return Err(origin.error(name, text!("there is no scope `{name}`; there are {known}.{hint}", "没有范围 `{name}`，可用：{known}。{hint}"; hint)));
            }
        })
    }

    /// Where it starts in `SKILL.md`.
    pub fn line(&self, skill: &Skill) -> usize {
        match self {
            Self::Name => skill.line_of("name"),
            Self::Description => skill.line_of("description"),
            Self::Key(keys) => skill.line_of(&keys[0]),
            Self::Body | Self::Prose | Self::Code => {
                skill.line_at(skill.front.body_start.min(skill.text.trim_end().len()))
            }
            Self::All | Self::Files => 1,
        }
    }

    pub fn passages<'a>(
        &self,
        skill: &'a Skill,
        files: Option<&'a Globs>,
    ) -> Box<dyn Iterator<Item = Result<Passage<'a>>> + 'a> {
        let written = skill.as_written();
        let part = |range: Range<usize>| Passage {
            text: Cow::Borrowed(&written.text),
            range,
            file: None,
            line: None,
            first_line: 1,
            is_binary: false,
        };
        let value = |text: Cow<'a, str>| Passage {
            range: 0..text.len(),
            text,
            file: None,
            line: Some(self.line(skill)),
            first_line: 1,
            is_binary: false,
        };
        let body = skill.front.body_start;
        let end = skill.text.len();
        let passages: Vec<Passage> = match self {
            Self::All => vec![part(0..end)],
            Self::Body => vec![part(body..end)],
            Self::Name => vec![value(written.name.as_str().into())],
            Self::Description => vec![value(written.description.as_str().into())],
            Self::Key(keys) => key_text(written, keys)
                .map(|text| value(text.into()))
                .into_iter()
                .collect(),
            Self::Code => skill.code().iter().cloned().map(part).collect(),
            Self::Prose => {
                let starts = std::iter::once(body).chain(skill.code().iter().map(|code| code.end));
                let ends = skill.code().iter().map(|code| code.start).chain([end]);
                starts
                    .zip(ends)
                    .filter(|(start, end)| start < end)
                    .map(|(start, end)| part(start..end))
                    .collect()
            }
            Self::Files => return Box::new(in_files(skill, files)),
        };
        Box::new(passages.into_iter().map(Ok))
    }
}

/// One window at a time, since there may be thousands of files, and large ones.
fn in_files<'a>(
    skill: &'a Skill,
    globs: Option<&'a Globs>,
) -> impl Iterator<Item = Result<Passage<'a>>> {
    let wanted = skill
        .supporting
        .checked()
        .filter(move |file| globs.is_none_or(|globs| is_named(skill, &file.path, globs)));
    wanted.flat_map(move |file| {
        skill.supporting.windows(file).map(move |window| {
            let window =
                window.map_err(|error| Error::reading(&skill.dir().join(&file.path), error))?;
            Ok(Passage {
                range: 0..window.text.len(),
                text: window.text.into(),
                file: Some(&file.path),
                line: None,
                first_line: window.first_line,
                is_binary: window.is_binary,
            })
        })
    })
}

/// By its own name, or by that of a link to it.
fn is_named(skill: &Skill, path: &Path, globs: &Globs) -> bool {
    globs.matches(path)
        || skill
            .supporting
            .links_to(path)
            .any(|link| globs.matches(link))
}

/// A list is one item a line, so that `^` and `$` frame each.
fn key_text(skill: &Skill, keys: &[String]) -> Option<String> {
    let (first, rest) = keys.split_first()?;
    let plain = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    match rest
        .iter()
        .try_fold(skill.front.values.get(first)?, |value, key| value.get(key))?
    {
        Value::Null => None,
        Value::Array(items) => Some(items.iter().map(plain).collect::<Vec<_>>().join("\n")),
        value => Some(plain(value)),
    }
}
