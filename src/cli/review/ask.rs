//! `review`, which asks a model.

use serde::Serialize;

use super::{Refusal, counts, status_of};
use crate::agents::Library;
use crate::base::error::Status;
use crate::base::{Error, Result, Text};
use crate::cli::Context;
use crate::commands::review::Review;
use crate::commands::{Job, scan};
use crate::review::model::{Model, Preset};
use crate::review::reviewer::Asked;
use crate::text::escape;

#[derive(Serialize)]
struct View {
    calls: usize,
    answered: usize,
    refused: Vec<Refusal>,
    left: usize,
}

pub fn run(
    context: &Context,
    job: &Job,
    names: &[String],
    preset: Option<Preset>,
    dry_run: bool,
) -> Result<Status> {
    let review = Review::open(job, context.global.language, dry_run)?;
    let library = review.library();
    let model = Model::for_review(job.host, job.settings, preset);
    let tasks = review.tasks(names)?;
    let calls = tasks.len();
    let counts = counts(&tasks);
    let label = match &model {
        Some(model) => Text::same(model.label()),
        None => text!("a model", "模型"),
    };
    let plan = text!(
        "Calls to {label}: {calls} ({counts}). An answer that is refused is asked for once more.",
        "将调用 {label} {calls} 次（{counts}）。未通过校验的回答会再问一次。";
        label, counts
    );
    if dry_run {
        let view = View {
            calls,
            answered: 0,
            refused: Vec::new(),
            left: calls,
        };
        context.emit_change(true, &view, || context.prose(&plan))?;
        return Ok(Status::Done);
    }
    let model = model.ok_or_else(|| {
        let command = scan::review_command(job, library);
        Error::usage(text!(
            "no model is set. Add [model] to rules.toml, or run: {command}",
            "尚未设置模型。请在 rules.toml 中添加 [model]，或运行：{command}"
        ))
    })?;
    if calls > 0 {
        context.note(&context.say(&plan));
    }
    let asked = review.ask(&model, &tasks)?;

    report(context, library, asked, calls)
}

fn report(context: &Context, library: &Library, asked: Asked, calls: usize) -> Result<Status> {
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
    Ok(status.max(status_of(&view.refused)))
}
