//! What we keep between runs: the registry, the history, usage and caches.

pub mod answers;
pub mod cache;
pub mod history;
pub mod locations;
pub mod registry;
pub mod usage;
