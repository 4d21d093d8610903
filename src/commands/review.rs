//! Gets a model's answers to a library's open questions: by asking it, or from whoever did.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::guide;
use super::scan::{self, Judged, Scan};
use crate::agents::Library;
use crate::agents::discovery::Reach;
use crate::base::{Error, Language, Result, Text, decode};
use crate::commands::Job;
use crate::commands::scope::Scope;
use crate::review::model::{Model, Prompt};
use crate::review::reviewer::Asked;
use crate::review::task::Task;
use crate::rules::Wanted;
use crate::store::answers::AnswerStore;

/// A library, read once. No lock is held, since a model may take an hour.
pub struct Review<'a> {
    scan: Scan<'a>,
    judged: Judged,
}

#[derive(Deserialize)]
pub struct Submission {
    answers: Vec<Submitted>,
}

#[derive(Deserialize)]
struct Submitted {
    id: String,
    /// Its shape depends on the task.
    answer: Value,
}

#[derive(Default)]
pub struct Accepted {
    pub accepted: Vec<String>,
    pub refused: Vec<(String, Text)>,
}

impl Submission {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        serde_json::from_str(&decode::decode(bytes).0).map_err(|error| {
            Error::usage(text!(
                "stdin is not a list of answers ({error}). Give {{\"answers\": [{{\"id\": …, \"answer\": …}}]}}, with the ids of `review pending`.",
                "标准输入不是回答列表（{error}）。请提供 {{\"answers\": [{{\"id\": …, \"answer\": …}}]}}，其中 id 来自 `review pending`。"
            ))
        })
    }
}

impl<'a> Review<'a> {
    pub fn open(job: &'a Job<'a>, language: Option<Language>, dry_run: bool) -> Result<Self> {
        let mut scan = Scan::prepare(
            job,
            scan::Options {
                language,
                dry_run,
                with_guides: true,
            },
        )?;
        let scope = Scope {
            reach: Reach::Tracked,
            ..job.scope.clone()
        };
        let (library, stored) = scan.read(scope.discover(job.host, job.settings)?)?;
        let judged = scan.apply_rules(scan.compare(library, stored), Wanted::CLASSES);
        Ok(Self { scan, judged })
    }

    pub fn library(&self) -> &Library {
        &self.judged.library
    }

    /// The open questions about the named skills, or about all.
    pub fn tasks(&self, wanted: &[String]) -> Result<Vec<Task>> {
        let job = self.scan.job;
        let mut names = BTreeSet::new();
        for wanted in wanted {
            let found = self
                .library()
                .find(job.host, wanted)
                .map_err(|error| guide::untracked(job, wanted).unwrap_or(error))?;
            names.extend(
                found
                    .into_iter()
                    .map(|id| self.library().skills[id].name.clone()),
            );
        }
        self.scan
            .open_tasks(&self.judged, (!wanted.is_empty()).then_some(&names))
    }

    pub fn prompts(&self, tasks: &[Task]) -> Result<Vec<Prompt>> {
        let reviewer = self.scan.reviewer(&self.judged)?;
        Ok(tasks.iter().map(|task| reviewer.prompt(task)).collect())
    }

    /// Each answer is stored as it comes, so an interrupted run loses none. The guides are written at the end.
    pub fn ask(&self, model: &Model, tasks: &[Task]) -> Result<Asked> {
        let asked = self.scan.reviewer(&self.judged)?.ask_all(model, tasks)?;
        guide::refresh_all(self.scan.job, self.scan.options.language)?;
        Ok(asked)
    }

    pub fn accept(&self, submission: Submission) -> Result<Accepted> {
        let job = self.scan.job;
        let reviewer = self.scan.reviewer(&self.judged)?;
        let store = (!self.scan.options.dry_run)
            .then(|| AnswerStore::open(job.host))
            .transpose()?;
        let unknown = text!(
            "no task has this id; its skill may have changed since `review pending`",
            "没有这个 id 的任务；对应的 Skill 可能在 `review pending` 之后有改动"
        );
        let mut result = Accepted::default();
        for Submitted { id, answer } in submission.answers {
            let task = Task::from_id(&id, self.library()).ok_or_else(|| unknown.clone());
            match task.and_then(|task| Ok((reviewer.check(&task, answer)?, task))) {
                Ok((answer, task)) => {
                    if let Some(store) = &store {
                        reviewer.keep(store, &task, &answer, "review accept")?;
                    }
                    result.accepted.push(id);
                }
                Err(reason) => result.refused.push((id, reason)),
            }
        }
        // A library that no scan has written guides for is not given any unasked.
        if store.is_some()
            && !result.accepted.is_empty()
            && self.judged.stored.folder.readme.is_some()
        {
            guide::refresh_all(job, self.scan.options.language)?;
        }
        Ok(result)
    }
}
