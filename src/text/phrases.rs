//! Finding many phrases at once: whole words in Latin text, substrings in Chinese, in any letter case.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::automaton::{Automaton, OverlappingState};
use aho_corasick::dfa::DFA;
use aho_corasick::nfa::noncontiguous::NFA;
use aho_corasick::{Anchored, Input, StartKind};

use super::words::is_spaced_word;
use crate::base::{Error, Result};

/// A DFA is three times as fast to search, and takes as long to build as searching about this much.
const BYTES_BEFORE_DFA: usize = 1 << 18;

/// Matches phrases as they are written.
pub struct Phrases {
    nfa: NFA,
    dfa: OnceLock<Option<DFA>>,
    searched: AtomicUsize,
}

impl Phrases {
    pub fn new<S: AsRef<str>>(phrases: impl IntoIterator<Item = S>) -> Result<Self> {
        // The automaton ignores only ASCII case, so other alphabets are added in their usual spellings.
        let spellings = phrases.into_iter().flat_map(|phrase| {
            let phrase = phrase.as_ref().trim();
            let mut spellings = vec![phrase.to_owned()];
            if phrase.chars().any(|c| !c.is_ascii() && is_spaced_word(c)) {
                spellings.extend([
                    phrase.to_lowercase(),
                    phrase.to_uppercase(),
                    super::words::capitalise(phrase),
                ]);
            }
            spellings
        });
        let nfa = NFA::builder()
            .ascii_case_insensitive(true)
            .prefilter(false)
            .build(spellings.filter(|phrase| !phrase.is_empty()));
        Ok(Self {
            nfa: nfa.map_err(too_many)?,
            dfa: OnceLock::new(),
            searched: AtomicUsize::new(0),
        })
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let found = self.matches(Input::new(text));
        found.filter(move |range| !splits_word(text, range.start) && !splits_word(text, range.end))
    }

    /// Every match, by its end.
    fn matches<'a>(&'a self, input: Input<'a>) -> impl Iterator<Item = Range<usize>> + 'a {
        let dfa = self.dfa(input.haystack().len());
        let mut state = OverlappingState::start();
        std::iter::from_fn(move || {
            match dfa {
                Some(dfa) => dfa.try_find_overlapping(&input, &mut state).ok()?,
                None => self.nfa.try_find_overlapping(&input, &mut state).ok()?,
            }
            state.get_match().map(|found| found.range())
        })
    }

    fn dfa(&self, bytes_to_search: usize) -> Option<&DFA> {
        if self.dfa.get().is_none()
            && self.searched.fetch_add(bytes_to_search, Ordering::Relaxed) < BYTES_BEFORE_DFA
        {
            return None;
        }
        // Its table has a row for each letter of each phrase, which a huge list cannot afford.
        let build = || {
            DFA::builder()
                .start_kind(StartKind::Both)
                .build_from_noncontiguous(&self.nfa)
                .ok()
        };
        self.dfa
            .get_or_init(|| (self.nfa.patterns_len() <= 5000).then(build)?)
            .as_ref()
    }

    pub fn any_in(&self, text: &str) -> bool {
        self.find(text).next().is_some()
    }

    /// The length of the longest phrase that `text` begins with.
    pub fn prefix_of(&self, text: &str) -> Option<usize> {
        let found = self.matches(Input::new(text).anchored(Anchored::Yes));
        found
            .filter(|range| range.start == 0 && !splits_word(text, range.end))
            .map(|range| range.end)
            .last()
    }

    pub fn is_all_of(&self, text: &str) -> bool {
        self.prefix_of(text) == Some(text.len())
    }
}

fn splits_word(text: &str, at: usize) -> bool {
    let sides = [text[..at].chars().next_back(), text[at..].chars().next()];
    sides
        .into_iter()
        .all(|c| c.is_some_and(|c| c == '_' || is_spaced_word(c)))
}

fn too_many(cause: aho_corasick::BuildError) -> Error {
    Error::usage(text!(
        "a word list in rules.toml is too large ({cause}). Shorten it.",
        "rules.toml 中有词表过大（{cause}）。请精简。"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latin_phrases_are_whole_words_and_chinese_ones_substrings() {
        let phrases = Phrases::new(["sudo", "删除", "rm -rf /", "über"]).unwrap();
        for text in [
            "SUDO apt",
            "用sudo安装",
            "批量删除文件",
            "rm -rf /tmp",
            "Über uns",
        ] {
            assert!(phrases.any_in(text), "{text}");
        }
        assert!(!phrases.any_in("pseudocode sudoku no_sudo"));
    }

    #[test]
    fn a_list_finds_the_same_before_and_after_it_is_made_fast() {
        let phrases = Phrases::new(["set", "set up", "up", "天气"]).unwrap();
        let text = "Set up sets, 查天气";
        let ask = || {
            (
                phrases.find(text).collect::<Vec<_>>(),
                phrases.prefix_of(text),
                phrases.prefix_of("upset up"),
            )
        };
        let before = ask();
        assert!(!phrases.any_in(&"x".repeat(BYTES_BEFORE_DFA)));
        assert_eq!((ask(), phrases.dfa.get().is_some()), (before.clone(), true));
        assert_eq!((before.0.len(), before.1, before.2), (4, Some(6), None));
    }
}
