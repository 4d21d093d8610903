//! `distinct`

use std::collections::BTreeSet;

use serde::Serialize;
use toml_edit::{Array, Table, value};

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Error, Result, json};
use crate::settings::edit::{
    Edit, {self},
};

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
    skills: &'a BTreeSet<&'a String>,
    path: String,
    changed: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (library, focus) =
            context.scope(self.place).library_about(&context.host, context.settings()?, &self.skills)?;
        let meant = || library.skills.iter().zip(&focus).filter(|(_, meant)| **meant).map(|(skill, _)| skill);
        // Copies of one name can be told apart only by their folders.
        let by =
            [meant().map(|skill| &skill.name).collect::<BTreeSet<_>>(), meant().map(|skill| &skill.dirname).collect()];
        let names = by.into_iter().find(|names| names.len() > 1).ok_or_else(|| {
            Error::usage(text!(
                "these all name the same skill. Name two different ones.",
                "这些指的都是同一个 Skill。请给出两个不同的。"
            ))
        })?;
        let (edit, ()) = Edit::prepare(&context.host, context.global.rules.as_deref(), |document, before| {
            if !before.distinct.iter().any(|entry| names.iter().all(|name| entry.skills.contains(name))) {
                let mut entry = Table::new();
                entry["skills"] = value(names.iter().map(|name| name.as_str()).collect::<Array>());
                entry.extend(self.reason.iter().map(|reason| ("reason", value(reason))));
                edit::append(document, "distinct", entry);
            }
            Ok(())
        })?;
        if !self.dry_run {
            edit.save()?;
        }
        let (listed, path) = (context.language().list(&names), context.host.shorten(&edit.path));
        context.emit_change(
            self.dry_run,
            &View { skills: &names, path: json::path(&edit.path), changed: edit.changed },
            || {
                context.say(&match (edit.changed, self.dry_run) {
                    (false, _) => text!("{listed} are already known to differ.", "{listed} 已记录为有意并存。"),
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
