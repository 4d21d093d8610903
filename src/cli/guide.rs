//! `guide`

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Context, Where};
use crate::agents::Library;
use crate::base::error::Status;
use crate::base::{Error, Result, Text, json};
use crate::commands::scan::Written;
use crate::commands::scope::Scope;
use crate::guides::plan::{Outcome, Request};
use crate::settings::GuideChoice;

/// Write these skills' guides now, or never
#[derive(clap::Args)]
#[command(after_help = examples!["guide weather", "guide weather --force", "guide ci-debug --decline"])]
pub struct Arguments {
    /// A skill's name, its folder's name or its path
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Replace a guide that a person wrote or edited, keeping a backup beside it
    #[arg(long)]
    force: bool,
    /// Stop writing these guides, until this command asks for them again
    #[arg(long, conflicts_with = "force")]
    decline: bool,
    /// Say what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    place: Where,
}

#[derive(Serialize)]
struct View<'a> {
    guides: Vec<Row<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    outcome: &'a Outcome,
    path: Option<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (scope, settings) = (context.scope(self.place), context.settings()?);
        let request = |library: &Library| {
            let mut names = BTreeSet::new();
            for wanted in &self.names {
                let found = library
                    .find(&context.host, wanted)
                    .map_err(|error| untracked(context, &scope, wanted).unwrap_or(error))?;
                for skill in found.into_iter().map(|at| &library.skills[at]) {
                    let name = &skill.name;
                    let setting = skill.overrides(settings).and_then(|entry| Some((&entry.id, entry.guide.as_ref()?)));
                    if let Some((id, _)) =
                        setting.filter(|(_, choice)| (**choice == GuideChoice::Wanted(false)) != self.decline)
                    {
                        let problem = text!(
                            "`guide` is set for `{name}` here, which outranks this command. Take that line out first.",
                            "这里为 `{name}` 设置了 `guide`，其优先级高于本命令。请先删去那一行。"
                        );
                        return Err::<_, Error>(settings.origin.error(id, problem));
                    }
                    names.insert(name.clone());
                }
            }
            Ok(if self.decline { Request::Decline { names } } else { Request::Write { names, force: self.force } })
        };
        let Written { request, plan, dir, notes } = context.job(&scope, self.dry_run)?.guides(request)?;
        let rows = plan.outcomes.iter().filter(|(name, _)| request.covers(name)).map(|(name, outcome)| {
            let file = plan.ledger.guides.get(name).and_then(|record| record.file.as_ref()).filter(|_| !self.decline);
            Row { name, outcome, path: file.map(|file| json::path(&dir.join(file))) }
        });
        let view = View { guides: rows.collect(), notes: notes.iter().map(|note| context.say(note)).collect() };
        context.emit_change(self.dry_run, &view, || {
            let dry_run = self.dry_run.then(|| text!("Dry run: nothing was written.", "试运行：没有写入任何内容。"));
            view.guides.iter().map(line).chain(notes).chain(dry_run).map(|text| context.say(&text) + "\n").collect()
        })?;
        Ok(Status::Done)
    }
}

/// `list` also shows the skills of the current project and of every agent, while a scan may cover fewer.
fn untracked(context: &Context, scope: &Scope, wanted: &str) -> Option<Error> {
    scope.library(&context.host, context.settings().ok()?).ok()?.find(&context.host, wanted).ok()?;
    Some(Error::usage(text!(
        "scans do not cover `{wanted}`, so it has no guide. Add its project to `projects`, or its agent to `agents`, under [scan] in rules.toml.",
        "扫描范围不含 `{wanted}`，因此没有它的指南。请在 rules.toml 的 [scan] 中，把它的项目加入 `projects`，或把它的智能体加入 `agents`。"
    )))
}

fn line(row: &Row) -> Text {
    let (name, path) = (row.name, row.path.as_deref().unwrap_or_default());
    match row.outcome {
        Outcome::Created | Outcome::Updated => text!("{name}: wrote {path}", "{name}：已写入 {path}"),
        Outcome::Current => text!("{name}: {path} is up to date", "{name}：{path} 已是最新"),
        Outcome::Replaced => {
            text!(
                "{name}: wrote {path}; the old text is beside it as .bak",
                "{name}：已写入 {path}，原内容备份在旁边的 .bak 文件中"
            )
        }
        Outcome::Kept => text!(
            "{name}: kept {path}, which a person wrote or edited. --force replaces it and keeps a backup.",
            "{name}：{path} 有人工内容，已保留。加 --force 可替换并留下备份。"
        ),
        Outcome::Declined | Outcome::Internal | Outcome::AwaitingLink | Outcome::Dormant => {
            text!(
                "{name}: no guide will be written; an existing one is left where it is",
                "{name}：不再生成指南；已有的文件保持原样"
            )
        }
    }
}
