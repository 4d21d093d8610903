//! `<data>/sync/links.json`: which folders here stand for which skills in which store.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::revisions::Revision;
use crate::base::hash::Fingerprint;
use crate::base::write::{self, Lock};
use crate::base::{Host, Result, files, json, paths};

const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u64,
    /// Names this machine's evidence in a store, and says nothing about it.
    machine: String,
    /// By the store's address, then by the skill's name: one for each folder, the last used last.
    stores: BTreeMap<String, BTreeMap<String, Vec<Link>>>,
    /// Likewise: the revision that was last held back, so that the nightly report says so once.
    held_back: BTreeMap<String, BTreeMap<String, u64>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    pub dir: PathBuf,
    /// The revision that was last pushed or pulled.
    pub revision: u64,
    /// That revision's hash, since a store that is restored from a backup uses numbers again. Older links lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored: Option<String>,
    /// The folder's content then; anything else is a local edit. `None` is no skill.
    pub hash: Option<String>,
    /// What a pull was about to put there, in case it is killed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arriving: Option<String>,
}

impl Link {
    /// Once the folder, whose hash is `hash`, has caught up with the revision.
    pub fn at_revision(self, revision: &Revision, hash: Option<String>) -> Self {
        Self {
            revision: revision.number,
            stored: revision.hash.clone(),
            hash,
            arriving: None,
            ..self
        }
    }

    /// The bundle that the store had when it was last pushed or pulled, as far as that is known.
    pub fn base(&self) -> Option<&String> {
        self.stored.as_ref().or(self.hash.as_ref())
    }

    /// Whether this very revision is the one that was last pushed or pulled.
    pub fn has_seen(&self, revision: &Revision) -> bool {
        self.revision == revision.number && self.base() == revision.hash.as_ref()
    }

    pub fn is_at(&self, dir: &Path) -> bool {
        self.dir == dir
            || matches!((paths::canonical(&self.dir), paths::canonical(dir)), (Ok(own), Ok(other)) if own == other)
    }
}

/// It holds the lock, so that one sync runs at a time.
pub struct Links {
    _lock: Lock,
    path: PathBuf,
    stored: Stored,
}

fn path(host: &Host) -> Result<PathBuf> {
    Ok(host.data_dir()?.join("sync/links.json"))
}

fn read(host: &Host) -> Result<Stored> {
    json::open(&path(host)?, VERSION)?.or_empty(&path(host)?)
}

/// The addresses of the stores that this machine shares a skill with.
pub fn stores_of(host: &Host, name: &str) -> Result<Vec<String>> {
    Ok(read(host)?
        .stores
        .into_iter()
        .filter(|(_, links)| links.contains_key(name))
        .map(|(address, _)| address)
        .collect())
}

pub fn knows(host: &Host, store: &str) -> Result<bool> {
    Ok(read(host)?.stores.contains_key(store))
}

impl Links {
    pub fn open(host: &Host) -> Result<Self> {
        let path = path(host)?;
        let lock = Lock::take(files::parent(&path))?;
        write::sweep(files::parent(&path));
        Ok(Self {
            _lock: lock,
            path,
            stored: Stored {
                version: VERSION,
                ..read(host)?
            },
        })
    }

    pub fn get(&self, store: &str, name: &str) -> &[Link] {
        self.stored
            .stores
            .get(store)
            .and_then(|skills| skills.get(name))
            .map_or(&[], Vec::as_slice)
    }

    pub fn set(&mut self, store: &str, name: &str, link: Link) -> Result<()> {
        let links = self
            .stored
            .stores
            .entry(store.to_owned())
            .or_default()
            .entry(name.to_owned())
            .or_default();
        links.retain(|known| known.dir.exists() && !known.is_at(&link.dir));
        links.push(link);
        self.save()
    }

    /// Returns whether that is new.
    pub fn hold_back(&mut self, store: &str, name: &str, revision: u64) -> Result<bool> {
        let before = self
            .stored
            .held_back
            .entry(store.to_owned())
            .or_default()
            .insert(name.to_owned(), revision);
        self.save().map(|()| before != Some(revision))
    }

    pub fn machine(&mut self, host: &Host) -> Result<String> {
        if self.stored.machine.is_empty() {
            self.stored.machine =
                Fingerprint::of([host.now().to_string(), std::process::id().to_string()]).short();
            self.save()?;
        }
        Ok(self.stored.machine.clone())
    }

    fn save(&self) -> Result<()> {
        json::save(&self.path, &self.stored)
    }
}
