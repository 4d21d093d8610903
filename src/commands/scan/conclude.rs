//! The stages of a scan after the rules: render, word the report, and save.

use std::collections::BTreeMap;

use super::memory::{
    Memory, {self},
};
use super::report::News;
use super::report::text::Reporter;
use super::seal::{
    Seal, {self},
};
use super::site::Site;
use super::survey::Survey;
use super::{Job, Scanned, past, save};
use crate::base::{Error, Result, Text};
use crate::cli::views::{
    ScanView, {self},
};
use crate::guides::plan::{Plan, Request};
use crate::notify::Outbox;
use crate::skills::Skill;
use crate::store::history::History;
use crate::store::registry;

/// What the guides folder should hold, and the skills for which the model failed.
type Planned = (Plan, Vec<(usize, Text)>);

/// With `inputs`, a scan that ends well is sealed.
pub fn run<'a>(
    job: &Job<'a>,
    site: Site,
    survey: &Survey,
    with_guides: bool,
    inputs: Option<String>,
) -> Result<Scanned<'a>> {
    let Survey { library, assessment, changes, .. } = survey;
    let plan = || with_guides.then(|| survey.plan(job, &Request::All)).transpose();
    let recall = || (past::open(job, library), Memory::new(library, assessment, changes, &survey.registry));
    let (planned, (history, mut memory)) = rayon::join(plan, recall);
    let planned = planned?;
    // Before anything is saved, so that a broken template does not use up the news.
    let mut scanned = report(job, &site, survey, planned.as_ref(), history.iter().flatten().next(), &mut memory)?;
    // A mistyped root is no reason to start an output folder.
    if job.dry_run || (library.skills.is_empty() && survey.registry.skills.is_empty() && !scanned.errors.is_empty()) {
        scanned.errors.extend(history.err().map(Error::into_incomplete));
        return Ok(scanned);
    }

    let mut outbox =
        Outbox::open(job.host, job.settings, &site.locations.registry, survey.registry.last_report.clone())?;
    let keep_versions = move || history?.map_or(Ok(()), |history| history.record(library, &changes.copies));
    let save_guides = || {
        // A rule that failed left gaps, which must not be remembered as its answer.
        if let Some(cache) = site.cache.as_ref().filter(|_| assessment.failures.is_empty()) {
            cache.save(&library.skills);
        }
        planned.iter().try_for_each(|(plan, _)| save::guides(&survey.shelf, plan))
    };
    let (guides_saved, versions_kept) = rayon::join(save_guides, keep_versions);
    guides_saved?;
    scanned.errors.extend(versions_kept.err().map(Error::into_incomplete));
    scanned.errors.extend(job.remember_package(&library.inventory));

    // With no skill to go by, the choice of language waits for one.
    let language =
        survey.registry.language.or((job.language.is_some() || scanned.total > 0).then_some(survey.language));
    let (last_scan, last_report) = (registry::time_stamp(job.host), outbox.queue(scanned.report.as_deref())?);
    let registry = memory.into_registry(last_scan.clone(), language, last_report.clone());
    let save_registry = || save::registry(&site.locations.registry, &registry, survey.damage.is_some());
    let (saved, outputs) = rayon::join(save_registry, || seal::outputs(job, &site));
    saved?;
    let is_complete = scanned.errors.is_empty() && planned.iter().all(|(_, model_failures)| model_failures.is_empty());
    if let Some(inputs) = inputs.filter(|_| is_complete) {
        let probes = library.inventory.openclaw.iter().flat_map(|install| install.probes()).collect();
        let paths = library.skills.iter().flat_map(Skill::looked_up).collect();
        let (total, language) = (scanned.total, scanned.language);
        Seal { inputs, outputs, probes, paths, total, language, last_scan, last_report }.save(&site);
    }
    // As for the survey: the process is about to end.
    std::mem::forget((planned, registry));
    Ok(Scanned { outbox: site.lock.map(|lock| (outbox, lock)), ..scanned })
}

/// Gathers the news, marks it as told in `memory`, and words it.
fn report<'a>(
    job: &Job<'a>,
    site: &Site,
    survey: &Survey,
    planned: Option<&Planned>,
    history: Option<&History>,
    memory: &mut Memory,
) -> Result<Scanned<'a>> {
    let Survey { library, assessment, changes, templates, composer, secrets, .. } = survey;
    let (scope, no_guides) = (job.scope.flags(), BTreeMap::new());
    let findings = std::mem::take(&mut memory.unreported);
    let mut notices = survey.damage_notices(job, site, planned.is_some());
    notices.extend(memory::crowding_notice(library, changes, &findings));
    if let Some((plan, model_failures)) = planned {
        notices.extend(memory.guide_notices(plan, model_failures, &scope));
    }
    let has_new_guides = planned.is_some() && !job.dry_run && !changes.new.is_empty();
    let news = News {
        library,
        assessment,
        changes,
        details: history.map(|history| past::details(history, library, &survey.registry, changes)).unwrap_or_default(),
        guides: planned.map_or(&no_guides, |(plan, _)| &plan.outcomes),
        findings,
        pairs: memory.unreported_pairs(),
        notices,
        total: memory.total(),
        first: survey.registry.version == 0,
        readme: has_new_guides.then(|| site.locations.guides.join(&survey.shelf.readme_name)),
    };
    let language = job.language.unwrap_or(survey.language);
    let reporter = Reporter { host: job.host, templates, composer, secrets, language, scope: &scope };
    Ok(Scanned {
        report: news.is_worth_telling(job.settings.scan.report_removals).then(|| reporter.render(&news)).transpose()?,
        json: job.wants_json.then(|| views::document(&ScanView::new(&news, language))),
        total: news.total,
        language,
        errors: library.errors().chain(changes.errors.clone()).chain(assessment.failures.clone()).collect(),
        outbox: None,
    })
}
