//! The stage of a scan that asks the model, and which questions a library has open.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::stages::{Judged, Scan};
use crate::agents::Library;
use crate::base::{Language, Result, Text};
use crate::commands::Job;
use crate::guides::ledger::Ledger;
use crate::guides::plan::{Outcome, reason_for_no_guide};
use crate::review::model::Model;
use crate::review::reviewer::{Asked, Reviewer};
use crate::review::task::{self, Kind, Task};
use crate::rules::verdict::{Basis, Pair};
use crate::rules::{Assessment, Wanted};
use crate::settings::GuideChoice;
use crate::settings::classes::Visibility;
use crate::skills::SkillId;

/// All that it takes to tell which guides a model could write.
#[derive(Clone, Copy)]
struct Subject<'a> {
    library: &'a Library,
    assessment: &'a Assessment,
    ledger: &'a Ledger,
    /// The guides' language.
    language: Language,
}

impl<'a> Subject<'a> {
    fn of(judged: &'a Judged) -> Self {
        Self {
            library: &judged.library,
            assessment: &judged.assessment,
            ledger: &judged.stored.folder.ledger,
            language: judged.language,
        }
    }
}

impl<'a> Scan<'a> {
    /// With a model set, asks what `max_calls` allows, and applies the rules again so that the report has the answers.
    pub fn review(
        &mut self,
        judged: Judged,
        wanted: &[Wanted],
        only: Option<&BTreeSet<String>>,
    ) -> Result<(Judged, Asked)> {
        let model = Model::configured(self.job.host, self.job.settings);
        let Some(model) = model.filter(|model| model.reviews_in_scans() && !self.options.dry_run)
        else {
            return Ok((judged, Asked::default()));
        };
        let mut tasks = self.open_tasks(&judged, only)?;
        let answers = self.pipeline.answers()?;
        tasks.retain(|task| match task.kind {
            Kind::Guide if !self.options.with_guides => false,
            Kind::Overlap { .. } if !wanted.contains(&Wanted::Pairs) => false,
            // The `guide` command asks again, and a daily scan does not.
            _ => only.is_some() || !answers.was_refused(&task.id(&judged.library), &model.label()),
        });
        let asked = self.reviewer(&judged)?.ask_all(&model, &tasks)?;
        if asked.answered == 0 {
            return Ok((judged, asked));
        }
        self.pipeline.forget_answers();
        Ok((self.apply_rules(judged.into_compared(), wanted), asked))
    }

    pub fn reviewer<'b>(&self, judged: &'b Judged) -> Result<Reviewer<'b>>
    where
        'a: 'b,
    {
        let for_users = judged
            .library
            .ids()
            .filter(|&id| self.is_for_users(Subject::of(judged), id))
            .collect();
        Reviewer::new(self.job.host, self.job.settings, &judged.library, for_users)
    }

    /// Every question about the skills of these names, or of all. Those about new and changed skills come first.
    pub fn open_tasks(
        &self,
        judged: &Judged,
        only: Option<&BTreeSet<String>>,
    ) -> Result<Vec<Task>> {
        let library = &judged.library;
        let touched = &judged.changes.touched;
        let is_asked_about = |&id: &SkillId| {
            let skill = &library.skills[id];
            !skill.text.is_empty()
                && !library.is_dormant(id)
                && only.is_none_or(|names| names.contains(&skill.name))
        };
        let mut skills: Vec<SkillId> = library.ids().filter(is_asked_about).collect();
        skills.sort_by_key(|&id| (!touched[id], library.is_shipped(id)));

        let mut tasks = self.open_guides(
            Subject::of(judged),
            library.primaries().filter(is_asked_about),
            only.is_some(),
        )?;
        tasks.extend(task::open_overlaps(
            library,
            self.job.settings,
            self.pipeline.answers()?,
            &skills,
            judged.language,
        ));
        // A first scan's few calls go to guides. Later, an alert is told once, so it must not wait.
        let overlaps_first = judged.stored.registry.version > 0;
        tasks.sort_by_key(|task| {
            (
                !touched[task.skill],
                (task.kind == Kind::Guide) == overlaps_first,
            )
        });
        Ok(tasks)
    }

    /// Says how much awaits a model, and the one command that gets it done.
    pub(super) fn awaiting_notice(&self, judged: &Judged) -> Result<Option<Text>> {
        self.awaiting(Subject::of(judged), |_| true)
    }

    /// The real folders of the skills that scans, and so reviews, cover. It reads no skill.
    pub fn tracked_dirs(&self) -> Result<HashSet<PathBuf>> {
        let (discovery, _lock) = self.discover()?;
        let found = discovery.inventory.found.into_iter();
        Ok(found.map(|found| found.real_dir).collect())
    }

    /// [`Self::awaiting_notice`] for a library that may hold more than the `tracked` folders.
    pub fn awaiting_among(
        &self,
        library: &Library,
        assessment: &Assessment,
        tracked: &HashSet<PathBuf>,
    ) -> Result<Option<Text>> {
        let stored = self.open_stored()?;
        let subject = Subject {
            library,
            assessment,
            ledger: &stored.folder.ledger,
            language: self.language_of_guides(library, &stored),
        };
        self.awaiting(subject, |id| {
            tracked.contains(&library.inventory.found[id].real_dir)
        })
    }

    fn awaiting(
        &self,
        subject: Subject,
        is_tracked: impl Fn(SkillId) -> bool,
    ) -> Result<Option<Text>> {
        let Subject {
            library,
            assessment,
            ..
        } = subject;
        let primaries = library
            .names
            .values()
            .filter_map(|copies| copies.iter().copied().find(|&id| is_tracked(id)));
        let has_guide = |&id: &SkillId| {
            !library.is_dormant(id) && assessment.visibility[id].value == Visibility::User
        };
        let guides = self
            .open_guides(subject, primaries.filter(has_guide), false)?
            .len();
        let is_open = |pair: &&Pair| {
            pair.basis == Basis::Rules
                && is_tracked(pair.a)
                && is_tracked(pair.b)
                && !(library.is_shipped(pair.a) && library.is_shipped(pair.b))
        };
        let overlaps = assessment.pairs.iter().filter(is_open).count();
        let command = review_command(self.job, library);
        Ok((guides + overlaps > 0).then(|| {
            text!(
                "Awaiting a model: guides {guides}, overlaps {overlaps}. A model writes fuller guides and tells duplicates from look-alikes. This sends it the skills' text: {command}",
                "等待模型处理：指南 {guides} 份，重叠 {overlaps} 处。模型能写出更完整的指南，并分辨真正的重复。以下命令会把 Skill 的文本发给它：{command}"
            )
        }))
    }

    fn open_guides(
        &self,
        subject: Subject,
        skills: impl Iterator<Item = SkillId>,
        are_named: bool,
    ) -> Result<Vec<Task>> {
        let Subject {
            library,
            assessment,
            ledger,
            language,
        } = subject;
        let settings = self.job.settings;
        let could_use_an_answer = |&id: &SkillId| {
            let skill = &library.skills[id];
            let is_a_persons = ledger
                .guides
                .get(&skill.name)
                .is_some_and(|record| record.file.is_some() && record.ours.is_empty());
            let is_set_internal = skill
                .overrides(settings)
                .is_some_and(|entry| entry.visibility == Some(Visibility::Internal));
            let is_declined = reason_for_no_guide(library, assessment, settings, ledger, id)
                == Some(Outcome::Declined);
            are_named
                || self.is_for_users(subject, id) && !is_a_persons
                || !(is_a_persons || is_set_internal || is_declined)
        };
        let skills: Vec<SkillId> = skills.filter(could_use_an_answer).collect();
        let languages = self.languages(language);
        Ok(task::open_guides(
            library,
            self.pipeline.answers()?,
            &skills,
            &languages,
            |id| self.is_for_users(subject, id),
        ))
    }

    /// Whether the operator has asked for this skill's guide.
    fn is_for_users(&self, subject: Subject, id: SkillId) -> bool {
        let skill = &subject.library.skills[id];
        let by_settings = skill.overrides(self.job.settings).is_some_and(|entry| {
            entry.visibility == Some(Visibility::User)
                || entry.guide == Some(GuideChoice::Wanted(true))
        });
        by_settings
            || subject
                .ledger
                .guides
                .get(&skill.name)
                .is_some_and(|record| record.wanted == Some(true))
    }
}

/// The command that has a model answer what is open here.
pub fn review_command(job: &Job, library: &Library) -> String {
    let has_openclaw = library
        .agents
        .iter()
        .any(|agent| agent.product == crate::agents::openclaw::ID);
    let way = match Model::configured(job.host, job.settings) {
        Some(_) => "",
        None if has_openclaw => " --with openclaw",
        None => " pending",
    };
    format!("skill-guardian review{way}{}", job.scope.flags())
}

/// Says which skills the model did not answer for, and why. `is_news` is asked once about each.
pub fn failure_notice(
    library: &Library,
    asked: &Asked,
    mut is_news: impl FnMut(SkillId) -> bool,
) -> Option<Text> {
    let refused = asked
        .refused
        .iter()
        .map(|(task, cause)| (task.skill, cause));
    let left = asked
        .left
        .iter()
        .filter_map(|task| Some((task.skill, asked.stopped_by.as_ref()?)));
    let mut seen = HashSet::new();
    let failures: Vec<(SkillId, &Text)> = refused
        .chain(left)
        .filter(|&(id, _)| seen.insert(id) && is_news(id))
        .collect();
    let cause = failures.first()?.1;
    let names = Text::list(
        &failures
            .iter()
            .map(|&(id, _)| &library.skills[id].name)
            .collect::<Vec<_>>(),
        5,
    );
    Some(text!(
        "The model gave no usable answer about {names}, so what was known before stands: {cause}. `skill-guardian review` asks again.",
        "模型未能就 {names} 给出可用的回答，暂时沿用已有结果：{cause}。可用 `skill-guardian review` 再问一次。";
        names, cause
    ))
}
