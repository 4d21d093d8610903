//! The first stage of a scan: where it will write, the lock on that, and what is on disk.

use super::Job;
use crate::agents::inventory::{Inventory, Reach};
use crate::base::write::Lock;
use crate::base::{Result, files};
use crate::commands::scope::Scope;
use crate::store::cache::memos::Cache;
use crate::store::locations::Locations;

pub struct Site {
    pub lock: Option<Lock>,
    pub locations: Locations,
    pub cache: Option<Cache>,
}

impl Site {
    pub fn enter(job: &Job) -> Result<(Self, Inventory)> {
        let (host, settings) = (job.host, job.settings);
        let locations = job.scope.locations(host, settings)?;
        // The first scan has no folder to lock yet, and makes one only once it has something to keep there.
        let take = || Lock::take(files::parent(&locations.registry));
        let mut lock = (!job.dry_run && files::parent(&locations.registry).exists()).then(take).transpose()?;
        let inventory = Scope { reach: Reach::Tracked, ..job.scope.clone() }.discover(host, settings)?;
        if lock.is_none() && !job.dry_run && (inventory.blind.is_empty() || !inventory.found.is_empty()) {
            lock = Some(take()?);
        }
        Ok((Self { lock, cache: Cache::new(host, settings, &locations.registry), locations }, inventory))
    }
}
