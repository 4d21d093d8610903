//! The word lists of `[guides]`, ready to be searched.

use super::cues;
use crate::base::{Language, Result, Text};
use crate::settings::guides::Guides;
use crate::text::phrases::Phrases;

pub struct Lexicon {
    pub example_headings: Phrases,
    pub skipped_headings: Phrases,
    pub jargon: Phrases,
    verbs: Phrases,
    caveats: Vec<Caveat>,
}

/// A tip of the operator's own. None is built in.
struct Caveat {
    signs: Phrases,
    mentions: usize,
    unless: Phrases,
    tip: Text,
}

impl Lexicon {
    pub fn new(settings: &Guides) -> Result<Self> {
        let further_verbs = settings.actions.iter().flat_map(|action| &action.verbs);
        let mut caveats = Vec::new();
        for caveat in &settings.caveats {
            if let Some(tip) = &caveat.tip {
                caveats.push(Caveat {
                    signs: Phrases::new(&caveat.signs)?,
                    mentions: caveat.mentions.unwrap_or(1).max(1),
                    unless: Phrases::new(&caveat.unless)?,
                    tip: tip.text(),
                });
            }
        }
        Ok(Self {
            example_headings: Phrases::new(&settings.example_headings)?,
            skipped_headings: Phrases::new(&settings.skipped_headings)?,
            jargon: Phrases::new(&settings.jargon)?,
            verbs: Phrases::new(settings.verbs.iter().chain(further_verbs))?,
            caveats,
        })
    }

    /// The verb that `text` opens with, as an order does: "Find a room".
    pub fn verb<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (verb, rest) = text.split_at(self.verbs.prefix_of(text)?);
        let is_noun =
            rest.starts_with('-') || rest.starts_with(" is ") || cues::NOUN.is_match(text);
        (!is_noun).then_some(verb)
    }

    pub fn is_order(&self, text: &str) -> bool {
        self.verb(text).is_some()
    }

    /// Whether `text` opens with a verb, as an order or as "Finds a room" does.
    pub fn opens_with_verb(&self, text: &str) -> bool {
        let word = text.split([' ', ',']).next().unwrap_or(text);
        let mut stems = ["s", "es"]
            .into_iter()
            .filter_map(|end| word.strip_suffix(end));
        self.is_order(text) || stems.any(|stem| self.verbs.is_all_of(stem))
    }

    pub fn caveats_of(&self, text: &str, language: Language) -> Vec<String> {
        self.caveats
            .iter()
            .filter(|caveat| caveat.signs.find(text).nth(caveat.mentions - 1).is_some())
            .filter(|caveat| !caveat.unless.any_in(text))
            .map(|caveat| caveat.tip.get(language).to_owned())
            .collect()
    }
}
