//! `history` with no name

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::{Context, Where, table};
use crate::commands::history::week::{self, Kind};

/// Past this many, the skills that one scan first saw share a line.
const MOST_NEW: usize = 10;

#[derive(Serialize)]
struct View<'a> {
    since: jiff::Timestamp,
    events: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    dir: String,
    version: &'a str,
    seen: jiff::Timestamp,
    event: Kind,
    changes: Vec<String>,
    removed: bool,
}

pub fn run(context: &Context, place: Where) -> Result<Status> {
    let week = week::run(&context.job(place)?)?;
    let rows = week.events.iter().map(|event| Row {
        name: &event.version.name,
        dir: json::path(&event.version.dir),
        version: event.version.short_hash(),
        seen: event.version.seen,
        event: event.kind,
        changes: event.changes.iter().map(|part| context.say(part)).collect(),
        removed: event.is_removed,
    });
    let view = View {
        since: week.since,
        events: rows.collect(),
    };
    context.emit(&view, || describe(context, &view.events))?;
    Ok(Status::Done)
}

fn describe(context: &Context, rows: &[Row]) -> String {
    if rows.is_empty() {
        return context.prose(&text!(
            "No scan has kept a new or changed skill in the last 7 days.",
            "最近 7 天的扫描没有记录到新增或变更的 Skill。"
        ));
    }
    let language = context.language();
    let mut lines = vec![table::heading(
        language.pick("SEEN|SKILL|CHANGES", "发现时间|Skill|改动"),
    )];
    for scan in rows.chunk_by(|a, b| a.seen == b.seen) {
        let seen = context
            .local_time(scan[0].seen)
            .strftime("%m-%d %H:%M")
            .to_string();
        let is_plainly_new = |row: &Row| row.event == Kind::New && !row.removed;
        let count = scan.iter().filter(|row| is_plainly_new(row)).count();
        let is_batch = count > MOST_NEW;
        for row in scan.iter().filter(|row| !(is_batch && is_plainly_new(row))) {
            let mut parts: Vec<&str> = row.changes.iter().map(String::as_str).collect();
            if row.event == Kind::New {
                parts.push(language.pick("first seen", "首次发现"));
            }
            if row.removed {
                parts.push(language.pick("since removed", "现已移除"));
            }
            lines.push(vec![
                seen.clone(),
                row.name.to_owned(),
                language.list(parts),
            ]);
        }
        if is_batch {
            lines.push(vec![
                seen,
                context.say(&text!("({count} skills)", "（{count} 个 Skill）")),
                language.pick("first seen", "首次发现").to_owned(),
            ]);
        }
    }
    context.table(lines)
}
