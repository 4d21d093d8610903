//! `guide`

use serde::Serialize;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::commands::{guide, scan};
use crate::guides::plan::Outcome;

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
        let action = if self.decline {
            guide::Action::Decline
        } else {
            guide::Action::Write { force: self.force }
        };
        let options = scan::Options {
            language: context.global.language,
            dry_run: self.dry_run,
            with_guides: true,
        };
        let guide::Written { guides, notes } =
            guide::run(&context.job(self.place)?, &self.names, action, options)?;
        let rows = guides.iter().map(|guide| Row {
            name: &guide.name,
            outcome: &guide.outcome,
            path: guide.path.as_deref().map(json::path),
        });
        let view = View {
            guides: rows.collect(),
            notes: notes.iter().map(|note| context.say(note)).collect(),
        };
        context.emit_change(self.dry_run, &view, || {
            let dry_run = self.dry_run.then(|| {
                text!(
                    "Dry run: nothing was written.",
                    "试运行：没有写入任何内容。"
                )
            });
            guides
                .iter()
                .map(|guide| line(context, guide, self.dry_run))
                .chain(notes)
                .chain(dry_run)
                .map(|text| context.prose(&text) + "\n")
                .collect()
        })?;
        Ok(Status::Done)
    }
}

fn line(context: &Context, guide: &guide::Guide, dry_run: bool) -> Text {
    let name = &guide.name;
    let path = guide.path.as_deref().map(|path| context.host.shorten(path));
    let path = path.unwrap_or_default();
    match guide.outcome {
        Outcome::Created | Outcome::Updated if dry_run => {
            text!("{name}: would write {path}", "{name}：将写入 {path}")
        }
        Outcome::Replaced if dry_run => text!(
            "{name}: would write {path}, and keep the old text beside it as .bak",
            "{name}：将写入 {path}，并把原内容备份在旁边的 .bak 文件中"
        ),
        Outcome::Created | Outcome::Updated => {
            text!("{name}: wrote {path}", "{name}：已写入 {path}")
        }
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
