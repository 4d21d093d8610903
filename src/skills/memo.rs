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
pub struct Memo(Option<Mutex<Slots>>);

pub struct Slots {
    slots: Vec<Slot>,
    /// The file that earlier runs left, which all skills share.
    stored: Arc<Vec<u8>>,
    /// The values of this run, one after the other.
    new: Vec<u8>,
}

struct Slot {
    key: u64,
    /// Where its value is, in the bytes that `state` points to.
    range: Range<usize>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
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
    /// `places` say where in `stored` the value for each hashed key is.
    pub fn new(stored: Arc<Vec<u8>>, places: impl Iterator<Item = (u64, Range<usize>)>) -> Self {
        let slots = places.map(|(key, range)| Slot {
            key,
            range,
            state: State::Idle,
        });
        Self(Some(Mutex::new(Slots {
            slots: slots.collect(),
            stored,
            new: Vec::new(),
        })))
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
        postcard::from_bytes(self.slots()?.get(key_of(key))?).ok()
    }

    pub fn set(&self, key: impl Hash, value: &impl Serialize) {
        // What cannot be stored, such as a path that is not UTF-8, is worked out again.
        if let Some(mut slots) = self.slots()
            && let Ok(bytes) = postcard::to_stdvec(value)
        {
            slots.set(key_of(key), &bytes);
        }
    }

    pub fn slots(&self) -> Option<MutexGuard<'_, Slots>> {
        self.0
            .as_ref()
            .map(|slots| slots.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Slots {
    pub fn has_new(&self) -> bool {
        self.slots.iter().any(|slot| slot.state == State::New)
    }

    /// The hashed keys that this run asked for, with their values.
    pub fn used(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let used = self.slots.iter().filter(|slot| slot.state != State::Idle);
        used.map(|slot| (slot.key, self.value(slot)))
    }

    fn get(&mut self, key: u64) -> Option<&[u8]> {
        let at = self.slots.iter().position(|slot| slot.key == key)?;
        if self.slots[at].state == State::Idle {
            self.slots[at].state = State::Reused;
        }
        Some(self.value(&self.slots[at]))
    }

    fn set(&mut self, key: u64, value: &[u8]) {
        self.slots.retain(|slot| slot.key != key);
        self.slots.push(Slot {
            key,
            range: self.new.len()..self.new.len() + value.len(),
            state: State::New,
        });
        // Spare room would add up over a large library.
        self.new.reserve_exact(value.len());
        self.new.extend_from_slice(value);
    }

    fn value(&self, slot: &Slot) -> &[u8] {
        match slot.state {
            State::Idle | State::Reused => &self.stored[slot.range.clone()],
            State::New => &self.new[slot.range.clone()],
        }
    }
}
