//! `plugin add`

use std::path::PathBuf;

use serde::Serialize;

use super::profile::{self, ProfileView};
use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;
use crate::commands::plugin::add::Addition;

/// Show what a plugin can do, and pin its file or URL and its SHA-256 in rules.toml
///
/// Another version of the same plugin is replaced, and its settings are kept.
#[derive(clap::Args)]
#[command(after_help = examples![
    "plugin add house_style.wasm",
    "plugin add https://example.com/house-style-1.0.0.wasm --sha256 HASH --dry-run",
    "plugin add house_style.wasm --rules team.toml",
])]
pub struct Arguments {
    /// The plugin's .wasm file, which stays where it is, or its URL
    source: PathBuf,
    /// The SHA-256 that the file must have; required for a URL
    #[arg(long, value_name = "HASH")]
    sha256: Option<String>,
    /// Only show what the plugin can do, and leave rules.toml as it is
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View<'a> {
    name: &'a str,
    #[serde(flatten)]
    profile: ProfileView<'a>,
    path: String,
    url: Option<&'a str>,
    sha256: &'a str,
    replaces: Option<&'a str>,
    rules_file: String,
    changed: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let rules = context.global.rules.as_deref();
        let mut addition =
            Addition::prepare(&context.host, rules, &self.source, self.sha256.as_deref())?;
        if !context.wants_json() {
            context.print(&profile::describe(context, &addition.profile))?;
        }
        if !self.dry_run {
            addition.save()?;
        }
        let view = View {
            name: &addition.profile.name,
            profile: ProfileView::new(&addition.profile),
            path: json::path(&addition.file),
            url: addition.url.as_deref(),
            sha256: &addition.profile.sha256,
            replaces: addition.replaces.as_deref(),
            rules_file: json::path(&addition.edit.path),
            changed: addition.edit.changed,
        };
        context.emit_change(self.dry_run, &view, || {
            outcome(context, &addition, self.dry_run)
        })?;
        Ok(Status::Done)
    }
}

fn outcome(context: &Context, addition: &Addition, dry_run: bool) -> String {
    let name = &addition.profile.name;
    let version = &addition.profile.version;
    let place = context.host.shorten(&addition.edit.path);
    let pinned = match (addition.edit.changed, dry_run) {
        (false, _) => text!(
            "{name} {version} is already pinned in {place}",
            "{name} {version} 已固定在 {place} 中"
        ),
        (true, true) => text!(
            "Would pin {name} {version} in {place}",
            "将把 {name} {version} 固定到 {place}"
        ),
        (true, false) => text!(
            "Pinned {name} {version} in {place}",
            "已把 {name} {version} 固定到 {place}"
        ),
    };
    context.prose(&match &addition.replaces {
        Some(old) => text!(
            "{pinned}, in place of {old} and with its settings",
            "{pinned}，取代 {old} 并沿用其设置";
            pinned
        ),
        None => pinned,
    })
}
