//! WASM plugins as rules. `docs/plugins.md` describes the sandbox.

mod access;
mod budget;
mod calls;
mod checker;
mod compile;
mod contract;
mod edit;
mod failure;
mod loaded;
mod roster;
mod sandbox;
mod spans;
mod v1_0;
mod validate;

pub use access::Access;
pub use loaded::{LoadError, Plugin};
pub use roster::{Absent, is_intact, load_all, load_entry};
