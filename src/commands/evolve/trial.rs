//! One task, run with the old skill and with the new, and which of them did better.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::task::{Origin, Task};
use crate::agents::transcript::effort::Effort;
use crate::base::{Result, Text};

#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub task: Task,
    /// How many pairs must agree, fixed before the first. A trial from format version 1 has none, and one pair.
    #[serde(default)]
    runs: Option<usize>,
    #[serde(flatten)]
    pub first: Pair,
    #[serde(default)]
    pub repeats: Vec<Pair>,
}

/// One run with each version.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pair {
    pub old: Run,
    pub new: Run,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", tag = "outcome")]
pub enum Run {
    /// With its steps, if the runner tells them.
    Passed { effort: Option<Effort> },
    /// With the start and end of its answer, redacted.
    Failed { answer: String },
    /// The runner gave no answer, which says nothing about the skill.
    Broke { cause: Text },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

/// How the new skill did against the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Win,
    Tie,
    /// It took more steps, or more failed ones.
    Costlier,
    /// It was wrong where the old skill was right.
    Loss,
    Broken,
}

impl Trial {
    /// Runs the task up to `runs` times a side. `position` is its place among the proposal's trials.
    pub fn start(
        task: Task,
        runs: usize,
        position: usize,
        mut run: impl FnMut(&Task, Side) -> Result<Run>,
    ) -> Result<Self> {
        let mut trial = Self {
            first: Pair::run(&task, position, &mut run)?,
            task,
            runs: Some(runs),
            repeats: Vec::new(),
        };
        trial.repeat(position, run)?;
        Ok(trial)
    }

    /// Goes on from the pair on which the runner failed. The pairs before it stand.
    pub fn resume(
        mut self,
        runs: usize,
        position: usize,
        run: impl FnMut(&Task, Side) -> Result<Run>,
    ) -> Result<Self> {
        if self.repeats.pop().is_none() {
            return Self::start(self.task, runs, position, run);
        }
        self.repeat(position, run)?;
        Ok(self)
    }

    fn repeat(
        &mut self,
        position: usize,
        mut run: impl FnMut(&Task, Side) -> Result<Run>,
    ) -> Result<()> {
        while self.pairs().count() < self.runs.unwrap_or(1) && self.could_change() {
            let turn = position + self.pairs().count();
            self.repeats.push(Pair::run(&self.task, turn, &mut run)?);
        }
        Ok(())
    }

    /// A tie stays one, but a past success may yet turn out to be covered.
    fn could_change(&self) -> bool {
        match self.verdict() {
            Verdict::Broken => false,
            Verdict::Tie => self.task.origin == Origin::Success && !self.both_passed(),
            Verdict::Win | Verdict::Costlier | Verdict::Loss => true,
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = &Pair> {
        std::iter::once(&self.first).chain(&self.repeats)
    }

    /// A difference counts only if every pair shows it.
    pub fn verdict(&self) -> Verdict {
        let agree = |so_far, pair: &Pair| match (so_far, pair.verdict()) {
            (Verdict::Broken, _) | (_, Verdict::Broken) => Verdict::Broken,
            (earlier, later) if earlier == later => later,
            (Verdict::Loss | Verdict::Costlier, Verdict::Loss | Verdict::Costlier) => {
                Verdict::Costlier
            }
            _ => Verdict::Tie,
        };
        self.repeats.iter().fold(self.first.verdict(), agree)
    }

    pub fn both_passed(&self) -> bool {
        self.pairs()
            .any(|pair| pair.old.has_passed() && pair.new.has_passed())
    }

    pub fn is_from_version_1(&self) -> bool {
        self.runs.is_none()
    }

    /// Why the runner failed, if it did.
    pub fn breakage(&self) -> Option<&Text> {
        let mut runs = self.pairs().flat_map(|pair| [&pair.old, &pair.new]);
        runs.find_map(|run| match run {
            Run::Broke { cause } => Some(cause),
            _ => None,
        })
    }
}

impl Pair {
    /// The order alternates, since whichever runs second may find a cache warm.
    fn run(
        task: &Task,
        turn: usize,
        run: &mut impl FnMut(&Task, Side) -> Result<Run>,
    ) -> Result<Self> {
        if turn.is_multiple_of(2) {
            let new = run(task, Side::New)?;
            let old = run(task, Side::Old)?;
            Ok(Self { old, new })
        } else {
            let old = run(task, Side::Old)?;
            let new = run(task, Side::New)?;
            Ok(Self { old, new })
        }
    }

    fn verdict(&self) -> Verdict {
        match (&self.old, &self.new) {
            (Run::Broke { .. }, _) | (_, Run::Broke { .. }) => Verdict::Broken,
            (Run::Failed { .. }, Run::Passed { .. }) => Verdict::Win,
            (Run::Passed { .. }, Run::Failed { .. }) => Verdict::Loss,
            (Run::Passed { effort: Some(old) }, Run::Passed { effort: Some(new) }) => {
                by_effort(*old, *new)
            }
            _ => Verdict::Tie,
        }
    }
}

impl Run {
    fn has_passed(&self) -> bool {
        matches!(self, Self::Passed { .. })
    }
}

fn by_effort(old: Effort, new: Effort) -> Verdict {
    match new.failed_steps.cmp(&old.failed_steps) {
        Ordering::Less => Verdict::Win,
        Ordering::Greater => Verdict::Costlier,
        Ordering::Equal if is_far_fewer(new.steps, old.steps) => Verdict::Win,
        Ordering::Equal if is_far_fewer(old.steps, new.steps) => Verdict::Costlier,
        Ordering::Equal => Verdict::Tie,
    }
}

/// By a third, and by two at the least.
fn is_far_fewer(steps: u32, than: u32) -> bool {
    than.saturating_sub(steps) >= than.div_ceil(3).max(2)
}
