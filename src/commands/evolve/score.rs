//! What a proposal's trials come to: a one-sided sign test that holds however often it is looked at.

use serde::Serialize;

use super::state::{Proposal, Status};
use super::task::{Origin, Task};
use super::trial::{Trial, Verdict};
use crate::base::Text;

/// A costlier task that takes more wins than this to make up for rejects the edit.
const MOST_PENALTY: i32 = 10;

#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub wins: usize,
    /// Tasks that the new skill got wrong and the old one right.
    pub losses: usize,
    /// Tasks on which the new skill took more steps, or more failed ones.
    pub costlier: usize,
    pub ties: usize,
    /// Tasks on which the runner failed.
    pub broken: usize,
    /// The fewest further tasks that could get it accepted.
    pub tasks_needed: usize,
    /// No win is on a task that the model never saw.
    pub needs_unseen: bool,
    /// The skill has worked before, and no task shows whether it still does.
    pub needs_past_success: bool,
    #[serde(skip)]
    is_too_costly: bool,
}

impl Score {
    pub fn of(proposal: &Proposal, significance: f64) -> Self {
        Self::count(
            &proposal.trials,
            &proposal.requests,
            &proposal.seen,
            significance,
        )
    }

    pub(super) fn count(
        trials: &[Trial],
        requests: &[Task],
        seen: &[String],
        significance: f64,
    ) -> Self {
        let mut score = Self {
            needs_unseen: true,
            needs_past_success: lacks_past_success(trials, requests),
            ..Self::default()
        };
        for trial in trials {
            match trial.verdict() {
                Verdict::Win => {
                    score.wins += 1;
                    score.needs_unseen &= seen.contains(&trial.task.prompt);
                }
                Verdict::Loss => score.losses += 1,
                Verdict::Costlier => score.costlier += 1,
                Verdict::Tie => score.ties += 1,
                Verdict::Broken => score.broken += 1,
            }
        }
        // With nothing against it, the chance of n wins by luck is 1 in 2^n.
        let lead = (-significance.log2()).ceil() as usize;
        let further_wins = match score.costlier {
            0 => Some(0),
            costlier => penalty(lead, significance).map(|each| each * costlier),
        };
        score.is_too_costly = score.costlier >= score.wins + lead || further_wins.is_none();
        let wins_needed = lead + further_wins.unwrap_or_default();
        score.tasks_needed = wins_needed
            .saturating_sub(score.wins)
            .max(usize::from(score.needs_unseen || score.needs_past_success));
        score
    }

    pub fn status(&self) -> Status {
        if self.losses > 0 || self.is_too_costly {
            Status::Rejected
        } else if self.tasks_needed == 0 && self.broken == 0 {
            Status::Accepted
        } else if self.wins + self.costlier + self.ties + self.broken == 0 {
            Status::Unvalidated
        } else {
            Status::Inconclusive
        }
    }

    pub fn describe(&self) -> Text {
        let Self {
            wins,
            losses,
            ties,
            costlier,
            broken,
            tasks_needed,
            ..
        } = self;
        let mut parts = vec![text!(
            "better on {wins}, worse on {losses}, the same on {ties}",
            "更好 {wins} 项，更差 {losses} 项，持平 {ties} 项"
        )];
        parts.extend(
            (*costlier > 0).then(|| text!("more steps on {costlier}", "步骤更多 {costlier} 项")),
        );
        parts.extend((*broken > 0).then(|| {
            text!(
                "the runner failed on {broken}, which will be run again",
                "{broken} 项因运行器出错而待重跑"
            )
        }));
        if self.status() != Status::Rejected && *tasks_needed > 0 {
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
            parts.extend(self.needs_past_success.then(|| {
                text!(
                    "one must be a past success that both versions pass",
                    "须包含一个新旧两版都能通过的以往成功任务"
                )
            }));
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

fn lacks_past_success(trials: &[Trial], requests: &[Task]) -> bool {
    let successes: Vec<&String> = requests
        .iter()
        .filter(|task| task.origin == Origin::Success)
        .map(|task| &task.prompt)
        .collect();
    let covers = |trial: &Trial| {
        // An eval may have taken the place of a request with the same words.
        let is_success =
            trial.task.origin == Origin::Success || successes.contains(&&trial.task.prompt);
        // The release that wrote version 1 let any task stand in for one.
        (is_success || trial.is_from_version_1()) && trial.both_passed()
    };
    !successes.is_empty() && !trials.iter().any(covers)
}

/// The further wins that each costlier task takes: the fewest with which tosses of a coin, however many, reach
/// `lead` with a chance of at most `significance`. A plain binomial test would not do, since tasks keep coming.
fn penalty(lead: usize, significance: f64) -> Option<usize> {
    let is_enough = |penalty: &i32| {
        // The chance of ever getting one ahead: win now, or lose and then get `penalty + 1` ahead.
        let mut one_ahead = 0.5_f64;
        for _ in 0..50 {
            one_ahead = 0.5 + 0.5 * one_ahead.powi(penalty + 1);
        }
        one_ahead.powi(lead as i32) <= significance
    };
    (2..=MOST_PENALTY)
        .find(is_enough)
        .map(|penalty| penalty as usize)
}
