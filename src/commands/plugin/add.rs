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

/// An entry for the same file keeps its settings and limits, and gets the new hash.
fn pin(host: &Host, file: &Path, document: &mut DocumentMut, before: &Settings) -> Result<Plugin> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let known = before
        .plugins
        .iter()
        .position(|entry| real(&before.origin.resolve(host, &entry.path)) == real(file));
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
    if let Some(entry) = known.and_then(|at| edit::entry(document, "plugin", at)) {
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
    edit::append(
        document,
        "plugin",
        Table::from_iter([("path", path), ("sha256", &plugin.sha256)]),
    );
    Ok(plugin)
}
