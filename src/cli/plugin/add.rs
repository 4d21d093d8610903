//! `plugin add`

use std::path::PathBuf;

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;
use crate::rules::plugin::Plugin;

/// Compile a plugin, and pin its path and SHA-256 in rules.toml
///
/// Run it again after a rebuild, to pin the new file.
#[derive(clap::Args)]
#[command(after_help = examples!["plugin add house_style.wasm", "plugin add house_style.wasm --rules team.toml"])]
pub struct Arguments {
    /// The plugin's .wasm file, which stays where it is
    file: PathBuf,
    /// Say what would be pinned, and leave rules.toml as it is
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View<'a> {
    name: &'a str,
    version: &'a str,
    path: String,
    sha256: &'a str,
    rules: Vec<&'a str>,
    rules_file: String,
    changed: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let host = &context.host;
        let file = context.host.absolute(&self.file);
        let (edit, plugin) = crate::commands::plugin::add::run(
            host,
            context.global.rules.as_deref(),
            &file,
            self.dry_run,
        )?;
        let Plugin {
            manifest, sha256, ..
        } = &plugin;
        let name = &manifest.name;
        let version = &manifest.version;
        let rules = manifest.rules.iter().map(|rule| rule.id.as_str()).collect();
        let path = json::path(&file);
        let rules_file = json::path(&edit.path);
        context.emit_change(
            self.dry_run,
            &View {
                name,
                version,
                path,
                sha256,
                rules,
                rules_file,
                changed: edit.changed,
            },
            || {
                let place = host.shorten(&edit.path);
                let summary = &manifest.summary;
                let head = match (edit.changed, self.dry_run) {
                    (false, _) => {
                        text!(
                            "{name} {version} is already pinned in {place}",
                            "{name} {version} 已固定在 {place} 中"
                        )
                    }
                    (true, true) => {
                        text!(
                            "Would pin {name} {version} in {place}",
                            "将把 {name} {version} 固定到 {place}"
                        )
                    }
                    (true, false) => {
                        text!(
                            "Pinned {name} {version} in {place}",
                            "已把 {name} {version} 固定到 {place}"
                        )
                    }
                };
                let rules = manifest
                    .rules
                    .iter()
                    .map(|rule| format!("\n  {}  {}", rule.id, context.say(&rule.summary)));
                format!(
                    "{}\n{}{}",
                    context.say(&head),
                    context.say(summary),
                    rules.collect::<String>()
                )
            },
        )?;
        Ok(Status::Done)
    }
}
