//! Digests, as lower-case hex.

use md5::{Digest as _, Md5};
use sha2::{Digest as _, Sha256};

pub fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes
        .iter()
        .flat_map(|byte| [digit(byte >> 4), digit(byte & 15)])
        .collect()
}

pub fn md5(bytes: &[u8]) -> String {
    hex(&Md5::digest(bytes))
}

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// SHA-256 over several parts, which cannot run into each other.
#[derive(Clone, Default)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    pub fn of<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Self {
        let mut fingerprint = Self::default();
        parts.into_iter().for_each(|part| fingerprint.add(part));
        fingerprint
    }

    pub fn add(&mut self, part: impl AsRef<[u8]>) {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
    }

    /// What a value feeds to a hasher differs between builds, so this is only for caches.
    pub fn add_value(&mut self, value: impl std::hash::Hash) {
        struct Bytes(Vec<u8>);
        impl std::hash::Hasher for Bytes {
            fn write(&mut self, bytes: &[u8]) {
                self.0.extend_from_slice(bytes);
            }
            fn finish(&self) -> u64 {
                0
            }
        }
        let mut bytes = Bytes(Vec::new());
        value.hash(&mut bytes);
        self.add(bytes.0);
    }

    pub fn finish(self) -> String {
        hex(&self.0.finalize())
    }

    /// Enough to tell our own records apart, and short enough to show.
    pub fn short(self) -> String {
        hex(&self.0.finalize()[..8])
    }
}
