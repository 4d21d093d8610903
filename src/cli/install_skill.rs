//! `install-skill`

use serde::Serialize;

use super::Context;
use crate::agents::shared::shared_root;
use crate::base::error::Status;
use crate::base::write::{
    Batch, {self},
};
use crate::base::{Error, Result, files, json, limits};
use crate::commands::gate::config::Invocation;
use crate::commands::gate::own_skill;
use crate::skills::walk::SKILL_FILE;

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

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Outcome {
    Installed,
    Updated,
    Unchanged,
}

#[derive(Serialize)]
struct View {
    path: String,
    outcome: Outcome,
    backup: Option<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let host = &context.host;
        let path = shared_root(host, context.settings()?)?.join(own_skill::NAME).join(SKILL_FILE);
        let wanted = own_skill::text(&Invocation::current(host, context.global.rules.as_deref(), None)?);
        let present = files::read_optional(&path, limits::SKILL_FILE_BYTES)?;
        let outcome = match &present {
            None => Outcome::Installed,
            Some(bytes) if bytes == wanted.as_bytes() => Outcome::Unchanged,
            Some(_) => Outcome::Updated,
        };
        let shown = host.shorten(&path);
        let edited = present.filter(|bytes| !own_skill::is_untouched(bytes));
        if edited.is_some() && !self.force {
            return Err(Error::usage(text!(
                "{shown} was edited, and is left as it is. To replace it and keep a backup, add --force.",
                "{shown} 已被人修改，保持原样。若要替换并保留备份，请加 --force。"
            )));
        }
        let backup = edited.map(|bytes| (write::unused_name(&path, ".bak"), bytes));
        if !self.dry_run && outcome != Outcome::Unchanged {
            let mut batch = Batch::default();
            backup.iter().try_for_each(|(path, bytes)| batch.add(path, bytes))?;
            batch.add(&path, wanted.as_bytes())?;
            batch.commit()?;
        }
        let view = View { path: json::path(&path), outcome, backup: backup.as_ref().map(|(path, _)| json::path(path)) };
        context.emit_change(self.dry_run, &view, || {
            let done = match outcome {
                Outcome::Unchanged => text!("{shown} is up to date.", "{shown} 已是最新。"),
                _ if self.dry_run => text!("Would write {shown}.", "将写入 {shown}。"),
                _ => text!(
                    "Wrote {shown}. Ask your agent to \"check for new skills\".",
                    "已写入 {shown}。可以对智能体说“检查新技能”。"
                ),
            };
            let kept = backup.iter().map(|(path, _)| host.shorten(path));
            let kept = kept.map(|path| text!("Backup of the edited copy: {path}", "修改过的版本备份至：{path}"));
            [done].into_iter().chain(kept).map(|line| context.say(&line) + "\n").collect()
        })?;
        Ok(Status::Done)
    }
}
