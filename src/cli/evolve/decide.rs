//! `evolve decide` and `evolve try`

use std::io::{self, IsTerminal};

use serde::Serialize;

use super::evidence::{self, Case};
use super::report;
use super::show::Summary;
use super::tasks::{TaskRow, visible};
use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::cli::Context;
use crate::cli::terminal::Terminal;
use crate::commands::Job;
use crate::commands::evolve::Evolver;
use crate::commands::evolve::decision::Decision;
use crate::commands::evolve::steps::Steps;
use crate::text::escape;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the same, and go ahead without asking
    #[arg(long)]
    yes: bool,
    /// Go ahead only if the edit and the tasks are still those that were shown with this fingerprint
    #[arg(long, value_name = "FINGERPRINT", requires = "yes")]
    shown: Option<String>,
    /// Leave these tasks out
    #[arg(long, value_name = "TASK", num_args = 1..)]
    without: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View<'a> {
    /// As it stands at the end.
    proposals: [Summary; 1],
    diff: &'a str,
    evidence: Vec<Case<'a>>,
    tasks: Vec<TaskRow<'a>>,
    left_out: Vec<TaskRow<'a>>,
    /// For `--shown`.
    fingerprint: String,
    confirmed: bool,
}

impl Arguments {
    pub fn run(
        self,
        context: &Context,
        job: &Job,
        evolver: &Evolver,
        mut steps: Steps,
        wanted: &str,
    ) -> Result<Status> {
        let decision = evolver.decision(wanted, &self.without)?;
        if let Some(fingerprint) = &self.shown {
            decision.insist_on(fingerprint)?;
        }
        let mut view = View::new(&decision, job);
        if !context.wants_json() {
            // What has happened so far may bear on the answer, so it is told before the question.
            let remarks = std::mem::take(&mut steps.report.events);
            context.print(&report::lines(context, job, &remarks))?;
            context.print_raw(&describe(context, &decision, &view))?;
        }
        match evolver.obstacle(&decision) {
            Some(error) if self.yes => steps.report.errors.push(error),
            Some(error) => context.note(&context.say(&error.message)),
            None => view.confirmed = self.yes || self.ask(context, &decision)?,
        }
        if view.confirmed {
            steps.carry_out(&decision)?;
        }
        if !context.wants_json() {
            return report::print(context, job, steps.report);
        }
        let state = evolver.store.load()?;
        view.proposals = [Summary::new(
            state.find(&decision.proposal.id)?,
            job.settings,
        )];
        for row in &mut view.tasks {
            row.approved |= view.confirmed;
        }
        context.emit(&view, String::new)?;
        Ok(context.complain(steps.report.errors))
    }

    /// With no terminal, the answer is no.
    fn ask(&self, context: &Context, decision: &Decision) -> Result<bool> {
        if context.wants_json() {
            return Ok(false);
        }
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            let id = &decision.proposal.id;
            let without: String = self
                .without
                .iter()
                .map(|task| format!(" --without {task}"))
                .collect();
            let fingerprint = decision.fingerprint();
            context.print(&context.say(&text!(
                "Nothing was approved or run. To go ahead:\n  skill-guardian evolve decide {id}{without} --yes --shown {fingerprint}",
                "未批准也未运行任何任务。如要继续：\n  skill-guardian evolve decide {id}{without} --yes --shown {fingerprint}"
            )))?;
            return Ok(false);
        }
        let question = text!(
            "Run these tasks, and deploy the edit if it is accepted?",
            "运行这些任务，并在验证通过后部署这项改动吗？"
        );
        let mut input = io::stdin().lock();
        Terminal::new(&mut input, &mut io::stdout(), context.language()).confirm(&question, false)
    }
}

impl<'a> View<'a> {
    fn new(decision: &'a Decision, job: &Job) -> Self {
        let proposal = &decision.proposal;
        Self {
            proposals: [Summary::new(proposal, job.settings)],
            diff: &decision.diff,
            evidence: proposal.cited.iter().map(Case::new).collect(),
            tasks: decision
                .tasks
                .iter()
                .map(|it| TaskRow::new(&it.task, proposal, it.approved))
                .collect(),
            left_out: decision
                .left_out
                .iter()
                .map(|task| TaskRow::new(task, proposal, false))
                .collect(),
            fingerprint: decision.fingerprint(),
            confirmed: false,
        }
    }
}

fn describe(context: &Context, decision: &Decision, view: &View) -> String {
    let say = |text: Text| context.prose(&text);
    let proposal = &decision.proposal;
    let id = &proposal.id;
    let name = escape::line(&proposal.skill);
    let mut parts = vec![say(text!("{name}: proposal {id}", "{name}：提案 {id}"))];
    parts.extend(evidence::reason(context, proposal));
    parts.push(view.diff.trim_end_matches('\n').to_owned());
    if proposal.edits_scripts {
        parts.push(say(text!(
            "It changes more than SKILL.md, and the tasks may run the changed code.",
            "改动不止 SKILL.md，任务可能会运行改动后的代码。"
        )));
    }
    parts.extend(evidence::table(context, &view.evidence).map(|it| it.trim_end().to_owned()));
    if !view.left_out.is_empty() {
        parts.push(say(text!("Left out, and not run:", "以下任务不会运行：")));
        parts.extend(
            view.left_out
                .iter()
                .map(|row| row.describe(context.language())),
        );
    }
    if !view.tasks.is_empty() {
        let count = view.tasks.len();
        parts.push(say(text!(
            "Tasks to run ({count}):",
            "将运行的任务（{count} 个）："
        )));
        parts.extend(
            view.tasks
                .iter()
                .map(|row| row.describe(context.language())),
        );
        parts.push(say(text!(
            "Each runs several times with your rights, in no sandbox: it can really send mail or delete files. The approval lasts for later proposals of this skill.",
            "每个任务会以你的权限运行多次，没有沙箱，可能真的发出邮件或删除文件。批准对该 Skill 以后的提案同样有效。"
        )));
    }
    visible(&(parts.join("\n\n") + "\n\n"))
}
