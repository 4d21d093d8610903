//! Proves a scan needless without reading any skill: the last one ended well, and nothing that it read or wrote has moved.

use std::path::PathBuf;

use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Job;
use super::site::Site;
use crate::agents::inventory::Inventory;
use crate::agents::openclaw::Probe;
use crate::base::files::{
    Stamp, {self},
};
use crate::base::hash::Fingerprint;
use crate::base::{Language, limits, write};
use crate::guides::templates::Templates;
use crate::store::history;

#[derive(Serialize, Deserialize)]
pub struct Seal {
    pub inputs: String,
    pub outputs: String,
    /// What was asked of the machine, such as whether a program is installed, and the answers.
    pub probes: Vec<(Probe, Option<String>)>,
    /// Likewise the paths that skills refer to, and whether each exists.
    pub paths: Vec<(PathBuf, bool)>,
    pub total: usize,
    pub language: Language,
    pub last_scan: String,
    pub last_report: Option<String>,
}

/// A hash of all that the scan will read. `None` where stamps cannot be trusted, as for a file that was written just now.
pub fn inputs(
    job: &Job,
    site: &Site,
    inventory: &Inventory,
    templates: &Templates,
    with_guides: bool,
    started: Timestamp,
) -> Option<String> {
    let plugins = job
        .settings
        .plugins
        .iter()
        .map(|plugin| Stamp::at(&job.settings.origin.resolve(job.host, &plugin.path)).unwrap_or_default());
    let plugins: Vec<Stamp> = plugins.collect();
    let own = inventory.found.iter().flat_map(|found| found.files.iter().map(|file| &file.stamp).chain([&found.stamp]));
    if !inventory.blind.is_empty() || !own.chain(&plugins).all(|stamp| stamp.is_settled_by(started)) {
        return None;
    }
    let mut inputs = Fingerprint::of([&site.cache.as_ref()?.key, &templates.fingerprint]);
    let languages = [job.language, job.host.locale()].map(|language| language.map(Language::code));
    inputs.add_value((with_guides, languages, &site.locations.guides, plugins));
    inputs.add_value((&inventory.found, &inventory.roots, &inventory.absent));
    inventory.agents.iter().for_each(|agent| inputs.add_value((&agent.id, &agent.roots)));
    inputs.add_value(
        inventory.openclaw.as_ref().map(|install| (install.config.fingerprint(), &install.paths.user_homes)),
    );
    Some(inputs.finish())
}

/// A hash of the guides folder and the history as this scan leaves them. The registry may be in that folder,
/// and in the middle of being saved.
pub fn outputs(job: &Job, site: &Site) -> String {
    outputs_among(job, site, |name| !name.starts_with(write::TEMPORARY_PREFIX))
}

fn outputs_among(job: &Job, site: &Site, counts: impl Fn(&String) -> bool + Sync + Send) -> String {
    let (dir, registry) = (&site.locations.guides, &site.locations.registry);
    let names = files::names_in(dir).into_par_iter().filter(counts);
    let paths = names.map(|name| dir.join(name));
    let stamps: Vec<(Option<Stamp>, PathBuf)> =
        paths.filter(|path| path != registry).map(|path| (Stamp::at(&path), path)).collect();
    let history = history::path(job.host).ok().and_then(|path| Stamp::at(&path));
    let mut outputs = Fingerprint::default();
    outputs.add_value((stamps, history));
    outputs.finish()
}

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    /// The registry as the sealed scan left it.
    registry: String,
    seal: S,
}

fn registry_stamp(site: &Site) -> String {
    format!("{:?}", Stamp::at(&site.locations.registry))
}

impl Seal {
    /// The last scan's seal, if it still holds.
    pub fn unbroken(job: &Job, site: &Site, inventory: &Inventory, inputs: &str) -> Option<Self> {
        let bytes = files::read(&site.cache.as_ref()?.dir.join("seal.json"), limits::RECORD_BYTES).ok()?;
        let Stored::<Self> { registry, seal } = serde_json::from_slice(&bytes).ok()?;
        let same_answers = || {
            inventory
                .openclaw
                .iter()
                .all(|install| seal.probes.par_iter().all(|(probe, answer)| install.answer(probe) == *answer))
        };
        (seal.inputs == inputs
            && registry == registry_stamp(site)
            // What a killed run left there breaks the seal, so that it is cleared up.
            && seal.outputs == outputs_among(job, site, |_| true)
            && seal.paths.par_iter().all(|(path, existed)| path.exists() == *existed)
            && same_answers())
        .then_some(seal)
    }

    /// Call it once the registry is saved. A failure only slows the next run.
    pub fn save(&self, site: &Site) {
        if let Some(cache) = site.cache.as_ref().filter(|cache| write::private_dir(&cache.dir).is_ok()) {
            // With a path that is not UTF-8 it comes out empty, which is no seal.
            let bytes = serde_json::to_vec(&Stored { registry: registry_stamp(site), seal: self }).unwrap_or_default();
            let _ = std::fs::write(cache.dir.join("seal.json"), bytes);
        }
    }
}
