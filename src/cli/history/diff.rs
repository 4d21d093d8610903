//! `diff`

use serde::Serialize;

use super::{Difference, Which, note_ambiguity};
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;
use crate::commands::compare::compare;
use crate::text::escape;

/// Show what changed in a skill, supporting files included; by default, its last change
#[derive(clap::Args)]
#[command(after_help = examples!["diff weather", "diff weather 3fa1c2d9", "diff weather --against forecast"])]
pub struct Diff {
    #[command(flatten)]
    skill: Which,
    /// A version, as `history` shows it
    from: Option<String>,
    /// [default: what is on disk]
    to: Option<String>,
    /// Compare it with this other skill, and not with its own past
    #[arg(long, value_name = "NAME or PATH", conflicts_with_all = ["from", "to"])]
    against: Option<String>,
}

impl Diff {
    pub fn run(self, context: &Context) -> Result<Status> {
        if let Some(other) = &self.against {
            return diff_against(context, self.skill, other);
        }
        let timeline = self.skill.timeline(context)?;
        note_ambiguity(context, &timeline);
        let difference = timeline.diff(self.from.as_deref(), self.to.as_deref())?;
        let from = difference.as_ref().map(|difference| difference.version);
        let diff = difference.map(|difference| difference.diff);
        let view = Difference {
            name: &timeline.name,
            dir: json::path(&timeline.dir),
            version: from.map(|from| from.short_hash()),
            diff: diff.unwrap_or_default(),
        };
        match from {
            _ if context.wants_json() => context.emit(&view, String::new)?,
            None => context.note(&context.say(&timeline.unchanged())),
            // A diff's trailing spaces are part of it.
            Some(_) => context.print_raw(&escape::terminal(&view.diff))?,
        }
        Ok(Status::Done)
    }
}

fn diff_against(context: &Context, skill: Which, other: &str) -> Result<Status> {
    #[derive(Serialize)]
    struct View<'a> {
        #[serde(flatten)]
        difference: Difference<'a>,
        against: Other<'a>,
    }
    #[derive(Serialize)]
    struct Other<'a> {
        name: &'a str,
        dir: String,
    }
    let comparison = compare(&context.job(skill.place)?, &skill.name, other)?;
    for note in &comparison.notes {
        context.note(&context.say(note));
    }
    let a = escape::line(&context.host.shorten(&comparison.from.dir));
    let b = escape::line(&context.host.shorten(&comparison.to.dir));
    if context.wants_json() {
        let view = View {
            difference: Difference {
                name: &comparison.from.name,
                dir: json::path(&comparison.from.dir),
                version: None,
                diff: comparison.diff,
            },
            against: Other {
                name: &comparison.to.name,
                dir: json::path(&comparison.to.dir),
            },
        };
        context.emit(&view, String::new)?;
    } else if comparison.diff.is_empty() {
        context.note(&context.say(&text!(
            "{a} and {b} do not differ. Private files, such as .env, are not compared.",
            "{a} 与 {b} 没有差异。.env 等私密文件不参与比较。"
        )));
    } else {
        context.note(&format!("a: {a}\nb: {b}"));
        context.print_raw(&escape::terminal(&comparison.diff))?;
    }
    Ok(Status::Done)
}
