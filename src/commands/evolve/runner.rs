//! Runs one task with one version of a skill, in folders of its own. This is no sandbox: the agent acts as the operator.

use std::path::Path;
use std::time::Duration;

use super::evolver::Evolver;
use super::state::Run;
use super::tasks::EVALS;
use crate::agents::openclaw;
use crate::base::process::{
    Finished, {self},
};
use crate::base::{Error, Result, Text, files, json, limits, write};
use crate::commands::evolve::task::{Check, Task};
use crate::settings::evolve::{ReadyRunner, Runner};
use crate::skills::bundle::Bundle;
use crate::store::usage::redact::Redactor;
const ANSWER_BYTES: usize = 300;

pub struct TaskRunner<'a> {
    pub evolver: &'a Evolver<'a>,
    pub runner: &'a Runner,
    pub redactor: Redactor,
    /// The skill's folder's name.
    pub folder: String,
    /// Where a task's files come from.
    pub base: &'a Bundle,
}

impl TaskRunner<'_> {
    /// An empty `skill` is no skill.
    pub fn run(&self, task: &Task, skill: &Bundle) -> Result<Run> {
        let scratch = write::scratch()?;
        let [workspace, state] = ["workspace", "state"].map(|name| scratch.path().join(name));
        self.prepare(task, skill, &workspace, &state)
            .map_err(|error| Error::writing(scratch.path(), error))?;
        let words = match self.runner {
            Runner::Ready(ReadyRunner::OpenClaw) => &openclaw::cli::RUN_TASK.map(str::to_owned)[..],
            Runner::Command(words) => words,
        };
        let fill = |word: &String| {
            word.replace("{workspace}", &json::path(&workspace))
                .replace("{state}", &json::path(&state))
        };
        let words: Vec<String> = words.iter().map(fill).collect();
        let answer = self
            .call(&words, &workspace, &task.prompt)
            .and_then(|finished| self.answer(finished));
        let judged = answer.and_then(|answer| {
            for check in &task.checks {
                if !self.holds(check, &answer, &workspace)? {
                    return Ok(Run::Failed {
                        answer: self.redactor.excerpt(&answer, ANSWER_BYTES),
                    });
                }
            }
            Ok(Run::Passed)
        });
        Ok(judged.unwrap_or_else(|cause| Run::Broke { cause }))
    }

    /// A failure's last words are redacted before they are cut short, which could leave half a key.
    fn answer(&self, mut finished: Finished) -> std::result::Result<String, Text> {
        if finished.code != Some(0) {
            finished.stdout = self.redactor.redact(&finished.stdout);
            finished.stderr = self.redactor.redact(&finished.stderr);
        }
        finished.into_stdout()
    }

    fn prepare(
        &self,
        task: &Task,
        skill: &Bundle,
        workspace: &Path,
        state: &Path,
    ) -> std::io::Result<()> {
        let mut inputs = self.base.clone();
        inputs.files.retain(|path, _| task.files.contains(path));
        inputs.write_to(workspace)?;
        let mut skill = skill.clone();
        // It holds the answers.
        skill.files.remove(EVALS);
        if !skill.files.is_empty() {
            skill.write_to(&workspace.join("skills").join(&self.folder))?;
        }
        std::fs::create_dir(state)
    }

    fn call(
        &self,
        words: &[String],
        workspace: &Path,
        input: &str,
    ) -> std::result::Result<Finished, Text> {
        let mut command = self
            .evolver
            .settings
            .origin
            .command(self.evolver.host, words);
        command.current_dir(workspace).env("PWD", workspace);
        process::run(
            command,
            input.as_bytes(),
            Duration::from_secs(self.evolver.settings.evolve.timeout_seconds),
        )
    }

    fn holds(
        &self,
        check: &Check,
        answer: &str,
        workspace: &Path,
    ) -> std::result::Result<bool, Text> {
        let has = |text: &str, part: &str| text.to_lowercase().contains(&part.to_lowercase());
        Ok(match check {
            Check::Contains(part) => has(answer, part),
            Check::Lacks(part) => !has(answer, part),
            Check::Matches(pattern) => {
                regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(answer.trim()))
            }
            Check::FileExists(path) => workspace.join(path).exists(),
            Check::FileContains { path, text } => {
                files::read_text(&workspace.join(path), limits::REPLY_BYTES)
                    .ok()
                    .flatten()
                    .is_some_and(|content| has(&content, text))
            }
            Check::Command(words) => self.call(words, workspace, answer)?.code == Some(0),
        })
    }
}
