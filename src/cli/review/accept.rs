//! `review accept`

use std::io::Read;
use std::path::Path;

use serde::Serialize;

use super::{Refusal, status_of};
use crate::base::error::Status;
use crate::base::{Error, Result, limits};
use crate::cli::Context;
use crate::commands::Job;
use crate::commands::review::{Review, Submission};
use crate::text::escape;

#[derive(Serialize)]
struct View {
    accepted: Vec<String>,
    refused: Vec<Refusal>,
}

pub fn run(context: &Context, job: &Job, dry_run: bool) -> Result<Status> {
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
    Ok(status_of(&view.refused))
}
