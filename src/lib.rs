//! The implementation of the `skill-guardian` binary. Nothing here is a stable Rust interface.
//!
//! Each folder uses only those before it: `base`, `text`, `settings`, `skills`, `agents`, `store`, `rules`, `guides`,
//! `review`, `notify`, `commands`, `cli`. See `docs/architecture.md`.

#[macro_use]
mod base;

mod agents;
mod cli;
mod commands;
#[doc(hidden)]
pub mod fuzz;
mod guides;
mod notify;
mod review;
mod rules;
mod settings;
mod skills;
mod store;
mod text;

#[doc(hidden)]
pub use cli::run;
