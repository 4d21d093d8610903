//! The `[[plugin]]` entries in force, and which of them the operator's own file holds.

use std::path::{Path, PathBuf};

use crate::base::{Host, Result, http};
use crate::rules::plugin::{LoadError, Plugin, load_entry};
use crate::settings::Settings;
use crate::settings::plugins::PluginEntry;

pub struct Pinned<'a> {
    pub entry: &'a PluginEntry,
    pub file: PathBuf,
    /// Its position in the operator's own file, if that has it.
    pub own: Option<usize>,
    /// The first extended file that has it. The own file may have it too, to change it.
    pub shared: Option<&'a str>,
    settings: &'a Settings,
}

impl<'a> Pinned<'a> {
    pub fn all(host: &Host, settings: &'a Settings) -> Result<Vec<Self>> {
        let origin = &settings.origin;
        let layers = origin.layers().iter().zip(&settings.written);
        let mut extended: Vec<_> = layers
            .map(|(layer, alone)| (layer.name.as_str(), sources(host, alone, layer.dir())))
            .collect();
        let (_, own) = extended.pop().unwrap_or_default();
        let mut all = Vec::new();
        for entry in &settings.plugins {
            let source = source_of(host, entry, origin.dir());
            let shared = extended
                .iter()
                .find(|(_, sources)| sources.contains(&source));
            all.push(Self {
                entry,
                file: entry.file(host, origin)?,
                own: own.iter().position(|own| *own == source),
                shared: shared.map(|(name, _)| *name),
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

    /// The lines that turn a shared entry off.
    pub fn off_switch(&self) -> String {
        let key = if self.entry.url.is_some() {
            "url"
        } else {
            "path"
        };
        let source = toml::Value::from(self.entry.written());
        format!("  [[plugin]]\n  {key} = {source}\n  enabled = false")
    }

    /// Its address or its file, for people to read.
    pub fn source(&self, host: &Host) -> String {
        match &self.entry.url {
            Some(url) => http::shown(url),
            None => host.shorten(&self.file),
        }
    }
}

/// What makes entries in several files one entry.
#[derive(PartialEq)]
enum Source {
    Url(String),
    File(PathBuf),
}

fn source_of(host: &Host, entry: &PluginEntry, dir: Option<&Path>) -> Source {
    match &entry.url {
        Some(url) => Source::Url(url.clone()),
        None => Source::File(host.expand(entry.written(), dir.unwrap_or(&host.cwd))),
    }
}

/// Those of one file of settings, which is in `dir`.
fn sources(host: &Host, alone: &Settings, dir: Option<&Path>) -> Vec<Source> {
    alone
        .plugins
        .iter()
        .map(|entry| source_of(host, entry, dir))
        .collect()
}
