//! Tries old against new on the same tasks, and decides by a one-sided sign test in which one loss rejects.

use serde::Serialize;

use super::evolver::Evolver;
use super::runner::TaskRunner;
use super::state::{Proposal, Run, State, Status, Trial};
use crate::base::{Result, Text, files};
use crate::commands::evolve::task::{Origin, Task};
use crate::store::usage::redact::Redactor;

/// What a proposal's trials come to.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub wins: usize,
    pub losses: usize,
    pub ties: usize,
    /// Tasks on which the runner failed.
    pub broken: usize,
    /// The fewest further tasks that could get it accepted.
    pub tasks_needed: usize,
    /// No win is on a task that the model never saw.
    pub needs_unseen: bool,
    /// The skill has worked before, and no task shows whether it still does.
    pub needs_past_success: bool,
}

impl Score {
    pub fn of(proposal: &Proposal, significance: f64) -> Self {
        let had_successes = proposal
            .requests
            .iter()
            .any(|task| task.origin == Origin::Success);
        let mut score = Self {
            needs_unseen: true,
            needs_past_success: had_successes,
            ..Self::default()
        };
        for Trial { task, old, new } in &proposal.trials {
            match (old, new) {
                (Run::Broke { .. }, _) | (_, Run::Broke { .. }) => {
                    score.broken += 1;
                    continue;
                }
                (Run::Failed { .. }, Run::Passed) => {
                    score.wins += 1;
                    score.needs_unseen &= proposal.seen.contains(&task.prompt);
                }
                (Run::Passed, Run::Failed { .. }) => score.losses += 1,
                _ => score.ties += 1,
            }
            score.needs_past_success &= task.origin != Origin::Success && *old != Run::Passed;
        }
        // With no loss, the chance of n wins by luck is 1 in 2^n.
        let wins_needed = (-significance.log2()).ceil() as usize;
        let for_wins = wins_needed
            .saturating_sub(score.wins)
            .max(usize::from(score.needs_unseen));
        score.tasks_needed = for_wins.max(usize::from(score.needs_past_success));
        score
    }

    pub fn status(&self) -> Status {
        match self {
            Self { losses: 1.., .. } => Status::Rejected,
            Self {
                tasks_needed: 0,
                broken: 0,
                ..
            } => Status::Accepted,
            Self {
                wins: 0,
                ties: 0,
                broken: 0,
                ..
            } => Status::Unvalidated,
            _ => Status::Inconclusive,
        }
    }

    pub fn describe(&self) -> Text {
        let Self {
            wins,
            losses,
            ties,
            broken,
            tasks_needed,
            ..
        } = self;
        let mut parts = vec![text!(
            "better on {wins}, worse on {losses}, the same on {ties}",
            "更好 {wins} 项，更差 {losses} 项，持平 {ties} 项"
        )];
        parts.extend((*broken > 0).then(|| {
            text!(
                "the runner failed on {broken}, which will be run again",
                "{broken} 项因运行器出错而待重跑"
            )
        }));
        if *losses == 0 && *tasks_needed > 0 {
            parts.push(text!(
                "more tasks needed: at least {tasks_needed}",
                "至少还需 {tasks_needed} 个任务"
            ));
            parts.extend(self.needs_unseen.then(|| {
                text!(
                    "one win must be on a task that the model never saw",
                    "须在模型没见过的任务上胜出一次"
                )
            }));
            parts.extend(
                self.needs_past_success
                    .then(|| text!("one must be a past success", "须包含一个以往成功的任务")),
            );
        }
        Text::each(|language| {
            parts
                .iter()
                .map(|part| part.get(language))
                .collect::<Vec<_>>()
                .join(language.pick("; ", "；"))
        })
    }
}

impl Evolver<'_> {
    /// Runs the approved tasks that have no result yet, and says whether the proposal changed. A task is never
    /// rerun for a better result, or luck would get anything accepted in the end.
    pub fn validate(&self, id: &str) -> Result<bool> {
        let _working = self.store.working()?;
        self.catch_up()?;
        let state = self.store.load()?;
        let proposal = state.find(id)?;
        let (Some(runner), true) = (&self.settings.evolve.runner, proposal.status.is_open()) else {
            return Ok(false);
        };
        let mut tasks = self.approved_tasks(&state, proposal)?;
        // A regression is likeliest here, and ends the run.
        tasks.sort_by_key(|task| task.origin != Origin::Success);
        let mut trials = proposal.trials.clone();
        trials.retain(|trial| tasks.contains(&trial.task) && !trial.is_broken());
        tasks.retain(|task| !trials.iter().any(|trial| trial.task == *task));
        if tasks.is_empty() && trials.len() == proposal.trials.len() {
            // `significance` may have changed.
            return self.record(&proposal.id, &trials, 0).map(|_| false);
        }
        let [base, candidate] = self.store.bundles(proposal)?;
        let redactor = Redactor::new(
            self.host,
            self.settings,
            &self.scope.library(self.host, self.settings)?,
        )?;
        let task_runner = TaskRunner {
            evolver: self,
            runner,
            redactor,
            folder: files::file_name(&proposal.dir),
            base: &base,
        };
        let mut left = tasks.into_iter();
        // Saved after each task, so that a killed run does not act again what it has already done.
        while self.record(&proposal.id, &trials, left.len())? {
            let Some(task) = left.next() else { break };
            // An approval may be revoked while earlier tasks run.
            if self
                .store
                .load()?
                .approved
                .get(&proposal.skill)
                .is_some_and(|approved| approved.contains(&task))
            {
                trials.push(Trial {
                    old: task_runner.run(&task, &base)?,
                    new: task_runner.run(&task, &candidate)?,
                    task,
                });
            }
        }
        Ok(true)
    }

    /// Whether it is accepted by today's settings, on exactly the tasks that are approved now.
    pub(super) fn has_passed(&self, state: &State, proposal: &Proposal) -> Result<bool> {
        let tasks = self.approved_tasks(state, proposal)?;
        let is_tried = |task: &Task| proposal.trials.iter().any(|trial| trial.task == *task);
        let is_accepted =
            Score::of(proposal, self.settings.evolve.significance).status() == Status::Accepted;
        Ok(is_accepted && tasks.len() == proposal.trials.len() && tasks.iter().all(is_tried))
    }

    /// Returns whether the proposal is still open.
    fn record(&self, id: &str, trials: &[Trial], tasks_left: usize) -> Result<bool> {
        self.store.update(|state| {
            let is_open = |state: &State| state.find(id).map(|proposal| proposal.status.is_open());
            if is_open(state)? {
                state.change(id, |proposal| {
                    proposal.trials = trials.to_vec();
                    proposal.status =
                        match Score::of(proposal, self.settings.evolve.significance).status() {
                            Status::Accepted if tasks_left > 0 => Status::Inconclusive,
                            status => status,
                        };
                });
            }
            is_open(state)
        })
    }
}

impl Trial {
    pub fn is_broken(&self) -> bool {
        [&self.old, &self.new]
            .iter()
            .any(|run| matches!(run, Run::Broke { .. }))
    }
}
