//! `plugin remove`

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;
use crate::commands::plugin::remove;

/// Take a plugin and its settings out of your rules.toml
#[derive(clap::Args)]
#[command(after_help = examples!["plugin remove house-style"])]
pub struct Arguments {
    /// The plugin's name, file or URL
    plugin: String,
    /// Say what would be removed, and leave rules.toml as it is
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View<'a> {
    name: &'a str,
    path: String,
    rules_file: String,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let host = &context.host;
        let removed = remove::run(
            host,
            context.global.rules.as_deref(),
            &self.plugin,
            self.dry_run,
        )?;
        let name = &removed.name;
        let view = View {
            name,
            path: json::path(&removed.file),
            rules_file: json::path(&removed.rules_file),
        };
        context.emit_change(self.dry_run, &view, || {
            let place = host.shorten(&removed.rules_file);
            context.prose(&if self.dry_run {
                text!(
                    "Would remove {name} from {place}",
                    "将从 {place} 中移除 {name}"
                )
            } else {
                text!("Removed {name} from {place}", "已从 {place} 中移除 {name}")
            })
        })?;
        Ok(Status::Done)
    }
}
