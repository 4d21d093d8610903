//! Proves a scan needless without reading any skill: the last one ended well, and nothing that it read or wrote has moved.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Scanned;
use super::stages::Scan;
use crate::agents::discovery::Discovery;
use crate::agents::product::Probe;
use crate::base::files::Stamp;
use crate::base::hash::Fingerprint;
use crate::base::write::Lock;
use crate::base::{Language, Result, files, write};
use crate::commands::Job;
use crate::notify::Outbox;
use crate::skills::stray::Stray;
use crate::store::locations::Locations;
use crate::store::registry::Registry;
use crate::store::{history, registry};

#[derive(Serialize, Deserialize)]
pub struct LastScan {
    pub inputs: String,
    pub outputs: String,
    /// For each installed product, what was asked of the machine, such as whether a program is there, and the answers.
    pub probes: Vec<Vec<(Probe, Option<String>)>>,
    /// The paths that skills refer to, and whether each exists.
    pub paths: Vec<(PathBuf, bool)>,
    pub total: usize,
    pub language: Language,
    pub time: String,
    pub last_report: Option<String>,
}

/// A hash of all that the scan will read, strays aside. `None` where stamps cannot be trusted, as for a file that was written just now.
pub fn inputs(scan: &Scan, discovery: &Discovery) -> Option<String> {
    let Job { host, settings, .. } = scan.job;
    let inventory = &discovery.inventory;
    let plugins = settings
        .plugins
        .iter()
        .filter_map(|plugin| plugin.file(host, &settings.origin).ok());
    let other_files = plugins.chain(crate::store::answers::path(host).ok());
    let other_files: Vec<Stamp> = other_files
        .map(|path| Stamp::at(&path).unwrap_or_default())
        .collect();
    let of_skills = inventory.found.iter().flat_map(|found| {
        found
            .files
            .iter()
            .chain(&found.untracked)
            .map(|file| &file.stamp)
            .chain([&found.stamp])
    });
    let is_settled = of_skills
        .chain(&other_files)
        .all(|stamp| stamp.is_settled_by(scan.started));
    if scan.options.dry_run || scan.cache.is_none() || !inventory.blind.is_empty() || !is_settled {
        return None;
    }
    let mut inputs = Fingerprint::of([&scan.templates.fingerprint]);
    let languages =
        [scan.options.language, host.locale()].map(|language| language.map(Language::code));
    inputs.add_value((
        scan.options.with_guides,
        languages,
        &scan.locations.guides,
        other_files,
    ));
    inputs.add_value((&inventory.found, &inventory.roots, &inventory.absent));
    for agent in discovery.agents() {
        inputs.add_value((&agent.id, &agent.roots));
    }
    for installed in &discovery.installs {
        inputs.add(installed.install.fingerprint());
    }
    Some(inputs.finish())
}

pub fn with_strays(inputs: &str, strays: &[Stray]) -> String {
    let mut inputs = Fingerprint::of([inputs]);
    inputs.add_value(strays.iter().map(|stray| &stray.path).collect::<Vec<_>>());
    inputs.finish()
}

/// A hash of the guides folder and the history as this scan leaves them. The registry may be in that folder,
/// and in the middle of being saved.
pub fn outputs(scan: &Scan) -> String {
    outputs_among(scan, |name| !name.starts_with(write::TEMPORARY_PREFIX))
}

fn outputs_among(scan: &Scan, counts: impl Fn(&String) -> bool) -> String {
    let Locations { guides, registry } = &scan.locations;
    let mut paths = Vec::new();
    let translations = scan
        .job
        .settings
        .guides
        .languages
        .iter()
        .map(|language| guides.join(language.code()));
    for dir in translations.chain([guides.clone()]) {
        paths.extend(
            files::names_in(&dir)
                .into_iter()
                .filter(&counts)
                .map(|name| dir.join(name)),
        );
    }
    let stamps: Vec<(Option<Stamp>, PathBuf)> = paths
        .into_par_iter()
        .filter(|path| path != registry)
        .map(|path| (Stamp::at(&path), path))
        .collect();
    let history = history::path(scan.job.host)
        .ok()
        .and_then(|path| Stamp::at(&path));
    let mut outputs = Fingerprint::default();
    outputs.add_value((stamps, history));
    outputs.finish()
}

fn registry_stamp(scan: &Scan) -> String {
    format!("{:?}", Stamp::at(&scan.locations.registry))
}

pub fn last_scan_if_unchanged(
    scan: &Scan,
    discovery: &Discovery,
    inputs: Option<&str>,
) -> Option<LastScan> {
    let inputs = inputs?;
    let (registry, last): (String, LastScan) = scan.cache.as_ref()?.last_scan()?;
    let has_same_answers = || {
        let mut asked = discovery.installs.iter().zip(&last.probes);
        asked.all(|(installed, probes)| {
            probes
                .par_iter()
                .all(|(probe, answer)| installed.install.answer(probe) == *answer)
        })
    };
    let is_unchanged = last.inputs == inputs
        && registry == registry_stamp(scan)
        // What a killed run left there counts as a change, so that it is cleared up.
        && last.outputs == outputs_among(scan, |_| true)
        && last.paths.par_iter().all(|(path, existed)| path.exists() == *existed)
        && has_same_answers();
    is_unchanged.then_some(last)
}

/// All that a scan with no news leaves behind is its time. It still delivers what waits in the outbox.
pub fn finish<'a>(
    scan: &Scan<'a>,
    discovery: &Discovery,
    mut last: LastScan,
    lock: Option<Lock>,
) -> Result<Scanned<'a>> {
    log::info!(
        "cache hit: nothing has changed since the scan of {}, so no skill is read",
        last.time
    );
    let Job { host, settings, .. } = scan.job;
    let outbox = Outbox::open(
        host,
        settings,
        &scan.locations.registry,
        last.last_report.clone(),
    )?;
    let now = registry::time_stamp(host);
    if now != last.time {
        Registry::move_scan_time(&scan.locations.registry, &last.time, &now)?;
        last.time = now;
        last.save(scan);
    }
    Ok(Scanned {
        news: None,
        report: None,
        total: last.total,
        language: last.language,
        errors: discovery
            .installs
            .iter()
            .filter_map(|installed| installed.install.remember(host).err())
            .collect(),
        outbox: lock.map(|lock| (outbox, lock)),
    })
}

impl LastScan {
    /// The registry must have been saved, since its stamp is kept too.
    pub fn save(&self, scan: &Scan) {
        if let Some(cache) = &scan.cache {
            cache.save_last_scan(&(registry_stamp(scan), self));
        }
    }
}
