//! A rule's phrases and regex, less its exceptions.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

use super::phrases::Phrases;
use super::screen::{Demand, Trigrams};
use super::steps::Steps;
use super::wrapped::Wrapped;
use crate::base::Result;

/// How far on either side of a match `unless` looks, within its line.
const REACH: usize = 400;
/// A shorter text is searched as fast as it is screened.
const SHORTEST_SCREENED: usize = 1000;

pub struct Matcher {
    phrases: Option<Phrases>,
    wrapped: Option<Wrapped>,
    regex: Option<Regex>,
    steps: Option<Steps>,
    unless: Option<Regex>,
    made_up: Option<Regex>,
    /// Of `regex`, and of `steps`. `None` if texts are not screened.
    demands: Option<OnceLock<[Demand; 2]>>,
}

impl Matcher {
    pub fn new(phrases: &[String], regex: Option<Regex>, unless: Option<Regex>) -> Result<Self> {
        let wrapped = Wrapped::new(phrases)?;
        let phrases = (!phrases.is_empty())
            .then(|| Phrases::new(phrases))
            .transpose()?;
        Ok(Self {
            phrases,
            wrapped,
            regex,
            steps: None,
            unless,
            made_up: None,
            demands: None,
        })
    }

    /// Also finds these two steps.
    pub fn or_steps(self, steps: Option<Steps>) -> Self {
        Self { steps, ..self }
    }

    /// Whether to rule texts out before searching them. That pays unless the regex starts with a few fixed words.
    pub fn screening(self, is_wanted: bool) -> Self {
        Self {
            demands: is_wanted.then(OnceLock::new),
            ..self
        }
    }

    /// Passes over a match in which this regex is found.
    pub fn less_made_up(self, made_up: Option<Regex>) -> Self {
        Self { made_up, ..self }
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let (regex, steps) = self.screened(text);
        let by_regex = regex
            .into_iter()
            .flat_map(|regex| regex.find_iter(text).map(|found| found.range()));
        let found = self
            .phrases
            .iter()
            .flat_map(|phrases| phrases.find(text))
            .chain(self.wrapped.iter().flat_map(|wrapped| wrapped.find(text)))
            .chain(by_regex)
            .chain(steps.into_iter().flat_map(|steps| steps.find(text)));
        found.filter(|range| {
            !self.is_excepted(text, range) && !self.is_made_up(&text[range.clone()])
        })
    }

    /// Its regex and its steps, each unless it is sure to find nothing in this text.
    fn screened(&self, text: &str) -> (Option<&Regex>, Option<&Steps>) {
        let regex = self.regex.as_ref();
        let steps = self.steps.as_ref();
        let is_worth_it = text.len() >= SHORTEST_SCREENED && (regex.is_some() || steps.is_some());
        let Some(demands) = self.demands.as_ref().filter(|_| is_worth_it) else {
            return (regex, steps);
        };
        let [of_regex, of_steps] = demands.get_or_init(|| {
            let both = steps.iter().flat_map(|steps| [&steps.first, &steps.then]);
            [Demand::of(regex), Demand::of(both)]
        });
        let trigrams = Trigrams::of(text);
        (
            regex.filter(|_| trigrams.meet(of_regex)),
            steps.filter(|_| trigrams.meet(of_steps)),
        )
    }

    fn is_made_up(&self, matched: &str) -> bool {
        self.made_up
            .as_ref()
            .is_some_and(|regex| regex.is_match(matched))
    }

    /// The replacement for a match. In a rule with a regex, `$1` and `${name}` stand for its groups.
    pub fn expand(&self, template: &str, text: &str, found: &Range<usize>) -> String {
        let Some(regex) = &self.regex else {
            return template.to_owned();
        };
        let groups = regex.captures_at(text, found.start);
        match groups.filter(|groups| groups.get_match().range() == *found) {
            Some(groups) => {
                let mut expanded = String::new();
                groups.expand(template, &mut expanded);
                expanded
            }
            None => template.replace("$$", "$"),
        }
    }

    /// A group that the template names and the regex lacks, which would expand to nothing.
    pub fn unknown_group(&self, template: &str) -> Option<String> {
        let regex = self.regex.as_ref()?;
        let is_known = |name: &str| match name.parse::<usize>() {
            Ok(number) => number < regex.captures_len(),
            Err(_) => regex.capture_names().any(|known| known == Some(name)),
        };
        let template = template.replace("$$", " ");
        let names = template
            .split('$')
            .skip(1)
            .filter_map(|rest| match rest.strip_prefix('{') {
                Some(braced) => Some(braced.split_once('}')?.0),
                None => rest
                    .split(|c: char| c != '_' && !c.is_ascii_alphanumeric())
                    .next(),
            });
        names
            .map(str::to_owned)
            .find(|name| !name.is_empty() && !is_known(name))
    }

    pub fn is_excepted(&self, text: &str, range: &Range<usize>) -> bool {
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
