//! Puts tasks to a model, and stores each answer as soon as it has passed.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::model::{Failure, Model, Prompt};
use super::questions;
use super::task::{Kind, Task};
use super::validate::{self, Checked};
use crate::agents::Library;
use crate::base::progress::Progress;
use crate::base::{Host, Result, Text};
use crate::settings::Settings;
use crate::skills::{Skill, SkillId};
use crate::store::answers::{AnswerStore, GuideAnswer, PairAnswer};
use crate::store::usage::redact::Redactor;
use crate::text::{escape, words};

pub struct Reviewer<'a> {
    host: &'a Host,
    settings: &'a Settings,
    library: &'a Library,
    redactor: Redactor,
    /// The skills that are to have a guide even if a model thinks them internal.
    for_users: HashSet<SkillId>,
}

pub enum Answer {
    Guide(GuideAnswer),
    /// One for each candidate.
    Overlap(Vec<PairAnswer>),
}

/// How a batch of tasks went.
#[derive(Default)]
pub struct Asked {
    pub answered: usize,
    /// The tasks whose answers were no use, and why.
    pub refused: Vec<(Task, Text)>,
    /// The tasks that were not asked, or got no reply.
    pub left: Vec<Task>,
    /// Why any are left.
    pub stopped_by: Option<Text>,
}

impl<'a> Reviewer<'a> {
    pub fn new(
        host: &'a Host,
        settings: &'a Settings,
        library: &'a Library,
        for_users: HashSet<SkillId>,
    ) -> Result<Self> {
        Ok(Self {
            host,
            settings,
            library,
            redactor: Redactor::new(host, settings, library)?,
            for_users,
        })
    }

    pub fn prompt(&self, task: &Task) -> Prompt {
        let skills = &self.library.skills;
        let skill = &skills[task.skill];
        match &task.kind {
            Kind::Guide => questions::guide(
                skill,
                self.settings,
                task.language,
                self.for_users.contains(&task.skill),
                &self.redactor,
            ),
            Kind::Overlap { candidates } => {
                let candidates: Vec<&Skill> = candidates.iter().map(|&id| &skills[id]).collect();
                questions::overlap(skill, &candidates, task.language, &self.redactor)
            }
        }
    }

    /// The one door through which every answer comes.
    pub fn check(&self, task: &Task, answer: Value) -> Checked<Answer> {
        match &task.kind {
            Kind::Guide => {
                let needs_operations = self.for_users.contains(&task.skill);
                validate::guide(
                    shaped(answer)?,
                    task.language,
                    self.settings,
                    needs_operations,
                )
                .map(Answer::Guide)
            }
            Kind::Overlap { candidates } => {
                validate::verdicts(shaped(answer)?, candidates.len(), task.language)
                    .map(Answer::Overlap)
            }
        }
    }

    pub fn keep(
        &self,
        store: &AnswerStore,
        task: &Task,
        answer: &Answer,
        model: &str,
    ) -> Result<()> {
        let skills = &self.library.skills;
        let skill = &skills[task.skill];
        match (answer, &task.kind) {
            (Answer::Overlap(verdicts), Kind::Overlap { candidates }) => {
                let verdicts: Vec<_> = candidates
                    .iter()
                    .map(|&id| &skills[id])
                    .zip(verdicts)
                    .collect();
                store.put_verdicts(skill, &verdicts, task.language, model)
            }
            (Answer::Guide(guide), _) => {
                store.put_guide(skill, &skill.hash, task.language, model, guide)
            }
            (Answer::Overlap(_), Kind::Guide) => Ok(()),
        }
    }

    /// The first call goes alone, so that a wrong key costs one call and the server's quirks are learnt once.
    pub fn ask_all(&self, model: &Model, tasks: &[Task]) -> Result<Asked> {
        let mut asked = Asked::default();
        if tasks.is_empty() {
            return Ok(asked);
        }
        let store = AnswerStore::open(self.host)?;
        let progress = Progress::new("review", tasks.len());
        let (first, rest) = tasks.split_at(1);
        for batch in [first, rest] {
            if asked.stopped_by.is_some() {
                asked.left.extend_from_slice(batch);
                continue;
            }
            let taken = self.ask_at_once(model, batch, |task, outcome| {
                progress.step();
                self.record(&store, model, task, outcome, &mut asked)
            })?;
            asked.left.extend_from_slice(&batch[taken..]);
        }
        Ok(asked)
    }

    /// Returns how many of the tasks were started before a failure stopped it.
    fn ask_at_once(
        &self,
        model: &Model,
        tasks: &[Task],
        mut finished: impl FnMut(&Task, std::result::Result<Answer, Failure>) -> Result<()>,
    ) -> Result<usize> {
        let next = AtomicUsize::new(0);
        let is_stopped = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for _ in 0..model.parallel_calls().min(tasks.len()) {
                let sender = sender.clone();
                let (next, is_stopped) = (&next, &is_stopped);
                scope.spawn(move || {
                    while !is_stopped.load(Ordering::SeqCst)
                        && let Some(task) = tasks.get(next.fetch_add(1, Ordering::SeqCst))
                    {
                        let outcome = self.ask(model, task);
                        let is_fatal =
                            matches!(outcome, Err(Failure::CallsUsed | Failure::Unreachable(_)));
                        if sender.send((task, outcome)).is_err() || is_fatal {
                            is_stopped.store(true, Ordering::SeqCst);
                        }
                    }
                });
            }
            drop(sender);
            receiver
                .into_iter()
                .try_for_each(|(task, outcome)| finished(task, outcome))
        })?;
        Ok(next.into_inner().min(tasks.len()))
    }

    /// An answer that does not pass is asked for once more, with the reason.
    fn ask(&self, model: &Model, task: &Task) -> std::result::Result<Answer, Failure> {
        let mut prompt = self.prompt(task);
        let reason = match self.check(
            task,
            model.ask::<serde_json::Map<String, Value>>(&prompt)?.into(),
        ) {
            Ok(answer) => return Ok(answer),
            Err(reason) => reason.en,
        };
        prompt.question += &format!(
            "\n\nYour last answer was refused, because {reason}. Answer again, and mend that."
        );
        self.check(
            task,
            model.ask::<serde_json::Map<String, Value>>(&prompt)?.into(),
        )
        .map_err(Failure::BadReply)
    }

    fn record(
        &self,
        store: &AnswerStore,
        model: &Model,
        task: &Task,
        outcome: std::result::Result<Answer, Failure>,
        asked: &mut Asked,
    ) -> Result<()> {
        match outcome {
            Ok(answer) => {
                self.keep(store, task, &answer, &model.label())?;
                asked.answered += 1;
            }
            Err(Failure::BadReply(reason)) => {
                store.put_refusal(&task.id(self.library), &model.label())?;
                asked.refused.push((task.clone(), reason));
            }
            Err(failure) => {
                asked.left.push(task.clone());
                asked.stopped_by.get_or_insert(failure.describe());
            }
        }
        Ok(())
    }
}

fn shaped<T: DeserializeOwned>(answer: Value) -> Checked<T> {
    serde_json::from_value(answer).map_err(|error| {
        let cause = words::clip(&escape::line(&error.to_string()), 120);
        text!(
            "it does not have the shape of the schema ({cause})",
            "不符合 schema 的结构（{cause}）"
        )
    })
}
