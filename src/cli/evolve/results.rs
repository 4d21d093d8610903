//! A proposal's trials, as JSON and as a table.

use serde::Serialize;

use crate::agents::transcript::effort::Effort;
use crate::base::Text;
use crate::cli::Context;
use crate::commands::evolve::trial::{Pair, Run, Trial, Verdict};
use crate::text::words;

#[derive(Serialize)]
pub struct Tried<'a> {
    task: String,
    prompt: &'a str,
    verdict: Verdict,
    #[serde(flatten)]
    first: Outcomes,
    repeats: Vec<Outcomes>,
}

#[derive(Serialize)]
struct Outcomes {
    old: Outcome,
    new: Outcome,
}

#[derive(Serialize)]
struct Outcome {
    outcome: &'static str,
    detail: Option<String>,
    #[serde(flatten)]
    effort: Option<Effort>,
}

impl<'a> Tried<'a> {
    pub fn new(context: &Context, trial: &'a Trial) -> Self {
        let outcomes = |pair: &Pair| Outcomes {
            old: Outcome::new(context, &pair.old),
            new: Outcome::new(context, &pair.new),
        };
        Self {
            task: trial.task.id(),
            prompt: &trial.task.prompt,
            verdict: trial.verdict(),
            first: outcomes(&trial.first),
            repeats: trial.repeats.iter().map(outcomes).collect(),
        }
    }
}

impl Outcome {
    fn new(context: &Context, run: &Run) -> Self {
        let (outcome, detail, effort) = match run {
            Run::Passed { effort } => ("passed", None, *effort),
            Run::Failed { answer } => ("failed", Some(answer.clone()), None),
            Run::Broke { cause } => ("broke", Some(context.say(cause)), None),
        };
        Self {
            outcome,
            detail,
            effort,
        }
    }
}

/// A row for each pair of runs.
pub fn table(context: &Context, trials: &[Trial]) -> String {
    let mut rows = vec![crate::cli::table::heading(context.language().pick(
        "TASK|RESULT|OLD|NEW|NEW ANSWER, IF WRONG",
        "任务|结果|旧版|新版|新版的错误回答",
    ))];
    for trial in trials {
        let mut prompt = words::clip(&trial.task.prompt, 50);
        let mut result = context.say(&label(trial.verdict()));
        for pair in trial.pairs() {
            let detail = Outcome::new(context, &pair.new).detail.unwrap_or_default();
            rows.push(vec![
                std::mem::take(&mut prompt),
                std::mem::take(&mut result),
                context.say(&describe(&pair.old)),
                context.say(&describe(&pair.new)),
                words::clip(&detail, 60),
            ]);
        }
    }
    context.table(rows)
}

fn label(verdict: Verdict) -> Text {
    Text::from(match verdict {
        Verdict::Win => ["better", "更好"],
        Verdict::Tie => ["the same", "持平"],
        Verdict::Costlier => ["more steps", "步骤更多"],
        Verdict::Loss => ["worse", "更差"],
        Verdict::Broken => ["to be run again", "待重跑"],
    })
}

fn describe(run: &Run) -> Text {
    match run {
        Run::Passed {
            effort:
                Some(Effort {
                    steps,
                    failed_steps,
                }),
        } => text!(
            "passed, {failed_steps}/{steps} steps failed",
            "通过，{steps} 步中 {failed_steps} 步失败"
        ),
        Run::Passed { effort: None } => text!("passed", "通过"),
        Run::Failed { .. } => text!("failed", "未通过"),
        Run::Broke { .. } => text!("no answer", "无结果"),
    }
}
