//! `plugin add`

use std::path::{Path, PathBuf};

use serde::Serialize;
use toml_edit::{DocumentMut, Table};

use crate::base::error::Status;
use crate::base::{Error, Host, Result, json};
use crate::cli::Context;
use crate::rules::Pipeline;
use crate::rules::plugin::{LoadError, Plugin};
use crate::settings::Settings;
use crate::settings::edit::{
    Edit, {self},
};
use crate::settings::plugins::PluginEntry;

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
        let (host, file) = (&context.host, context.host.absolute(&self.file));
        let (edit, plugin) = Edit::prepare(host, context.global.rules.as_deref(), |document, before| {
            pin(host, &file, document, before)
        })?;
        // Its name may be taken.
        Pipeline::new(host, &edit.settings)?;
        if !self.dry_run {
            edit.save()?;
        }
        let Plugin { manifest, sha256, .. } = &plugin;
        let (name, version) = (&manifest.name, &manifest.version);
        let rules = manifest.rules.iter().map(|rule| rule.id.as_str()).collect();
        let (path, rules_file) = (json::path(&file), json::path(&edit.path));
        context.emit_change(
            self.dry_run,
            &View { name, version, path, sha256, rules, rules_file, changed: edit.changed },
            || {
                let (place, summary) = (host.shorten(&edit.path), &manifest.summary);
                let head = match (edit.changed, self.dry_run) {
                    (false, _) => {
                        text!("{name} {version} is already pinned in {place}", "{name} {version} 已固定在 {place} 中")
                    }
                    (true, true) => {
                        text!("Would pin {name} {version} in {place}", "将把 {name} {version} 固定到 {place}")
                    }
                    (true, false) => {
                        text!("Pinned {name} {version} in {place}", "已把 {name} {version} 固定到 {place}")
                    }
                };
                let rules =
                    manifest.rules.iter().map(|rule| format!("\n  {}  {}", rule.id, context.say(&rule.summary)));
                format!("{}\n{}{}", context.say(&head), context.say(summary), rules.collect::<String>())
            },
        )?;
        Ok(Status::Done)
    }
}

/// An entry for the same file keeps its settings and limits, and gets the new hash.
fn pin(host: &Host, file: &Path, document: &mut DocumentMut, before: &Settings) -> Result<Plugin> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let known = before.plugins.iter().position(|entry| real(&before.origin.resolve(host, &entry.path)) == real(file));
    let entry = PluginEntry { sha256: None, ..known.map(|at| before.plugins[at].clone()).unwrap_or_default() };
    let plugin = Plugin::load(host, file, &entry).map_err(|error| match error {
        LoadError::Broken(error) => error,
        LoadError::Rejects(reason) => Error::usage(text!(
            "{reason} Write its [[plugin]] in rules.toml with `path` and the right `settings`, then run this again to pin it.",
            "{reason}请先在 rules.toml 中写好它的 [[plugin]]（`path` 和正确的 `settings`），再运行本命令来固定。";
            reason
        )),
    })?;
    if let Some(entry) = known.and_then(|at| edit::entry(document, "plugin", at)) {
        edit::set(entry, "sha256", &plugin.sha256);
        return Ok(plugin);
    }
    // A relative path lets the folder of settings move as a whole.
    let beside = before.origin.dir().and_then(|dir| file.strip_prefix(dir).ok()).filter(|path| !path.starts_with("~"));
    let Some(path) = beside.unwrap_or(file).to_str() else {
        let file = file.display();
        return Err(Error::usage(text!(
            "the path {file} is not UTF-8, so rules.toml cannot hold it. Rename it.",
            "路径 {file} 不是 UTF-8，无法写入 rules.toml。请改名。"
        )));
    };
    edit::append(document, "plugin", Table::from_iter([("path", path), ("sha256", &plugin.sha256)]));
    Ok(plugin)
}
