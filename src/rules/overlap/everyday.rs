//! Reads a request as people type it: with small talk, everyday words for jobs, and slips of the finger.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::lexicon::{Lexicon, Mention};
use super::vector::Key;
use crate::settings::Settings;
use crate::text::traditional::{fold, vocabulary};
use crate::text::vocabulary::Vocabulary;

const WORDS: &str = include_str!("../../../rules/everyday-words.toml");
/// What a guessed job counts for, beside one that is named.
pub const GUESS: f32 = 0.7;
/// A shorter word is too often one letter away from another, and a longer one is no word.
pub const MENDED_LENGTHS: std::ops::RangeInclusive<usize> = 7..=20;

#[derive(Deserialize)]
struct Words {
    fillers: Vec<String>,
    jobs: BTreeMap<String, Vec<String>>,
}

impl Words {
    fn embedded() -> Self {
        toml::from_str(WORDS).expect("a test reads the embedded words")
    }
}

pub struct Everyday {
    /// Each with its folded length.
    pub fillers: Vocabulary<usize>,
    pub jobs: Vocabulary<Key>,
}

impl Everyday {
    pub fn new(settings: &Settings) -> Self {
        let words = Words::embedded();
        let fillers: Vec<_> = words
            .fillers
            .iter()
            .map(|word| (word.as_str(), fold(word).len()))
            .collect();
        let mut jobs = Vec::new();
        for (job, key) in settings.jobs.iter().zip(0..) {
            let phrases = words.jobs.get(&job.id).into_iter().flatten();
            jobs.extend(phrases.map(|phrase| (phrase.as_str(), key)));
        }
        Self {
            fillers: vocabulary(fillers),
            jobs: vocabulary(jobs),
        }
    }

    /// The jobs and services that `request` hints at without naming them, each with its strength.
    pub fn guesses(&self, lexicon: &Lexicon, request: &str) -> Vec<(Key, f32)> {
        let mut guesses = Vec::new();
        for (_, entry) in self.jobs.find(&fold(request)) {
            guesses.extend(entry.meanings.iter().map(|&job| (job, GUESS)));
        }
        for word in request.split(|c: char| !c.is_ascii_alphabetic()) {
            if MENDED_LENGTHS.contains(&word.len()) && lexicon.topics(&fold(word)).is_empty() {
                let meant = respellings(word)
                    .iter()
                    .find_map(|it| lexicon.topics(&fold(it)).pop());
                guesses.extend(meant.map(
                    |Mention {
                         concept, strength, ..
                     }| (concept, GUESS * strength),
                ));
            }
        }
        guesses
    }

    /// `folded` with a break in place of each filler.
    pub fn without_fillers(&self, folded: &str) -> String {
        let mut rest = String::new();
        let mut from = 0;
        for (start, entry) in self.fillers.find(folded) {
            rest.push_str(&folded[from..start]);
            rest.push('|');
            from = start + entry.meanings[0];
        }
        rest + &folded[from..]
    }
}

/// An ASCII word after each common slip is undone: two letters swapped, a wrong vowel, a letter doubled or not.
fn respellings(word: &str) -> Vec<String> {
    let mut all = Vec::new();
    for at in 1..word.len() - 1 {
        let (before, after) = (&word[..at], &word[at + 2..]);
        let (this, next) = (&word[at..=at], &word[at + 1..at + 2]);
        all.push([before, next, this, after].concat());
        if this == next {
            all.push([before, this, after].concat());
        } else {
            all.push([before, this, this, next, after].concat());
        }
        if "aeiou".contains(this) {
            all.extend(
                ["a", "e", "i", "o", "u"].map(|vowel| [before, vowel, next, after].concat()),
            );
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_job_is_one_of_the_lexicon() {
        let settings = Settings::with("");
        for id in Words::embedded().jobs.keys() {
            assert!(settings.jobs.iter().any(|job| job.id == *id), "{id}");
        }
    }
}
