//! Runs the stages of a scan in order.

mod memory;
mod scope;
mod survey;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::base::write::Lock;
use crate::base::{Error, Host, Language, Result, Text};
use crate::library::Library;
use crate::notify::Outbox;
use crate::render::{Plan, Request};
use crate::report::News;
use crate::report::text::Reporter;
use crate::report::views::{self, ScanView};
use crate::rules::Wanted;
use crate::save;
use crate::settings::Settings;
use memory::Memory;
pub use scope::Scope;
use survey::Survey;

pub struct Job<'a> {
    pub host: &'a Host,
    pub settings: &'a Settings,
    pub scope: &'a Scope,
    /// `--language`.
    pub language: Option<Language>,
    pub dry_run: bool,
}

pub struct Scanned<'a> {
    /// `None` when there is no news.
    pub report: Option<String>,
    pub json: String,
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
        let survey = Survey::new(self, &[Wanted::Classes, Wanted::Pairs, Wanted::Findings])?;
        let Survey { library, assessment, changes, locations, templates, composer, secrets, .. } = &survey;
        let planned = with_guides.then(|| survey.plan(self, &Request::All)).transpose()?;
        let (scope, no_guides) = (self.scope.flags(), BTreeMap::new());

        let mut memory = Memory::new(library, assessment, changes, &survey.registry);
        let findings = memory.unreported_findings();
        let mut notices = survey.damage_notices(self, with_guides);
        notices.extend(memory::crowding_notice(library, changes, &findings));
        if let Some((plan, model_failures)) = &planned {
            notices.extend(memory.link_notice(plan, &scope));
            notices.extend(memory::model_notice(library, &memory.untold_model_failures(model_failures)));
            notices.extend(
                plan.thin_note(
                    changes.new.iter().filter(|name| !library.sources[library.names[*name][0]].is_shipped()),
                ),
            );
        }
        let (details, history_error) =
            survey.keep_history(self).map_or_else(|error| (BTreeMap::new(), Some(error)), |details| (details, None));
        let news = News {
            details,
            library,
            assessment,
            changes,
            guides: planned.as_ref().map_or(&no_guides, |(plan, _)| &plan.outcomes),
            findings,
            pairs: memory.unreported_pairs(),
            notices,
            total: memory.total(),
            first: survey.registry.version == 0,
            readme: (with_guides && !self.dry_run && !changes.new.is_empty())
                .then(|| locations.guides.join(&survey.shelf.readme_name)),
        };
        // Rendered before anything is saved, so that a broken template does not use up the news.
        let language = self.language.unwrap_or(survey.language);
        let reporter = Reporter { host: self.host, templates, composer, secrets, language, scope: &scope };
        let report =
            news.is_worth_telling(self.settings.scan.report_removals).then(|| reporter.render(&news)).transpose()?;

        let mut errors: Vec<Error> = library
            .errors()
            .chain(changes.errors.clone())
            .chain(assessment.failures.clone())
            .chain(history_error.map(|error| Error::incomplete(error.message)))
            .collect();
        // A mistyped root is no reason to start an output folder.
        let nothing_seen = library.skills.is_empty() && survey.registry.skills.is_empty() && !errors.is_empty();
        let open = || Outbox::open(self.host, self.settings, &locations.registry, survey.registry.last_report.clone());
        let mut outbox = (!self.dry_run && !nothing_seen).then(open).transpose()?;
        if let Some(outbox) = &mut outbox {
            planned.iter().try_for_each(|(plan, _)| save::guides(&survey.shelf, plan))?;
            let package = library.inventory.openclaw.as_ref().and_then(|install| install.package.as_ref());
            errors.extend(package.and_then(|package| package.remember(self.host).err()));
            // With no skill to go by, the choice of language waits for one.
            let stored =
                survey.registry.language.or((self.language.is_some() || news.total > 0).then_some(survey.language));
            let last_report = outbox.queue(report.as_deref())?;
            save::registry(
                &locations.registry,
                &memory.into_registry(self.host, stored, last_report),
                survey.damage.is_some(),
            )?;
        }
        Ok(Scanned {
            report,
            json: views::document(&ScanView::new(&news, language)),
            total: news.total,
            language,
            errors,
            outbox: outbox.zip(survey.lock),
        })
    }

    /// Writes or declines single guides. The registry is left alone, so the next scan still has its news.
    pub fn guides(&self, request: impl FnOnce(&Library) -> Result<Request>) -> Result<Written> {
        let survey = Survey::new(self, &[Wanted::Classes])?;
        let request = request(&survey.library)?;
        let (plan, model_failures) = survey.plan(self, &request)?;
        if !self.dry_run {
            save::guides(&survey.shelf, &plan)?;
        }
        let notes = [memory::model_notice(&survey.library, &model_failures), plan.thin_note(plan.contents.keys())];
        Ok(Written { request, plan, dir: survey.locations.guides, notes: notes.into_iter().flatten().collect() })
    }
}
