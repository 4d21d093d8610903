//! Chooses the overlapping pairs to show, and puts families of copies together.

use std::collections::{BTreeSet, HashMap};

use crate::agents::Library;
use crate::base::Result;
use crate::commands::{Assessed, Job};
use crate::rules::Wanted;
use crate::rules::verdict::{Basis, Level, Pair};
use crate::skills::SkillId;

pub struct Request<'a> {
    /// Names or paths; none means every skill.
    pub skills: &'a [String],
    pub agent: Option<&'a str>,
    pub level: Option<Level>,
    /// Folds nothing away.
    pub all: bool,
}

pub struct Overlaps {
    /// Its pairs are those that the request's filters let through.
    pub assessed: Assessed,
    folds: bool,
}

/// The pairs that tell one story: those within a family of copies, or between two such families.
pub struct Group<'a> {
    /// The strongest of them.
    pub first: &'a Pair,
    pub pairs: usize,
    pub skills: BTreeSet<SkillId>,
    pub is_family: bool,
}

pub struct Grouped<'a> {
    /// The highest level first.
    pub groups: Vec<Group<'a>>,
    /// How many pairs are left out because no one agent gets both skills.
    pub folded: usize,
}

impl Overlaps {
    pub fn find(job: &Job, request: &Request) -> Result<Self> {
        let mut assessed = job.assess(request.skills, &[Wanted::Pairs])?;
        let Assessed {
            library,
            assessment,
            focus,
        } = &mut assessed;
        let is_about_some = !request.skills.is_empty();
        if let Some(level) = request.level {
            assessment.pairs.retain(|pair| pair.level == level);
        }
        if request.agent.is_some() {
            let agent = library.agent(request.agent)?;
            // A named skill that is not installed is compared with what the agent has.
            let counts = |id| {
                agent.can_use(id) || (is_about_some && focus[id] && library.loaders(id).is_empty())
            };
            assessment
                .pairs
                .retain(|pair| counts(pair.a) && counts(pair.b));
        }
        let folds = !request.all && !is_about_some && !library.agents.is_empty();
        Ok(Self { assessed, folds })
    }

    pub fn library(&self) -> &Library {
        &self.assessed.library
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.assessed.assessment.pairs
    }

    pub fn grouped(&self) -> Grouped<'_> {
        let shown: Vec<&Pair> = self
            .pairs()
            .iter()
            .filter(|pair| !self.folds || !self.library().common_users(pair.a, pair.b).is_empty())
            .collect();
        let mut families = Families::default();
        for pair in shown.iter().filter(|pair| pair.basis == Basis::Copy) {
            families.join(pair.a, pair.b);
        }
        let mut groups: Vec<Group> = Vec::new();
        let mut places = HashMap::new();
        for &pair in &shown {
            let a = families.head(pair.a);
            let b = families.head(pair.b);
            let key = (pair.level == Level::High, a.min(b), a.max(b));
            let place = *places.entry(key).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Group {
                    first: pair,
                    pairs: 0,
                    skills: BTreeSet::new(),
                    is_family: a == b,
                });
            }
            groups[place].pairs += 1;
            groups[place].skills.extend([pair.a, pair.b]);
        }
        Grouped {
            groups,
            folded: self.pairs().len() - shown.len(),
        }
    }
}

/// Skills that are copies of each other, directly or through a third.
#[derive(Default)]
struct Families {
    parents: HashMap<SkillId, SkillId>,
}

impl Families {
    fn head(&self, mut skill: SkillId) -> SkillId {
        while let Some(&parent) = self.parents.get(&skill) {
            skill = parent;
        }
        skill
    }

    fn join(&mut self, a: SkillId, b: SkillId) {
        let a = self.head(a);
        let b = self.head(b);
        if a != b {
            self.parents.insert(a.max(b), a.min(b));
        }
    }
}
