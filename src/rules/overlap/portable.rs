//! The search, packed for a page's script: every word list, weight and count that `search` ranks by.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;
use serde::Serialize;

use super::everyday::{self, Everyday};
use super::features::Rarity;
use super::lexicon::Lexicon;
use super::search::{self, Candidate, Document};
use super::vector::{Key, Vector};
use crate::settings::Settings;
use crate::text::traditional;

/// The opening of a skill's text is most of its words and counts for little, so a larger library goes without.
const MOST_WITH_PROSE: usize = 1500;
/// Weights are packed as whole numbers of these parts.
const COUNT_PARTS: f32 = 100.0;
const JOB_PARTS: f32 = 10_000.0;

/// Its phrases are folded.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Portable {
    tuning: Tuning,
    traditional: String,
    /// Each concept that a phrase names, its strength, and the job that it implies.
    topics: BTreeMap<String, Vec<(Key, f32, Option<Key>)>>,
    plain: BTreeMap<String, Option<Key>>,
    everyday: BTreeMap<String, Vec<Key>>,
    fillers: Vec<String>,
    /// As [`Rarity`] counts it.
    library_size: f32,
    /// For each document, the card that it stands for.
    cards: Vec<usize>,
    counts: Postings,
    jobs: Postings,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tuning {
    topic: f32,
    action: f32,
    description: f32,
    saturation: f32,
    main_job: f32,
    sure: f32,
    guess: f32,
    shortest_mended: usize,
    longest_mended: usize,
}

#[derive(Serialize)]
struct Postings {
    parts: f32,
    /// LEB128 numbers in Base64. For each key: its distance from the last, how many skills use it, and how many
    /// documents follow. For each of those: its distance from the last, and its weight.
    packed: String,
}

impl Portable {
    /// A candidate with no card still makes its words less rare, as it does for `search`.
    pub fn new(
        settings: &Settings,
        candidates: &[Candidate],
        card_of: impl Fn(&Candidate) -> Option<usize>,
    ) -> Self {
        let lexicon = Lexicon::new(settings);
        let everyday = Everyday::new(settings);
        let with_prose = candidates.len() <= MOST_WITH_PROSE;
        let documents: Vec<Document> = candidates
            .par_iter()
            .map(|it| it.read(&lexicon, with_prose))
            .collect();
        let rarity = Rarity::new(documents.iter().map(|it| it.counts.keys()));
        let (cards, shown): (Vec<usize>, Vec<&Document>) = candidates
            .iter()
            .zip(&documents)
            .filter_map(|(candidate, document)| Some((card_of(candidate)?, document)))
            .unzip();
        let job_rarity = Rarity::new(shown.iter().map(|it| it.jobs.keys()));
        Self {
            tuning: TUNING,
            traditional: traditional::pairs(),
            topics: topics(&lexicon),
            plain: lexicon.plain_phrases().collect(),
            everyday: everyday
                .jobs
                .entries()
                .map(|(phrase, entry)| (phrase, entry.meanings.clone()))
                .collect(),
            fillers: everyday.fillers.entries().map(|(it, _)| it).collect(),
            library_size: rarity.skills,
            cards,
            counts: Postings::new(shown.iter().map(|it| &it.counts), &rarity, COUNT_PARTS),
            jobs: Postings::new(shown.iter().map(|it| &it.jobs), &job_rarity, JOB_PARTS),
        }
    }
}

const TUNING: Tuning = Tuning {
    topic: search::TOPIC,
    action: search::ACTION,
    description: search::DESCRIPTION,
    saturation: search::SATURATION,
    main_job: search::MAIN_JOB,
    sure: search::SURE,
    guess: everyday::GUESS,
    shortest_mended: *everyday::MENDED_LENGTHS.start(),
    longest_mended: *everyday::MENDED_LENGTHS.end(),
};

fn topics(lexicon: &Lexicon) -> BTreeMap<String, Vec<(Key, f32, Option<Key>)>> {
    let mut topics = BTreeMap::new();
    for phrase in lexicon.topic_phrases() {
        let mentions = lexicon.topics(&phrase).into_iter();
        let meanings = mentions.map(|it| (it.concept, it.strength, lexicon.job_of(it.concept)));
        topics.insert(phrase, meanings.collect());
    }
    topics
}

impl Postings {
    /// `rarity` must know every key of `documents`.
    fn new<'a>(documents: impl Iterator<Item = &'a Vector>, rarity: &Rarity, parts: f32) -> Self {
        let mut entries: Vec<(Key, u32, u32)> = Vec::new();
        for (weights, document) in documents.zip(0..) {
            for (key, weight) in weights.iter() {
                entries.push((key, document, (weight * parts).round() as u32));
            }
        }
        entries.par_sort_unstable();
        let mut keys: Vec<(Key, u32)> = rarity
            .users
            .iter()
            .map(|(&key, &users)| (key, users))
            .collect();
        keys.sort_unstable();

        let mut bytes = Vec::new();
        let mut rest = entries.as_slice();
        let mut last_key = 0;
        for (key, users) in keys {
            let length = rest.iter().take_while(|entry| entry.0 == key).count();
            push_number(&mut bytes, key - last_key);
            push_number(&mut bytes, users);
            push_number(&mut bytes, length as u32);
            let mut last_document = 0;
            for &(_, document, weight) in &rest[..length] {
                push_number(&mut bytes, document - last_document);
                push_number(&mut bytes, weight);
                last_document = document;
            }
            rest = &rest[length..];
            last_key = key;
        }
        Self {
            parts,
            packed: STANDARD.encode(bytes),
        }
    }
}

fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
