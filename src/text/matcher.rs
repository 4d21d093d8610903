//! A rule's phrases and regex, less its exceptions.

use std::ops::Range;

use regex::Regex;

use super::phrases::Phrases;
use crate::base::Result;

/// How far on either side of a match `unless` looks, within its line.
const REACH: usize = 400;

pub struct Matcher {
    phrases: Option<Phrases>,
    regex: Option<Regex>,
    unless: Option<Regex>,
}

impl Matcher {
    pub fn new(phrases: &[String], regex: Option<Regex>, unless: Option<Regex>) -> Result<Self> {
        let phrases = (!phrases.is_empty())
            .then(|| Phrases::new(phrases))
            .transpose()?;
        Ok(Self {
            phrases,
            regex,
            unless,
        })
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let by_regex = self
            .regex
            .iter()
            .flat_map(|regex| regex.find_iter(text).map(|found| found.range()));
        let found = self
            .phrases
            .iter()
            .flat_map(|phrases| phrases.find(text))
            .chain(by_regex);
        found.filter(|range| !self.is_excepted(text, range))
    }

    fn is_excepted(&self, text: &str, range: &Range<usize>) -> bool {
        let Some(unless) = &self.unless else {
            return false;
        };
        let from = text.floor_char_boundary(range.start.saturating_sub(REACH));
        let to = text.floor_char_boundary(range.end + REACH);
        let start = text[from..range.start]
            .rfind('\n')
            .map_or(from, |newline| from + newline + 1);
        let end = text[range.end..to]
            .find('\n')
            .map_or(to, |newline| range.end + newline);
        unless
            .find_iter(&text[start..end])
            .any(|found| start + found.start() < range.end && range.start < start + found.end())
    }
}
