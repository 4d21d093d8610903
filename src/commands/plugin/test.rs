//! Runs a plugin on its fixtures.

use std::path::{Path, PathBuf};

use super::build::Build;
use super::fixture::{self, Case};
use crate::base::{Error, Host, Result, Text};
use crate::rules::plugin::{LoadError, Plugin};
use crate::settings::Settings;
use crate::settings::plugins::PluginEntry;

pub struct Tested {
    pub name: String,
    pub file: PathBuf,
    pub cases: Vec<Case>,
    pub stale: Option<Stale>,
}

/// The build is older than its project.
pub struct Stale {
    pub source: PathBuf,
    /// What builds it again.
    pub command: String,
}

/// `plugin` is a built project or a `.wasm` file, and `plugin_settings` is TOML.
pub fn run(
    host: &Host,
    settings: &Settings,
    plugin: &Path,
    fixtures: Option<&Path>,
    plugin_settings: &str,
) -> Result<Tested> {
    let named = host.absolute(plugin);
    let build = named
        .is_dir()
        .then(|| Build::of(host, &named))
        .transpose()?;
    let (file, project) = match &build {
        Some(build) => (build.file.clone(), &named),
        None => (named.clone(), &host.cwd),
    };
    let fixtures = fixtures.map_or_else(|| project.join("fixtures"), |dir| host.absolute(dir));
    let common: toml::Table = plugin_settings.parse().map_err(|error: toml::de::Error| {
        let cause = error.message();
        Error::usage(text!(
            "--settings is not TOML: {cause}. Write it like 'limit = 3'.",
            "--settings 不是 TOML：{cause}。请写成 'limit = 3' 这样的形式。"
        ))
    })?;
    // A plugin may insist on settings that each case brings, so a refusal counts only for a case that brings none.
    let fix = text!("Give others with --settings.", "请用 --settings 另行指定。");
    let usual = load(host, &file, common.clone(), &fix)?;
    let mut name = String::new();
    let mut cases = Vec::new();
    for dir in fixture::folders(&fixtures)? {
        let configured;
        let plugin = match fixture::settings(&dir)? {
            Some(own) => {
                let mut all = common.clone();
                all.extend(own);
                let path = dir.join(fixture::SETTINGS);
                let path = path.display();
                configured = load(
                    host,
                    &file,
                    all,
                    &text!("Correct {path}.", "请修正 {path}。"),
                )?;
                &configured
            }
            None => &usual,
        };
        let plugin = plugin.as_ref().map_err(Clone::clone)?;
        name.clone_from(&plugin.manifest.name);
        cases.push(Case::run(host, settings, plugin, &dir)?);
    }
    let stale = build.and_then(|build| {
        Some(Stale {
            source: build.newer_source()?.clone(),
            command: build.command,
        })
    });
    Ok(Tested {
        name,
        file,
        cases,
        stale,
    })
}

/// The outer error is a broken plugin, and the inner one its refusal of these settings.
fn load(host: &Host, file: &Path, settings: toml::Table, fix: &Text) -> Result<Result<Plugin>> {
    let entry = PluginEntry {
        settings,
        ..PluginEntry::default()
    };
    match Plugin::load(host, file, &entry) {
        Ok(plugin) => Ok(Ok(plugin)),
        Err(LoadError::Rejects(reason)) => Ok(Err(Error::usage(
            text!("{reason} {fix}", "{reason}{fix}"; reason, fix),
        ))),
        Err(LoadError::Broken(error)) => Err(error),
    }
}
