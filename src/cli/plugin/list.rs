//! `plugin list`

use serde::Serialize;

use super::profile::ProfileView;
use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::cli::Context;
use crate::commands::plugin::list::{self, Row, State};

/// List the plugins in your settings, with their versions and sources
#[derive(clap::Args)]
#[command(after_help = examples!["plugin list", "plugin list --format json"])]
pub struct Arguments {}

#[derive(Serialize)]
struct View<'a> {
    plugins: Vec<RowView<'a>>,
}

#[derive(Serialize)]
struct RowView<'a> {
    name: &'a str,
    state: State,
    path: String,
    url: Option<&'a str>,
    sha256: Option<&'a str>,
    shared: bool,
    #[serde(flatten)]
    profile: Option<ProfileView<'a>>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let listed = list::run(&context.host, context.settings()?)?;
        let plugins = listed.plugins.iter().map(|row| RowView {
            name: &row.name,
            state: row.state,
            path: json::path(&row.file),
            url: row.url.as_deref(),
            sha256: row.pin.as_deref(),
            shared: row.is_shared,
            profile: row.profile.as_ref().map(ProfileView::new),
        });
        context.emit(
            &View {
                plugins: plugins.collect(),
            },
            || table(context, &listed.plugins),
        )?;
        Ok(context.complain(listed.failures))
    }
}

fn table(context: &Context, rows: &[Row]) -> String {
    if rows.is_empty() {
        return context.prose(&text!(
            "There are no plugins. `skill-guardian plugin add` adds one.",
            "没有插件。可用 `skill-guardian plugin add` 添加。"
        ));
    }
    let heading = [
        text!("NAME", "名称"),
        text!("VERSION", "版本"),
        text!("STATE", "状态"),
        text!("CAN BLOCK", "可阻止安装"),
        text!("SOURCE", "来源"),
    ];
    let lines = std::iter::once(heading).chain(rows.iter().map(|row| cells(context, row)));
    context.table(lines.map(|line| line.iter().map(|cell| context.say(cell)).collect()))
}

fn cells(context: &Context, row: &Row) -> [Text; 5] {
    let version = row.profile.as_ref().map_or("-", |profile| &profile.version);
    let state = match row.state {
        State::On => text!("on", "开启"),
        State::Off => text!("off", "关闭"),
        State::Missing => text!("missing", "缺失"),
        State::Broken => text!("broken", "无法加载"),
    };
    let can_block = match &row.profile {
        Some(profile) if profile.blocking.is_empty() => text!("no", "否"),
        Some(_) => text!("yes", "是"),
        None => Text::same("-"),
    };
    let source = row
        .url
        .clone()
        .unwrap_or_else(|| context.host.shorten(&row.file));
    let source = if row.is_shared {
        text!("{source} (shared)", "{source}（共享）")
    } else {
        Text::same(source)
    };
    [
        Text::same(&row.name),
        Text::same(version),
        state,
        can_block,
        source,
    ]
}
