//! A store's layout. Nothing sound in it is ever rewritten: a skill's current version is its highest revision,
//! and it advances when one writer creates the next.
//!
//! `bundles/<hash>.json` holds a version's files, and `skills/<name>/<number>.json` points at one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::bucket::Bucket;
use crate::base::{Result, json, limits};
use crate::skills::bundle::Bundle;

const VERSION: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Revision {
    version: u64,
    #[serde(skip)]
    pub number: u64,
    /// The bundle's; `None` withdraws the skill.
    pub hash: Option<String>,
    /// Whether exactly these bytes won a validation on the machine that pushed them.
    pub validated: bool,
    /// The revision that a rollback of this one brings back; 0 for none.
    pub previous: u64,
    pub pushed: Timestamp,
}

impl Revision {
    pub fn after(
        head: Option<&Self>,
        hash: Option<String>,
        validated: bool,
        now: Timestamp,
    ) -> Self {
        let previous = head.map_or(0, |head| head.number);
        Self {
            version: VERSION,
            number: previous + 1,
            hash,
            validated,
            previous,
            pushed: now,
        }
    }
}

fn file(number: u64) -> String {
    format!("{number:08}.json")
}

impl Bucket {
    pub fn skills(&self) -> Result<Vec<String>> {
        self.list(&["skills"])
    }

    pub fn head(&self, name: &str) -> Result<Option<Revision>> {
        let number = |name: &String| {
            name.strip_suffix(".json")?
                .parse::<u32>()
                .ok()
                .map(u64::from)
                .filter(|&number| *name == file(number))
        };
        self.list(&["skills", name])?
            .iter()
            .filter_map(number)
            .max()
            .map(|number| self.revision(name, number))
            .transpose()
    }

    pub fn revision(&self, name: &str, number: u64) -> Result<Revision> {
        let key = ["skills", name, &file(number)];
        self.get(&key, limits::CONFIG_BYTES)?
            .ok_or_else(|| text!("it is missing", "对象不存在"))
            .and_then(|bytes| json::parse_versioned(&bytes, VERSION))
            .map(|revision| Revision { number, ..revision })
            .map_err(|cause| self.unusable(&key, cause))
    }

    /// Returns `false` if another writer got there first.
    pub fn advance(&self, name: &str, revision: &Revision) -> Result<bool> {
        self.create(
            &["skills", name, &file(revision.number)],
            json::pretty(revision)?,
        )
    }

    pub fn upload(&self, bundle: &Bundle) -> Result<()> {
        let hash = bundle.hash();
        let key = ["bundles", &format!("{hash}.json")];
        if self.create(&key, bundle.to_json())? {
            return Ok(());
        }
        // No revision may point at a copy that is damaged. Its name says what it must hold, so no push is undone.
        let stored = self.get(&key, limits::PACKED_BUNDLE_BYTES)?;
        if stored.is_some_and(|bytes| Bundle::from_json(&bytes, &hash).is_ok()) {
            Ok(())
        } else {
            self.overwrite(&key, bundle.to_json())
        }
    }

    pub fn download(&self, hash: &str) -> Result<Bundle> {
        let key = ["bundles", &format!("{hash}.json")];
        let bytes = self
            .get(&key, limits::PACKED_BUNDLE_BYTES)?
            .ok_or_else(|| text!("it is missing", "对象不存在"));
        bytes
            .and_then(|bytes| Bundle::from_json(&bytes, hash))
            .map_err(|cause| self.unusable(&key, cause))
    }
}
