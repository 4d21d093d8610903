//! `disable`, `enable`, `retire` and `undo`

use std::path::PathBuf;

use serde::Serialize;

use super::{Context, Where};
use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::commands::change::switch::{self, Position};
use crate::commands::change::{self, Change, retire};

/// Turn skills off in the agents' own settings, and move no file
#[derive(clap::Args)]
#[command(after_help = examples!["disable weather tides", "disable weather --agent team"])]
pub struct Disable {
    #[command(flatten)]
    switch: Switch,
}

/// Turn skills back on in the agents' own settings
#[derive(clap::Args)]
#[command(after_help = examples!["enable weather tides", "enable weather --agent team"])]
pub struct Enable {
    #[command(flatten)]
    switch: Switch,
}

#[derive(clap::Args)]
struct Switch {
    /// Skills, each by its name, its folder's name or its path
    #[arg(required = true, value_name = "NAME")]
    skills: Vec<String>,
    /// Only for this agent [default: every agent that has the skill]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Say which files would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// Take skills out of their roots, and keep them for `undo`
#[derive(clap::Args)]
#[command(after_help = examples!["retire weather", "retire ./skills/weather-old --dry-run"])]
pub struct Retire {
    /// Skills, each by its name, its folder's name or its path
    #[arg(required = true, value_name = "NAME")]
    skills: Vec<String>,
    /// Say which folders would go, and move nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    place: Where,
}

/// Take back the last change to an agent's settings or roots
#[derive(clap::Args)]
#[command(after_help = examples!["undo", "undo --dry-run"])]
pub struct Undo {
    /// Say what would be put back, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Default)]
struct Outcome {
    headline: Text,
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    notes: Vec<Text>,
}

#[derive(Serialize)]
struct View {
    changed: bool,
    files: Vec<String>,
    folders: Vec<String>,
    notes: Vec<String>,
}

impl Disable {
    pub fn run(self, context: &Context) -> Result<Status> {
        self.switch.run(context, Position::Off)
    }
}

impl Enable {
    pub fn run(self, context: &Context) -> Result<Status> {
        self.switch.run(context, Position::On)
    }
}

impl Switch {
    fn run(self, context: &Context, position: Position) -> Result<Status> {
        let job = context.job(Where::default())?;
        let library = job.library()?;
        let agent = self.agent.as_deref();
        let change = Change {
            edits: switch::plan(job.host, &library, &self.skills, agent, position)?,
            retired: Vec::new(),
        };
        let files: Vec<PathBuf> = (change.edits.files.iter())
            .filter(|edit| edit.before.as_ref() != Some(&edit.after))
            .map(|edit| edit.path.clone())
            .collect();
        let mut notes = change.edits.notes.clone();
        if !self.dry_run && !files.is_empty() {
            change::apply(&job, &library, &change)?;
            notes.push(how_to_undo());
        }
        let names = context.language().list(&self.skills);
        let headline = match (position, self.dry_run) {
            _ if files.is_empty() => text!("No setting was changed.", "未改动任何设置。"),
            (Position::Off, true) => {
                text!("Would turn off {names} in:", "将在以下文件中停用 {names}：")
            }
            (Position::Off, false) => {
                text!("Turned off {names} in:", "已在以下文件中停用 {names}：")
            }
            (Position::On, true) => {
                text!("Would turn on {names} in:", "将在以下文件中启用 {names}：")
            }
            (Position::On, false) => text!("Turned on {names} in:", "已在以下文件中启用 {names}："),
        };
        let outcome = Outcome {
            headline,
            files,
            notes,
            ..Outcome::default()
        };
        outcome.show(context, self.dry_run)
    }
}

impl Retire {
    pub fn run(self, context: &Context) -> Result<Status> {
        let job = context.job(self.place)?;
        let library = job.library()?;
        let change = Change {
            retired: retire::choose(job.host, &library, &self.skills)?,
            ..Change::default()
        };
        let mut outcome = Outcome {
            headline: text!("Would retire:", "将移除："),
            folders: retire::places(job.host, &library, &change.retired)?,
            ..Outcome::default()
        };
        if !self.dry_run {
            change::apply(&job, &library, &change)?;
            outcome.headline = text!("Retired:", "已移除：");
            outcome.notes.push(how_to_undo());
        }
        outcome.show(context, self.dry_run)
    }
}

impl Undo {
    pub fn run(self, context: &Context) -> Result<Status> {
        let undone = change::undo(&context.host, self.dry_run)?;
        let headline = if undone.files.is_empty() && undone.folders.is_empty() {
            text!(
                "All is already as it was before the last change.",
                "一切已是上次改动之前的样子。"
            )
        } else if self.dry_run {
            text!("Would put back:", "将还原：")
        } else {
            text!("Put back:", "已还原：")
        };
        let outcome = Outcome {
            headline,
            files: undone.files,
            folders: undone.folders,
            notes: Vec::new(),
        };
        outcome.show(context, self.dry_run)
    }
}

fn how_to_undo() -> Text {
    text!(
        "`skill-guardian undo` takes this back.",
        "可用 `skill-guardian undo` 撤销。"
    )
}

impl Outcome {
    fn show(&self, context: &Context, dry_run: bool) -> Result<Status> {
        let view = View {
            changed: !self.files.is_empty() || !self.folders.is_empty(),
            files: self.files.iter().map(|path| json::path(path)).collect(),
            folders: self.folders.iter().map(|path| json::path(path)).collect(),
            notes: self.notes.iter().map(|note| context.say(note)).collect(),
        };
        context.emit_change(dry_run, &view, || {
            let mut lines = vec![context.prose(&self.headline)];
            for path in self.files.iter().chain(&self.folders) {
                lines.push(format!("  {}", context.host.shorten(path)));
            }
            lines.extend(view.notes.iter().map(|note| context.wrap(note)));
            lines.join("\n")
        })?;
        Ok(Status::Done)
    }
}
