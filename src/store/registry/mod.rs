//! What earlier scans saw and wrote, and how today differs from that.

pub mod access;
pub mod compare;

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::json::{self, Record};
use crate::base::{Error, Host, Language, Result, files, limits, write};

pub const VERSION: u64 = 1;
/// How the fingerprints in [`Entry::reported`] are made. Raise it when that changes.
pub const MARK_SCHEME: u64 = 1;

/// The predecessor's format, with keys added. Keys that we do not know are kept.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Registry {
    /// 0 in a predecessor's file.
    #[serde(default, deserialize_with = "or_default")]
    pub version: u64,
    #[serde(default, deserialize_with = "or_default")]
    pub last_scan: Option<String>,
    /// The id of the latest report, which makes its notice in the outbox count.
    #[serde(
        default,
        deserialize_with = "or_default",
        skip_serializing_if = "Option::is_none"
    )]
    pub last_report: Option<String>,
    /// The guides' language, as the first scan chose it.
    #[serde(
        default,
        deserialize_with = "or_default",
        skip_serializing_if = "Option::is_none"
    )]
    pub language: Option<Language>,
    /// The agents of which a report has said that scans leave them out.
    #[serde(
        default,
        deserialize_with = "or_default",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub mentioned_agents: Vec<String>,
    pub skills: BTreeMap<String, Entry>,
    /// The paths of what was meant to be a skill, and has been reported.
    #[serde(
        default,
        deserialize_with = "or_default",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub strays: Vec<String>,
    /// As of the last scan. An agent that is not here has no record, and so no news.
    #[serde(
        default,
        deserialize_with = "or_default",
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub access: access::Standings,
    #[serde(
        default,
        deserialize_with = "or_default",
        skip_serializing_if = "access::Untold::is_empty"
    )]
    pub untold: access::Untold,
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

/// One name. Its own fields describe the copy that the default agent gets.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    #[serde(deserialize_with = "or_default")]
    pub path: String,
    #[serde(deserialize_with = "or_default")]
    pub dirname: String,
    #[serde(deserialize_with = "or_default")]
    pub description: String,
    #[serde(deserialize_with = "or_default")]
    pub hash: String,
    /// `None` in a predecessor's entry, which knew nothing of supporting files or other copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files_hash: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<SeenCopy>,
    /// It came from a predecessor's registry, so one of that tool's guides may be its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub adopted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub internal: bool,
    /// Fingerprints of what has been reported and still holds, so that it is said once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reported: Vec<String>,
    /// 0 where the fingerprints were made from the messages' words.
    #[serde(deserialize_with = "or_default")]
    pub mark_scheme: u64,
    /// The names that its guide may still be filed under, the oldest first.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SeenCopy {
    pub path: String,
    pub hash: String,
    pub files_hash: String,
}

/// The present moment, as `lastScan` has it.
pub fn time_stamp(host: &Host) -> String {
    host.now().strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

impl Registry {
    pub fn open(path: &Path) -> Result<Record<Self>> {
        json::open(path, VERSION)
    }

    /// Writes it beside its place, for the caller to commit. With `is_damaged`, the file that is there is first set aside.
    pub fn stage(&self, path: &Path, is_damaged: bool) -> Result<write::Batch> {
        write::sweep(files::parent(path));
        if is_damaged {
            write::copy_aside(path)?;
        }
        json::stage(path, self)
    }

    /// Files all that is known of a skill under its new name.
    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(mut entry) = self.skills.remove(old) {
            entry.former_names.push(old.to_owned());
            self.skills.insert(new.to_owned(), entry);
        }
        for standings in self
            .access
            .values_mut()
            .chain(self.untold.access.values_mut())
        {
            if let Some(standing) = standings.remove(old) {
                standings.insert(new.to_owned(), standing);
            }
        }
    }

    /// Changes `lastScan` in a registry that we wrote, without parsing the rest.
    pub fn move_scan_time(path: &Path, old: &str, new: &str) -> Result<()> {
        write::sweep(files::parent(path));
        let text = files::read_text(path, limits::RECORD_BYTES)?
            .ok_or_else(|| Error::reading(path, "it has gone"))?;
        write::atomically(path, text.replacen(old, new, 1).as_bytes())
    }
}

impl Entry {
    pub fn is_predecessors(&self) -> bool {
        self.files_hash.is_none()
    }

    /// An earlier release reported this skill's findings, under fingerprints that cannot be matched with ours.
    pub fn has_outdated_marks(&self) -> bool {
        !self.is_predecessors() && self.mark_scheme != MARK_SCHEME
    }

    /// Every file of this name, the entry's own first.
    pub fn files(&self) -> Vec<SeenCopy> {
        let files_hash = self.files_hash.clone().unwrap_or_default();
        let own = SeenCopy {
            path: self.path.clone(),
            hash: self.hash.trim().to_lowercase(),
            files_hash,
        };
        std::iter::once(own)
            .chain(self.copies.iter().cloned())
            .collect()
    }
}

/// The predecessor was a model following a prompt, and its values are not always of the right type.
fn or_default<'de, D: serde::Deserializer<'de>, T: DeserializeOwned + Default>(
    deserializer: D,
) -> std::result::Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(deserializer)?).unwrap_or_default())
}
