//! The stages of a scan up to and including the rules, with the lock held.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Job, Scope};
use crate::author::{Author, Authored};
use crate::base::json::Record;
use crate::base::write::Lock;
use crate::base::{Language, Result, Text, files};
use crate::discover::{OUTPUT_MARKER, Reach};
use crate::guide::Composer;
use crate::history::History;
use crate::library::Library;
use crate::model::Model;
use crate::registry::Registry;
use crate::registry::compare::{Changes, compare};
use crate::registry::locations::Locations;
use crate::registry::shelf::Shelf;
use crate::render::templates::Templates;
use crate::render::{self, Plan, Request, Scene};
use crate::rules::secrets::Secrets;
use crate::rules::{About, Assessment, Pipeline, Wanted};
use crate::save;

pub struct Survey {
    pub lock: Option<Lock>,
    pub locations: Locations,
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
    /// The guides' language.
    pub language: Language,
}

impl Survey {
    pub fn new(job: &Job, wanted: &[Wanted]) -> Result<Self> {
        let (host, settings) = (job.host, job.settings);
        let (pipeline, templates, composer) =
            (Pipeline::new(host, settings)?, Templates::load(settings)?, Composer::new(settings)?);
        let locations = job.scope.locations(host, settings)?;
        // The first scan has no folder to lock yet, and makes one only once it has something to keep there.
        let lock = || Lock::take(files::parent(&locations.registry));
        let mut held = (!job.dry_run && files::parent(&locations.registry).exists()).then(lock).transpose()?;
        let inventory = Scope { reach: Reach::Tracked, ..job.scope.clone() }.discover(host, settings)?;
        if held.is_none() && !job.dry_run && (inventory.blind.is_empty() || !inventory.found.is_empty()) {
            held = Some(lock()?);
        }
        let (registry, damage) = match Registry::open(&locations.registry)? {
            Record::Found(registry) => (registry, None),
            Record::Damaged(cause) => (Registry::default(), Some(cause)),
            Record::Missing => (Registry::default(), None),
        };
        let shelf = Shelf::open(&locations.guides)?;
        let library = Library::read(inventory, settings);
        let changes = compare(&library, &registry);
        let assessment = pipeline.run(&library, &vec![true; library.skills.len()], wanted);
        let own = library.primaries().filter(|&at| !library.sources[at].is_shipped());
        let of_skills = || Language::of_most(own.map(|at| library.skills[at].description.as_str()));
        let chosen = settings.language.or(registry.language).or(job.language);
        let language = chosen.or_else(|| shelf.language()).or(host.locale()).or_else(of_skills).unwrap_or_default();
        let (rules, secrets) = (pipeline.catalogue().into_iter().map(|(about, _)| about).collect(), pipeline.secrets);
        Ok(Self {
            lock: held,
            locations,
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
            language,
        })
    }

    /// What the guides folder should hold, and the skills for which the model failed.
    pub fn plan(&self, job: &Job, request: &Request) -> Result<(Plan, Vec<(usize, Text)>)> {
        let authored = self.ask_model(job, request).unwrap_or_default();
        let scene = Scene {
            library: &self.library,
            assessment: &self.assessment,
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
        Ok((render::plan(&scene, request)?, authored.failures))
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
                        && render::reason_for_no_guide(library, &self.assessment, job.settings, ledger, at).is_none()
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

    /// Keeps what is new in the history, and returns what changed in each changed skill, in a few words.
    pub fn keep_history(&self, job: &Job) -> Result<BTreeMap<&String, Vec<Text>>> {
        // --root also works with no home, or a read-only one, as in many containers.
        let has_place =
            |dir: PathBuf| job.scope.roots.is_empty() || job.dry_run || std::fs::create_dir_all(dir).is_ok();
        let wanted =
            job.settings.history.enabled && !self.library.skills.is_empty() && job.host.data_dir().is_ok_and(has_place);
        let open = || match job.dry_run {
            true => History::existing(job.host, job.settings),
            false => History::open(job.host, job.settings).map(Some),
        };
        let Some(history) = wanted.then(open).transpose()?.flatten() else {
            return Ok(BTreeMap::new());
        };
        let details = self.changes.changed.keys().filter_map(|name| {
            let at = *self
                .library
                .names
                .get(name)?
                .iter()
                .find(|&&at| self.changes.touched[at] && !self.changes.arrived[at])?;
            let before = self.registry.skills.get(name)?.files();
            let before = before.iter().find(|copy| copy.path == self.changes.copies[at].path).or(before.first())?;
            Some((name, history.changes_since(before, &self.library.skills[at])?))
        });
        let details = details.collect();
        if !job.dry_run {
            history.record(&self.library, &self.changes.copies)?;
        }
        Ok(details)
    }

    pub fn damage_notices(&self, job: &Job, with_guides: bool) -> Vec<Text> {
        let ledger = (self.shelf.dir.join(OUTPUT_MARKER), self.shelf.damage.as_ref().filter(|_| with_guides));
        let damaged = [(self.locations.registry.clone(), self.damage.as_ref()), ledger];
        let notice = |(path, cause): (PathBuf, Option<&String>)| {
            let (cause, aside, path) = (cause?, files::file_name(&save::aside(&path)), job.host.shorten(&path));
            Some(text!(
                "{path} was damaged ({cause}), so it is rebuilt; the old file is set aside as {aside}.",
                "{path} 已损坏（{cause}），现已重建；原文件另存为 {aside}。"
            ))
        };
        damaged.into_iter().filter_map(notice).collect()
    }
}
