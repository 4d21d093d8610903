//! `evolve tasks`

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::cli::Context;
use crate::commands::evolve::Evolver;
use crate::commands::evolve::task::{Check, Origin};
use crate::commands::evolve::tasks::Listed;

#[derive(clap::Args)]
pub struct Arguments {
    proposal: String,
    /// Allow these tasks to run, for this and later proposals of the skill
    #[arg(long, value_name = "TASK", num_args = 1..)]
    approve: Vec<String>,
    /// Add a check to them: the answer holds this text
    #[arg(long, value_name = "TEXT", requires = "approve")]
    contains: Vec<String>,
    /// The answer does not hold this text
    #[arg(long, value_name = "TEXT", requires = "approve")]
    lacks: Vec<String>,
    /// The answer matches this regular expression
    #[arg(long, value_name = "REGEX", requires = "approve")]
    matches: Vec<String>,
    /// The task leaves this file in its workspace
    #[arg(long, value_name = "PATH", requires = "approve")]
    file_exists: Vec<String>,
    /// Stop these tasks from running
    #[arg(long, value_name = "TASK", num_args = 1..)]
    revoke: Vec<String>,
}

#[derive(Serialize)]
struct View<'a> {
    tasks: Vec<TaskRow<'a>>,
}

#[derive(Serialize)]
struct TaskRow<'a> {
    id: String,
    prompt: &'a str,
    files: &'a [String],
    checks: &'a [Check],
    origin: Origin,
    unseen: bool,
    approved: bool,
}

impl Arguments {
    pub fn run(self, context: &Context, evolver: &Evolver) -> Result<Status> {
        let mut checks: Vec<Check> = self.contains.into_iter().map(Check::Contains).collect();
        checks.extend(self.lacks.into_iter().map(Check::Lacks));
        checks.extend(self.matches.into_iter().map(Check::Matches));
        checks.extend(self.file_exists.into_iter().map(Check::FileExists));
        if !self.approve.is_empty() || !self.revoke.is_empty() {
            evolver.decide_tasks(&self.proposal, &self.approve, &checks, &self.revoke)?;
        }
        list(context, evolver, &self.proposal)
    }
}

fn list(context: &Context, evolver: &Evolver, wanted: &str) -> Result<Status> {
    let state = evolver.store.load()?;
    let proposal = state.find(wanted)?;
    let listed = evolver.tasks(&state, proposal)?;
    let rows = listed.iter().map(|Listed { task, approved }| TaskRow {
        id: task.id(),
        prompt: &task.prompt,
        files: &task.files,
        checks: &task.checks,
        origin: task.origin,
        unseen: !proposal.seen.contains(&task.prompt),
        approved: *approved,
    });
    let view = View {
        tasks: rows.collect(),
    };
    let id = &proposal.id;
    let mut parts: Vec<Text> = view.tasks.iter().map(describe_task).collect();
    parts.push(text!(
        "A task runs twice with your rights, in no sandbox: it can really send mail or delete files. Read it, then:\n  skill-guardian evolve tasks {id} --approve TASK... [--contains TEXT]\n  skill-guardian evolve validate {id}",
        "任务会以你的权限运行两次，没有沙箱，可能真的发出邮件或删除文件。请先读完，再运行：\n  skill-guardian evolve tasks {id} --approve 任务... [--contains 文本]\n  skill-guardian evolve validate {id}"
    ));
    if proposal.base.is_some() {
        parts.push(text!(
            "More tasks can go in the skill's evals/evals.json.",
            "更多任务可写入该 Skill 的 evals/evals.json。"
        ));
    }
    context.emit(&view, || {
        parts
            .iter()
            .map(|text| context.prose(text) + "\n\n")
            .collect()
    })?;
    Ok(Status::Done)
}

/// Whole and quoted, so that nothing in it is hidden from whoever approves it.
fn describe_task(row: &TaskRow) -> Text {
    let mut marks = vec![Text::from(if row.approved {
        ["approved", "已批准"]
    } else {
        ["not approved", "未批准"]
    })];
    marks.push(Text::from(match row.origin {
        Origin::Evals => ["from evals.json", "来自 evals.json"],
        Origin::Success => ["a past success", "以往成功"],
        Origin::Failure => ["a past failure", "以往失败"],
        Origin::Unaided => ["done without a skill", "以往未用 Skill"],
    }));
    marks.extend(
        row.unseen
            .then(|| text!("unseen by the model", "模型未见过")),
    );
    marks.extend(
        row.checks
            .is_empty()
            .then(|| text!("needs a check", "需要检查项")),
    );
    Text::each(|language| {
        let marks = language.list(marks.iter().map(|mark| mark.get(language)));
        let mut lines = vec![format!("{}  {marks}", row.id), format!("{:?}", row.prompt)];
        if !row.files.is_empty() {
            lines.push(format!(
                "{}{:?}",
                language.pick("files: ", "文件："),
                row.files
            ));
        }
        lines.extend(
            row.checks
                .iter()
                .map(|check| format!("{}{check}", language.pick("check: ", "检查项："))),
        );
        lines.join("\n  ")
    })
}
