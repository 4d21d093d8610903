//! The stage of a scan that works out what the guides folder should hold.

use super::stages::{Judged, Scan};
use crate::base::{Result, Text};
use crate::commands::Job;
use crate::guides::plan::{
    Materials, Plan, Request, {self},
};
use crate::review::author::{Author, Authored};
use crate::review::model::Model;
use crate::skills::SkillId;

pub struct Rendered {
    pub plan: Plan,
    /// The skills for which the model failed.
    pub model_failures: Vec<(SkillId, Text)>,
}

impl Scan<'_> {
    pub fn render(&self, judged: &Judged, request: &Request) -> Result<Rendered> {
        let authored = self.ask_model(judged, request).unwrap_or_default();
        let rules: Vec<_> = self
            .pipeline
            .catalogue()
            .into_iter()
            .map(|(about, _)| about)
            .collect();
        let materials = Materials {
            library: &judged.library,
            assessment: &judged.assessment,
            neighbours: &judged.neighbours,
            registry: &judged.stored.registry,
            frozen: &judged.changes.frozen,
            folder: &judged.stored.folder,
            settings: self.job.settings,
            composer: &self.composer,
            templates: &self.templates,
            secrets: &self.pipeline.secrets,
            rules: &rules,
            authored: &authored.guides,
            language: judged.language,
        };
        Ok(Rendered {
            plan: crate::guides::plan(&materials, request)?,
            model_failures: authored.failures,
        })
    }

    fn ask_model(&self, judged: &Judged, request: &Request) -> Option<Authored> {
        let Job { host, settings, .. } = self.job;
        let model = Model::configured(host, settings).filter(Model::reviews_in_scans)?;
        let library = &judged.library;
        let ledger = &judged.stored.folder.ledger;
        let is_wanted = |&id: &SkillId| {
            let name = &library.skills[id].name;
            let is_a_persons = ledger
                .guides
                .get(name)
                .is_some_and(|record| record.file.is_some() && record.ours.is_empty());
            match request {
                Request::All => {
                    !is_a_persons
                        && plan::reason_for_no_guide(
                            library,
                            &judged.assessment,
                            settings,
                            ledger,
                            id,
                        )
                        .is_none()
                }
                Request::Write { names, .. } => names.contains(name),
                Request::Decline { .. } => false,
            }
        };
        let mut wanted: Vec<SkillId> = library.primaries().filter(is_wanted).collect();
        wanted.sort_by_key(|&id| !judged.changes.touched[id]);
        let author = Author {
            host,
            model,
            secrets: &self.pipeline.secrets,
            language: judged.language,
            may_call: !self.options.dry_run,
        };
        Some(author.write(&library.skills, &wanted))
    }
}
