//! Turns what two skills have in common into a score. Every measure is the same with the sides swapped.
//!
//! The weights are rounded from logistic regressions on model-labelled pairs, except those of triggers, copies,
//! translations and unknown jobs, which are set by judgement.

use super::features::Features;

/// The likeness of wording from which one skill is a copy of the other.
const COPY: f32 = 0.9;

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
    wording: f32,
    actions: f32,
    /// How much of each name the other skill talks about: the lesser, then the greater.
    names: [f32; 2],
    triggers: f32,
    /// How surely they say one job in two languages.
    translated: f32,
    pub services: Services,
}

impl Comparison {
    pub fn new(a: &Features, b: &Features) -> Self {
        let wording = a.terms.dot(&b.terms);
        // Where the lexicon knows neither skill's job, their wording has to stand in for it.
        let unknown_job = a.unknown * b.unknown * (1.5 * wording).min(1.0);
        let (one, other) = (a.name_covered_by(b), b.name_covered_by(a));
        let job = a.jobs.dot(&b.jobs);
        // Two languages share few words, so there a clear job has to stand in for the wording.
        let translated = if a.language == b.language { 0.0 } else { job.powi(6) };
        Self {
            job: job + unknown_job,
            wording: wording.max(0.22 * translated),
            translated,
            actions: a.actions.dot(&b.actions),
            names: [one.min(other), one.max(other)],
            triggers: a.triggers_shared_with(b).take(2).count() as f32 / 2.0,
            services: services(a, b),
        }
    }

    pub fn is_copy(&self) -> bool {
        self.wording >= COPY && self.services == Services::Alike
    }

    /// Passes 0.5 when some request fits both skills, and 0.75 when either could also replace the other.
    pub fn score(&self) -> f32 {
        let score = logistic(self.related()).min(0.5 + logistic(self.interchangeable()) / 2.0);
        if self.is_copy() { score.max(self.wording.min(1.0)) } else { score }
    }

    fn related(&self) -> f32 {
        let names = 0.6 * self.names[0] + 1.1 * self.names[1];
        6.1 * self.job + 6.6 * self.wording.sqrt() + 0.6 * self.actions + names + self.triggers - 7.7
    }

    fn interchangeable(&self) -> f32 {
        // A skill can't be expected to use a name from the other language.
        let names = 0.3 * self.names[0] + 1.6 * self.names[1] + 0.8 * self.translated;
        let odds = 1.5 * self.job + 2.5 * self.wording.sqrt() + 0.7 * self.actions + names + 0.5 * self.triggers - 4.1;
        match self.services {
            Services::Alike => odds,
            Services::OneSided => odds - 1.6,
            Services::Different => (odds - 2.5).min(-0.5),
        }
    }
}

fn services(a: &Features, b: &Features) -> Services {
    let names_none = |of: &Features, by: &Features| !of.services.iter().any(|&service| by.mentions(service));
    match (a.services.is_empty(), b.services.is_empty()) {
        (false, false) if !a.services.iter().any(|service| b.services.contains(service)) => Services::Different,
        (false, true) if names_none(a, b) => Services::OneSided,
        (true, false) if names_none(b, a) => Services::OneSided,
        _ => Services::Alike,
    }
}

fn logistic(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}
