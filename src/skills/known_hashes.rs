//! The hashes of `SKILL.md` files from earlier scans. Hashing is a quarter of the time that reading a skill takes.

use std::path::Path;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::files::Stamp;
use crate::base::hash::Fingerprint;

/// By a hash of the file's path and stamp.
#[derive(Default, Serialize, Deserialize)]
pub struct KnownHashes(HashMap<String, String>);

impl KnownHashes {
    /// `stamp` was taken after `started`, and before the file was read. It is kept only if any write since must have moved it.
    pub fn add(&mut self, path: &Path, stamp: Stamp, started: Timestamp, hash: &str) {
        if stamp.is_settled_by(started) {
            self.0.insert(key(path, stamp), hash.to_owned());
        }
    }

    /// Ask only once the file has been read, so that an edit in between has moved its stamp.
    pub fn of(&self, path: &Path) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        self.0.get(&key(path, Stamp::at(path)?)).cloned()
    }
}

fn key(path: &Path, stamp: Stamp) -> String {
    let mut key = Fingerprint::of([path.as_os_str().as_encoded_bytes()]);
    key.add_value(stamp);
    key.short()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_known_only_while_a_settled_file_is_untouched() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path();
        let stamp = Stamp::at(path).unwrap();
        let written = Timestamp::from_nanosecond(stamp.changed).unwrap();
        let mut known = KnownHashes::default();
        known.add(path, stamp, written, "too fresh");
        assert_eq!(known.of(path), None);
        known.add(path, stamp, Timestamp::MAX, "settled");
        assert_eq!(known.of(path).unwrap(), "settled");
        std::fs::write(path, "edited").unwrap();
        assert_eq!(known.of(path), None);
    }
}
