//! The built-in `rules/grammar.toml`, where each list is described.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Deserializer, de};

use crate::base::{Error, Result};
use crate::text::phrases::Phrases;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    pub headings: Headings,
    pub words: Words,
    pub nouns: BTreeMap<String, String>,
    #[serde(rename = "frame")]
    pub frames: Vec<Frame>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Headings {
    pub abilities: Phrases,
    pub notes: Phrases,
    pub general: Phrases,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub title_noise: Phrases,
    pub programs: Phrases,
    pub means: Phrases,
    pub triggers: Phrases,
    pub exclusions: Phrases,
    pub leads: Phrases,
    pub tails: Phrases,
    pub conjunctions: Phrases,
    pub not_verbs: Phrases,
    pub vague_verbs: Phrases,
    pub speakers: Phrases,
    pub asking: Phrases,
    pub not_speech: Phrases,
    pub placeholders: Phrases,
    pub gaps: Phrases,
    pub prepositions: Phrases,
    pub pronouns: Phrases,
    pub subject_flags: Phrases,
    pub errands: Phrases,
    pub doubtful_verbs: Phrases,
    pub uncountable: Phrases,
    pub determiners: Phrases,
    pub limits: Phrases,
    pub negations: Phrases,
    pub adjectives: Phrases,
    pub empty_objects: Phrases,
    pub praise: Phrases,
    pub media: Phrases,
    pub pictures: Phrases,
    pub documents: Phrases,
    pub handing_verbs: Phrases,
    pub abbreviations: HashSet<String>,
    pub fragments: Phrases,
    pub loose_ends: Phrases,
    pub shop_talk: Phrases,
    pub coverage: Phrases,
    pub studies: Phrases,
    pub wishes: Phrases,
    pub products: Phrases,
    pub makes: Phrases,
    pub function_words: HashSet<String>,
    pub countable: HashSet<String>,
    pub noun_endings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    /// The id of a `[[guides.action]]`.
    pub action: String,
    pub requests: Requests,
    pub endings: Phrases,
    pub beginnings: Option<Phrases>,
    pub needs: Option<Phrases>,
}

/// Each ends in `{}`, for the phrase.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requests {
    pub en: Vec<String>,
    pub zh: Vec<String>,
}

impl Grammar {
    pub fn load() -> Result<Self> {
        toml::from_str(include_str!("../../../rules/grammar.toml")).map_err(|cause| {
            Error::usage(text!(
                "the built-in rules/grammar.toml is broken ({cause}). Reinstall skill-guardian.",
                "内置的 rules/grammar.toml 已损坏（{cause}）。请重新安装 skill-guardian。"
            ))
        })
    }
}

impl Frame {
    pub fn begins(&self, phrase: &str) -> bool {
        self.beginnings
            .as_ref()
            .is_some_and(|beginnings| beginnings.prefix_of(phrase).is_some())
    }

    /// Its requests in the language of `phrase`.
    pub fn requests_for(&self, phrase: &str) -> &[String] {
        if super::prose::has_han(phrase) {
            &self.requests.zh
        } else {
            &self.requests.en
        }
    }
}

impl<'de> Deserialize<'de> for Phrases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::new(Vec::<String>::deserialize(deserializer)?)
            .map_err(|_| de::Error::custom("too many phrases"))
    }
}
