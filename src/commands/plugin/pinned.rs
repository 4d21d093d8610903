//! The `[[plugin]]` entries in force, and which of them the operator's own file holds.

use std::path::PathBuf;

use crate::base::{Host, Result, http};
use crate::rules::plugin::{LoadError, Plugin, load_entry};
use crate::settings::Settings;
use crate::settings::plugins::PluginEntry;

pub struct Pinned<'a> {
    pub entry: &'a PluginEntry,
    pub file: PathBuf,
    /// Its position in the operator's own file; `None` if it comes from a shared one.
    pub own: Option<usize>,
    settings: &'a Settings,
}

impl<'a> Pinned<'a> {
    pub fn all(host: &Host, settings: &'a Settings) -> Result<Vec<Self>> {
        let origin = &settings.origin;
        let own = settings.written.last().into_iter();
        let own_files: Vec<PathBuf> = own
            .flat_map(|file| &file.plugins)
            .map(|entry| entry.file(host, origin))
            .collect::<Result<_>>()?;
        let mut all = Vec::new();
        for entry in &settings.plugins {
            let file = entry.file(host, origin)?;
            all.push(Self {
                entry,
                own: own_files.iter().position(|own| *own == file),
                file,
                settings,
            });
        }
        Ok(all)
    }

    pub fn load(&self, host: &Host) -> std::result::Result<Plugin, LoadError> {
        load_entry(host, &self.settings.origin, self.entry)
    }

    /// The name that the plugin gives itself, if it loads with its own settings or with none.
    pub fn name(&self, host: &Host) -> Option<String> {
        let plugin = self.load(host).or_else(|_| {
            let bare = PluginEntry {
                settings: toml::Table::new(),
                ..self.entry.clone()
            };
            Plugin::load(host, &self.file, &bare)
        });
        Some(plugin.ok()?.manifest.name)
    }

    /// Its address or its file, for people to read.
    pub fn source(&self, host: &Host) -> String {
        match &self.entry.url {
            Some(url) => http::shown(url),
            None => host.shorten(&self.file),
        }
    }
}
