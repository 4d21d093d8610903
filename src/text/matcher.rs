//! A rule's phrases and regex, less its exceptions.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::phrases::Phrases;
use crate::base::Result;
use crate::settings::Origin;
use crate::settings::rules::RuleEntry;

/// How far on either side of a match `unless` looks, within its line.
const REACH: usize = 400;

pub struct Matcher {
    phrases: Option<Phrases>,
    regex: Option<Regex>,
    unless: Option<Regex>,
}

impl Matcher {
    pub fn new(entry: &RuleEntry, origin: &Origin) -> Result<Self> {
        let compile = |pattern: &String| {
            RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| {
                let (id, cause) = (&entry.id, error.to_string());
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                let place = if origin.text.contains(pattern.as_str()) { pattern } else { id };
                origin.error(place, text!(
                    "the rule `{id}` has an invalid regex: {cause}. Write it in 'single quotes', with `\\` before a literal bracket.",
                    "规则 `{id}` 的正则表达式有误：{cause}。请用单引号书写，字面的括号前加 `\\`。"
                ))
            })
        };
        Ok(Self {
            phrases: (!entry.phrases.is_empty()).then(|| Phrases::new(&entry.phrases)).transpose()?,
            regex: entry.regex.as_ref().map(compile).transpose()?,
            unless: entry.unless.as_ref().map(compile).transpose()?,
        })
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let by_regex = self.regex.iter().flat_map(|regex| regex.find_iter(text).map(|found| found.range()));
        let found = self.phrases.iter().flat_map(|phrases| phrases.find(text)).chain(by_regex);
        found.filter(|range| !self.is_excepted(text, range))
    }

    fn is_excepted(&self, text: &str, range: &Range<usize>) -> bool {
        let Some(unless) = &self.unless else { return false };
        let (from, to) =
            (text.floor_char_boundary(range.start.saturating_sub(REACH)), text.floor_char_boundary(range.end + REACH));
        let start = text[from..range.start].rfind('\n').map_or(from, |newline| from + newline + 1);
        let end = text[range.end..to].find('\n').map_or(to, |newline| range.end + newline);
        unless
            .find_iter(&text[start..end])
            .any(|found| start + found.start() < range.end && range.start < start + found.end())
    }
}
