//! WASM plugins as rules. `docs/plugins.md` describes the sandbox.

mod budget;
mod calls;
mod compile;
mod contract;
mod failure;
mod loaded;
mod roster;
mod sandbox;
mod validate;

pub use loaded::{LoadError, Plugin};
pub use roster::{Absent, load_all};
