//! Runs the stages of a scan in order.

mod memory;
mod scope;

use std::collections::BTreeMap;

use crate::base::json::Record;
use crate::base::write::Lock;
use crate::base::{Error, Host, Language, Result, Text, files};
use crate::discover::{OUTPUT_MARKER, Reach};
use crate::guide::Composer;
use crate::library::Library;
use crate::registry::Registry;
use crate::registry::compare::{Changes, compare};
use crate::registry::locations::Locations;
use crate::registry::shelf::Shelf;
use crate::render::templates::Templates;
use crate::render::{self, Plan, Request, Scene};
use crate::report::News;
use crate::report::text::Reporter;
use crate::report::views::{self, ScanView};
use crate::rules::secrets::Secrets;
use crate::rules::{Assessment, Pipeline, Wanted};
use crate::save;
use crate::settings::Settings;
pub use scope::Scope;

pub struct Job<'a> {
    pub host: &'a Host,
    pub settings: &'a Settings,
    pub scope: &'a Scope,
    /// `--language`.
    pub language: Option<Language>,
    pub dry_run: bool,
}

pub struct Scanned {
    /// `None` when there is no news.
    pub report: Option<String>,
    pub json: String,
    pub total: usize,
    pub language: Language,
    /// What made the run incomplete.
    pub errors: Vec<Error>,
}

/// Everything up to and including the rules, with the lock held.
struct Survey {
    _lock: Option<Lock>,
    locations: Locations,
    templates: Templates,
    composer: Composer,
    secrets: Secrets,
    library: Library,
    registry: Registry,
    /// Why the registry could not be parsed.
    damage: Option<String>,
    shelf: Shelf,
    changes: Changes,
    assessment: Assessment,
    /// The guides' language.
    language: Language,
}

impl Job<'_> {
    pub fn scan(&self, with_guides: bool) -> Result<Scanned> {
        let survey = self.survey(&[Wanted::Classes, Wanted::Pairs, Wanted::Findings])?;
        let Survey { library, assessment, changes, locations, .. } = &survey;
        let plan = with_guides.then(|| render::plan(&survey.scene(self.settings), &Request::All)).transpose()?;
        let mut memory = memory::Memory::new(library, assessment, changes, &survey.registry);
        let no_guides = BTreeMap::new();
        let mut notices = self.damage_notices(&survey, with_guides);
        notices.extend(plan.as_ref().and_then(|plan| memory.link_notice(plan, &self.scope.flags())));
        let findings = memory.unreported_findings();
        notices.extend(memory::crowding_notice(library, changes, &findings));
        let news = News {
            library,
            assessment,
            changes,
            guides: plan.as_ref().map_or(&no_guides, |plan| &plan.outcomes),
            findings,
            pairs: memory.unreported_pairs(),
            notices,
            total: memory.total(),
            first: survey.registry.version == 0,
            readme: (with_guides && !self.dry_run && !changes.new.is_empty())
                .then(|| locations.guides.join(&survey.shelf.readme_name)),
        };
        let language = self.language.unwrap_or(survey.language);
        // Rendered before anything is saved, so that a broken template does not use up the news.
        let scope = self.scope.flags();
        let reporter = Reporter {
            host: self.host,
            templates: &survey.templates,
            composer: &survey.composer,
            secrets: &survey.secrets,
            language,
            scope: &scope,
        };
        let report =
            news.is_worth_telling(self.settings.scan.report_removals).then(|| reporter.render(&news)).transpose()?;

        let mut errors: Vec<Error> =
            library.errors().chain(changes.errors.clone()).chain(assessment.failures.clone()).collect();
        // A mistyped root is no reason to start an output folder.
        let nothing_seen = library.skills.is_empty() && survey.registry.skills.is_empty() && !errors.is_empty();
        if !self.dry_run && !nothing_seen {
            if let Some(plan) = &plan {
                save::guides(&survey.shelf, plan)?;
            }
            let package = library.inventory.openclaw.as_ref().and_then(|install| install.package.as_ref());
            errors.extend(package.and_then(|package| package.remember(self.host).err()));
            // With no skill to go by, the choice of language waits for one.
            let stored =
                survey.registry.language.or((self.language.is_some() || news.total > 0).then_some(survey.language));
            save::registry(&locations.registry, &memory.into_registry(self.host, stored), survey.damage.is_some())?;
        }
        Ok(Scanned {
            report,
            json: views::document(&ScanView::new(&news, language)),
            total: news.total,
            language,
            errors,
        })
    }

    /// Writes or declines single guides. The registry is left alone, so the next scan still has its news.
    pub fn guides(&self, request: impl FnOnce(&Library) -> Result<Request>) -> Result<(Request, Plan, Locations)> {
        let survey = self.survey(&[Wanted::Classes])?;
        let request = request(&survey.library)?;
        let plan = render::plan(&survey.scene(self.settings), &request)?;
        if !self.dry_run {
            save::guides(&survey.shelf, &plan)?;
        }
        Ok((request, plan, survey.locations))
    }

    fn survey(&self, wanted: &[Wanted]) -> Result<Survey> {
        let (host, settings) = (self.host, self.settings);
        let (pipeline, templates, composer) =
            (Pipeline::new(host, settings)?, Templates::load(settings)?, Composer::new(settings)?);
        let locations = self.scope.locations(host, settings)?;
        // The first scan has no folder to lock yet, and makes one only once it has something to keep there.
        let lock = || Lock::take(files::parent(&locations.registry));
        let mut held = (!self.dry_run && files::parent(&locations.registry).exists()).then(lock).transpose()?;
        let inventory = Scope { reach: Reach::Tracked, ..self.scope.clone() }.discover(host, settings)?;
        if held.is_none() && !self.dry_run && (inventory.blind.is_empty() || !inventory.found.is_empty()) {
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
        let of_skills = || {
            Language::of_most(
                library
                    .primaries()
                    .filter(|&at| !library.sources[at].is_shipped())
                    .map(|at| library.skills[at].description.as_str()),
            )
        };
        let chosen = settings.language.or(registry.language).or(self.language);
        let language = chosen.or_else(|| shelf.language()).or(host.locale()).or_else(of_skills).unwrap_or_default();
        Ok(Survey {
            _lock: held,
            locations,
            templates,
            composer,
            secrets: pipeline.secrets,
            library,
            registry,
            damage,
            shelf,
            changes,
            assessment,
            language,
        })
    }

    fn damage_notices(&self, survey: &Survey, with_guides: bool) -> Vec<Text> {
        let ledger = (survey.shelf.dir.join(OUTPUT_MARKER), survey.shelf.damage.as_ref().filter(|_| with_guides));
        let damaged = [(survey.locations.registry.clone(), survey.damage.as_ref()), ledger];
        let notice = |(path, cause): (std::path::PathBuf, Option<&String>)| {
            let (cause, aside, path) = (cause?, files::file_name(&save::aside(&path)), self.host.shorten(&path));
            Some(text!(
                "{path} was damaged ({cause}), so it is rebuilt; the old file is set aside as {aside}.",
                "{path} 已损坏（{cause}），现已重建；原文件另存为 {aside}。"
            ))
        };
        damaged.into_iter().filter_map(notice).collect()
    }
}

impl Survey {
    fn scene<'a>(&'a self, settings: &'a Settings) -> Scene<'a> {
        Scene {
            library: &self.library,
            assessment: &self.assessment,
            registry: &self.registry,
            frozen: &self.changes.frozen,
            shelf: &self.shelf,
            settings,
            composer: &self.composer,
            secrets: &self.secrets,
            templates: &self.templates,
            language: self.language,
        }
    }
}
