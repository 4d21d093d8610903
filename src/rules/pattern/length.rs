//! `max_lines`: counts the lines of a scope.

use std::path::Path;

use super::scope::{Lines, Passage};
use crate::base::Result;

/// A text with more lines than it may have.
pub struct Excess<'a> {
    pub file: Option<&'a Path>,
    /// The first line that is one too many.
    pub line: usize,
    pub count: usize,
}

/// The passages of `SKILL.md` count together, and each supporting file by itself.
pub fn excesses<'a>(
    passages: impl Iterator<Item = Result<Passage<'a>>>,
    most: usize,
) -> Result<Vec<Excess<'a>>> {
    let mut texts: Vec<Excess> = Vec::new();
    for passage in passages {
        let passage = passage?;
        if passage.is_binary {
            continue;
        }
        let lines = passage.text[passage.range.clone()].lines().count();
        let first = Lines::new(&passage).at(passage.range.start);
        let earlier = texts.pop_if(|text| text.file == passage.file);
        // The windows of a large file overlap, so there the line number is the count.
        let before = match passage.file {
            Some(_) => first - 1,
            None => earlier.as_ref().map_or(0, |text| text.count),
        };
        let line = match earlier {
            Some(text) if text.count > most => text.line,
            _ => passage
                .line
                .unwrap_or(first.saturating_add(most.saturating_sub(before))),
        };
        texts.push(Excess {
            file: passage.file,
            line,
            count: before + lines,
        });
    }
    texts.retain(|text| text.count > most);
    Ok(texts)
}
