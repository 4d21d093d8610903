//! Holds a plugin's spans to the text that it was given.

use std::collections::HashMap;
use std::ops::Range;

use super::contract::wit;
use super::failure::{Failed, Failure, plain};

/// The lines of one skill's files. A file is split when a span first points into it.
pub struct Lines<'a> {
    given: &'a wit::Skill,
    /// `None` stands for `SKILL.md`.
    by_file: HashMap<Option<&'a str>, Vec<&'a str>>,
}

impl<'a> Lines<'a> {
    pub fn new(given: &'a wit::Skill) -> Self {
        Self {
            given,
            by_file: HashMap::new(),
        }
    }

    /// The span, if it is whole characters of that line.
    pub fn range(
        &mut self,
        file: Option<&'a str>,
        line: u32,
        span: wit::Span,
    ) -> Result<Range<usize>, Failed> {
        let wit::Span { start, end } = span;
        let range = start as usize..end as usize;
        if self
            .line(file, line)
            .is_some_and(|text| text.get(range.clone()).is_some())
        {
            return Ok(range);
        }
        let file = plain(file.unwrap_or("SKILL.md"));
        Err(Failure::bug(text!(
            "it pointed at bytes {start}..{end} of line {line} of `{file}`, which are not whole UTF-8 characters of a line that it was given",
            "它指向了 `{file}` 第 {line} 行的字节 {start}..{end}，而这不是它收到的某一行中的完整 UTF-8 字符"
        )))
    }

    fn line(&mut self, file: Option<&'a str>, number: u32) -> Option<&'a str> {
        let given = self.given;
        let lines = self.by_file.entry(file).or_insert_with(|| {
            let text = match file {
                None => Some(&given.source),
                Some(path) => given
                    .files
                    .iter()
                    .find(|file| file.path == path)
                    .and_then(|file| file.text.as_ref()),
            };
            text.map_or_else(Vec::new, |text| text.lines().collect())
        });
        lines.get((number as usize).checked_sub(1)?).copied()
    }
}
