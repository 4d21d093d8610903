//! Tries old against new on the approved tasks, and records what that comes to.

use super::evolver::Evolver;
use super::runner::TaskRunner;
use super::score::Score;
use super::state::{Proposal, State, Status};
use super::task::{Origin, Task};
use super::trial::{Side, Trial};
use crate::base::Result;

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
        trials.retain(|trial| tasks.contains(&trial.task));
        tasks.retain(|task| {
            !trials
                .iter()
                .any(|trial| trial.task == *task && trial.breakage().is_none())
        });
        if tasks.is_empty() && trials.len() == proposal.trials.len() {
            // `significance` may have changed.
            return self.record(&proposal.id, &trials, 0).map(|_| false);
        }
        let [base, candidate] = self.store.bundles(proposal)?;
        let task_runner = TaskRunner::new(self, runner, proposal, &base)?;
        let run = |task: &Task, side| match side {
            Side::Old => task_runner.run(task, &base),
            Side::New => task_runner.run(task, &candidate),
        };
        let runs = self.settings.evolve.runs;
        let mut left = tasks.into_iter();
        // Saved after each task, so that a run that was killed does not repeat tasks, which may have side effects.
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
                match trials.iter().position(|trial| trial.task == task) {
                    Some(at) => trials[at] = trials[at].clone().resume(runs, at, run)?,
                    None => trials.push(Trial::start(task, runs, trials.len(), run)?),
                }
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
