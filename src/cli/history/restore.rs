//! `restore`

use serde::Serialize;

use super::{Difference, Which, not_kept};
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;
use crate::commands::history::Restored;
use crate::skills::bundle::LeftOut;

/// Put an earlier version of a skill back, or bring back a removed skill; what it replaces is kept
#[derive(clap::Args)]
#[command(after_help = examples![
    "restore weather   # Undo its last change",
    "restore weather 3fa1c2d9",
])]
pub struct Restore {
    #[command(flatten)]
    skill: Which,
    /// A version, as `history` shows it [default: the one before the last change]
    version: Option<String>,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Restore {
    pub fn run(self, context: &Context) -> Result<Status> {
        #[derive(Serialize)]
        struct View<'a> {
            #[serde(flatten)]
            difference: Difference<'a>,
            missing: Vec<LeftOut>,
        }
        let timeline = self.skill.timeline(context)?;
        let Restored {
            difference,
            missing,
        } = timeline.restore(&context.host, self.version.as_deref(), self.dry_run)?;
        let name = &timeline.name;
        let short = difference.version.short_hash();
        let dir = context.host.shorten(&timeline.dir);
        let view = View {
            difference: Difference {
                name,
                dir: json::path(&timeline.dir),
                version: Some(short),
                diff: difference.diff,
            },
            missing,
        };
        context.emit_change(self.dry_run, &view, || {
            match (self.dry_run, &timeline.current) {
                (true, _) => view.difference.diff.clone(),
                (false, Some(_)) => context.prose(&text!(
                    "Restored {name} to {short} in {dir}. What it replaced is in its history.",
                    "已把 {dir} 中的 {name} 恢复为 {short}，被替换的内容已存入历史记录。"
                )),
                (false, None) => context.prose(&text!(
                    "Brought {name} back in {dir}. History keeps no .env or key files.",
                    "已在 {dir} 找回 {name}。历史记录不含 .env 和密钥文件。"
                )),
            }
        })?;
        if let Some(note) = not_kept(context, &view.missing) {
            context.note(&note);
        }
        Ok(Status::Done)
    }
}
