//! Two steps that concern one file or variable, which a single regex cannot tell.

use std::ops::Range;

use regex::{Captures, Regex};

/// How far after the first step the second is looked for, in bytes.
const REACH: usize = 600;

pub struct Steps {
    pub first: Regex,
    pub then: Regex,
}

impl Steps {
    /// From the start of each first step to the end of its second.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.first
            .find_iter(text)
            .filter_map(|first| Some(first.start()..self.end_of_second(text, first.range())?))
    }

    fn end_of_second(&self, text: &str, first: Range<usize>) -> Option<usize> {
        let near = &text[..text.floor_char_boundary(first.end + REACH)];
        // Captures are slow, and most first steps have no second.
        let mut from = self.then.find_at(near, first.end)?.start();
        let named = captured(&self.first.captures_at(near, first.start)?);
        loop {
            let second = self.then.captures_at(near, from)?;
            let whole = second.get_match();
            let name = words(captured(&second)).next_back();
            if words(named).any(|word| Some(word) == name) {
                return Some(whole.end());
            }
            if whole.is_empty() {
                return None;
            }
            from = whole.end();
        }
    }
}

/// The first group that took part in the match.
fn captured<'a>(captures: &Captures<'a>) -> &'a str {
    let mut groups = captures.iter().skip(1).flatten();
    groups.next().map_or("", |group| group.as_str())
}

/// Names of files and variables, without folders, quotes or `$`.
fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_' | '-'))
        .filter(|word| word.contains(char::is_alphanumeric))
}
