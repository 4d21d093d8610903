//! `evolve tasks`

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Language, Result, Text};
use crate::cli::Context;
use crate::commands::evolve::Evolver;
use crate::commands::evolve::state::Proposal;
use crate::commands::evolve::task::{Check, Origin, Task};

#[derive(clap::Args)]
pub struct Arguments {
    proposal: String,
    /// Allow these tasks to run, for this and later proposals of the skill
    #[arg(long, value_name = "TASK", num_args = 1..)]
    approve: Vec<String>,
    /// Add a check to them, in place of drafted ones: the answer holds this text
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
pub struct TaskRow<'a> {
    id: String,
    prompt: &'a str,
    files: &'a [String],
    withheld: &'a [String],
    checks: &'a [Check],
    origin: Origin,
    unseen: bool,
    pub approved: bool,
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
    let rows = listed
        .iter()
        .map(|it| TaskRow::new(&it.task, proposal, it.approved));
    let view = View {
        tasks: rows.collect(),
    };
    let id = &proposal.id;
    let language = context.language();
    let mut parts: Vec<String> = view
        .tasks
        .iter()
        .map(|row| row.describe(language))
        .collect();
    parts.push(context.prose(&text!(
        "A task runs several times with your rights, in no sandbox: it can really send mail or delete files. Read it, then:\n  skill-guardian evolve tasks {id} --approve TASK... [--contains TEXT]\n  skill-guardian evolve validate {id}",
        "任务会以你的权限运行多次，没有沙箱，可能真的发出邮件或删除文件。请先读完，再运行：\n  skill-guardian evolve tasks {id} --approve 任务... [--contains 文本]\n  skill-guardian evolve validate {id}"
    )));
    if proposal.base.is_some() {
        parts.push(context.prose(&text!(
            "More tasks can go in the skill's evals/evals.json.",
            "更多任务可写入该 Skill 的 evals/evals.json。"
        )));
    }
    context.emit(&view, || parts.join("\n\n"))?;
    Ok(Status::Done)
}

impl<'a> TaskRow<'a> {
    pub fn new(task: &'a Task, proposal: &Proposal, approved: bool) -> Self {
        Self {
            id: task.id(),
            prompt: &task.prompt,
            files: &task.files,
            withheld: &task.withheld,
            checks: &task.checks,
            origin: task.origin,
            unseen: !proposal.seen.contains(&task.prompt),
            approved,
        }
    }

    /// Whole and quoted, so that nothing in it is hidden from whoever approves it. It bypasses `prose`, which would rewrap it and add flags to commands in it.
    pub fn describe(&self, language: Language) -> String {
        let marks = self.marks();
        let marks = language.list(marks.iter().map(|mark| mark.get(language)));
        let mut lines = vec![
            format!("{}  {marks}", self.id),
            format!("{:?}", self.prompt),
        ];
        if !self.files.is_empty() {
            lines.push(format!(
                "{}{:?}",
                language.pick("files: ", "文件："),
                self.files
            ));
        }
        if !self.withheld.is_empty() {
            let label = language.pick("read then, but not copied: ", "当时读过、但未复制：");
            lines.push(format!("{label}{:?}", self.withheld));
        }
        for check in self.checks {
            let label = language.pick("check: ", "检查项：");
            lines.push(format!("{label}{}", check.describe().get(language)));
        }
        visible(&lines.join("\n  "))
    }

    fn marks(&self) -> Vec<Text> {
        let mut marks = vec![Text::from(if self.approved {
            ["approved", "已批准"]
        } else {
            ["not approved", "未批准"]
        })];
        marks.push(Text::from(match self.origin {
            Origin::Evals => ["from evals.json", "来自 evals.json"],
            Origin::Success => ["a past success", "以往成功"],
            Origin::Failure => ["a past failure", "以往失败"],
            Origin::Unaided => ["done without a skill", "以往未用 Skill"],
        }));
        marks.extend(
            self.unseen
                .then(|| text!("unseen by the model", "模型未见过")),
        );
        marks.extend(
            self.checks
                .is_empty()
                .then(|| text!("needs a check", "需要检查项")),
        );
        marks
    }
}

/// Writes each character that a terminal would hide, or act on, as an escape.
pub fn visible(text: &str) -> String {
    /// They count as letters and signs, and draw nothing.
    const BLANKS: [char; 5] = ['\u{115F}', '\u{1160}', '\u{2800}', '\u{3164}', '\u{FFA0}'];
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' | '\\' | '"' | '\'' => shown.push(c),
            _ if BLANKS.contains(&c) => shown.extend(c.escape_unicode()),
            _ => shown.extend(c.escape_debug()),
        }
    }
    shown
}
