//! One question for a model, and which questions are open.

use std::collections::HashSet;

use crate::agents::Library;
use crate::base::Language;
use crate::rules::overlap;
use crate::settings::Settings;
use crate::skills::SkillId;
use crate::store::answers::Answers;

/// Of each skill's hash in an overlap task's id. Six of them make the 64 characters that batch APIs allow.
const HASH_CHARS: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub skill: SkillId,
    pub language: Language,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Guide,
    Overlap { candidates: Vec<SkillId> },
}

impl Task {
    /// It names the contents that were asked about, so an answer still finds its skills whatever else has changed.
    pub fn id(&self, library: &Library) -> String {
        let language = self.language.code();
        match &self.kind {
            Kind::Guide => format!("guide-{language}-{}", library.skills[self.skill].hash),
            Kind::Overlap { candidates } => {
                let all = std::iter::once(&self.skill).chain(candidates);
                let hashes: Vec<&str> = all
                    .map(|&id| &library.skills[id].hash[..HASH_CHARS])
                    .collect();
                format!("o-{language}-{}", hashes.join("-"))
            }
        }
    }

    /// `None` if the id is none of ours, or one of its skills has changed or gone.
    pub fn from_id(id: &str, library: &Library) -> Option<Self> {
        let mut parts = id.split('-');
        let kind = parts.next()?;
        let code = parts.next()?;
        let language = [Language::En, Language::Zh]
            .into_iter()
            .find(|language| language.code() == code)?;
        let with_hash = |start: &str| {
            let has_it = |&id: &SkillId| {
                start.len() >= HASH_CHARS && library.skills[id].hash.starts_with(start)
            };
            library.primaries().chain(library.ids()).find(has_it)
        };
        let skill = with_hash(parts.next()?)?;
        let candidates: Vec<SkillId> = parts.map(with_hash).collect::<Option<_>>()?;
        let kind = match kind {
            "guide" if candidates.is_empty() => Kind::Guide,
            "o" if !candidates.is_empty() => Kind::Overlap { candidates },
            _ => return None,
        };
        Some(Self {
            skill,
            language,
            kind,
        })
    }
}

/// The guides of these skills that no answer covers. `needs_operations` tells the skills that are to have a guide even
/// if a model thinks them internal.
pub fn open_guides(
    library: &Library,
    answers: &Answers,
    skills: &[SkillId],
    languages: &[Language],
    needs_operations: impl Fn(SkillId) -> bool,
) -> Vec<Task> {
    let mut asked = HashSet::new();
    let mut tasks = Vec::new();
    for &language in languages {
        for &id in skills {
            let skill = &library.skills[id];
            let is_answered = answers.guides_of(skill).any(|stored| {
                let is_internal = stored.answer.operations.is_empty();
                stored.content == skill.hash
                    && if is_internal {
                        !needs_operations(id)
                    } else {
                        stored.language == language
                    }
            });
            if !is_answered && asked.insert((&skill.hash, language.code())) {
                tasks.push(Task {
                    skill: id,
                    language,
                    kind: Kind::Guide,
                });
            }
        }
    }
    tasks
}

/// For each of these skills in order, those on its shortlist that have no verdict and are in no earlier task.
pub fn open_overlaps(
    library: &Library,
    settings: &Settings,
    answers: &Answers,
    skills: &[SkillId],
    language: Language,
) -> Vec<Task> {
    let mut focus = vec![false; library.skills.len()];
    for &id in skills {
        focus[id] = true;
    }
    let shortlists = overlap::shortlists(settings, &library.skills, &focus);
    let mut asked = HashSet::new();
    let mut tasks = Vec::new();
    for &id in skills {
        let skill = &library.skills[id];
        let mut candidates = Vec::new();
        for &candidate in &shortlists[id] {
            let other = &library.skills[candidate];
            let are_both_shipped = library.is_shipped(id) && library.is_shipped(candidate);
            let matters = !are_both_shipped && !library.is_dormant(candidate);
            let contents = (
                skill.hash.as_str().min(&other.hash),
                skill.hash.as_str().max(&other.hash),
            );
            if matters
                && !other.text.is_empty()
                && !answers.has_verdict(skill, other, language)
                && asked.insert(contents)
            {
                candidates.push(candidate);
            }
        }
        if !candidates.is_empty() {
            tasks.push(Task {
                skill: id,
                language,
                kind: Kind::Overlap { candidates },
            });
        }
    }
    tasks
}
