//! All that a person is shown before one yes, and what that yes approves.

use super::evolver::Evolver;
use super::state::Proposal;
use super::task::Task;
use super::tasks::{Listed, no_such_task};
use crate::base::hash::Fingerprint;
use crate::base::{Error, Result};

pub struct Decision {
    pub proposal: Proposal,
    pub diff: String,
    /// These run after a yes.
    pub tasks: Vec<Listed>,
    /// These do not: they have no check, or the person left them out.
    pub left_out: Vec<Task>,
}

impl Decision {
    /// Changes with the edit, and with any character of the tasks that would run.
    pub fn fingerprint(&self) -> String {
        let tasks = self.tasks.iter().map(|it| it.task.id());
        Fingerprint::of(tasks.chain([self.proposal.candidate.clone()])).short()
    }

    /// Tasks may be added between one command that shows them and the next, which says yes.
    pub fn insist_on(&self, fingerprint: &str) -> Result<()> {
        if self.fingerprint() == fingerprint {
            Ok(())
        } else {
            Err(changed_since_shown(&self.proposal.id))
        }
    }
}

fn changed_since_shown(id: &str) -> Error {
    Error::usage(text!(
        "the proposal {id} changed after it was shown, so nothing was approved. Read it again with `skill-guardian evolve decide {id}`.",
        "提案 {id} 在显示之后发生了变化，因此未批准任何任务。请用 `skill-guardian evolve decide {id}` 重新查看。"
    ))
}

impl Evolver<'_> {
    /// `without` are the ids of tasks to leave out.
    pub fn decision(&self, wanted: &str, without: &[String]) -> Result<Decision> {
        let state = self.store.load()?;
        let proposal = state.find(wanted)?.clone();
        let id = &proposal.id;
        if !proposal.status.is_open() {
            let label = proposal.status.label();
            return Err(Error::usage(text!(
                "the proposal {id} is {label}, so there is nothing to decide. See `skill-guardian evolve show {id}`.",
                "提案 {id} {label}，无需再决定。详见 `skill-guardian evolve show {id}`。";
                label
            )));
        }
        let listed = self.tasks(&state, &proposal)?;
        let is_listed = |task: &String| listed.iter().any(|it| it.task.id() == *task);
        if let Some(unknown) = without.iter().find(|task| !is_listed(task)) {
            return Err(no_such_task(unknown, id));
        }
        let (left_out, tasks): (Vec<Listed>, _) = listed
            .into_iter()
            .partition(|it| it.task.checks.is_empty() || without.contains(&it.task.id()));
        let [base, candidate] = self.store.bundles(&proposal)?;
        let secrets = self.settings.masker()?;
        Ok(Decision {
            diff: base.diff(&candidate, |text| secrets.mask(text)),
            proposal,
            tasks,
            left_out: left_out.into_iter().map(|it| it.task).collect(),
        })
    }

    /// Why a yes could test nothing, if so.
    pub fn obstacle(&self, decision: &Decision) -> Option<Error> {
        let id = &decision.proposal.id;
        if self.settings.evolve.runner.is_none() {
            return Some(Error::usage(text!(
                "nothing can run the tasks. Set `runner` under [evolve] in rules.toml.",
                "没有可运行任务的运行器。请在 rules.toml 的 [evolve] 中设置 `runner`。"
            )));
        }
        decision.tasks.is_empty().then(|| {
            Error::usage(text!(
                "there is no task with a check. Add checks with `skill-guardian evolve tasks {id}`, or tasks in the skill's evals/evals.json.",
                "没有带检查项的任务。请用 `skill-guardian evolve tasks {id}` 添加检查项，或在该 Skill 的 evals/evals.json 中添加任务。"
            ))
        })
    }

    /// Approves the tasks as they were shown, whatever has been offered since.
    pub(super) fn approve_shown(&self, decision: &Decision) -> Result<()> {
        let shown = &decision.proposal;
        let id = &shown.id;
        self.catch_up()?;
        self.store.update(|state| {
            let now = state.find(id)?;
            if !now.status.is_open() || now.candidate != shown.candidate {
                return Err(changed_since_shown(id));
            }
            let tasks = decision.tasks.iter().map(|it| it.task.clone());
            state.approved.insert(shown.skill.clone(), tasks.collect());
            Ok(())
        })
    }
}
