//! Which guide is whose. The ledger lives among the guides and is saved before them, so that a
//! killed scan, a lost registry or a returning skill never leads to a second guide.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const VERSION: u64 = 1;

/// It may be published with the guides, so it holds no paths.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub version: u64,
    /// By skill name. A record outlives its skill.
    pub guides: BTreeMap<String, GuideRecord>,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            version: VERSION,
            guides: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GuideRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its README row, for when the skill is gone or out of reach.
    pub title: String,
    pub summary: String,
    pub category: String,
    /// Hashes of the text that we last wrote, and of what that replaced. Any other text is a person's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ours: Vec<String>,
    /// What the `guide` command was told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<bool>,
}

/// The `NN` of `NN-title.md`.
pub fn number_of(file: &str) -> Option<u64> {
    let (number, _) = file.split_once(['-', '_', ' ', '.'])?;
    // A longer run of digits is a date or the like.
    number
        .parse()
        .ok()
        .filter(|_| number.len() <= 6 && number.bytes().all(|byte| byte.is_ascii_digit()))
}
