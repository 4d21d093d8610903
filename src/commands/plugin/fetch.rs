//! Downloads the plugins that the settings pin and this machine lacks.

use std::path::PathBuf;

use super::download::Download;
use super::pinned::Pinned;
use crate::base::{Error, Host, Result};
use crate::rules::Pipeline;
use crate::rules::plugin::is_intact;
use crate::settings::Settings;

#[derive(Default)]
pub struct Fetched {
    pub plugins: Vec<Wanted>,
    pub failures: Vec<Error>,
}

pub struct Wanted {
    pub url: String,
    pub file: PathBuf,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Present,
    Fetched,
    /// In a dry run.
    Missing,
    Failed,
}

pub fn run(host: &Host, settings: &Settings, dry_run: bool) -> Result<Fetched> {
    let mut result = Fetched::default();
    for pinned in Pinned::all(host, settings)? {
        if pinned.entry.url.is_none() || !pinned.entry.is_enabled() {
            continue;
        }
        let state = if is_intact(&pinned.file, pinned.entry) {
            State::Present
        } else if dry_run {
            State::Missing
        } else {
            match Download::get(host, pinned.entry, &pinned.file) {
                Ok(download) => {
                    download.keep();
                    State::Fetched
                }
                Err(error) => {
                    result.failures.push(error);
                    State::Failed
                }
            }
        };
        result.plugins.push(Wanted {
            url: pinned.source(host),
            file: pinned.file,
            state,
        });
    }
    if !dry_run && result.failures.is_empty() {
        // This compiles them, for which the gate may not have the time.
        result.failures = Pipeline::new(host, settings)
            .map_or_else(|error| vec![error], |pipeline| pipeline.absent.failures);
    }
    Ok(result)
}
