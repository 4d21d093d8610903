//! Sparse vectors of weighted terms and concepts.

use std::hash::BuildHasher;

/// A concept's number in the lexicon, or a term's hash.
pub type Key = u32;

/// The same in every run, so that no verdict depends on the order in which skills were read.
pub fn key_of(term: &str) -> Key {
    (foldhash::quality::FixedState::default().hash_one(term) >> 32) as Key
}

/// Ordered by key, each key once.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Vector(Vec<(Key, f32)>);

/// Rules out most of the keys that are not in a set, faster than a search can.
pub struct Sieve([u64; 64]);

impl Sieve {
    pub fn of(keys: &[Key]) -> Self {
        let mut bits = [0; 64];
        keys.iter()
            .for_each(|key| bits[(key >> 6) as usize % 64] |= 1 << (key % 64));
        Self(bits)
    }

    pub fn may_hold(&self, key: Key) -> bool {
        self.0[(key >> 6) as usize % 64] & (1 << (key % 64)) != 0
    }
}

/// Adds up the weights of equal keys.
impl FromIterator<(Key, f32)> for Vector {
    fn from_iter<I: IntoIterator<Item = (Key, f32)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_unstable_by_key(|&(key, _)| key);
        entries.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
        // A large library holds many of these at once.
        entries.shrink_to_fit();
        Self(entries)
    }
}

impl Vector {
    pub fn iter(&self) -> impl Iterator<Item = (Key, f32)> + '_ {
        self.0.iter().copied()
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> + '_ {
        self.iter().map(|(key, _)| key)
    }

    pub fn get(&self, key: Key) -> f32 {
        self.0
            .binary_search_by_key(&key, |&(key, _)| key)
            .map_or(0.0, |at| self.0[at].1)
    }

    pub fn length(&self) -> f32 {
        self.iter()
            .map(|(_, weight)| weight * weight)
            .sum::<f32>()
            .sqrt()
    }

    pub fn reweigh(mut self, weigh: impl Fn(Key, f32) -> f32) -> Self {
        for (key, weight) in &mut self.0 {
            *weight = weigh(*key, *weight);
        }
        self
    }

    /// Keeps the `most` heaviest entries.
    pub fn heaviest(mut self, most: usize) -> Self {
        if self.0.len() > most {
            self.0
                .select_nth_unstable_by(most, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            self.0.truncate(most);
            self.0.sort_unstable_by_key(|&(key, _)| key);
            self.0.shrink_to_fit();
        }
        self
    }

    /// Scales to length 1, as if there were one more entry of weight `doubt`: faint evidence stays faint.
    pub fn normalised(self, doubt: f32) -> Self {
        let length = self.length().hypot(doubt).max(f32::EPSILON);
        self.reweigh(|_, weight| weight / length)
    }

    pub fn dot(&self, other: &Self) -> f32 {
        let mut i = 0;
        let mut j = 0;
        let mut sum = 0.0;
        while let (Some(a), Some(b)) = (self.0.get(i), other.0.get(j)) {
            if a.0 == b.0 {
                sum += a.1 * b.1;
            }
            i += usize::from(a.0 <= b.0);
            j += usize::from(b.0 <= a.0);
        }
        sum
    }
}
