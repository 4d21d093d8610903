//! Ranks skills for a request: BM25 over their words and over the lexicon's concepts, which cross languages.
//!
//! `guides-templates/index.js` reads a request and scores it in the same way, from what `portable` gives it.

use rayon::prelude::*;

use super::everyday::Everyday;
use super::features::{self, Rarity};
use super::lexicon::Lexicon;
use super::profile::{head, opening};
use super::vector::{Key, Vector};
use crate::agents::Library;
use crate::settings::Settings;
use crate::skills::{Skill, SkillId};
use crate::store::answers::Answers;
use crate::text::traditional::fold;

const FIELD_BYTES: usize = 4000;

// What a mention counts for in each part of a skill.
const NAME: f32 = 2.0;
pub(super) const DESCRIPTION: f32 = 1.0;
const GUIDE: f32 = 1.0;
const PROSE: f32 = 0.1;

// What each part of a request counts for, beside a word.
pub(super) const TOPIC: f32 = 1.5;
pub(super) const ACTION: f32 = 0.7;

/// The count at which a key has earned half of its worth.
pub(super) const SATURATION: f32 = 1.0;
/// What it adds that the request names the skill's main job, and not one mentioned in passing.
pub(super) const MAIN_JOB: f32 = 8.0;
/// The least `Match::score` that is no longer a guess.
pub(super) const SURE: f32 = 0.6;

pub struct Candidate<'a> {
    pub skill: &'a Skill,
    /// What a model's guides say about it, or nothing.
    guide: String,
}

impl<'a> Candidate<'a> {
    pub fn new(skill: &'a Skill, answers: &Answers) -> Self {
        let mut lines: Vec<&str> = Vec::new();
        for stored in answers.guides_of(skill) {
            lines.push(&stored.answer.title);
            lines.push(&stored.answer.summary);
            for operation in &stored.answer.operations {
                lines.push(&operation.name);
                lines.extend(operation.examples.iter().map(String::as_str));
            }
        }
        Self {
            skill,
            guide: lines.join("\n"),
        }
    }

    pub(super) fn read(&self, lexicon: &Lexicon, with_prose: bool) -> Document {
        let key = ("search", &self.guide, with_prose);
        self.skill.memo.get_or(key, || Document {
            counts: counts(lexicon, self, with_prose),
            jobs: features::jobs_of(lexicon, self.skill),
        })
    }
}

/// All that ranking needs of a candidate.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Document {
    pub counts: Vector,
    pub jobs: Vector,
}

/// Each copy that is described differently, so that a skill installed for three agents is one answer.
pub fn distinct_copies(library: &Library) -> Vec<SkillId> {
    let mut seen = std::collections::HashSet::new();
    let copies = library.names.values().flatten().copied();
    copies
        .filter(|&id| seen.insert((&library.skills[id].name, &library.skills[id].description)))
        .collect()
}

pub struct Match {
    /// Its position among the candidates.
    pub candidate: usize,
    pub score: f32,
    pub is_sure: bool,
}

/// The candidates that have anything in common with `request`, the best first.
pub fn search(settings: &Settings, candidates: &[Candidate], request: &str) -> Vec<Match> {
    let lexicon = Lexicon::new(settings);
    let documents = candidates.par_iter().map(|it| it.read(&lexicon, true));
    let (everyday, documents): (_, Vec<Document>) =
        rayon::join(|| Everyday::new(settings), || documents.collect());
    let rarity = Rarity::new(documents.iter().map(|it| it.counts.keys()));
    let request = Reading::of_request(&lexicon, &everyday, head(request, FIELD_BYTES));
    let wanted = request
        .weights()
        .reweigh(|key, weight| weight * rarity.of(key));
    let jobs = request.topics.reweigh(|_, strength| strength.min(1.0));

    let mut matches = Vec::new();
    for (candidate, document) in documents.iter().enumerate() {
        let counts = &document.counts;
        let shared: f32 = wanted
            .iter()
            .map(|(key, weight)| weight * saturated(counts.get(key)))
            .sum();
        let evidence = shared + MAIN_JOB * jobs.dot(&document.jobs);
        if evidence > 0.0 {
            let score = evidence / wanted.length();
            let has_it_all = wanted.keys().all(|key| counts.get(key) >= DESCRIPTION);
            matches.push(Match {
                candidate,
                score,
                is_sure: score >= SURE || has_it_all,
            });
        }
    }
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    matches
}

fn saturated(count: f32) -> f32 {
    count / (count + SATURATION)
}

/// FNV-1a, which a page's script can work out too.
fn key_of_word(word: &str) -> Key {
    word.bytes().fold(0x811C_9DC5, |hash, byte| {
        (hash ^ Key::from(byte)).wrapping_mul(0x0100_0193)
    })
}

/// How often a text has each key.
struct Reading {
    /// Jobs and services.
    topics: Vector,
    actions: Vector,
    words: Vector,
}

impl Reading {
    fn new(lexicon: &Lexicon, text: &str) -> Self {
        Self::of_folded(lexicon, &fold(head(text, FIELD_BYTES)))
    }

    fn of_request(lexicon: &Lexicon, everyday: &Everyday, request: &str) -> Self {
        let folded = fold(request);
        // A filler may be part of a job's name, so topics come from the whole request.
        let whole = Self::of_folded(lexicon, &folded);
        let topics = whole
            .topics
            .iter()
            .chain(everyday.guesses(lexicon, request));
        Self {
            topics: topics.collect(),
            ..Self::of_folded(lexicon, &everyday.without_fillers(&folded))
        }
    }

    fn of_folded(lexicon: &Lexicon, folded: &str) -> Self {
        let mut topics = Vec::new();
        for mention in lexicon.topics(folded) {
            topics.push((mention.concept, mention.strength));
            topics.extend(
                lexicon
                    .job_of(mention.concept)
                    .map(|job| (job, mention.strength)),
            );
        }
        let mut actions = Vec::new();
        let mut words = Vec::new();
        lexicon.terms_by(key_of_word, folded, std::iter::empty(), |key| {
            if lexicon.is_action(key) {
                actions.push((key, 1.0));
            } else {
                words.push((key, 1.0));
            }
        });
        Self {
            topics: topics.into_iter().collect(),
            actions: actions.into_iter().collect(),
            words: words.into_iter().collect(),
        }
    }

    /// Each kind of key, with what it counts for in a request.
    fn kinds(&self) -> [(&Vector, f32); 3] {
        [
            (&self.topics, TOPIC),
            (&self.actions, ACTION),
            (&self.words, 1.0),
        ]
    }

    /// As a request, in which saying a thing twice adds nothing.
    fn weights(&self) -> Vector {
        let mut weights = Vec::new();
        for (keys, weight) in self.kinds() {
            weights.extend(
                keys.iter()
                    .map(|(key, count)| (key, weight * count.min(1.0))),
            );
        }
        weights.into_iter().collect()
    }
}

fn counts(lexicon: &Lexicon, candidate: &Candidate, with_prose: bool) -> Vector {
    let Candidate { skill, guide } = candidate;
    let prose = if with_prose {
        opening(skill.body(), FIELD_BYTES)
    } else {
        String::new()
    };
    let fields = [
        (&skill.name, NAME),
        (&skill.description, DESCRIPTION),
        (guide, GUIDE),
        (&prose, PROSE),
    ];
    let mut counts: Vec<(Key, f32)> = Vec::new();
    for (text, weight) in fields {
        for (keys, _) in Reading::new(lexicon, text).kinds() {
            counts.extend(keys.iter().map(|(key, count)| (key, weight * count)));
        }
    }
    counts.into_iter().collect()
}
