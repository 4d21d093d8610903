//! Many regexes, of which few match any one text.

use regex::{Regex, RegexSet};

pub struct Patterns {
    regexes: Vec<Regex>,
    /// Tells in one pass which of them can match. `None` if together they are too large.
    screen: Option<RegexSet>,
}

impl Patterns {
    pub fn new(regexes: Vec<Regex>) -> Self {
        // A Unicode `\b` takes the fast engine from the whole set, so such a regex passes unscreened.
        let screened = regexes.iter().map(|regex| match regex.as_str() {
            pattern if has_unicode_boundary(pattern) => r"\A",
            pattern => pattern,
        });
        Self {
            screen: RegexSet::new(screened).ok(),
            regexes,
        }
    }

    /// Every regex that matches the text, and perhaps some that do not.
    pub fn candidates(&self, text: &str) -> impl Iterator<Item = &Regex> {
        let passed = self.screen.as_ref().map(|screen| screen.matches(text));
        let numbered = self.regexes.iter().enumerate();
        numbered
            .filter(move |(number, _)| passed.as_ref().is_none_or(|set| set.matched(*number)))
            .map(|(_, regex)| regex)
    }
}

fn has_unicode_boundary(pattern: &str) -> bool {
    regex_syntax::parse(pattern)
        .is_ok_and(|regex| regex.properties().look_set().contains_word_unicode())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_regex_that_matches_is_screened_out() {
        let regexes = ["key=[a-z]+", "^-----", r"\bété\b"].map(|it| Regex::new(it).unwrap());
        let patterns = Patterns::new(regexes.into());
        let candidates: Vec<&str> = patterns
            .candidates("un été, key=abc -----")
            .map(Regex::as_str)
            .collect();
        assert_eq!(candidates, ["key=[a-z]+", r"\bété\b"]);
    }
}
