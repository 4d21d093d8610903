//! `review`

use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Error, Result, Text, json, limits};
use crate::commands::review::{Review, Submission};
use crate::commands::{Job, scan};
use crate::review::model::{Model, Preset};
use crate::review::task::{Kind, Task};
use crate::skills::SkillId;
use crate::text::escape;

/// Have a model write the guides and judge the overlaps; its answers are checked and kept
///
/// The skills' text goes to the model, with secrets masked. The model gets no tools.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, after_help = examples![
    "review --with openclaw   # Ask the model that OpenClaw uses",
    "review weather           # Ask the model under [model], about one skill",
    "review pending --format json",
])]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only these skills
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Ask the model of an agent on this machine [default: the one under [model]]
    #[arg(long, value_enum, value_name = "PRESET")]
    with: Option<Preset>,
    /// Say how many calls it would take, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    place: Where,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the open questions, for a batch API or any other model; --format json has their prompts
    #[command(after_help = examples!["review pending --limit 20 --format json"])]
    Pending {
        /// At most so many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        place: Where,
    },
    /// Check and keep the answers on stdin: {"answers": [{"id": …, "answer": …}]}
    #[command(after_help = examples!["review accept   # With the answers on stdin"])]
    Accept {
        /// Check them, and keep none
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        place: Where,
    },
}

#[derive(Serialize)]
struct Refusal {
    id: String,
    reason: String,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self.action {
            Some(Action::Pending { limit, place }) => pending(context, &context.job(place)?, limit),
            Some(Action::Accept { dry_run, place }) => {
                accept(context, &context.job(place)?, dry_run)
            }
            None => ask(
                context,
                &context.job(self.place)?,
                &self.names,
                self.with,
                self.dry_run,
            ),
        }
    }
}

fn counts(tasks: &[Task]) -> Text {
    let guides = tasks.iter().filter(|task| task.kind == Kind::Guide).count();
    let overlaps = tasks.len() - guides;
    text!(
        "guides: {guides}, overlaps: {overlaps}",
        "指南 {guides} 个，重叠 {overlaps} 个"
    )
}

fn ask(
    context: &Context,
    job: &Job,
    names: &[String],
    preset: Option<Preset>,
    dry_run: bool,
) -> Result<Status> {
    #[derive(Serialize)]
    struct View {
        calls: usize,
        answered: usize,
        refused: Vec<Refusal>,
        left: usize,
    }
    let review = Review::open(job, context.global.language, dry_run)?;
    let library = review.library();
    let model = Model::for_review(job.host, job.settings, preset).ok_or_else(|| {
        let command = scan::review_command(job, library);
        Error::usage(text!(
            "no model is set. Add [model] to rules.toml, or run: {command}",
            "尚未设置模型。请在 rules.toml 中添加 [model]，或运行：{command}"
        ))
    })?;
    let tasks = review.tasks(names)?;
    let calls = tasks.len();
    let counts = counts(&tasks);
    let label = model.label();
    let plan = text!(
        "Calls to {label}: {calls} ({counts}). An answer that is refused is asked for once more.",
        "将调用 {label} {calls} 次（{counts}）。未通过校验的回答会再问一次。";
        counts
    );
    if dry_run {
        let view = View {
            calls,
            answered: 0,
            refused: Vec::new(),
            left: calls,
        };
        return context
            .emit_change(true, &view, || context.prose(&plan))
            .map(|()| Status::Done);
    }
    if calls > 0 {
        context.note(&context.say(&plan));
    }
    let asked = review.ask(&model, &tasks)?;

    let answered = asked.answered;
    let left = asked.left.len();
    let mut lines = Vec::new();
    for (task, reason) in &asked.refused {
        let name = escape::line(&library.skills[task.skill].name);
        lines.push(
            text!("{name}: no usable answer: {reason}", "{name}：没有可用的回答：{reason}"; reason),
        );
    }
    lines.push(text!(
        "Answers kept: {answered} of {calls}. The guides are up to date, and `skill-guardian overlap` shows the verdicts.",
        "已保存 {calls} 个问题中的 {answered} 个回答。指南已更新，重叠的判断可用 `skill-guardian overlap` 查看。"
    ));
    let refused = asked.refused.iter().map(|(task, reason)| Refusal {
        id: task.id(library),
        reason: context.say(reason),
    });
    let view = View {
        calls,
        answered,
        refused: refused.collect(),
        left,
    };
    context.emit_change(false, &view, || {
        context.prose(&Text::join(&lines, ["\n"; 2]))
    })?;
    let stopped = asked.stopped_by.map(|cause| {
        Error::incomplete(text!(
            "the model stopped answering, with {left} questions left: {cause}. Check the model, and run again to go on.",
            "模型停止了回答，还剩 {left} 个问题：{cause}。请检查模型，再次运行即可继续。";
            cause
        ))
    });
    let status = context.complain(stopped.into_iter().chain(library.errors()));
    Ok(status.max(if view.refused.is_empty() {
        Status::Done
    } else {
        Status::Findings
    }))
}

fn pending(context: &Context, job: &Job, limit: Option<usize>) -> Result<Status> {
    #[derive(Serialize)]
    struct View {
        /// Before `--limit`.
        total: usize,
        tasks: Vec<Row>,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Row {
        id: String,
        kind: &'static str,
        path: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        candidates: Vec<String>,
        prompt: String,
        answer_schema: Value,
    }
    let review = Review::open(job, context.global.language, false)?;
    let library = review.library();
    let mut tasks = review.tasks(&[])?;
    let total = tasks.len();
    if !context.wants_json() {
        let counts = counts(&tasks);
        let scope = job.scope.flags();
        context.print(&context.prose(&text!(
            "Open questions: {total} ({counts}).\n  Their prompts:  skill-guardian review pending{scope} --format json\n  Their answers:  skill-guardian review accept{scope} < answers.json",
            "待回答的问题：{total} 个（{counts}）。\n  导出提示词：skill-guardian review pending{scope} --format json\n  导入回答：skill-guardian review accept{scope} < answers.json";
            counts
        )))?;
        return Ok(context.complain(library.errors()));
    }
    tasks.truncate(limit.unwrap_or(total));
    let path = |id: &SkillId| json::path(&library.skills[*id].path);
    let rows = tasks
        .iter()
        .zip(review.prompts(&tasks)?)
        .map(|(task, prompt)| {
            let (kind, candidates) = match &task.kind {
                Kind::Guide => ("guide", Vec::new()),
                Kind::Overlap { candidates } => ("overlap", candidates.iter().map(path).collect()),
            };
            Row {
                id: task.id(library),
                kind,
                path: path(&task.skill),
                candidates,
                prompt: prompt.as_text(),
                answer_schema: prompt.schema,
            }
        });
    context.emit(
        &View {
            total,
            tasks: rows.collect(),
        },
        String::new,
    )?;
    Ok(context.complain(library.errors()))
}

fn accept(context: &Context, job: &Job, dry_run: bool) -> Result<Status> {
    #[derive(Serialize)]
    struct View {
        accepted: Vec<String>,
        refused: Vec<Refusal>,
    }
    let mut input = Vec::new();
    std::io::stdin()
        .take(limits::RECORD_BYTES)
        .read_to_end(&mut input)
        .map_err(|error| Error::reading(Path::new("stdin"), error))?;
    let submission = Submission::parse(&input)?;
    let result = Review::open(job, context.global.language, dry_run)?.accept(submission)?;
    let refused = result.refused.into_iter().map(|(id, reason)| Refusal {
        id,
        reason: context.say(&reason),
    });
    let view = View {
        accepted: result.accepted,
        refused: refused.collect(),
    };
    context.emit_change(dry_run, &view, || {
        let refusals: String = view
            .refused
            .iter()
            .map(|row| format!("{}: {}\n", escape::line(&row.id), row.reason))
            .collect();
        let accepted = view.accepted.len();
        let refused = view.refused.len();
        refusals
            + &context.prose(&text!(
                "Accepted: {accepted}. Refused: {refused}.",
                "已接受 {accepted} 个，已拒绝 {refused} 个。"
            ))
    })?;
    Ok(if view.refused.is_empty() {
        Status::Done
    } else {
        Status::Findings
    })
}
