//! `init`

use std::path::PathBuf;

use serde::Serialize;

use super::Context;
use crate::base::error::Status;
use crate::base::{Result, json};

/// Write a commented rules.toml to edit; a file that exists is left alone
#[derive(clap::Args)]
#[command(after_help = examples!["init", "init --templates --language zh"])]
pub struct Arguments {
    /// Also write the templates beside it, where they override the built-in ones
    #[arg(long)]
    templates: bool,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct View {
    written: Vec<String>,
    kept: Vec<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let rules = context.global.rules.as_deref();
        let done = crate::commands::init::run(
            &context.host,
            rules,
            context.language(),
            self.templates,
            self.dry_run,
        )?;
        let shown = |paths: &[PathBuf]| paths.iter().map(|path| json::path(path)).collect();
        let view = View {
            written: shown(&done.written),
            kept: shown(&done.kept),
        };
        context.emit_change(self.dry_run, &view, || {
            let written = done.written.iter().map(|path| {
                let path = context.host.shorten(path);
                if self.dry_run {
                    text!("Would write {path}", "将写入 {path}")
                } else {
                    text!("Wrote {path}", "已写入 {path}")
                }
            });
            let kept = done.kept.iter().map(|path| {
                let path = context.host.shorten(path);
                text!(
                    "Kept {path}, which already exists",
                    "{path} 已存在，保持不变"
                )
            });
            written
                .chain(kept)
                .map(|text| context.prose(&text) + "\n")
                .collect()
        })?;
        Ok(Status::Done)
    }
}
