//! What we keep between runs: the registry, the history, usage, caches and a copy of the program.

pub mod answers;
pub mod cache;
pub mod history;
pub mod locations;
pub mod program;
pub mod registry;
pub mod usage;
