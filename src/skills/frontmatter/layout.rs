//! Where the frontmatter and each of its entries stand in the text.

use std::ops::Range;

use super::{Field, unquote};
use crate::skills::fault::{Fault, FaultKind};

/// The text between the fences, and where the body starts.
pub fn locate(text: &str, faults: &mut Vec<Fault>) -> Option<(Range<usize>, usize)> {
    let mut fault = |kind| faults.push(Fault { kind, line: 1 });
    let blank = text.len() - text.trim_start().len();
    let Some(opening) = text[blank..]
        .split_inclusive('\n')
        .next()
        .filter(|line| line.trim_end() == "---")
    else {
        fault(FaultKind::NoFrontmatter);
        return None;
    };
    if blank > 0 {
        fault(FaultKind::BlankBeforeFence);
    }
    let start = blank + opening.len();
    let lines = || lines_from(text, start..text.len());
    if let Some((at, fence)) = lines().find(|(_, line)| line.trim_end() == "---") {
        return Some((start..at, at + fence.len()));
    }
    fault(FaultKind::Unclosed);
    let end = lines().find(|(_, line)| matches!(line.trim(), "" | "...") || line.starts_with('#'));
    let end = end.map_or(text.len(), |(at, _)| at);
    Some((start..end, end))
}

/// gray_matter knows no positions, so entries are found by their unindented `key:` lines.
pub fn fields(text: &str, block: Range<usize>, first_line: usize) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for (number, (at, line)) in lines_from(text, block).enumerate() {
        let entry = line
            .split_once(':')
            .map(|(key, inline)| (unquote(key.trim_end()), inline));
        let is_key = |key: &str| {
            key == "<<"
                || (key.starts_with(|c: char| c.is_alphanumeric() || c == '_')
                    && !key.contains(['"', '{', '[']))
        };
        match (entry.filter(|(key, _)| is_key(key)), fields.last_mut()) {
            (Some((key, inline)), _) => fields.push(Field {
                key: key.to_owned(),
                line: first_line + number,
                inline: inline.trim().to_owned(),
                range: at..at + line.len(),
            }),
            (None, Some(last)) => last.range.end = at + line.len(),
            (None, None) => {}
        }
    }
    fields
}

fn lines_from(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    text[range.clone()]
        .split_inclusive('\n')
        .scan(range.start, |next, line| {
            let at = *next;
            *next += line.len();
            Some((at, line))
        })
}
