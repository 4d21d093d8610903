//! Picks the few skills that a model should compare each skill with.
//!
//! Two rankings are fused: the overlap score, which knows synonyms and translations, and plain TF-IDF, which reads
//! further and needs no lexicon.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::features::{self, Features, Rarity};
use super::index::{Index, Search, ranked};
use super::lexicon::Lexicon;
use super::profile::{head, opening};
use super::score::{Comparison, Side};
use super::vector::Vector;
use crate::base::hash;
use crate::skills::{Skill, SkillId, with_ids};
use crate::text::traditional::fold;

const LENGTH: usize = 5;
/// How many skills each index proposes.
const POOL: usize = 30;
/// A place in a ranking is worth 1 / (this + the place).
const DAMPING: f32 = 5.0;
const PROSE_BYTES: usize = 2500;
const MOST_TERMS: usize = 160;
const MOST_SKILLS_PER_KEY: usize = 200;

/// Plain copies count as one family. Ids in the indexes are positions in `families`.
pub struct Shortlister<'a> {
    skills: &'a [Skill],
    families: Vec<Vec<SkillId>>,
    features: Vec<Features>,
    by_job: Index,
    by_wording: Index,
}

impl<'a> Shortlister<'a> {
    pub fn new(lexicon: &Lexicon, skills: &'a [Skill]) -> Self {
        let families = families(skills);
        let heads = families.par_iter().map(|members| &skills[members[0]]);
        let features = features::of_all(lexicon, heads.clone());
        let counts: Vec<Vector> = heads.map(|skill| term_counts(lexicon, skill)).collect();
        let rarity = Rarity::new(counts.iter().map(Vector::keys));
        let weighed = counts.into_par_iter().map(|counts| {
            let weights = counts.reweigh(|key, count| (1.0 + count.ln()) * rarity.of(key));
            weights.heaviest(MOST_TERMS).normalised(0.0)
        });
        Self {
            skills,
            families,
            by_job: Index::new(&features, |_| true).pruned(MOST_SKILLS_PER_KEY),
            by_wording: Index::of(weighed.collect()).pruned(MOST_SKILLS_PER_KEY),
            features,
        }
    }

    pub fn lists(
        &self,
        focus: &[bool],
        may_overlap: impl Fn(&Skill, &Skill) -> bool,
    ) -> Vec<Vec<SkillId>> {
        let rankings: Vec<(SkillId, Vec<SkillId>)> = SkillId::all_in_parallel(self.families.len())
            .filter(|&family| self.families[family].iter().any(|&member| focus[member]))
            .map_init(
                || (self.by_job.search(), self.by_wording.search()),
                |(by_job, by_wording), family| (family, self.ranking(family, by_job, by_wording)),
            )
            .collect();
        let mut lists = vec![Vec::new(); self.skills.len()];
        for (family, ranking) in rankings {
            for &skill in self.families[family]
                .iter()
                .filter(|&&member| focus[member])
            {
                let representatives = ranking.iter().filter_map(|&other| {
                    let mut members = self.families[other].iter().copied();
                    members.find(|&member| may_overlap(&self.skills[skill], &self.skills[member]))
                });
                lists[skill] = representatives.take(LENGTH).collect();
            }
        }
        lists
    }

    /// Other families, the likeliest to overlap first.
    fn ranking(
        &self,
        family: SkillId,
        by_job: &mut Search,
        by_wording: &mut Search,
    ) -> Vec<SkillId> {
        let worded_alike = by_wording.closest(family, POOL);
        let mut pool = by_job.closest(family, POOL);
        pool.extend(&worded_alike);
        pool.sort_unstable();
        pool.dedup();
        let scores = pool.into_iter().filter_map(|other| {
            let comparison = Comparison::reaching([self.side(family), self.side(other)], 0.0)?;
            Some((other, comparison.score()))
        });
        let mut fused = BTreeMap::<SkillId, f32>::new();
        for ranking in [ranked(scores.collect()), worded_alike] {
            for (above, other) in ranking.into_iter().enumerate() {
                *fused.entry(other).or_default() += 1.0 / (DAMPING + 1.0 + above as f32);
            }
        }
        ranked(fused.into_iter().collect())
    }

    fn side(&self, family: SkillId) -> Side<'_> {
        Side {
            skill: &self.skills[self.families[family][0]],
            features: &self.features[family],
        }
    }
}

/// Skills that differ at most in their name and other frontmatter. They are ordered by name, so that no list
/// depends on the order in which skills were found.
fn families(skills: &[Skill]) -> Vec<Vec<SkillId>> {
    let contents: Vec<String> = skills.par_iter().map(content).collect();
    let mut ordered: Vec<(SkillId, &Skill)> = with_ids(skills).collect();
    ordered.sort_by_key(|(_, skill)| (&skill.name, &skill.path));
    let mut places = HashMap::<&str, usize>::default();
    let mut families: Vec<Vec<SkillId>> = Vec::new();
    for (id, _) in ordered {
        let place = *places.entry(&contents[id]).or_insert(families.len());
        if place == families.len() {
            families.push(Vec::new());
        }
        families[place].push(id);
    }
    families
}

/// A hash of what a skill says, apart from its name.
fn content(skill: &Skill) -> String {
    if skill.description.is_empty() {
        return skill.hash.clone();
    }
    // A renamed copy often has its new name in its title and commands too.
    let body = skill.body().replace(&skill.name, "\0");
    hash::md5(format!("{}\0{body}", skill.description).as_bytes())
}

fn term_counts(lexicon: &Lexicon, skill: &Skill) -> Vector {
    let prose = opening(skill.body(), PROSE_BYTES);
    let mut terms = Vec::new();
    for (text, weight) in [(&skill.name, 1.0), (&skill.description, 2.0), (&prose, 1.0)] {
        let folded = fold(head(text, PROSE_BYTES));
        lexicon.terms(&folded, std::iter::empty(), |key| terms.push((key, weight)));
    }
    terms.into_iter().collect()
}
