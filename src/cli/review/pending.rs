//! `review pending`

use serde::Serialize;
use serde_json::Value;

use super::counts;
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;
use crate::commands::Job;
use crate::commands::review::Review;
use crate::review::task::Kind;
use crate::skills::SkillId;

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

pub fn run(context: &Context, job: &Job, limit: Option<usize>) -> Result<Status> {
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
