//! The stages of a scan from reading up to and including the rules, with the lock held.

use std::path::PathBuf;

use super::Job;
use super::neighbours::Recalled;
use super::site::Site;
use crate::agents::Library;
use crate::agents::inventory::Inventory;
use crate::base::json::Record;
use crate::base::{Language, Result, Text, files, write};
use crate::guides::compose::Composer;
use crate::guides::folder::Shelf;
use crate::guides::plan::{
    Plan, Request, Scene, {self},
};
use crate::guides::templates::Templates;
use crate::review::author::{Author, Authored};
use crate::review::model::Model;
use crate::rules::verdict::Neighbour;
use crate::rules::{About, Assessment, Input, Pipeline, Wanted};
use crate::skills::walk::OUTPUT_MARKER;
use crate::store::cache::memos::Cache;
use crate::store::registry::Registry;
use crate::store::registry::compare::{Changes, compare};
use crate::text::secrets::Secrets;

/// All that the settings can get wrong. It is made before the lock, since a wrong call must write nothing.
pub struct Tools<'a> {
    pipeline: Pipeline<'a>,
    pub templates: Templates,
    composer: Composer,
}

impl<'a> Tools<'a> {
    pub fn new(job: &Job<'a>) -> Result<Self> {
        let (host, settings) = (job.host, job.settings);
        Ok(Self {
            pipeline: Pipeline::new(host, settings)?,
            templates: Templates::load(settings)?,
            composer: Composer::new(settings)?,
        })
    }
}

pub struct Survey {
    pub templates: Templates,
    pub composer: Composer,
    pub secrets: Secrets,
    rules: Vec<About>,
    pub library: Library,
    pub registry: Registry,
    /// Why the registry could not be parsed.
    pub damage: Option<String>,
    pub shelf: Shelf,
    pub changes: Changes,
    pub assessment: Assessment,
    neighbours: Vec<Vec<Neighbour>>,
    /// The guides' language.
    pub language: Language,
}

impl Survey {
    pub fn new(job: &Job, tools: Tools, site: &Site, inventory: Inventory, wanted: &[Wanted]) -> Result<Self> {
        let (host, settings, Tools { pipeline, templates, composer }) = (job.host, job.settings, tools);
        let stored = || {
            (
                Registry::open(&site.locations.registry),
                Shelf::open(&site.locations.guides),
                site.cache.as_ref().map(Cache::load),
            )
        };
        let ((registry, shelf, memos), mut library) = rayon::join(stored, || Library::read(inventory, settings));
        let (registry, damage) = match registry? {
            Record::Found(registry) => (registry, None),
            Record::Damaged(cause) => (Registry::default(), Some(cause)),
            Record::Missing => (Registry::default(), None),
        };
        let shelf = shelf?;
        if let Some(memos) = memos {
            memos.hand_out(&mut library.skills);
        }
        let changes = compare(&library, &registry);
        let recalled = Recalled::new(&library, &changes);
        let input = Input {
            library: &library,
            settings,
            focus: &vec![true; library.skills.len()],
            newcomers: &changes.arrived,
            pair_focus: &recalled.to_compare(),
        };
        let assessment = pipeline.run_on(&input, wanted);
        let neighbours = recalled.complete(&library, &assessment.pairs);
        let own = library.primaries().filter(|&at| !library.sources[at].is_shipped());
        let of_skills = || Language::of_most(own.map(|at| library.skills[at].description.as_str()));
        let chosen = settings.language.or(registry.language).or(job.language);
        let language = chosen.or_else(|| shelf.language()).or(host.locale()).or_else(of_skills).unwrap_or_default();
        let (rules, secrets) = (pipeline.catalogue().into_iter().map(|(about, _)| about).collect(), pipeline.secrets);
        Ok(Self {
            templates,
            composer,
            secrets,
            rules,
            library,
            registry,
            damage,
            shelf,
            changes,
            assessment,
            neighbours,
            language,
        })
    }

    /// What the guides folder should hold, and the skills for which the model failed.
    pub fn plan(&self, job: &Job, request: &Request) -> Result<(Plan, Vec<(usize, Text)>)> {
        let authored = self.ask_model(job, request).unwrap_or_default();
        let scene = Scene {
            library: &self.library,
            assessment: &self.assessment,
            neighbours: &self.neighbours,
            registry: &self.registry,
            frozen: &self.changes.frozen,
            shelf: &self.shelf,
            settings: job.settings,
            composer: &self.composer,
            templates: &self.templates,
            secrets: &self.secrets,
            rules: &self.rules,
            authored: &authored.guides,
            language: self.language,
        };
        Ok((plan::plan(&scene, request)?, authored.failures))
    }

    fn ask_model(&self, job: &Job, request: &Request) -> Option<Authored> {
        let model = Model::configured(job.host, job.settings).filter(|model| model.config.guides)?;
        let (library, ledger) = (&self.library, &self.shelf.ledger);
        let is_wanted = |&at: &usize| {
            let name = &library.skills[at].name;
            let someone_elses =
                ledger.guides.get(name).is_some_and(|record| record.file.is_some() && record.ours.is_empty());
            match request {
                Request::All => {
                    !someone_elses
                        && plan::reason_for_no_guide(library, &self.assessment, job.settings, ledger, at).is_none()
                }
                Request::Write { names, .. } => names.contains(name),
                Request::Decline { .. } => false,
            }
        };
        let mut wanted: Vec<usize> = library.primaries().filter(is_wanted).collect();
        wanted.sort_by_key(|&at| !self.changes.touched[at]);
        let author =
            Author { host: job.host, model, secrets: &self.secrets, language: self.language, may_call: !job.dry_run };
        Some(author.write(&library.skills, &wanted))
    }

    pub fn damage_notices(&self, job: &Job, site: &Site, with_guides: bool) -> Vec<Text> {
        let ledger = (self.shelf.dir.join(OUTPUT_MARKER), self.shelf.damage.as_ref().filter(|_| with_guides));
        let damaged = [(site.locations.registry.clone(), self.damage.as_ref()), ledger];
        let notice = |(path, cause): (PathBuf, Option<&String>)| {
            let (cause, aside, path) = (cause?, files::file_name(&write::aside(&path)), job.host.shorten(&path));
            Some(text!(
                "{path} was damaged ({cause}), so it is rebuilt; the old file is set aside as {aside}.",
                "{path} 已损坏（{cause}），现已重建；原文件另存为 {aside}。"
            ))
        };
        damaged.into_iter().filter_map(notice).collect()
    }
}
