//! `rules show`

use crate::base::error::Status;
use crate::base::{Result, Text};
use crate::cli::Context;
use crate::commands::show_settings::{self, Row, Shown};

/// Sources line up after settings that are no longer than this.
const SETTING_WIDTH: usize = 48;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only what is under this key, in full, such as `scan.ignore` or `rule.leaked-key`
    key: Option<String>,
    /// Include the built-in entries and word lists
    #[arg(long)]
    all: bool,
}

impl Arguments {
    pub fn run(&self, context: &Context) -> Result<Status> {
        let settings = context.settings()?;
        let shown = show_settings::run(&context.host, settings, self.key.as_deref(), self.all)?;
        context.emit(&shown, || describe(context, &shown))?;
        Ok(Status::Done)
    }
}

fn describe(context: &Context, shown: &Shown) -> String {
    let mut lines = vec![context.say(&text!(
        "Layers, the weakest first:\n  built-in",
        "各层设置（后者覆盖前者）：\n  内置"
    ))];
    for file in &shown.files {
        lines.push(format!("  {}", context.host.shorten(file.as_ref())));
    }
    let (defaults, written): (Vec<&Row>, Vec<&Row>) = shown
        .settings
        .iter()
        .partition(|row| row.sources.is_empty());
    for rows in [written, defaults].iter().filter(|rows| !rows.is_empty()) {
        lines.push(String::new());
        lines.extend(rows.iter().map(|row| line(context, row)));
    }
    if !shown.omitted_entries.is_empty() {
        let counts = shown.omitted_entries.iter();
        let counts: Vec<String> = counts
            .map(|(list, count)| format!("{list} ({count})"))
            .collect();
        let counts = Text::list(&counts, usize::MAX);
        lines.push(String::new());
        lines.push(context.prose(&text!(
            "Built-in entries that no file changes are left out: {counts}. To see them and the word lists, name a key or add --all.",
            "未被任何文件改动的内置条目已省略：{counts}。如需查看它们和词表，请指定键名或加上 --all。";
            counts
        )));
    }
    lines.join("\n")
}

fn line(context: &Context, row: &Row) -> String {
    let language = context.language();
    let omitted = row.omitted;
    let mut sources = Vec::new();
    if omitted > 0 {
        sources.push(context.say(&text!(
            "{omitted} built-in, not shown",
            "另有 {omitted} 项内置，未显示"
        )));
    } else if row.has_built_in {
        sources.push(language.pick("built-in", "内置").to_owned());
    }
    for source in &row.sources {
        let file = context.host.shorten(source.file.as_ref());
        sources.push(match source.line {
            Some(line) => format!("{file}:{line}"),
            None => file,
        });
    }
    let value = match row.value.as_array() {
        Some(items) if omitted > 0 => {
            let own: String = items.iter().map(|item| format!(", {item}")).collect();
            format!("[…{own}]")
        }
        _ => row.value.to_string(),
    };
    let setting = format!("{} = {value}", row.key);
    format!("{setting:SETTING_WIDTH$}  # {}", sources.join(" + "))
}
