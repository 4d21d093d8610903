//! Finds skills that do the same job. See `docs/overlap.md`.
//!
//! Each skill is read into a `Profile`, which is weighed against the library into `Features`. The
//! [`Index`] proposes candidates, [`Comparison`] scores them, `level` decides what can be claimed, and `explain`
//! words it.

mod cluster;
mod everyday;
mod explain;
mod family;
mod features;
mod index;
mod kit;
mod level;
mod lexicon;
pub mod portable;
mod profile;
mod score;
pub mod search;
mod shortlist;
#[cfg(test)]
mod tests;
pub mod triggers;
mod vector;

pub use cluster::{SAME_TASK, cluster, likeness};
use index::Index;
use lexicon::Lexicon;
use rayon::prelude::*;
use score::{Comparison, Side};

use super::verdict::{Basis, Differences, Likeness, Pair};
use crate::settings::Settings;
use crate::skills::{Skill, SkillId};

/// The pairs that one skill's search may add, so that a crowd of near-copies costs in proportion to its size.
const MOST_PAIRS: usize = 40;

/// The overlapping pairs with at least one side in `focus`, ordered by position.
pub fn pairs(settings: &Settings, skills: &[Skill], focus: &[bool]) -> Vec<Pair> {
    let in_focus = |id: SkillId| focus[id];
    if skills.len() < 2 || !focus.contains(&true) {
        return Vec::new();
    }
    let lexicon = Lexicon::new(settings);
    let library = features::of_all(&lexicon, skills.par_iter());
    let spokesmen = family::spokesmen(skills);
    let index = Index::new(&library, |id| spokesmen[id].is_none());

    let judge = |a: SkillId, b: SkillId| {
        let sides = [a, b].map(|id| Side {
            skill: &skills[id],
            features: &library[id],
        });
        let comparison = Comparison::reaching(sides, settings.overlap.partial())?;
        let score = comparison.score();
        if are_distinct(settings, &skills[a], &skills[b]) {
            return None;
        }
        let claim = level::claim(&settings.overlap, sides, &comparison)?;
        Some(Pair {
            a,
            b,
            level: claim.level,
            basis: match comparison.likeness {
                Likeness::Independent => Basis::Rules,
                _ => Basis::Copy,
            },
            score,
            shared: explain::shared(&lexicon, sides, claim),
            differences: Differences::Measured(comparison.likeness),
            advice: explain::advice(&skills[a], &skills[b], comparison.likeness, claim),
        })
    };
    let pairs_of = |search: &mut index::Search, one: SkillId| -> Vec<Pair> {
        let others = match spokesmen[one] {
            Some(first) => vec![first],
            // A pair with both sides in focus is left to the later one.
            None => search.candidates(one, |other| other < one || !in_focus(other)),
        };
        others
            .into_iter()
            .filter_map(|other| judge(one.min(other), one.max(other)))
            .take(MOST_PAIRS)
            .collect()
    };
    // In small batches, since skills in a crowded field take far longer than others.
    let focused = SkillId::all_in_parallel(skills.len())
        .with_max_len(64)
        .filter(|&id| in_focus(id) || spokesmen[id].is_some_and(in_focus));
    let mut pairs: Vec<Pair> = focused
        .map_init(|| index.search(), pairs_of)
        .flatten_iter()
        .collect();
    pairs.par_sort_unstable_by_key(|pair| (pair.a, pair.b));
    pairs
}

/// For each skill, by position, the few that a model should compare it with, the likeliest first. The list of a
/// skill outside `focus` is empty.
pub fn shortlists(settings: &Settings, skills: &[Skill], focus: &[bool]) -> Vec<Vec<SkillId>> {
    if skills.len() < 2 || !focus.contains(&true) {
        return vec![Vec::new(); skills.len()];
    }
    let shortlister = shortlist::Shortlister::new(&Lexicon::new(settings), skills);
    shortlister.lists(focus, |a, b| !are_distinct(settings, a, b))
}

/// Each side must answer to a name of its own, or listing a skill would also hide its copies.
pub fn are_distinct(settings: &Settings, a: &Skill, b: &Skill) -> bool {
    let is = |skill: &Skill, name: &String| *name == skill.name || *name == skill.dirname;
    settings.distinct.iter().any(|entry| {
        let names = || entry.skills.iter().enumerate();
        names().any(|(i, name)| is(a, name) && names().any(|(j, other)| i != j && is(b, other)))
    })
}
