//! Records that some skills differ on purpose.

use std::collections::BTreeSet;

use toml_edit::{Array, Table, value};

use crate::base::{Error, Result};
use crate::commands::Job;
use crate::settings::edit::{self, Edit};

pub struct Recorded {
    pub names: BTreeSet<String>,
    pub edit: Edit,
}

pub fn run(job: &Job, skills: &[String], reason: Option<&str>, dry_run: bool) -> Result<Recorded> {
    let (library, focus) = job.scope.library_about(job.host, job.settings, skills)?;
    let meant = library
        .ids()
        .filter(|&id| focus[id])
        .map(|id| &library.skills[id]);
    let mut names: BTreeSet<String> = meant.clone().map(|skill| skill.name.clone()).collect();
    if names.len() < 2 {
        // Copies of one name can be told apart only by their folders.
        names = meant.map(|skill| skill.dirname.clone()).collect();
    }
    if names.len() < 2 {
        return Err(Error::usage(text!(
            "these all name the same skill. Name two different ones.",
            "这些指的都是同一个 Skill。请给出两个不同的。"
        )));
    }
    let (edit, ()) = Edit::prepare(job.host, job.scope.rules.as_deref(), |document, before| {
        if !before
            .distinct
            .iter()
            .any(|entry| names.iter().all(|name| entry.skills.contains(name)))
        {
            let mut entry = Table::new();
            entry["skills"] = value(names.iter().collect::<Array>());
            entry.extend(reason.map(|reason| ("reason", value(reason))));
            edit::append(document, "distinct", entry);
        }
        Ok(())
    })?;
    if !dry_run {
        edit.save()?;
    }
    Ok(Recorded { names, edit })
}
