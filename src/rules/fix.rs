//! The repairs that cannot change what an author meant. They touch no other byte.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::decode::BOM;
use crate::skills::Skill;
use crate::skills::frontmatter::unquote;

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
}

impl Fix {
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
        let text = serde_json::Value::from(unquote(&field.inline)).to_string();
        Some(Self::Replace {
            line,
            span: start..end,
            text,
        })
    }
}

/// A file's bytes after the fixes. `None` for one that is not UTF-8, where a byte may be half of a character.
pub fn apply(bytes: &[u8], fixes: &[&Fix]) -> Option<Vec<u8>> {
    let plain = bytes.strip_prefix(BOM).unwrap_or(bytes);
    let source = std::str::from_utf8(plain)
        .ok()
        .filter(|text| !text.contains('\0') && !text.starts_with('\u{FEFF}'))?;
    let mut lines = lines_with_endings(source);
    let mut replacements: Vec<_> = fixes
        .iter()
        .filter_map(|fix| match fix {
            Fix::Replace { line, span, text } => Some((*line, span, text)),
            _ => None,
        })
        .collect();
    // From the end, so that the spans before each stay true. Of two that overlap, one waits for the next run.
    replacements.sort_by_key(|(line, span, _)| Reverse((*line, span.start)));
    let mut untouched_until = (usize::MAX, 0);
    for (number, span, text) in replacements {
        let line = lines.get_mut(number.checked_sub(1)?)?;
        if (number, span.end) <= untouched_until && line.get(span.clone()).is_some() {
            line.replace_range(span.clone(), text);
            untouched_until = (number, span.start);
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
