//! Runs the stages of a scan in order.

mod memory;
mod neighbours;
mod past;
mod scope;
mod seal;
mod site;
mod survey;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::base::write::Lock;
use crate::base::{Error, Host, Language, Result, Text};
use crate::discover::Inventory;
use crate::library::Library;
use crate::notify::Outbox;
use crate::render::{Plan, Request};
use crate::report::News;
use crate::report::text::Reporter;
use crate::report::views::{self, ScanView};
use crate::rules::Wanted;
use crate::settings::Settings;
use crate::{registry, save};
use memory::Memory;
pub use scope::Scope;
use seal::Seal;
use site::Site;
use survey::{Survey, Tools};

pub struct Job<'a> {
    pub host: &'a Host,
    pub settings: &'a Settings,
    pub scope: &'a Scope,
    /// `--language`.
    pub language: Option<Language>,
    pub dry_run: bool,
    pub wants_json: bool,
}

pub struct Scanned<'a> {
    /// `None` when there is no news.
    pub report: Option<String>,
    /// `None` unless it was asked for.
    pub json: Option<String>,
    pub total: usize,
    pub language: Language,
    /// What made the run incomplete.
    pub errors: Vec<Error>,
    /// What is to be delivered, this report included, and the lock to do it under. `None` if nothing was saved.
    pub outbox: Option<(Outbox<'a>, Lock)>,
}

/// What the `guide` command did.
pub struct Written {
    pub request: Request,
    pub plan: Plan,
    pub dir: PathBuf,
    pub notes: Vec<Text>,
}

impl<'a> Job<'a> {
    pub fn scan(&self, with_guides: bool) -> Result<Scanned<'a>> {
        let (tools, started) = (Tools::new(self)?, self.host.now().timestamp());
        let (site, inventory) = Site::enter(self)?;
        let inputs = seal::inputs(self, &site, &inventory, with_guides, started).filter(|_| !self.dry_run);
        if let Some(seal) = inputs.as_ref().and_then(|inputs| Seal::unbroken(self, &site, &inventory, inputs)) {
            return self.stay_quiet(site, &inventory, seal);
        }
        let survey = Survey::new(self, tools, &site, inventory, &[Wanted::Classes, Wanted::Pairs, Wanted::Findings])?;
        let scanned = self.conclude(site, &survey, with_guides, inputs);
        // Each scan is a process of its own, and freeing a large library takes a tenth of its time.
        std::mem::forget(survey);
        scanned
    }

    /// Renders, saves and reports. With `inputs`, a scan that ends well is sealed.
    fn conclude(&self, site: Site, survey: &Survey, with_guides: bool, inputs: Option<String>) -> Result<Scanned<'a>> {
        let Survey { library, assessment, changes, templates, composer, secrets, .. } = survey;
        let (planned, history) = rayon::join(
            || with_guides.then(|| survey.plan(self, &Request::All)).transpose(),
            || past::open(self, library),
        );
        let (planned, scope, no_guides) = (planned?, self.scope.flags(), BTreeMap::new());
        let plan = planned.as_ref().map(|(plan, _)| plan);

        let mut memory = Memory::new(library, assessment, changes, &survey.registry);
        let findings = memory.unreported_findings();
        let mut notices = survey.damage_notices(self, &site, with_guides);
        notices.extend(memory::crowding_notice(library, changes, &findings));
        if let Some((plan, model_failures)) = &planned {
            notices.extend(memory.guide_notices(plan, model_failures, &scope));
        }
        let details =
            history.iter().flatten().flat_map(|history| past::details(history, library, &survey.registry, changes));
        let news = News {
            details: details.collect(),
            library,
            assessment,
            changes,
            guides: plan.map_or(&no_guides, |plan| &plan.outcomes),
            findings,
            pairs: memory.unreported_pairs(),
            notices,
            total: memory.total(),
            first: survey.registry.version == 0,
            readme: (with_guides && !self.dry_run && !changes.new.is_empty())
                .then(|| site.locations.guides.join(&survey.shelf.readme_name)),
        };
        // Rendered before anything is saved, so that a broken template does not use up the news.
        let (language, total) = (self.language.unwrap_or(survey.language), news.total);
        let reporter = Reporter { host: self.host, templates, composer, secrets, language, scope: &scope };
        let report =
            news.is_worth_telling(self.settings.scan.report_removals).then(|| reporter.render(&news)).transpose()?;
        let json = self.wants_json.then(|| views::document(&ScanView::new(&news, language)));
        let mut errors: Vec<Error> =
            library.errors().chain(changes.errors.clone()).chain(assessment.failures.clone()).collect();
        // A mistyped root is no reason to start an output folder.
        if self.dry_run || (library.skills.is_empty() && survey.registry.skills.is_empty() && !errors.is_empty()) {
            errors.extend(history.err().map(Error::into_incomplete));
            return Ok(Scanned { report, json, total, language, errors, outbox: None });
        }

        let mut outbox =
            Outbox::open(self.host, self.settings, &site.locations.registry, survey.registry.last_report.clone())?;
        let keep_versions = move || history?.map_or(Ok(()), |history| history.record(library, &changes.copies));
        let save_guides = || {
            // A rule that failed left gaps, which must not be remembered as its answer.
            site.cache.iter().filter(|_| assessment.failures.is_empty()).for_each(|cache| cache.save(&library.skills));
            plan.map_or(Ok(()), |plan| save::guides(&survey.shelf, plan))
        };
        let (guides_saved, versions_kept) = rayon::join(save_guides, keep_versions);
        guides_saved?;
        errors.extend(versions_kept.err().map(Error::into_incomplete));
        errors.extend(self.remember_package(&library.inventory));
        // With no skill to go by, the choice of language waits for one.
        let stored = survey.registry.language.or((self.language.is_some() || total > 0).then_some(survey.language));
        let (last_scan, last_report) = (registry::time_stamp(self.host), outbox.queue(report.as_deref())?);
        let registry = memory.into_registry(last_scan.clone(), stored, last_report.clone());
        let (saved, outputs) = rayon::join(
            || save::registry(&site.locations.registry, &registry, survey.damage.is_some()),
            || seal::outputs(self, &site),
        );
        saved?;
        if let Some(inputs) =
            inputs.filter(|_| errors.is_empty() && planned.iter().all(|(_, model_failures)| model_failures.is_empty()))
        {
            let probes = library.inventory.openclaw.iter().flat_map(|install| install.probes()).collect();
            Seal { inputs, outputs, probes, total, language, last_scan, last_report }.save(&site);
        }
        Ok(Scanned { report, json, total, language, errors, outbox: site.lock.map(|lock| (outbox, lock)) })
    }

    /// All that a scan with no news leaves behind is its time. It still delivers what waits in the outbox.
    fn stay_quiet(&self, site: Site, inventory: &Inventory, seal: Seal) -> Result<Scanned<'a>> {
        let outbox = Outbox::open(self.host, self.settings, &site.locations.registry, seal.last_report.clone())?;
        let (total, language, now) = (seal.total, seal.language, registry::time_stamp(self.host));
        if now != seal.last_scan {
            save::scan_time(&site.locations.registry, &seal.last_scan, &now)?;
            Seal { last_scan: now, ..seal }.save(&site);
        }
        Ok(Scanned {
            report: None,
            json: self.wants_json.then(|| views::document(&ScanView::quiet(total))),
            total,
            language,
            errors: self.remember_package(inventory).into_iter().collect(),
            outbox: site.lock.map(|lock| (outbox, lock)),
        })
    }

    fn remember_package(&self, inventory: &Inventory) -> Option<Error> {
        inventory.openclaw.as_ref()?.package.as_ref()?.remember(self.host).err()
    }

    /// Writes or declines single guides. The registry is left alone, so the next scan still has its news.
    pub fn guides(&self, request: impl FnOnce(&Library) -> Result<Request>) -> Result<Written> {
        let tools = Tools::new(self)?;
        let (site, inventory) = Site::enter(self)?;
        let survey = Survey::new(self, tools, &site, inventory, &[Wanted::Classes])?;
        let request = request(&survey.library)?;
        let (plan, model_failures) = survey.plan(self, &request)?;
        if !self.dry_run {
            save::guides(&survey.shelf, &plan)?;
        }
        let notes = [memory::model_notice(&survey.library, &model_failures), plan.thin_note(plan.contents.keys())];
        Ok(Written { request, plan, dir: site.locations.guides, notes: notes.into_iter().flatten().collect() })
    }
}
