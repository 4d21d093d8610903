//! A profile weighed against its library, ready to compare.

use foldhash::HashMap;
use rayon::prelude::*;

use super::lexicon::{Kind, Lexicon};
use super::profile::{Profile, Trigger};
use super::vector::{Key, Sieve, Vector};
use crate::base::Language;
use crate::skills::Skill;

const MOST_JOBS: usize = 8;
const MOST_TERMS: usize = 128;
/// What a broad job counts for on each side, beside a narrow one.
const BROAD: f32 = 0.88;
/// Every library is taken to hold this many more skills, or in a library of two all shared words would be common.
const UNSEEN_SKILLS: usize = 200;

pub fn of_all<'a>(
    lexicon: &Lexicon,
    skills: impl IndexedParallelIterator<Item = &'a Skill>,
) -> Vec<Features> {
    let profiles: Vec<Profile> = skills.map(|skill| profile(lexicon, skill)).collect();
    let rarity = Rarity::new(
        profiles
            .iter()
            .map(|profile| profile.mentions.iter().copied()),
    );
    profiles
        .into_par_iter()
        .map(|profile| Features::new(profile, lexicon, &rarity))
        .collect()
}

fn profile(lexicon: &Lexicon, skill: &Skill) -> Profile {
    skill
        .memo
        .get_or("profile", || Profile::new(lexicon, skill))
}

/// One skill's [`Features::jobs`], which do not depend on its library.
pub fn jobs_of(lexicon: &Lexicon, skill: &Skill) -> Vector {
    by_breadth(lexicon, main_jobs(profile(lexicon, skill).jobs))
}

fn main_jobs(jobs: Vector) -> Vector {
    jobs.heaviest(MOST_JOBS).normalised(0.5)
}

fn by_breadth(lexicon: &Lexicon, jobs: Vector) -> Vector {
    jobs.reweigh(|job, weight| match lexicon.concept(job).kind {
        Kind::Job { broad: true } => weight * BROAD,
        _ => weight,
    })
}

/// How few skills use each term.
pub struct Rarity {
    pub users: HashMap<Key, u32>,
    pub skills: f32,
}

impl Rarity {
    /// From the terms of each skill.
    pub fn new(skills: impl ExactSizeIterator<Item = impl Iterator<Item = Key>>) -> Self {
        let count = skills.len();
        let mut users = HashMap::default();
        for key in skills.flatten() {
            *users.entry(key).or_default() += 1;
        }
        Self {
            users,
            skills: (count + UNSEEN_SKILLS) as f32,
        }
    }

    pub fn of(&self, key: Key) -> f32 {
        (self.skills / (self.users.get(&key).unwrap_or(&0) + 2) as f32).ln()
    }

    fn greatest(&self) -> f32 {
        (self.skills / 3.0).ln()
    }
}

/// The fields are those of [`Profile`], scaled so that dot products lie between 0 and 1.
pub struct Features {
    pub jobs: Vector,
    /// Near 1 when the lexicon knows none of its jobs.
    pub unknown: f32,
    pub stated: Vec<Key>,
    pub services: Vec<Key>,
    pub actions: Vector,
    pub terms: Vector,
    name: Vector,
    subject: Vector,
    mentions: Vec<Key>,
    sieve: Sieve,
    pub triggers: Vec<Trigger>,
    pub language: Language,
    pub description: Key,
}

impl Features {
    pub fn new(profile: Profile, lexicon: &Lexicon, rarity: &Rarity) -> Self {
        let jobs = main_jobs(profile.jobs);
        let terms = profile
            .terms
            .reweigh(|key, count| (1.0 + count.ln()) * rarity.of(key));
        Self {
            unknown: (1.0 - jobs.length().powi(2)).max(0.0).sqrt(),
            jobs: by_breadth(lexicon, jobs),
            stated: profile.stated,
            services: profile.services,
            actions: profile.actions.normalised(0.3),
            terms: terms.heaviest(MOST_TERMS).normalised(0.0),
            name: profile.name.reweigh(|key, _| rarity.of(key)),
            subject: profile
                .subject
                .into_iter()
                .map(|key| (key, rarity.of(key) / rarity.greatest()))
                .collect(),
            sieve: Sieve::of(&profile.mentions),
            mentions: profile.mentions,
            triggers: profile.triggers,
            language: profile.language,
            description: profile.description,
        }
    }

    pub fn mentions(&self, key: Key) -> bool {
        self.sieve.may_hold(key) && self.mentions.binary_search(&key).is_ok()
    }

    /// The dot product of their terms, few of which are shared.
    pub fn wording_beside(&self, other: &Self) -> f32 {
        let likely = self
            .terms
            .iter()
            .filter(|&(key, _)| other.sieve.may_hold(key));
        likely.fold(0.0, |sum, (key, weight)| {
            sum + weight * other.terms.get(key)
        })
    }

    /// How much of this skill's name the other one talks about; a half for a name that says nothing.
    pub fn name_covered_by(&self, other: &Self) -> f32 {
        let (covered, all) = self
            .name
            .iter()
            .fold((0.5, 1.0), |(covered, all), (key, weight)| {
                (
                    if other.mentions(key) {
                        covered + weight
                    } else {
                        covered
                    },
                    all + weight,
                )
            });
        covered / all
    }

    /// How far its subject is one that the other never mentions: a provider, a market, a template.
    pub fn speciality_beside(&self, other: &Self) -> f32 {
        self.subject
            .iter()
            .filter(|&(key, _)| !other.mentions(key))
            .map(|(_, rarity)| rarity)
            .sum::<f32>()
            .min(1.0)
    }

    /// The share of its jobs that the other never mentions.
    pub fn jobs_beyond(&self, other: &Self) -> f32 {
        self.jobs
            .iter()
            .filter(|&(job, _)| !other.mentions(job))
            .map(|(_, weight)| weight * weight)
            .sum()
    }

    pub fn triggers_shared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let shared = self
            .triggers
            .iter()
            .filter(|mine| other.triggers.iter().any(|theirs| theirs.key == mine.key));
        shared.map(|trigger| trigger.phrase.as_str())
    }
}
