//! `history`

use serde::Serialize;

use super::{not_kept, note_ambiguity, week};
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::{Context, Where, table};
use crate::commands::history::Timeline;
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

impl List {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Some(name) = self.name else {
            return week::run(context, self.place);
        };
        let timeline = Timeline::find(&context.job(self.place)?, &name)?;
        note_ambiguity(context, &timeline);
        note_rename(context, &timeline);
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
        context.emit(&view, || describe(context, &timeline, &view))?;
        Ok(Status::Done)
    }
}

fn note_rename(context: &Context, timeline: &Timeline) {
    if let Some(rename) = timeline.rename() {
        let name = escape::line(&rename.old_name);
        let dir = escape::line(&context.host.shorten(&rename.old_dir));
        context.note(&context.say(&text!(
            "At the last scan this was `{name}`, in {dir}.",
            "上次扫描时，它是位于 {dir} 的 `{name}`。"
        )));
    }
}

fn describe(context: &Context, timeline: &Timeline, view: &View) -> String {
    let language = context.language();
    let mut title = context.host.shorten(&timeline.dir);
    if view.removed {
        title += language.pick(" (removed)", "（已移除）");
    }
    let titles = language.pick("VERSION|SEEN|ON DISK|CHANGES", "版本|发现时间|当前|改动");
    let mut rows = vec![table::heading(titles)];
    rows.extend(view.versions.iter().map(|row| cells(context, row)));
    let mut lines = vec![title, context.table(rows)];
    if let Some(newest) = view.versions.first() {
        lines.extend(not_kept(context, &newest.left_out));
    }
    lines.join("\n")
}

fn cells(context: &Context, row: &Row) -> Vec<String> {
    let language = context.language();
    let seen = context.local_time(row.seen).strftime("%Y-%m-%d %H:%M");
    let on_disk = if row.current {
        language.pick("yes", "是")
    } else {
        ""
    };
    let changes = if row.damaged {
        context.say(&text!("damaged: cannot be restored", "已损坏，无法恢复"))
    } else {
        language.list(&row.changes)
    };
    vec![
        row.version.to_owned(),
        seen.to_string(),
        on_disk.to_owned(),
        changes,
    ]
}
