//! `history`, `diff` and `restore`

use serde::Serialize;

use super::{Context, Where, table};
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::commands::compare::compare;
use crate::commands::history::{Restored, Timeline};
use crate::skills::bundle::LeftOut;
use crate::text::escape;

/// List the versions of a skill that scans have seen; with no name, the last week of all skills
#[derive(clap::Args)]
#[command(after_help = examples!["history", "history weather"])]
pub struct List {
    /// A skill's name, its folder's name or its path
    name: Option<String>,
    #[command(flatten)]
    place: Where,
}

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

/// Put an earlier version of a skill back, or bring back a removed skill; what it replaces is kept
#[derive(clap::Args)]
#[command(after_help = examples![
    "restore weather   # Undo its last change",
    "restore weather 3fa1c2d9",
])]
pub struct Restore {
    #[command(flatten)]
    skill: Which,
    /// A version, as `history` shows it [default: the one before the last change]
    version: Option<String>,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
struct Which {
    /// A skill's name, its folder's name or its path
    name: String,
    #[command(flatten)]
    place: Where,
}

impl Which {
    fn timeline(self, context: &Context) -> Result<Timeline<'_>> {
        Timeline::find(&context.job(self.place)?, &self.name)
    }
}

fn note_ambiguity(context: &Context, timeline: &Timeline) {
    if let Some(ambiguity) = &timeline.ambiguity {
        context.note(&context.say(ambiguity));
    }
}

fn not_kept(context: &Context, left_out: &[LeftOut]) -> Option<String> {
    let list = LeftOut::list(left_out, 20);
    (!left_out.is_empty()).then(|| {
        context
            .say(&text!("History has no copy of {list}.", "历史记录中没有 {list} 的副本。"; list))
    })
}

impl List {
    pub fn run(self, context: &Context) -> Result<Status> {
        #[derive(Serialize)]
        struct View<'a> {
            name: &'a str,
            dir: String,
            removed: bool,
            versions: Vec<Row<'a>>,
        }
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Row<'a> {
            version: &'a str,
            seen: jiff::Timestamp,
            current: bool,
            changes: Vec<String>,
            damaged: bool,
            left_out: Vec<LeftOut>,
        }
        let Some(name) = self.name else {
            return super::week::run(context, self.place);
        };
        let timeline = Timeline::find(&context.job(self.place)?, &name)?;
        note_ambiguity(context, &timeline);
        if let Some(rename) = timeline.rename() {
            let name = escape::line(&rename.old_name);
            let dir = escape::line(&context.host.shorten(&rename.old_dir));
            context.note(&context.say(&text!(
                "At the last scan this was `{name}`, in {dir}.",
                "上次扫描时，它是位于 {dir} 的 `{name}`。"
            )));
        }
        let rows = timeline.describe()?.into_iter().map(|described| Row {
            version: described.version.short_hash(),
            damaged: described.is_damaged,
            left_out: described.left_out,
            seen: described.version.seen,
            current: described.is_on_disk,
            changes: described
                .changes
                .iter()
                .map(|part| context.say(part))
                .collect(),
        });
        let view = View {
            name: &timeline.name,
            dir: json::path(&timeline.dir),
            removed: timeline.current.is_none(),
            versions: rows.collect(),
        };
        context.emit(&view, || {
            let language = context.language();
            let zone = context.host.now().time_zone().clone();
            let cells = |row: &Row| {
                let seen = zone
                    .to_datetime(row.seen)
                    .strftime("%Y-%m-%d %H:%M")
                    .to_string();
                vec![
                    row.version.to_owned(),
                    seen,
                    if row.current {
                        language.pick("yes", "是")
                    } else {
                        ""
                    }
                    .to_owned(),
                    if row.damaged {
                        language
                            .pick("damaged: cannot be restored", "已损坏，无法恢复")
                            .to_owned()
                    } else {
                        language.list(&row.changes)
                    },
                ]
            };
            let heading = table::heading(
                language.pick("VERSION|SEEN|ON DISK|CHANGES", "版本|发现时间|当前|改动"),
            );
            let state = if view.removed {
                language.pick(" (removed)", "（已移除）")
            } else {
                ""
            };
            let mut lines = vec![
                format!("{}{state}", context.host.shorten(&timeline.dir)),
                context.table([heading].into_iter().chain(view.versions.iter().map(cells))),
            ];
            lines.extend(
                view.versions
                    .first()
                    .and_then(|row| not_kept(context, &row.left_out)),
            );
            lines.join("\n")
        })?;
        Ok(Status::Done)
    }
}

#[derive(Serialize)]
struct Difference<'a> {
    name: &'a str,
    dir: String,
    /// The version that is compared from, or restored.
    version: Option<&'a str>,
    diff: String,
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

impl Restore {
    pub fn run(self, context: &Context) -> Result<Status> {
        #[derive(Serialize)]
        struct View<'a> {
            #[serde(flatten)]
            difference: Difference<'a>,
            missing: Vec<LeftOut>,
        }
        let timeline = self.skill.timeline(context)?;
        let Restored {
            difference,
            missing,
        } = timeline.restore(&context.host, self.version.as_deref(), self.dry_run)?;
        let name = &timeline.name;
        let short = difference.version.short_hash();
        let dir = context.host.shorten(&timeline.dir);
        let view = View {
            difference: Difference {
                name,
                dir: json::path(&timeline.dir),
                version: Some(short),
                diff: difference.diff,
            },
            missing,
        };
        context.emit_change(self.dry_run, &view, || {
            match (self.dry_run, &timeline.current) {
                (true, _) => view.difference.diff.clone(),
                (false, Some(_)) => context.prose(&text!(
                    "Restored {name} to {short} in {dir}. What it replaced is in its history.",
                    "已把 {dir} 中的 {name} 恢复为 {short}，被替换的内容已存入历史记录。"
                )),
                (false, None) => context.prose(&text!(
                    "Brought {name} back in {dir}. History keeps no .env or key files.",
                    "已在 {dir} 找回 {name}。历史记录不含 .env 和密钥文件。"
                )),
            }
        })?;
        if let Some(note) = not_kept(context, &view.missing) {
            context.note(&note);
        }
        Ok(Status::Done)
    }
}
