//! `plugin fetch`

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, Text, json};
use crate::cli::Context;
use crate::commands::plugin::fetch::{self, State, Wanted};

/// Download the plugins that your settings pin by URL and this machine lacks
#[derive(clap::Args)]
#[command(after_help = examples!["plugin fetch", "plugin fetch --rules company.toml"])]
pub struct Arguments {
    /// Say what is missing, and download nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct View<'a> {
    plugins: Vec<WantedView<'a>>,
}

#[derive(Serialize)]
struct WantedView<'a> {
    url: &'a str,
    path: String,
    state: State,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let fetched = fetch::run(&context.host, context.settings()?, self.dry_run)?;
        let plugins = fetched.plugins.iter().map(|wanted| WantedView {
            url: &wanted.url,
            path: json::path(&wanted.file),
            state: wanted.state,
        });
        context.emit_change(
            self.dry_run,
            &View {
                plugins: plugins.collect(),
            },
            || {
                if fetched.plugins.is_empty() {
                    return context.prose(&text!(
                        "No plugin that is on has a URL, so there is nothing to fetch.",
                        "已开启的插件都没有 URL，无需下载。"
                    ));
                }
                let lines = fetched.plugins.iter().map(describe);
                lines.map(|line| context.prose(&line) + "\n").collect()
            },
        )?;
        Ok(context.complain(fetched.failures))
    }
}

fn describe(wanted: &Wanted) -> Text {
    let url = &wanted.url;
    match wanted.state {
        State::Present => text!("Already here: {url}", "本机已有：{url}"),
        State::Fetched => text!("Fetched {url}", "已下载 {url}"),
        State::Missing => text!("Would fetch {url}", "将下载 {url}"),
        State::Failed => text!("Not fetched: {url}", "未能下载：{url}"),
    }
}
