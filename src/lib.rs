//! The implementation of the `skill-guardian` binary. Nothing here is a stable Rust interface.
//!
//! A scan flows `discover -> read -> agents -> registry -> rules -> render -> save -> report`, and each
//! module depends only on those before it, on `settings` and on `base`. See `docs/architecture.md`.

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
