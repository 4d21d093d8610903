//! Installs our own skill for every agent.

use std::path::PathBuf;

use serde::Serialize;

use super::gate::config::Invocation;
use super::gate::own_skill;
use crate::agents::editing::Edit;
use crate::agents::known;
use crate::base::write::Batch;
use crate::base::{Error, Result, Text, files, limits, write};
use crate::commands::Job;
use crate::skills::walk::SKILL_FILE;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Installed,
    Updated,
    Unchanged,
}

pub struct Installed {
    pub edit: Edit,
    pub outcome: Outcome,
    /// Where a copy that a person edited went.
    pub backup: Option<PathBuf>,
    /// Says that the program was copied to where it lasts.
    pub copied: Option<Text>,
}

pub fn run(job: &Job, force: bool, dry_run: bool) -> Result<Installed> {
    let path = known::shared_root(job.host, job.settings)?
        .join(own_skill::NAME)
        .join(SKILL_FILE);
    let invocation = Invocation::current(job.host, job.scope.rules.as_deref(), None)?;
    let wanted = own_skill::text(&invocation);
    let present = files::read_optional(&path, limits::SKILL_FILE_BYTES)?;
    let outcome = match &present {
        None => Outcome::Installed,
        Some(bytes) if bytes == wanted.as_bytes() => Outcome::Unchanged,
        Some(_) => Outcome::Updated,
    };
    let edited = present
        .as_ref()
        .filter(|bytes| !own_skill::is_untouched(bytes));
    if edited.is_some() && !force {
        let shown = job.host.shorten(&path);
        return Err(Error::usage(text!(
            "{shown} was edited, and is left as it is. To replace it and keep a backup, add --force.",
            "{shown} 已被人修改，保持原样。若要替换并保留备份，请加 --force。"
        )));
    }
    let backup = edited.as_ref().map(|_| write::unused_name(&path, ".bak"));
    let copied = invocation.program.keep(job.host, dry_run)?;
    if !dry_run && outcome != Outcome::Unchanged {
        let mut batch = Batch::default();
        if let Some((backup, bytes)) = backup.as_ref().zip(edited) {
            batch.add(backup, bytes)?;
        }
        batch.add(&path, wanted.as_bytes())?;
        batch.commit()?;
    }
    Ok(Installed {
        edit: Edit {
            path,
            before: present,
            after: wanted.into_bytes(),
        },
        outcome,
        backup,
        copied,
    })
}
