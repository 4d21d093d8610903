//! What one skill says about itself, whatever library it is in.

use serde::{Deserialize, Serialize};

use super::lexicon::{Lexicon, Mention};
use super::triggers::{affirmed, triggers};
use super::vector::{Key, Vector, key_of};
use crate::base::Language;
use crate::skills::Skill;
use crate::text::language::language_of;
use crate::text::traditional::fold;

// A skill says what it is for early on; reading further costs time and adds set-up notes.
const NAME_BYTES: usize = 200;
const DESCRIPTION_BYTES: usize = 2000;
const TRIGGER_BYTES: usize = 600;
const BODY_PROSE_BYTES: usize = 1000;
/// How much of a body is looked through for each byte of prose that is wanted.
const BODY_PER_PROSE: usize = 4;

// What a concept counts for, beside one in the first words of the description.
const IN_NAME: f32 = 1.5;
/// A job that the text never bears out may be the name of a pack, as in `finance-pack-spellcheck`.
const ONLY_IN_NAME: f32 = 0.7;
const JOB_IN_BODY: f32 = 0.15;
const SERVICE_IN_BODY: f32 = 0.08;
const MOST_BODY_MENTIONS: f32 = 5.0;
/// Hints and the body can suggest a job, but less surely than its own words.
const UNSTATED: f32 = 0.75;
/// A service named less than this is an example or an aside.
const MAIN_SERVICE: f32 = 0.7;

// What a term counts for, beside one in the body.
const TERM_IN_NAME: f32 = 4.5;
const TERM_IN_DESCRIPTION: f32 = 3.0;

#[derive(Serialize, Deserialize)]
pub struct Profile {
    pub jobs: Vector,
    /// The jobs and services that its name or description states outright or through a service, not by a hint.
    pub stated: Vec<Key>,
    /// The services that it is for.
    pub services: Vec<Key>,
    pub actions: Vector,
    /// Weighted counts. Names of services are left out, since one vendor is not one job.
    pub terms: Vector,
    /// The concepts and other terms of its name.
    pub name: Vector,
    /// Those of them that the description uses too: its subject, unlike a prefix or a pet name.
    pub subject: Vec<Key>,
    /// Every term and concept that it uses, in order.
    pub mentions: Vec<Key>,
    pub triggers: Vec<Trigger>,
    pub language: Language,
    /// A hash, by which copies are spotted.
    pub description: Key,
}

#[derive(Serialize, Deserialize)]
pub struct Trigger {
    pub key: Key,
    pub phrase: String,
}

impl Profile {
    pub fn new(lexicon: &Lexicon, skill: &Skill) -> Self {
        let description = head(&skill.description, DESCRIPTION_BYTES);
        let listed = skill.front.list("triggers").join(",");
        let mut claims = affirmed(description);
        claims.push(head(&listed, TRIGGER_BYTES));
        let name = fold(head(&skill.name, NAME_BYTES));
        let claims = fold(&claims.join(";"));
        let body = fold(&opening(skill.body(), BODY_PROSE_BYTES));
        let [in_name, in_claims, in_body] =
            [&name, &claims, &body].map(|folded| lexicon.topics(folded));

        let mut terms = Vec::with_capacity((claims.len() + body.len()) / 3);
        let mut read = |folded: &str, topics: &[Mention], weight: f32| {
            let start = terms.len();
            let services = topics
                .iter()
                .filter(|mention| lexicon.is_service(mention.concept));
            lexicon.terms(folded, services, |key| terms.push((key, weight)));
            start..terms.len()
        };
        read(&name, &in_name, TERM_IN_NAME);
        let described = read(&claims, &in_claims, TERM_IN_DESCRIPTION);
        read(&body, &in_body, 1.0);

        let mut name_keys: Vec<_> = in_name
            .iter()
            .map(|mention| (mention.concept, 1.0))
            .collect();
        lexicon.terms(&name, in_name.iter(), |key| name_keys.push((key, 1.0)));
        let name_keys: Vector = name_keys.into_iter().collect();
        let is_described = |key: &Key| {
            terms[described.clone()].iter().any(|(term, _)| term == key) || has(&in_claims, *key)
        };
        let subject = name_keys.keys().filter(is_described).collect();
        let terms: Vector = terms.into_iter().collect();

        let named = in_name.iter().map(
            |Mention {
                 concept, strength, ..
             }| {
                let is_borne_out = lexicon.is_service(*concept)
                    || has(&in_claims, *concept)
                    || has(&in_body, *concept);
                (
                    *concept,
                    strength * if is_borne_out { IN_NAME } else { ONLY_IN_NAME },
                )
            },
        );
        let topics: Vector = named
            .chain(claimed(&claims, &in_claims))
            .chain(supported(lexicon, &in_body))
            .collect();
        let outright = in_name
            .iter()
            .chain(&in_claims)
            .filter(|mention| mention.strength >= 1.0);
        let mut stated: Vec<Key> = outright.map(|mention| mention.concept).collect();
        let topics = topics.reweigh(|key, weight| {
            if stated.contains(&key) {
                weight
            } else {
                weight * UNSTATED
            }
        });
        let (jobs, services) = jobs_and_services(lexicon, &topics);
        stated.extend(
            services
                .iter()
                .filter_map(|&service| lexicon.job_of(service)),
        );
        let mut mentions: Vec<Key> = terms
            .keys()
            .chain(topics.keys())
            .chain(jobs.keys())
            .collect();
        mentions.sort_unstable();
        mentions.dedup();

        let named_actions = lexicon
            .actions(&name)
            .map(|(_, action)| (action, IN_NAME.powi(2)));
        let claimed_actions = lexicon
            .actions(&claims)
            .map(|(at, action)| (action, prominence(at).powi(2)));
        Self {
            jobs,
            stated,
            services,
            actions: named_actions.chain(claimed_actions).collect(),
            terms,
            name: name_keys,
            subject,
            mentions,
            triggers: triggers(skill)
                .into_iter()
                .map(|phrase| Trigger {
                    key: key_of(&fold(&phrase)),
                    phrase,
                })
                .collect(),
            language: language_of(description),
            description: key_of(description),
        }
    }
}

fn has(mentions: &[Mention], concept: Key) -> bool {
    mentions.iter().any(|mention| mention.concept == concept)
}

/// A description opens with the job and goes on to details: 1 at its start, falling towards 0.3 after a dozen words.
fn prominence(offset: usize) -> f32 {
    0.3 + 0.7 / (1.0 + (offset as f32 / 88.0).powi(2))
}

/// The description's topics. A repeated word adds less each time, and a synonym adds in full.
fn claimed<'a>(folded: &'a str, mentions: &'a [Mention]) -> impl Iterator<Item = (Key, f32)> + 'a {
    let word = |mention: &Mention| (mention.concept, folded.get(mention.range.clone()));
    mentions.iter().enumerate().map(move |(at, mention)| {
        let repeats = mentions[..at]
            .iter()
            .filter(|earlier| word(earlier) == word(mention))
            .count();
        (
            mention.concept,
            mention.strength * prominence(mention.range.start) / (1 + repeats) as f32,
        )
    })
}

/// The body's topics, which back up the description but don't outvote it.
fn supported(lexicon: &Lexicon, mentions: &[Mention]) -> Vec<(Key, f32)> {
    let counts: Vector = mentions
        .iter()
        .map(|mention| (mention.concept, mention.strength))
        .collect();
    let each = |key| {
        if lexicon.is_service(key) {
            SERVICE_IN_BODY
        } else {
            JOB_IN_BODY
        }
    };
    counts
        .iter()
        .map(|(key, count)| (key, count.min(MOST_BODY_MENTIONS) * each(key)))
        .collect()
}

fn jobs_and_services(lexicon: &Lexicon, topics: &Vector) -> (Vector, Vec<Key>) {
    let (services, jobs): (Vec<_>, Vec<_>) =
        topics.iter().partition(|&(key, _)| lexicon.is_service(key));
    let least = services
        .iter()
        .map(|(_, weight)| weight / 2.0)
        .fold(MAIN_SERVICE, f32::max);
    let main: Vec<Key> = services
        .iter()
        .filter(|(_, weight)| *weight >= least)
        .map(|(key, _)| *key)
        .collect();
    let implied = main
        .iter()
        .filter_map(|&service| Some((lexicon.job_of(service)?, 1.0 / main.len() as f32)));
    (jobs.into_iter().chain(implied).collect(), main)
}

/// The first prose of a body, without its fenced code.
pub fn opening(body: &str, bytes: usize) -> String {
    let mut prose = String::with_capacity(bytes + 1);
    let mut fenced = false;
    for line in head(body, BODY_PER_PROSE * bytes).lines().map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            fenced = !fenced;
        } else if !fenced && !line.is_empty() {
            prose.push_str(head(line, bytes - prose.len()));
            prose.push('\n');
            if prose.len() >= bytes {
                break;
            }
        }
    }
    prose
}

pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
