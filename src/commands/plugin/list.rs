//! The plugins that the settings name, and the state of each.

use std::path::PathBuf;

use super::pinned::Pinned;
use super::profile::Profile;
use crate::base::{Error, Host, Result};
use crate::rules::Pipeline;
use crate::settings::Settings;

pub struct Listed {
    pub plugins: Vec<Row>,
    pub failures: Vec<Error>,
}

pub struct Row {
    /// Its own, or its file's if it was not loaded.
    pub name: String,
    pub state: State,
    pub file: PathBuf,
    /// Without its login and query.
    pub url: Option<String>,
    pub pin: Option<String>,
    /// It comes from a file that the operator's extends.
    pub is_shared: bool,
    pub profile: Option<Profile>,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    On,
    Off,
    Missing,
    Broken,
}

pub fn run(host: &Host, settings: &Settings) -> Result<Listed> {
    let pipeline = Pipeline::new(host, settings)?;
    let mut plugins = Vec::new();
    for pinned in Pinned::all(host, settings)? {
        let entry = pinned.entry;
        // The pipeline has the reason why one does not load.
        let plugin = entry.is_enabled().then(|| pinned.load(host).ok()).flatten();
        let profile = plugin.map(|plugin| Profile::new(plugin, settings, &pipeline));
        let state = match &profile {
            Some(profile) if profile.is_on => State::On,
            Some(_) => State::Off,
            None if !entry.is_enabled() => State::Off,
            None if pinned.file.exists() => State::Broken,
            None => State::Missing,
        };
        plugins.push(Row {
            name: profile
                .as_ref()
                .map_or_else(|| entry.file_stem(), |profile| profile.name.clone()),
            state,
            url: entry.url.is_some().then(|| pinned.source(host)),
            pin: entry.sha256.clone(),
            is_shared: pinned.shared.is_some(),
            file: pinned.file,
            profile,
        });
    }
    Ok(Listed {
        plugins,
        failures: pipeline.absent.failures,
    })
}
