//! The repairs that rules offer. They touch no other byte.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::opening;
use crate::base::decode::{BOM, Encoding};
use crate::skills::Skill;
use crate::skills::fault::{Fault, FaultKind};
use crate::skills::frontmatter::{self, unquote};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fix {
    /// Puts `text` in place of these bytes of the line, which counts from 1.
    Replace {
        line: usize,
        span: Range<usize>,
        text: String,
    },
    DropLeadingSpace,
    DropByteOrderMark,
    RenameToSkillFile,
    /// Puts whole lines before this one. They end as the file's first line does.
    Insert {
        before: usize,
        lines: Vec<String>,
    },
    /// Several replacements, each of which may run over lines.
    Edits(Vec<Edit>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub range: Range<Position>,
    pub text: String,
}

/// It holds whatever the file's line endings are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// Counts from 1.
    pub line: usize,
    pub byte: usize,
}

impl Fix {
    fn edits(&self) -> Vec<Edit> {
        match self {
            Self::Replace { line, span, text } => {
                let at = |byte| Position { line: *line, byte };
                vec![Edit {
                    range: at(span.start)..at(span.end),
                    text: text.clone(),
                }]
            }
            Self::Edits(edits) => edits.clone(),
            _ => Vec::new(),
        }
    }

    /// Respells a top-level key of the frontmatter.
    pub(super) fn renaming_key(skill: &Skill, written: &str, right: &str) -> Option<Self> {
        let line = skill.front.field(written)?.line;
        let start = skill.text.lines().nth(line - 1)?.find(written)?;
        Some(Self::Replace {
            line,
            span: start..start + written.len(),
            text: right.to_owned(),
        })
    }

    /// Puts `: ` for the first `colon` on this line and the space after it.
    pub(super) fn mending_colon(skill: &Skill, line: usize, colon: char) -> Option<Self> {
        let source = skill.text.lines().nth(line - 1)?;
        let (key, rest) = source.split_once(colon)?;
        let value = rest.trim_start();
        let text = if value.is_empty() { ":" } else { ": " };
        Some(Self::Replace {
            line,
            span: key.len()..source.len() - value.len(),
            text: text.to_owned(),
        })
    }

    /// Puts in quotes the value of the frontmatter's key on this line.
    pub(super) fn quoting(skill: &Skill, line: usize) -> Option<Self> {
        let field = skill.front.fields.iter().find(|field| field.line == line)?;
        let end = skill.text.lines().nth(line - 1)?.trim_end().len();
        let start = end.checked_sub(field.inline.len())?;
        Some(Self::Replace {
            line,
            span: start..end,
            text: quoted(unquote(&field.inline)),
        })
    }

    /// Begins the file with its folder's name and its own first paragraph.
    pub(super) fn adding_frontmatter(skill: &Skill) -> Option<Self> {
        let description = opening::description(skill)?;
        if skill.name.is_empty() || skill.name.contains("---") {
            return None;
        }
        let lines = vec![
            "---".to_owned(),
            format!("name: {}", quoted(&skill.as_written().name)),
            format!("description: {}", quoted(&description)),
            "---".to_owned(),
        ];
        Self::Insert { before: 1, lines }.if_it_gives(skill, &description)
    }

    /// Gives frontmatter with no description, or a blank one, the skill's own first paragraph.
    pub(super) fn adding_description(skill: &Skill) -> Option<Self> {
        let description = opening::description(skill)?;
        let value = quoted(&description);
        let fix = match skill.front.field("description") {
            None => Self::Insert {
                before: skill.line_at(skill.front.body_start.checked_sub(1)?),
                lines: vec![format!("description: {value}")],
            },
            Some(field) if unquote(&field.inline).trim().is_empty() => {
                let end = skill.text.lines().nth(field.line - 1)?.trim_end().len();
                let space = if field.inline.is_empty() { " " } else { "" };
                Self::Replace {
                    line: field.line,
                    span: end.checked_sub(field.inline.len())?..end,
                    text: format!("{space}{value}"),
                }
            }
            Some(_) => return None,
        };
        fix.if_it_gives(skill, &description)
    }

    /// Tries the fix, since frontmatter has shapes that a new line would break.
    fn if_it_gives(self, skill: &Skill, description: &str) -> Option<Self> {
        let forbids = |fault: &Fault| match fault.kind {
            FaultKind::Encoding(encoding) => encoding != Encoding::Utf8Bom,
            FaultKind::Unclosed | FaultKind::InvalidYaml { .. } | FaultKind::TooComplex => true,
            _ => false,
        };
        // A command file needs no frontmatter.
        if skill.is_command || skill.faults.iter().any(forbids) {
            return None;
        }
        let fixed = String::from_utf8(apply(skill.text.as_bytes(), &[&self])?).ok()?;
        let (front, faults) = frontmatter::parse(&fixed);
        let is_read = front.text("description").as_deref() == Some(description);
        (is_read && !faults.iter().any(forbids)).then_some(self)
    }
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A file's bytes after the fixes. `None` for one that is not UTF-8, where a byte may be half of a character.
pub fn apply(bytes: &[u8], fixes: &[&Fix]) -> Option<Vec<u8>> {
    let plain = bytes.strip_prefix(BOM).unwrap_or(bytes);
    let source = std::str::from_utf8(plain)
        .ok()
        .filter(|text| !text.contains('\0') && !text.starts_with('\u{FEFF}'))?;
    let mut lines = lines_with_endings(source);
    // An edit may end just past the last line break.
    lines.push(String::new());
    let ending = line_ending(source);
    let mut edits: Vec<Edit> = fixes.iter().flat_map(|fix| fix.edits()).collect();
    // From the end, so that the spans before each stay true. Of two that overlap, one waits for the next run.
    edits.sort_by_key(|edit| Reverse(edit.range.start));
    edits.dedup();
    let mut untouched_until = None;
    for Edit { range, text } in edits {
        if untouched_until.is_none_or(|until| range.end <= until)
            && replace(&mut lines, &range, &text.replace('\n', ending)).is_some()
        {
            untouched_until = Some(range.start);
        }
    }
    for fix in fixes {
        if let Fix::Insert { before, lines: new } = fix {
            let line = lines.get_mut(before.checked_sub(1)?)?;
            line.insert_str(0, &(new.join(ending) + ending));
        }
    }
    let text = lines.concat();
    let text = if fixes.contains(&&Fix::DropLeadingSpace) {
        text.trim_start()
    } else {
        &text
    };
    let mark = if fixes.contains(&&Fix::DropByteOrderMark) {
        &[]
    } else {
        &bytes[..bytes.len() - plain.len()]
    };
    Some([mark, text.as_bytes()].concat())
}

/// Lines that are joined to the first stay as empty strings, so that the others keep their numbers.
fn replace(lines: &mut [String], range: &Range<Position>, text: &str) -> Option<()> {
    let Range { start, end } = range;
    match lines.get_mut(start.line.checked_sub(1)?..end.line)? {
        [] => return None,
        [line] => {
            line.get(start.byte..end.byte)?;
            line.replace_range(start.byte..end.byte, text);
        }
        [first, between @ .., last] => {
            *first = [first.get(..start.byte)?, text, last.get(end.byte..)?].concat();
            between.fill(String::new());
            last.clear();
        }
    }
    Some(())
}

fn line_ending(text: &str) -> &'static str {
    let rest = text.trim_start_matches(|c| c != '\n' && c != '\r');
    let found = ["\r\n", "\r"].into_iter().find(|end| rest.starts_with(end));
    found.unwrap_or("\n")
}

/// Split where reading counts a new line: at `\n`, `\r\n` and a lone `\r`.
fn lines_with_endings(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in text.split_inclusive(['\n', '\r']) {
        match lines
            .last_mut()
            .filter(|last| piece == "\n" && last.ends_with('\r'))
        {
            Some(last) => last.push('\n'),
            None => lines.push(piece.to_owned()),
        }
    }
    lines
}
