//! Takes a plugin out of the operator's own settings.

use std::path::{Path, PathBuf};

use super::pinned::Pinned;
use crate::base::error::suggestion;
use crate::base::{Error, Host, Result};
use crate::rules::Pipeline;
use crate::settings::Settings;
use crate::settings::edit::{self, Edit};
use crate::text::escape;

pub struct Removed {
    pub name: String,
    pub file: PathBuf,
    pub rules_file: PathBuf,
}

/// `wanted` is a plugin's name, file or address.
pub fn run(host: &Host, rules: Option<&Path>, wanted: &str, dry_run: bool) -> Result<Removed> {
    let (edit, (name, file)) = Edit::prepare(host, rules, |document, before| {
        let (name, pinned) = find(host, before, wanted)?;
        let Some(at) = pinned.own.filter(|_| pinned.shared.is_none()) else {
            return Err(shared(&name, &pinned));
        };
        edit::remove(document, "plugin", at);
        Ok((name, pinned.file))
    })?;
    if Pipeline::new(host, &edit.settings).is_err() {
        refuse_if_in_use(host, rules, &name, &file)?;
    }
    if !dry_run {
        edit.save()?;
    }
    Ok(Removed {
        name,
        file,
        rules_file: edit.path,
    })
}

fn find<'a>(host: &Host, settings: &'a Settings, wanted: &str) -> Result<(String, Pinned<'a>)> {
    let mut names = Vec::new();
    let mut found = Vec::new();
    for pinned in Pinned::all(host, settings)? {
        let entry = pinned.entry;
        let name = pinned.name(host);
        let is_named = name
            .as_ref()
            .map_or_else(|| entry.is_likely_named(wanted), |name| name == wanted);
        let name = name.unwrap_or_else(|| entry.file_stem());
        names.push(name.clone());
        if is_named
            || (!entry.is_enabled() && entry.file_stem() == wanted)
            || entry.written() == wanted
            || pinned.source(host) == wanted
            || pinned.file == host.absolute(wanted)
        {
            found.push((name, pinned));
        }
    }
    if found.iter().any(|(_, pinned)| pinned.shared.is_none()) {
        found.retain(|(_, pinned)| pinned.shared.is_none());
    }
    let shown = escape::line(wanted);
    if found
        .iter()
        .any(|(_, pinned)| pinned.file != found[0].1.file)
    {
        let sources: Vec<String> = found
            .iter()
            .map(|(_, pinned)| pinned.source(host))
            .collect();
        let sources = sources.join(", ");
        return Err(Error::usage(text!(
            "`{shown}` could mean several plugins: {sources}. Name one of these.",
            "`{shown}` 可能指多个插件：{sources}。请指定其中一个。"
        )));
    }
    found.pop().ok_or_else(|| {
        let hint = suggestion(wanted, names.iter().map(String::as_str));
        Error::usage(text!(
            "there is no plugin `{shown}`.{hint} `skill-guardian plugin list` shows them all.",
            "没有插件 `{shown}`。{hint}`skill-guardian plugin list` 会列出所有插件。";
            hint
        ))
    })
}

fn shared(name: &str, pinned: &Pinned) -> Error {
    let file = pinned.shared.unwrap_or_default();
    let off = pinned.off_switch();
    Error::usage(text!(
        "`{name}` comes from {file}, which your settings extend and which is left as it is. To turn it off for yourself, have this in your rules.toml:\n{off}",
        "`{name}` 来自你的设置所继承的 {file}，该文件不会被改动。如要在本机关闭它，请在你的 rules.toml 中写入：\n{off}"
    ))
}

/// Settings that name a plugin that has gone would stop every command. Ones that fail already may be mended by this.
fn refuse_if_in_use(host: &Host, rules: Option<&Path>, name: &str, file: &Path) -> Result<()> {
    // The file as it stands, so that the error has the line that the operator will see.
    let mut settings = Settings::load(host, rules)?;
    if Pipeline::new(host, &settings).is_err() {
        return Ok(());
    }
    let origin = &settings.origin;
    settings
        .plugins
        .retain(|entry| !entry.file(host, origin).is_ok_and(|other| other == file));
    Pipeline::new(host, &settings).map(drop).map_err(|error| {
        let cause = error.message;
        Error::usage(text!(
            "`{name}` was not removed, because your settings still name it. Delete that first. Without the plugin:\n{cause}",
            "未移除 `{name}`，因为设置中仍有地方用到它。请先删去该处。没有这个插件时：\n{cause}";
            cause
        ))
    })
}
