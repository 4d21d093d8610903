//! `install-skill`

use serde::Serialize;

use super::Context;
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Where;

/// Install the skill that lets people ask their agent for a scan, duplicates or a guide
#[derive(clap::Args)]
#[command(after_help = examples!["install-skill", "install-skill --dry-run"])]
pub struct Arguments {
    /// Replace a copy that a person edited, keeping a backup beside it
    #[arg(long)]
    force: bool,
    /// Say what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
}

use crate::commands::install_skill::{self, Installed, Outcome};

#[derive(Serialize)]
struct View {
    path: String,
    outcome: Outcome,
    backup: Option<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let host = &context.host;
        let job = context.job(Where::default())?;
        let Installed {
            edit,
            outcome,
            backup,
            copied,
        } = install_skill::run(&job, self.force, self.dry_run)?;
        let shown = host.shorten(&edit.path);
        let view = View {
            path: json::path(&edit.path),
            outcome,
            backup: backup.as_deref().map(json::path),
        };
        context.emit_change(self.dry_run, &view, || {
            let done = match outcome {
                Outcome::Unchanged => text!("{shown} is up to date.", "{shown} 已是最新。"),
                _ if self.dry_run => text!("Would write {shown}.", "将写入 {shown}。"),
                _ => text!(
                    "Wrote {shown}. Ask your agent to \"check for new skills\".",
                    "已写入 {shown}。可以对智能体说“检查新 Skill”。"
                ),
            };
            let kept = backup.iter().map(|path| host.shorten(path));
            let kept = kept.map(|path| {
                text!(
                    "Backup of the edited copy: {path}",
                    "修改过的版本备份至：{path}"
                )
            });
            [done]
                .into_iter()
                .chain(kept)
                .map(|line| context.prose(&line) + "\n")
                .collect()
        })?;
        if let Some(copied) = copied {
            context.note(&context.say(&copied));
        }
        Ok(Status::Done)
    }
}
