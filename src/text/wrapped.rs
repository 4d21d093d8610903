//! Finds phrases that a line break runs through.

use std::ops::Range;

use super::phrases::Phrases;
use super::words::is_han;
use crate::base::Result;

pub struct Wrapped(Phrases);

impl Wrapped {
    /// `None` if no phrase has a place at which a line could break.
    pub fn new(phrases: &[String]) -> Result<Option<Self>> {
        let can_break = |phrase: &&str| phrase.contains(|c| c == ' ' || is_unspaced(c));
        let joined: Vec<String> = phrases
            .iter()
            .map(|phrase| phrase.trim())
            .filter(can_break)
            .map(|phrase| Joined::of(phrase).text)
            .collect();
        if joined.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self(Phrases::new(joined)?)))
    }

    /// Only the matches that take more than one line.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let joined = Joined::of(text);
        self.0
            .find(&joined.text)
            .map(|found| joined.source_of(found.start)..joined.source_of(found.end - 1) + 1)
            .filter(|range| {
                text.get(range.clone())
                    .is_some_and(|found| found.contains('\n'))
            })
            .collect()
    }
}

/// A text with each paragraph on one line.
struct Joined {
    text: String,
    /// Where the two texts are in step again after a gap: the offset here, and in the source.
    anchors: Vec<(usize, usize)>,
}

impl Joined {
    fn of(source: &str) -> Self {
        let mut text = String::with_capacity(source.len());
        let mut anchors = vec![(0, 0)];
        let mut rest = source;
        while let Some(start) = rest.find([' ', '\t', '\n']) {
            text.push_str(&rest[..start]);
            let length = gap_length(&rest[start..]);
            let gap = &rest[start..start + length];
            rest = &rest[start + length..];
            let filler = if gap.matches('\n').count() > 1 {
                "\n"
            } else if text.ends_with(is_unspaced) || rest.starts_with(is_unspaced) {
                ""
            } else {
                " "
            };
            text.push_str(filler);
            if filler.len() != gap.len() {
                anchors.push((text.len(), source.len() - rest.len()));
            }
        }
        text.push_str(rest);
        Self { text, anchors }
    }

    fn source_of(&self, offset: usize) -> usize {
        let after = self.anchors.partition_point(|(here, _)| *here <= offset);
        let (here, in_source) = self.anchors[after - 1];
        in_source + offset - here
    }
}

/// White space, with a shell's `\` before a line break and a quotation's `>` after one.
fn gap_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut has_broken = false;
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'\n' => has_broken = true,
            b' ' | b'\t' | b'\r' => {}
            b'>' if has_broken => {}
            b'\\' if bytes.get(at + 1) == Some(&b'\n') => {}
            _ => return at,
        }
    }
    bytes.len()
}

/// Chinese and its punctuation, where a line breaks without a space.
fn is_unspaced(c: char) -> bool {
    is_han(c) || matches!(c, '\u{3001}'..='\u{303F}' | '\u{FF01}'..='\u{FF20}')
}
