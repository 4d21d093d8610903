//! Remembers work that depends on one skill alone, so that the next scan need not repeat it.
//!
//! A memo is valid for one skill's files, one set of settings and one build. Anything else that a result
//! depends on must be in its key.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The default remembers nothing, and costs nothing.
#[derive(Default)]
pub struct Memo(Option<Mutex<Vec<Slot>>>);

pub struct Slot {
    pub key: u64,
    /// Its bytes are `range` of this, which all the slots from one file share.
    pub buffer: Arc<Vec<u8>>,
    pub range: Range<usize>,
    pub state: State,
}

impl Slot {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// From an earlier run, and not asked for in this one.
    Idle,
    Reused,
    New,
}

/// Not for anything that a stranger could want to collide.
pub fn key_of(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Memo {
    pub fn new(slots: Vec<Slot>) -> Self {
        Self(Some(Mutex::new(slots)))
    }

    pub fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        key: impl Hash + Copy,
        compute: impl FnOnce() -> T,
    ) -> T {
        self.get(key).unwrap_or_else(|| {
            let value = compute();
            self.set(key, &value);
            value
        })
    }

    pub fn get<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        let mut slots = self.slots()?;
        let key = key_of(key);
        let slot = slots.iter_mut().find(|slot| slot.key == key)?;
        if slot.state == State::Idle {
            slot.state = State::Reused;
        }
        postcard::from_bytes(slot.bytes()).ok()
    }

    pub fn set(&self, key: impl Hash, value: &impl Serialize) {
        let Some(mut slots) = self.slots() else {
            return;
        };
        let key = key_of(key);
        slots.retain(|slot| slot.key != key);
        // What cannot be stored, such as a path that is not UTF-8, is worked out again.
        if let Ok(bytes) = postcard::to_stdvec(value) {
            // A copy of the exact size, since these add up.
            slots.push(Slot {
                key,
                range: 0..bytes.len(),
                buffer: Arc::new(bytes.as_slice().to_vec()),
                state: State::New,
            });
        }
    }

    pub fn slots(&self) -> Option<MutexGuard<'_, Vec<Slot>>> {
        self.0
            .as_ref()
            .map(|slots| slots.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
