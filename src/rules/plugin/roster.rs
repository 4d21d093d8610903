//! Loads the plugins that the settings name, and keeps account of those that are not there to run.

use std::path::Path;

use wasmtime::Engine;

use super::loaded::{LoadError, Plugin};
use crate::base::{Error, Host, Result, files, hash, http, limits};
use crate::settings::plugins::PluginEntry;
use crate::settings::{Origin, Settings};

/// Plugins that are turned off or did not load. Their names are unknown, since a name comes from running the plugin.
#[derive(Default)]
pub struct Absent {
    pub failures: Vec<Error>,
    off: Vec<PluginEntry>,
}

impl Absent {
    /// Whether an id that no rule answers to could be one of theirs.
    pub fn may_own(&self, id: &str) -> bool {
        let plugin = id.split('/').next().unwrap_or(id);
        !self.failures.is_empty() || self.off.iter().any(|entry| entry.is_likely_named(plugin))
    }
}

/// `taken` says whether another kind of rule has an id. With no plugin to load, no engine is made.
pub fn load_all(
    host: &Host,
    settings: &Settings,
    taken: impl Fn(&str) -> bool,
) -> Result<(Vec<Plugin>, Absent)> {
    let mut plugins = Vec::<Plugin>::new();
    let mut absent = Absent::default();
    let mut engine = None;
    for entry in &settings.plugins {
        if !entry.is_enabled() {
            absent.off.push(entry.clone());
            continue;
        }
        let plugin = match load_in(&mut engine, host, &settings.origin, entry) {
            Ok(plugin) => plugin,
            Err(LoadError::Broken(error)) => {
                absent.failures.push(error);
                continue;
            }
            Err(LoadError::Rejects(reason)) => {
                let problem = text!("{reason} Correct `settings` in this [[plugin]].", "{reason}请修正这个 [[plugin]] 的 `settings`。"; reason);
                return Err(settings.origin.error(entry.written(), problem));
            }
        };
        let name = &plugin.manifest.name;
        if let Some(other) = plugins.iter().find(|other| other.manifest.name == *name) {
            let other = other.path.display();
            let problem = text!(
                "two plugins are named `{name}`: this one and {other}. Remove one [[plugin]].",
                "有两个插件都叫 `{name}`：这一个和 {other}。请删去其中一个 [[plugin]]。"
            );
            return Err(settings.origin.error(entry.written(), problem));
        }
        if taken(name) {
            let problem = text!(
                "this plugin is named `{name}`, as a rule already is. Rename one of them.",
                "这个插件名为 `{name}`，与已有规则同名。请给其中一个改名。"
            );
            return Err(settings.origin.error(entry.written(), problem));
        }
        plugins.push(plugin);
    }
    Ok((plugins, absent))
}

/// Loads the plugin of one entry, whether that is on or off. It never downloads.
pub fn load_entry(
    host: &Host,
    origin: &Origin,
    entry: &PluginEntry,
) -> std::result::Result<Plugin, LoadError> {
    load_in(&mut None, host, origin, entry)
}

fn load_in(
    engine: &mut Option<Engine>,
    host: &Host,
    origin: &Origin,
    entry: &PluginEntry,
) -> std::result::Result<Plugin, LoadError> {
    let file = entry.file(host, origin).map_err(LoadError::Broken)?;
    Plugin::load_in(engine, host, &file, entry).map_err(|error| match &entry.url {
        Some(url) if !is_intact(&file, entry) => LoadError::Broken(not_fetched(url)),
        _ => error,
    })
}

/// Whether `file` is there and has the hash that `entry` pins.
pub fn is_intact(file: &Path, entry: &PluginEntry) -> bool {
    let pin = entry.sha256.as_deref().unwrap_or_default();
    files::read(file, limits::PLUGIN_BYTES)
        .is_ok_and(|bytes| hash::sha256(&bytes).eq_ignore_ascii_case(pin))
}

fn not_fetched(url: &str) -> Error {
    let url = http::shown(url);
    Error::incomplete(text!(
        "a plugin is not on this machine, or its copy is damaged. Run `skill-guardian plugin fetch` to get {url}",
        "本机没有某个插件，或其副本已损坏。请运行 `skill-guardian plugin fetch` 获取 {url}"
    ))
}
