//! The bilingual lexicon, compiled: which words name a job, which a service and which an action.

use std::ops::Range;

use super::vector::{Key, key_of};
use crate::base::Text;
use crate::settings::Settings;
use crate::text::traditional::{fold, vocabulary};
use crate::text::vocabulary::Vocabulary;
use crate::text::words::{self, is_han};

/// What a job's hint counts for, beside one of its words.
const HINT: f32 = 0.4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Job { broad: bool },
    Service { job: Option<Key> },
    Action,
}

pub struct Concept {
    pub kind: Kind,
    pub title: Text,
}

/// A job or a service, found in folded text.
pub struct Mention {
    pub range: Range<usize>,
    pub concept: Key,
    pub strength: f32,
}

struct Meaning {
    /// `None` for a common word.
    concept: Option<Key>,
    strength: f32,
    folded_len: usize,
}

pub struct Lexicon {
    concepts: Vec<Concept>,
    /// Jobs and services.
    topics: Vocabulary<Meaning>,
    /// Actions and common words; apart, so that "contract review" is both a job and an action.
    plain: Vocabulary<Meaning>,
}

impl Lexicon {
    pub fn new(settings: &Settings) -> Self {
        let mut concepts = Vec::new();
        let mut add = |kind: Kind, id: &str, words: &[String]| {
            concepts.push(Concept {
                kind,
                title: title(id, words),
            });
            Some((concepts.len() - 1) as Key)
        };
        let mut topics = Vec::new();
        let mut plain = Vec::new();
        // Jobs come first, so that a job's position in the settings is its key.
        for job in &settings.jobs {
            let concept = add(Kind::Job { broad: job.broad }, &job.id, &job.words);
            topics.extend(
                meanings(&job.words, concept, 1.0).chain(meanings(&job.hints, concept, HINT)),
            );
        }
        for service in &settings.services {
            let job = service
                .job
                .as_ref()
                .and_then(|id| settings.jobs.iter().position(|job| job.id == *id));
            let concept = add(
                Kind::Service {
                    job: job.map(|at| at as Key),
                },
                &service.id,
                &service.words,
            );
            topics.extend(meanings(&service.words, concept, 1.0));
        }
        for action in &settings.actions {
            plain.extend(meanings(
                &action.words,
                add(Kind::Action, &action.id, &action.words),
                1.0,
            ));
        }
        plain.extend(meanings(&settings.overlap.common_words, None, 0.0));
        let (topics, plain) = rayon::join(|| vocabulary(topics), || vocabulary(plain));
        Self {
            concepts,
            topics,
            plain,
        }
    }

    /// `key` must be a concept's, not a term's.
    pub fn concept(&self, key: Key) -> &Concept {
        &self.concepts[key as usize]
    }

    pub fn is_service(&self, key: Key) -> bool {
        matches!(self.concept(key).kind, Kind::Service { .. })
    }

    /// Any key may be given.
    pub fn is_action(&self, key: Key) -> bool {
        let concept = self.concepts.get(key as usize);
        concept.is_some_and(|concept| concept.kind == Kind::Action)
    }

    /// The job that naming this service implies.
    pub fn job_of(&self, service: Key) -> Option<Key> {
        match self.concept(service).kind {
            Kind::Service { job } => job,
            Kind::Job { .. } | Kind::Action => None,
        }
    }

    pub fn topics(&self, folded: &str) -> Vec<Mention> {
        let mut mentions: Vec<Mention> = Vec::new();
        for (start, entry) in self.topics.find(folded) {
            let first = mentions.len();
            for meaning in &entry.meanings {
                // Two spellings in one list may fold alike.
                let is_new = |concept: &Key| {
                    mentions[first..]
                        .iter()
                        .all(|earlier| earlier.concept != *concept)
                };
                if let Some(concept) = meaning.concept.filter(is_new) {
                    let range = start..start + meaning.folded_len;
                    mentions.push(Mention {
                        range,
                        concept,
                        strength: meaning.strength,
                    });
                }
            }
        }
        mentions
    }

    /// The folded phrases that name a job or a service.
    pub fn topic_phrases(&self) -> impl Iterator<Item = String> {
        self.topics.entries().map(|(phrase, _)| phrase)
    }

    /// The folded phrases that are no terms: each with its action, or `None` for a common word.
    pub fn plain_phrases(&self) -> impl Iterator<Item = (String, Option<Key>)> {
        self.plain
            .entries()
            .map(|(phrase, entry)| (phrase, entry.meanings[0].concept))
    }

    /// Each action in `folded`, with its offset.
    pub fn actions<'a>(&'a self, folded: &'a str) -> impl Iterator<Item = (usize, Key)> + 'a {
        self.plain
            .find(folded)
            .filter_map(|(start, entry)| Some((start, entry.meanings.first()?.concept?)))
    }

    /// Passes on the terms of `folded` outside `skipped`. Common words and numbers are left out, and all the words
    /// for an action are one term.
    pub fn terms<'a>(
        &self,
        folded: &str,
        skipped: impl Iterator<Item = &'a Mention>,
        found: impl FnMut(Key),
    ) {
        self.terms_by(key_of, folded, skipped, found);
    }

    /// [`Self::terms`], with a hash of the caller's choice.
    pub fn terms_by<'a>(
        &self,
        hash: impl Fn(&str) -> Key,
        folded: &str,
        skipped: impl Iterator<Item = &'a Mention>,
        mut found: impl FnMut(Key),
    ) {
        let mut from = 0;
        for gap in skipped
            .map(|mention| mention.range.clone())
            .chain(std::iter::once(folded.len()..folded.len()))
        {
            let stretch = folded.get(from..gap.start).unwrap_or_default();
            let mut at = 0;
            for (start, meaning) in self
                .plain
                .find(stretch)
                .filter_map(|(at, it)| Some((at, it.meanings.first()?)))
            {
                without_numbers(&stretch[at..start])
                    .map(&hash)
                    .chain(meaning.concept)
                    .for_each(&mut found);
                at = start + meaning.folded_len;
            }
            without_numbers(&stretch[at..])
                .map(&hash)
                .for_each(&mut found);
            from = gap.end;
        }
    }
}

fn without_numbers(folded: &str) -> impl Iterator<Item = &str> {
    words::terms(folded).filter(|term| !term.bytes().all(|byte| byte.is_ascii_digit()))
}

fn meanings(
    words: &[String],
    concept: Option<Key>,
    strength: f32,
) -> impl Iterator<Item = (&str, Meaning)> {
    words.iter().map(move |word| {
        (
            word.as_str(),
            Meaning {
                concept,
                strength,
                folded_len: fold(word).len(),
            },
        )
    })
}

fn title(id: &str, words: &[String]) -> Text {
    Text::each(|language| {
        let own = words
            .iter()
            .find(|word| word.chars().any(is_han) == language.pick(false, true));
        own.or(words.first()).map_or(id, String::as_str).to_owned()
    })
}
