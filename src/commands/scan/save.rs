//! The last stages of a scan: gathering its news, and saving.
//!
//! The order of saving makes any interruption safe. The registry comes last, so that news is told again rather than lost.

use super::guides::Rendered;
use super::next_registry::{self, NextRegistry};
use super::quiet::{self, LastScan};
use super::report::News;
use super::report::text::Reporter;
use super::stages::{Judged, Scan, Stored};
use super::{Scanned, old_overlaps, other_agents, past};
use crate::base::write::Lock;
use crate::base::{Error, Language, Result, Text, files, threads, write};
use crate::commands::{Job, glance};
use crate::notify::Outbox;
use crate::skills::Skill;
use crate::skills::stray::Stray;
use crate::skills::walk::OUTPUT_MARKER;
use crate::store::cache::Cache;
use crate::store::history::History;
use crate::store::registry;
use crate::store::registry::Registry;

/// A scan that has only to be saved.
pub struct Concluded<'a> {
    news: News,
    report: Option<String>,
    report_language: Language,
    stored: Stored,
    next: Registry,
    rendered: Option<Rendered>,
    history: Result<Option<History<'a>>>,
    /// The model has questions left that the next scan should put.
    has_open_questions: bool,
}

impl<'a> Scan<'a> {
    /// Decides what has not been told before, and words it.
    pub(super) fn conclude(
        &self,
        judged: Judged,
        asked: &crate::review::reviewer::Asked,
        rendered: Option<Rendered>,
        strays: Vec<Stray>,
    ) -> Result<Concluded<'a>> {
        let mut notices = self.damage_notices(&judged.stored, rendered.is_some());
        // Taking over from the predecessor is no news by itself.
        let is_first = judged.stored.registry.version == 0 && !judged.changes.new.is_empty();
        let awaiting = if is_first {
            self.awaiting_notice(&judged)?
        } else {
            None
        };
        let is_overlap_free = self.is_overlap_free(&judged);
        let has_leftovers = !strays.is_empty();
        let Judged {
            library,
            stored,
            changes,
            mut assessment,
            language,
            ..
        } = judged;
        let scope = self.job.scope.flags();
        let mut actions = if is_first {
            glance::actions(&self.pipeline, &library, &assessment.findings)
        } else {
            Vec::new()
        };
        let open_problems = super::report::open_problems(&library, &assessment);
        let ((history, survey), mut next) = rayon::join(
            || {
                let survey = super::access::survey(&library, &changes, &stored.registry);
                (past::open(self, &library), survey)
            },
            || {
                let mut next = NextRegistry::new(&library, &assessment, &changes, &stored.registry);
                assessment.findings.retain(|finding| next.is_news(finding));
                next
            },
        );
        let standing = open_problems - super::report::open_problems(&library, &assessment);
        assessment.pairs.retain(|pair| next.is_new_pair(pair));
        notices.extend(next_registry::crowding_notice(
            &library,
            &changes,
            &assessment.findings,
        ));
        notices.extend(super::review::failure_notice(&library, asked, |id| {
            next.is_new_model_failure(id)
        }));
        if let Some(rendered) = &rendered {
            notices.extend(next.guide_notices(&rendered.plan, &scope));
            next.forget_former_names();
        }
        let mut next = next.finish();

        notices.extend(super::strays::notice(
            self,
            &strays,
            &stored.registry,
            &mut next,
        ));
        notices.extend(awaiting);
        if is_first {
            actions.extend(super::strays::actions(self, strays)?);
            glance::rank(&mut actions);
        }
        let hints = &self.job.scope.hints;
        for action in &mut actions {
            action.command = hints.complete(&action.command);
        }
        let notices = notices.iter().map(|notice| hints.in_text(notice)).collect();
        self.job.scope.complete_hints(&mut assessment);
        // With no skill to go by, the choice of language waits for one.
        let is_chosen = self.options.language.is_some() || !next.skills.is_empty();
        next.language = stored.registry.language.or(is_chosen.then_some(language));

        let has_new_guides = rendered.is_some() && !self.options.dry_run && !changes.new.is_empty();
        next.access = survey.standings;
        let opened = history.as_ref().ok().and_then(Option::as_ref);
        let mut news = News {
            updates: past::updates(
                opened,
                &library,
                &stored.registry,
                &changes,
                &self.pipeline.secrets,
            ),
            access: survey.changes,
            removed: survey.untold.removed.clone(),
            standing,
            scope: scope.clone(),
            guides: rendered
                .as_ref()
                .map(|rendered| rendered.plan.outcomes.clone())
                .unwrap_or_default(),
            notices,
            total: next.skills.len(),
            first: is_first,
            actions,
            has_leftovers: has_leftovers || history.is_err(),
            is_overlap_free,
            readme: has_new_guides.then(|| stored.folder.dir.join(&stored.folder.readme_name)),
            library,
            assessment,
            changes,
        };
        let reporter = Reporter {
            host: self.job.host,
            templates: &self.templates,
            composer: &self.composer,
            answers: self.pipeline.answers()?,
            secrets: &self.pipeline.secrets,
            rules: &self.pipeline.catalogue(),
            language: self.options.language.unwrap_or(language),
            scope: &scope,
            hints,
        };
        let is_worth_telling = news.is_worth_telling(&self.job.settings.scan);
        if is_worth_telling {
            let notice = other_agents::notice(self, &news.library, &mut next.mentioned_agents);
            news.notices.extend(notice);
            if news.is_all_well() {
                news.has_leftovers = old_overlaps::any_duplicate(&self.pipeline, &news.library);
            }
        } else {
            next.untold = survey.untold;
            news.access.retain(|change| !change.has_waited);
            for finding in news.problems() {
                let name = &news.library.skills[finding.skill].name;
                next_registry::put_off(name, &stored.registry, &mut next);
            }
        }
        let report = is_worth_telling
            .then(|| reporter.render(&news))
            .transpose()?;
        Ok(Concluded {
            news,
            report,
            report_language: reporter.language,
            stored,
            next,
            rendered,
            history,
            has_open_questions: !asked.left.is_empty(),
        })
    }

    /// Whether newcomers were compared with the rest, and no overlap stands, new or old.
    fn is_overlap_free(&self, judged: &Judged) -> bool {
        let overlap = self.pipeline.overlap_rule().id;
        let catalogue = self.pipeline.catalogue();
        catalogue
            .iter()
            .any(|(about, is_on)| *is_on && about.id == overlap)
            && judged.changes.arrived.contains(&true)
            && judged.assessment.failures.is_empty()
            && judged.assessment.pairs.is_empty()
            && !old_overlaps::any_overlap(&self.pipeline, &judged.library)
    }

    /// With `inputs`, a scan that ends well lets the next one skip its work if they still hold.
    pub(super) fn save(
        &self,
        concluded: Concluded<'a>,
        inputs: Option<String>,
        lock: Option<Lock>,
    ) -> Result<Scanned<'a>> {
        let Concluded {
            news,
            report,
            report_language: language,
            stored,
            mut next,
            rendered,
            history,
            has_open_questions,
        } = concluded;
        let Job { host, settings, .. } = self.job;
        let total = news.total;
        let mut errors = news.errors();
        // A mistyped root is no reason to start an output folder.
        let found_nothing = news.library.skills.is_empty()
            && stored.registry.skills.is_empty()
            && !errors.is_empty();
        if self.options.dry_run || found_nothing {
            errors.extend(history.err().map(Error::into_incomplete));
            return Ok(Scanned {
                news: Some(news),
                report,
                total,
                language,
                errors,
                outbox: None,
            });
        }

        let mut outbox = Outbox::open(
            host,
            settings,
            &self.locations.registry,
            stored.registry.last_report.clone(),
        )?;
        let time = registry::time_stamp(host);
        next.last_scan = Some(time.clone());
        // Writing the guides waits for the disk, so it must not hold up one of the workers.
        let (staged_registry, history_errors) = threads::meanwhile(
            || {
                self.save_guides(&news, &stored, rendered.as_ref())?;
                next.last_report = outbox.queue(report.as_deref())?;
                next.stage(&self.locations.registry, stored.registry_damage.is_some())
            },
            || past::record(history, &news.library),
        );
        let staged_registry = staged_registry?;
        errors.extend(history_errors);
        errors.extend(
            news.library
                .installs
                .iter()
                .filter_map(|install| install.remember(host).err()),
        );

        let (saved, outputs) = rayon::join(|| staged_registry.commit(), || quiet::outputs(self));
        saved?;

        let is_complete = errors.is_empty() && !has_open_questions;
        if let Some(inputs) = inputs.filter(|_| is_complete) {
            let last = LastScan {
                inputs,
                outputs,
                probes: news
                    .library
                    .installs
                    .iter()
                    .map(|install| install.probes())
                    .collect(),
                paths: news
                    .library
                    .skills
                    .iter()
                    .flat_map(Skill::looked_up)
                    .collect(),
                total,
                language,
                time,
                last_report: next.last_report.clone(),
            };
            last.save(self);
        }
        if let Some(cache) = Cache::open(host) {
            cache.prune();
        }
        // Each scan is a process of its own, and freeing a large library takes a tenth of its time.
        std::mem::forget((rendered, next, stored));
        Ok(Scanned {
            news: Some(news),
            report,
            total,
            language,
            errors,
            outbox: lock.map(|lock| (outbox, lock)),
        })
    }

    fn save_guides(&self, news: &News, stored: &Stored, rendered: Option<&Rendered>) -> Result<()> {
        // A rule that failed left gaps, which must not be remembered as its answer.
        if let Some(cache) = self
            .cache
            .as_ref()
            .filter(|_| news.assessment.failures.is_empty())
        {
            cache.save_memos(&news.library, self.started);
        }
        rendered.map_or(Ok(()), |rendered| rendered.save(&stored.folder))
    }

    fn damage_notices(&self, stored: &Stored, with_guides: bool) -> Vec<Text> {
        let records = [
            (
                self.locations.registry.clone(),
                stored.registry_damage.as_ref(),
            ),
            (
                stored.folder.dir.join(OUTPUT_MARKER),
                stored.folder.damage.as_ref().filter(|_| with_guides),
            ),
        ];
        let mut notices = Vec::new();
        for (path, damage) in records {
            let Some(cause) = damage else { continue };
            let aside = files::file_name(&write::aside(&path));
            let path = self.job.host.shorten(&path);
            notices.push(text!(
                "{path} was damaged ({cause}), so it is rebuilt; the old file is set aside as {aside}.",
                "{path} 已损坏（{cause}），现已重建；原文件另存为 {aside}。"
            ));
        }
        notices
    }
}
