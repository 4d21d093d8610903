//! Runs one task with one version of a skill, in folders of its own. This is no sandbox: the agent acts as the operator.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::evolver::Evolver;
use super::neighbours::Neighbours;
use super::own_runner::OwnRunner;
use super::state::Proposal;
use super::task::{Check, Task};
use super::tasks::EVALS;
use super::trial::Run;
use crate::agents::known;
use crate::agents::preset::{Preset, Reply, Stage};
use crate::base::process::{self, Finished};
use crate::base::{Error, Result, Text, files, limits, write};
use crate::settings::evolve::Runner;
use crate::skills::bundle::{Bundle, Packer};
use crate::store::usage::redact::Redactor;

const ANSWER_BYTES: usize = 300;

pub struct TaskRunner<'a> {
    evolver: &'a Evolver<'a>,
    preset: Box<dyn Preset + 'a>,
    redactor: Redactor,
    /// The skill's folder's name.
    folder: String,
    /// Where the files of the skill's own tasks come from.
    base: &'a Bundle,
    neighbours: Neighbours,
}

impl<'a> TaskRunner<'a> {
    pub fn new(
        evolver: &'a Evolver<'a>,
        runner: &'a Runner,
        proposal: &Proposal,
        base: &'a Bundle,
    ) -> Result<Self> {
        let (host, settings) = (evolver.host, evolver.settings);
        let preset: Box<dyn Preset + 'a> = match runner {
            Runner::Ready(agent) => known::preset(agent, host, settings),
            Runner::Command(words) => Box::new(OwnRunner { settings, words }),
        };
        let library = evolver.scope.library(host, settings)?;
        let packer = Packer::new(settings)?;
        Ok(Self {
            evolver,
            redactor: Redactor::new(host, settings, &library)?,
            folder: files::file_name(&proposal.dir),
            base,
            neighbours: Neighbours::of(proposal, preset.product(), &library, &packer)?,
            preset,
        })
    }

    /// An empty `skill` is no skill.
    pub fn run(&self, task: &Task, skill: &Bundle) -> Result<Run> {
        let scratch = write::scratch()?;
        let [workspace, state] = ["workspace", "state"].map(|name| scratch.path().join(name));
        let inputs = self.evolver.inputs_of(task, self.base)?;
        self.prepare(&inputs, skill, &workspace, &state)
            .map_err(|error| Error::writing(scratch.path(), error))?;
        let stage = Stage {
            workspace: &workspace,
            state: &state,
            originals: &self.neighbours.originals,
        };
        let command = self.preset.command(self.evolver.host, &stage)?;
        let judged = self
            .call(command, &workspace, &task.prompt)
            .and_then(|finished| self.answer(finished))
            .and_then(|stdout| self.preset.reply(&stage, stdout).map_err(|it| it.message))
            .and_then(|reply| self.judge(task, reply, &workspace));
        Ok(judged.unwrap_or_else(|cause| Run::Broke { cause }))
    }

    fn judge(&self, task: &Task, reply: Reply, workspace: &Path) -> std::result::Result<Run, Text> {
        let Reply { answer, effort } = reply;
        for check in &task.checks {
            if !self.holds(check, &answer, workspace)? {
                let answer = self.redactor.excerpt(&answer, ANSWER_BYTES);
                return Ok(Run::Failed { answer });
            }
        }
        Ok(Run::Passed { effort })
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
        inputs: &Bundle,
        skill: &Bundle,
        workspace: &Path,
        state: &Path,
    ) -> std::io::Result<()> {
        inputs.write_to(workspace)?;
        let skills = workspace.join(self.preset.skills_dir());
        self.neighbours.copy_to(&skills)?;
        let mut skill = skill.clone();
        // It holds the answers.
        skill.files.remove(EVALS);
        if !skill.files.is_empty() {
            skill.write_to(&skills.join(&self.folder))?;
        }
        std::fs::create_dir(state)
    }

    fn call(
        &self,
        mut command: Command,
        workspace: &Path,
        input: &str,
    ) -> std::result::Result<Finished, Text> {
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
            Check::Command(words) => {
                let Evolver { host, settings, .. } = self.evolver;
                let command = settings.origin.command(host, words);
                self.call(command, workspace, answer)?.code == Some(0)
            }
        })
    }
}
