//! Pins a plugin in the settings.

use std::path::Path;

use toml_edit::{DocumentMut, Table};

use crate::base::{Error, Host, Result};
use crate::rules::Pipeline;
use crate::rules::plugin::{LoadError, Plugin};
use crate::settings::Settings;
use crate::settings::edit::{
    Edit, {self},
};
use crate::settings::plugins::PluginEntry;

pub fn run(
    host: &Host,
    rules: Option<&Path>,
    file: &Path,
    dry_run: bool,
) -> Result<(Edit, Plugin)> {
    let (edit, plugin) = Edit::prepare(host, rules, |document, before| {
        pin(host, file, document, before)
    })?;
    // Its name may be taken.
    Pipeline::new(host, &edit.settings)?;
    if !dry_run {
        edit.save()?;
    }
    Ok((edit, plugin))
}

/// The entry of another release of the plugin in `file`.
fn other_release(host: &Host, file: &Path, before: &Settings) -> Option<usize> {
    // What keeps either from loading is reported when the result is loaded.
    let name = |path: &Path, entry: &PluginEntry| {
        Some(Plugin::load(host, path, entry).ok()?.manifest.name.clone())
    };
    before.plugins.iter().position(|entry| {
        let old = before.origin.resolve(host, &entry.path);
        if !old.exists() {
            return less_version(&old) == less_version(file);
        }
        let unpinned = PluginEntry {
            sha256: None,
            ..entry.clone()
        };
        let new = name(file, &unpinned).or_else(|| name(file, &PluginEntry::default()));
        new.is_some() && new == name(&old, entry)
    })
}

/// `style` for `style-v1.2.wasm`: all that is known of a plugin whose file has gone.
fn less_version(path: &Path) -> String {
    let name = crate::base::files::file_name(path);
    let is_version = |part: &&str| part.trim_start_matches('v').parse::<u32>().is_ok();
    let parts = name.trim_end_matches(".wasm").split(['-', '_', '.']);
    parts.filter(|part| !is_version(part)).collect()
}

/// An entry for the same plugin keeps its settings and limits, and gets the new path and hash.
fn pin(host: &Host, file: &Path, document: &mut DocumentMut, before: &Settings) -> Result<Plugin> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let same_file = before
        .plugins
        .iter()
        .position(|entry| real(&before.origin.resolve(host, &entry.path)) == real(file));
    let known = same_file.or_else(|| other_release(host, file, before));
    let entry = PluginEntry {
        sha256: None,
        ..known
            .map(|at| before.plugins[at].clone())
            .unwrap_or_default()
    };
    let plugin = Plugin::load(host, file, &entry).map_err(|error| match error {
        LoadError::Broken(error) => error,
        LoadError::Rejects(reason) => Error::usage(text!(
            "{reason} Write its [[plugin]] in rules.toml with `path` and the right `settings`, then run this again to pin it.",
            "{reason}请先在 rules.toml 中写好它的 [[plugin]]（`path` 和正确的 `settings`），再运行本命令来固定。";
            reason
        )),
    })?;
    if let Some(entry) = same_file.and_then(|at| edit::entry(document, "plugin", at)) {
        edit::set(entry, "sha256", &plugin.sha256);
        return Ok(plugin);
    }
    // A relative path lets the folder of settings move as a whole.
    let beside = before
        .origin
        .dir()
        .and_then(|dir| file.strip_prefix(dir).ok())
        .filter(|path| !path.starts_with("~"));
    let Some(path) = beside.unwrap_or(file).to_str() else {
        let file = file.display();
        return Err(Error::usage(text!(
            "the path {file} is not UTF-8, so rules.toml cannot hold it. Rename it.",
            "路径 {file} 不是 UTF-8，无法写入 rules.toml。请改名。"
        )));
    };
    if let Some(entry) = known.and_then(|at| edit::entry(document, "plugin", at)) {
        edit::set(entry, "path", path);
        edit::set(entry, "sha256", &plugin.sha256);
        return Ok(plugin);
    }
    edit::append(
        document,
        "plugin",
        Table::from_iter([("path", path), ("sha256", &plugin.sha256)]),
    );
    Ok(plugin)
}
