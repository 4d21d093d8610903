//! `distinct`

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::commands::distinct;
use crate::commands::distinct::Recorded;

/// Record in rules.toml that these skills differ on purpose, so that they never count as overlapping
#[derive(clap::Args)]
#[command(after_help = examples!["distinct work-calendar family-calendar --reason 'separate accounts'"])]
pub struct Arguments {
    /// Two or more skills, each by its name, its folder's name or its path
    #[arg(required = true, num_args = 2.., value_name = "NAME")]
    skills: Vec<String>,
    /// Why, for whoever reads the file later
    #[arg(long)]
    reason: Option<String>,
    /// Say what would be recorded, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    place: Where,
}

#[derive(Serialize)]
struct View<'a> {
    skills: &'a BTreeSet<String>,
    path: String,
    changed: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let job = context.job(self.place)?;
        let Recorded { names, edit } =
            distinct::run(&job, &self.skills, self.reason.as_deref(), self.dry_run)?;
        let listed = context.language().list(&names);
        let path = context.host.shorten(&edit.path);
        context.emit_change(
            self.dry_run,
            &View {
                skills: &names,
                path: json::path(&edit.path),
                changed: edit.changed,
            },
            || {
                context.prose(&match (edit.changed, self.dry_run) {
                    (false, _) => text!(
                        "{listed} are already known to differ.",
                        "{listed} 已记录为有意并存。"
                    ),
                    (true, true) => text!(
                        "Would record in {path} that {listed} differ on purpose.",
                        "将在 {path} 中记录：{listed} 有意并存。"
                    ),
                    (true, false) => text!(
                        "Recorded in {path} that {listed} differ on purpose.",
                        "已在 {path} 中记录：{listed} 有意并存。"
                    ),
                })
            },
        )?;
        Ok(Status::Done)
    }
}
