//! Loads the plugins that the settings name, and keeps account of those that are not there to run.

use super::loaded::{LoadError, Plugin};
use crate::base::{Error, Host, Result};
use crate::settings::Settings;

/// Plugins that are turned off or did not load. Their names are unknown, since a name comes from running the plugin.
#[derive(Default)]
pub struct Absent {
    pub failures: Vec<Error>,
    /// The likely names of those that are off: their files'.
    off: Vec<String>,
}

impl Absent {
    /// Whether an id that no rule answers to could be one of theirs.
    pub fn may_own(&self, id: &str) -> bool {
        let plugin = id.split('/').next().unwrap_or(id);
        !self.failures.is_empty() || self.off.iter().any(|name| name == plugin)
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
        let path = settings.origin.resolve(host, &entry.path);
        if !entry.is_enabled() {
            absent.off.push(
                path.file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .replace('_', "-"),
            );
            continue;
        }
        let plugin = match Plugin::load_in(&mut engine, host, &path, entry) {
            Ok(plugin) => plugin,
            Err(LoadError::Broken(error)) => {
                absent.failures.push(error);
                continue;
            }
            Err(LoadError::Rejects(reason)) => {
                let problem = text!("{reason} Correct `settings` in this [[plugin]].", "{reason}请修正这个 [[plugin]] 的 `settings`。"; reason);
                return Err(settings.origin.error(&entry.path, problem));
            }
        };
        let name = &plugin.manifest.name;
        if let Some(other) = plugins.iter().find(|other| other.manifest.name == *name) {
            let other = other.path.display();
            let problem = text!(
                "two plugins are named `{name}`: this one and {other}. Remove one [[plugin]].",
                "有两个插件都叫 `{name}`：这一个和 {other}。请删去其中一个 [[plugin]]。"
            );
            return Err(settings.origin.error(&entry.path, problem));
        }
        if taken(name) {
            let problem = text!(
                "this plugin is named `{name}`, as a rule already is. Rename one of them.",
                "这个插件名为 `{name}`，与已有规则同名。请给其中一个改名。"
            );
            return Err(settings.origin.error(&entry.path, problem));
        }
        plugins.push(plugin);
    }
    Ok((plugins, absent))
}
