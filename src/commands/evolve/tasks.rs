//! The tasks that old and new are tried on. One can do anything that its agent can, so none runs unapproved.

use serde::Deserialize;

use super::evolver::Evolver;
use super::state::{Proposal, State};
use crate::base::{Error, Result, Text, decode};
use crate::commands::evolve::task::{Check, Origin, Task};
use crate::skills::bundle::Bundle;

pub const EVALS: &str = "evals/evals.json";

#[derive(Deserialize)]
struct Evals {
    evals: Vec<Eval>,
}

/// `expectations` and `assertions` are prose, which no program can decide.
#[derive(Deserialize)]
struct Eval {
    prompt: String,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    checks: Vec<Check>,
}

pub struct Listed {
    pub task: Task,
    pub approved: bool,
}

impl Listed {
    /// The task with a person's own checks, which replace drafted ones and add to any others.
    fn with(&self, checks: &[Check]) -> Result<Task> {
        let mut task = self.task.clone();
        if !checks.is_empty() && !self.approved && task.origin != Origin::Evals {
            task.checks.clear();
        }
        for check in checks {
            if !task.checks.contains(check) {
                task.checks.push(check.clone());
            }
        }
        if task.checks.is_empty() {
            let id = task.id();
            return Err(Error::usage(text!(
                "the task `{id}` has no check that a program can decide. Add one, such as --contains TEXT.",
                "任务 `{id}` 没有可由程序判定的检查项。请添加，例如 --contains 文本。"
            )));
        }
        Ok(task)
    }
}

fn evals(proposal: &Proposal, base: &Bundle) -> Result<Vec<Task>> {
    let Some(file) = base.files.get(EVALS) else {
        return Ok(Vec::new());
    };
    let wrong = |cause: Text| {
        let path = proposal.dir.join(EVALS);
        let path = path.display();
        Error::usage(text!(
            "{path}: {cause}. Correct it, and run again.",
            "{path}：{cause}。请修正后重试。";
            cause
        ))
    };
    let Evals { evals } = serde_json::from_str(&decode::decode(&file.bytes).0)
        .map_err(|error| wrong(Text::same(error.to_string())))?;
    let tasks = evals
        .into_iter()
        .map(|eval| task_of(eval, base).map_err(wrong));
    tasks.collect()
}

fn task_of(eval: Eval, base: &Bundle) -> std::result::Result<Task, Text> {
    let mut inputs = Bundle::default();
    for path in &eval.files {
        let Some(file) = base.files.get(path) else {
            return Err(text!(
                "the skill has no file {path:?}",
                "这个 Skill 没有文件 {path:?}"
            ));
        };
        inputs.files.insert(path.clone(), file.clone());
    }
    if let Some(check) = eval.checks.iter().find(|check| !check.is_sound()) {
        return Err(text!(
            "the check {check} cannot be used",
            "检查项 {check} 无法使用"
        ));
    }
    let inputs = if eval.files.is_empty() {
        String::new()
    } else {
        inputs.hash()
    };
    Ok(Task {
        prompt: eval.prompt,
        files: eval.files,
        inputs,
        copies: None,
        withheld: Vec::new(),
        checks: eval.checks,
        origin: Origin::Evals,
    })
}

pub(super) fn no_such_task(id: &str, proposal: &str) -> Error {
    Error::usage(text!(
        "there is no task `{id}`; its text may have changed. `skill-guardian evolve tasks {proposal}` lists them.",
        "没有任务 `{id}`，其内容可能已变化。可用 `skill-guardian evolve tasks {proposal}` 查看。"
    ))
}

impl Evolver<'_> {
    /// What goes into a run's workspace.
    pub(super) fn inputs_of(&self, task: &Task, base: &Bundle) -> Result<Bundle> {
        if let Some(hash) = &task.copies {
            return self.store.open(hash);
        }
        let mut inputs = base.clone();
        inputs.files.retain(|path, _| task.files.contains(path));
        Ok(inputs)
    }

    /// Each task once: those approved for the skill that still stand, then those on offer.
    pub fn tasks(&self, state: &State, proposal: &Proposal) -> Result<Vec<Listed>> {
        let evals = evals(proposal, &self.store.bundles(proposal)?[0])?;
        let stands = |task: &&Task| {
            task.origin != Origin::Evals || evals.iter().any(|eval| task.covers(eval))
        };
        let approved = state
            .approved
            .get(&proposal.skill)
            .into_iter()
            .flatten()
            .filter(stands);
        let mut listed: Vec<Listed> = approved
            .map(|task| Listed {
                task: task.clone(),
                approved: true,
            })
            .collect();
        for task in evals.iter().chain(&proposal.requests) {
            if !listed.iter().any(|known| known.task.is_same_work(task)) {
                listed.push(Listed {
                    task: task.clone(),
                    approved: false,
                });
            }
        }
        Ok(listed)
    }

    pub(super) fn approved_tasks(&self, state: &State, proposal: &Proposal) -> Result<Vec<Task>> {
        Ok(self
            .tasks(state, proposal)?
            .into_iter()
            .filter(|listed| listed.approved)
            .map(|listed| listed.task)
            .collect())
    }

    /// Approves these tasks with these `checks`, and revokes those.
    pub fn decide_tasks(
        &self,
        proposal: &str,
        approve: &[String],
        checks: &[Check],
        revoke: &[String],
    ) -> Result<()> {
        if let Some(check) = checks.iter().find(|check| !check.is_sound()) {
            let check = check.describe();
            return Err(Error::usage(text!(
                "the check that {check} cannot be used. Correct it.",
                "检查项无法使用：{check}。请修正。";
                check
            )));
        }
        self.store.update(|state| {
            let proposal = state.find(proposal)?.clone();
            let listed = self.tasks(state, &proposal)?;
            let find = |id: &String| {
                let found = listed.iter().find(|it| it.task.id() == *id);
                found.ok_or_else(|| no_such_task(id, &proposal.id))
            };
            let added: Vec<Task> = approve
                .iter()
                .map(|id| find(id)?.with(checks))
                .collect::<Result<_>>()?;
            let revoked: Vec<&Listed> = revoke.iter().map(find).collect::<Result<_>>()?;
            let approved = state.approved.entry(proposal.skill.clone()).or_default();
            approved.retain(|task| !revoked.iter().any(|gone| gone.task.is_same_work(task)));
            for task in added {
                approved.retain(|known| !known.is_same_work(&task));
                approved.push(task);
            }
            Ok(())
        })
    }
}
