//! Turns what two skills have in common into a score. Every measure is the same with the sides swapped.
//!
//! The weights start from logistic regressions on model-labelled pairs. Those of triggers, copies, translations,
//! specialities and unknown jobs are set by judgement.

use super::features::Features;
use crate::rules::verdict::Likeness;
use crate::skills::Skill;

/// The likeness of wording from which one skill is a copy of the other.
const COPY: f32 = 0.9;
/// The score from which either skill could replace the other.
const INTERCHANGEABLE: f32 = 0.75;
/// Two skills that each have a speciality this marked are siblings from one template, however alike they read.
const SIBLING: f32 = 0.5;
/// The likeness of wording that two authors do not reach by chance.
const TEMPLATE: f32 = 0.5;
const SAME_JOB: f32 = 0.85;
const SAME_ACTION: f32 = 0.8;
const SHARED_ACTION: f32 = 0.4;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub skill: &'a Skill,
    pub features: &'a Features,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Services {
    /// They share one, or neither is tied to any.
    Alike,
    /// One is tied to a service that the other never names.
    OneSided,
    Different,
}

/// Each measure is from 0 to 1.
pub struct Comparison {
    job: f32,
    pub wording: f32,
    actions: f32,
    /// How much of each name the other skill talks about: the lesser, then the greater.
    names: [f32; 2],
    /// How far each is about something that the other never mentions: the lesser, then the greater.
    specialities: [f32; 2],
    /// How much of each one's work the other never mentions: the lesser, then the greater.
    other_jobs: [f32; 2],
    triggers: f32,
    /// How surely they say one job in two languages.
    translated: f32,
    pub services: Services,
    /// Both are for one service that the lexicon knows.
    pub same_service: bool,
    pub likeness: Likeness,
}

impl Comparison {
    /// `None` where the score cannot reach `least`, which for most pairs is clear after the first measures.
    pub fn reaching(sides: [Side; 2], least: f32) -> Option<Self> {
        let [a, b] = sides.map(|side| side.features);
        let job = a.jobs.dot(&b.jobs);
        let wording = a.wording_beside(b);
        // Where the lexicon knows neither skill's job, their wording has to stand in for it.
        let unknown_job = a.unknown * b.unknown * (1.5 * wording).min(1.0);
        // Two languages share few words, so there a clear job has to stand in for the wording.
        let translated = if a.language == b.language {
            0.0
        } else {
            job.powi(6)
        };
        let at_best = Self {
            job: job + unknown_job,
            wording: wording.max(0.22 * translated),
            translated,
            actions: 1.0,
            names: [1.0; 2],
            specialities: [0.0; 2],
            other_jobs: [0.0; 2],
            triggers: a.triggers.len().min(b.triggers.len()).min(2) as f32 / 2.0,
            services: Services::Alike,
            same_service: false,
            likeness: Likeness::Independent,
        };
        let may_be_copy = wording >= COPY || a.description == b.description;
        let may_reach = |so_far: &Self| may_be_copy || logistic(so_far.related()) >= least;
        let at_best = Some(at_best).filter(may_reach)?;
        let both = |measure: fn(&Features, &Features) -> f32| {
            let one = measure(a, b);
            let other = measure(b, a);
            [one.min(other), one.max(other)]
        };
        let related = Self {
            actions: a.actions.dot(&b.actions),
            names: both(Features::name_covered_by),
            triggers: a.triggers_shared_with(b).take(2).count() as f32 / 2.0,
            ..at_best
        };
        let related = Some(related).filter(may_reach)?;
        let services = services(a, b);
        let specialities = both(Features::speciality_beside);
        let reads_as_copy =
            wording >= COPY && services == Services::Alike && specialities[0] < SIBLING;
        let likeness = likeness(sides[0].skill, sides[1].skill, reads_as_copy);
        let whole = Self {
            specialities,
            other_jobs: both(Features::jobs_beyond),
            services,
            same_service: a
                .services
                .iter()
                .any(|service| b.services.contains(service)),
            likeness,
            ..related
        };
        (whole.score() >= least).then_some(whole)
    }

    /// Passes 0.5 when some request fits both skills, and 0.75 when either could also replace the other.
    /// Only copies reach 0.9.
    pub fn score(&self) -> f32 {
        match self.likeness {
            Likeness::Identical => 1.0,
            Likeness::Repackaged | Likeness::Relabelled => 0.99,
            Likeness::Edited => self.wording.min(0.98),
            Likeness::Independent => {
                let score =
                    logistic(self.related()).min(0.5 + logistic(self.interchangeable()) / 2.0);
                score.min(INTERCHANGEABLE + (score - INTERCHANGEABLE).max(0.0) * 0.56)
            }
        }
    }

    pub fn same_job(&self) -> bool {
        self.job >= SAME_JOB
    }

    pub fn same_action(&self) -> bool {
        self.actions >= SAME_ACTION
    }

    pub fn shares_an_action(&self) -> bool {
        self.actions >= SHARED_ACTION
    }

    pub fn shares_service_or_trigger(&self) -> bool {
        self.same_service || self.triggers > 0.0
    }

    pub fn is_translated(&self) -> bool {
        self.translated > 0.0
    }

    /// At least one is about something that the other never mentions.
    pub fn is_specialised(&self) -> bool {
        self.specialities[1] >= SIBLING
    }

    fn related(&self) -> f32 {
        let names = 0.6 * self.names[0] + 1.1 * self.names[1];
        6.1 * self.job + 6.6 * self.wording.sqrt() + 0.6 * self.actions + names + self.triggers
            - 7.7
    }

    fn interchangeable(&self) -> f32 {
        // A skill can't be expected to use a name from the other language.
        let names = 0.5 * self.names[0] + self.names[1] + 0.7 * self.translated;
        let alike = 2.3 * self.job
            + 3.6 * self.wording.sqrt()
            + 0.6 * self.actions
            + names
            + 1.2 * self.triggers;
        let specialised = 1.5 * self.specialities[0] + 0.5 * self.specialities[1];
        let odds = alike - specialised - 0.5 * self.other_jobs[0] - 0.4 * self.other_jobs[1] - 4.9;
        // A template lends its skills their wording, which must not outweigh what sets them apart.
        let odds = if self.specialities[0] >= SIBLING && self.wording >= TEMPLATE {
            odds.min(-0.1)
        } else {
            odds
        };
        match self.services {
            Services::Alike => odds,
            Services::OneSided => odds - 1.4,
            Services::Different => (odds - 2.0).min(-0.5),
        }
    }
}

fn likeness(a: &Skill, b: &Skill, reads_as_copy: bool) -> Likeness {
    // A renamed copy often has its new name in its title and commands too.
    let same_body = || {
        a.body() == b.body()
            || a.body()
                .split(a.name.as_str())
                .eq(b.body().split(b.name.as_str()))
    };
    if a.hash == b.hash && a.supporting.hash() == b.supporting.hash() {
        Likeness::Identical
    } else if a.hash == b.hash {
        Likeness::Repackaged
    } else if !a.description.is_empty() && a.description == b.description && same_body() {
        Likeness::Relabelled
    } else if reads_as_copy {
        Likeness::Edited
    } else {
        Likeness::Independent
    }
}

fn services(a: &Features, b: &Features) -> Services {
    let names_none =
        |of: &Features, by: &Features| !of.services.iter().any(|&service| by.mentions(service));
    match (a.services.is_empty(), b.services.is_empty()) {
        (false, false)
            if !a
                .services
                .iter()
                .any(|service| b.services.contains(service)) =>
        {
            Services::Different
        }
        (false, true) if names_none(a, b) => Services::OneSided,
        (true, false) if names_none(b, a) => Services::OneSided,
        _ => Services::Alike,
    }
}

fn logistic(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}
