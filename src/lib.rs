//! The implementation of the `skill-guardian` binary. Nothing here is a stable Rust interface.
//!
//! A scan flows `discover -> read -> agents -> registry -> rules -> render -> save -> report`, and each
//! module depends only on those before it, on `settings` and on `base`. See `docs/architecture.md`.

#[macro_use]
mod base;

mod agents;
mod author;
mod bundle;
mod cache;
mod check;
mod cli;
mod discover;
mod evidence;
mod evolve;
#[doc(hidden)]
pub mod fuzz;
mod gate;
mod guide;
mod history;
mod library;
mod model;
mod notify;
mod read;
mod registry;
mod render;
mod report;
mod rules;
mod save;
mod scan;
mod schedule;
mod scope;
mod settings;
mod sync;
mod vet;
mod watch;

#[doc(hidden)]
pub use cli::run;
