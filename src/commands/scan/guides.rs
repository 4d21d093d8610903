//! The stage of a scan that works out what the guides folders should hold.

use std::collections::HashMap;

use super::stages::{Judged, Scan};
use crate::base::{Language, Result};
use crate::guides::compose::{Guide, Operation};
use crate::guides::folder::GuidesFolder;
use crate::guides::plan::{Materials, Plan, Request};
use crate::skills::Skill;
use crate::store::answers::GuideAnswer;

pub struct Rendered {
    pub plan: Plan,
    /// The sets in further languages, each in a folder below the first.
    translations: Vec<(GuidesFolder, Plan)>,
}

impl Rendered {
    pub fn save(&self, folder: &GuidesFolder) -> Result<()> {
        self.plan.save(folder)?;
        self.translations
            .iter()
            .try_for_each(|(folder, plan)| plan.save(folder))
    }
}

impl Scan<'_> {
    pub fn render(&self, judged: &Judged, request: &Request) -> Result<Rendered> {
        let plan = self.plan(judged, &judged.stored.folder, judged.language, request)?;
        let mut translations = Vec::new();
        for &language in &self.languages(judged.language)[1..] {
            let mut folder = GuidesFolder::open(&self.locations.guides.join(language.code()))?;
            folder.follow(&plan.ledger);
            let translated = self.plan(judged, &folder, language, request)?;
            translations.push((folder, translated));
        }
        Ok(Rendered { plan, translations })
    }

    /// The guides' own language, and then the further ones.
    pub(super) fn languages(&self, own: Language) -> Vec<Language> {
        let mut languages = vec![own];
        for language in &self.job.settings.guides.languages {
            if !languages.contains(language) {
                languages.push(*language);
            }
        }
        languages
    }

    fn plan(
        &self,
        judged: &Judged,
        folder: &GuidesFolder,
        language: Language,
        request: &Request,
    ) -> Result<Plan> {
        let library = &judged.library;
        let answers = self.pipeline.answers()?;
        let mut authored = HashMap::new();
        for id in library.primaries() {
            let skill = &library.skills[id];
            if let Some(stored) = answers
                .guide(skill, language)
                .filter(|stored| !stored.answer.title.is_empty())
            {
                authored.insert(id, as_guide(&stored.answer, skill));
            }
        }
        let materials = Materials {
            library,
            assessment: &judged.assessment,

            registry: &judged.stored.registry,
            frozen: &judged.changes.frozen,
            folder,
            settings: self.job.settings,
            composer: &self.composer,
            templates: &self.templates,
            secrets: &self.pipeline.secrets,
            answers,
            authored: &authored,
            language,
        };
        crate::guides::plan(&materials, request)
    }
}

fn as_guide(answer: &GuideAnswer, skill: &Skill) -> Guide {
    let operations = answer.operations.iter().map(|operation| Operation {
        name: operation.name.clone(),
        examples: operation.examples.clone(),
    });
    Guide {
        title: answer.title.clone(),
        summary: answer.summary.clone(),
        emoji: skill.manifest.emoji.clone(),
        operations: operations.collect(),
        tips: answer.tips.clone(),
        abilities: Vec::new(),
    }
}
