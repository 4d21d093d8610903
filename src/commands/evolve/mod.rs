//! Improves skills from real use, and ships only what wins. See `docs/evolve.md`.
//!
//! Evidence is put in `groups`; `propose` has the model draft a change to each, which `edit` and `admit` hold to
//! the rules; `validate` runs old and new on approved `tasks`; `deploy` installs the result, or takes it back.

mod admit;
mod deploy;
mod drift;
mod edit;
mod groups;
mod prompt;
mod propose;
mod runner;
pub mod state;
pub mod tasks;
pub mod validate;

pub use propose::{Attempt, Outcome};
use state::Store;

use super::scope::Scope;
use crate::base::{Host, Result};
use crate::settings::Settings;

pub struct Workshop<'a> {
    host: &'a Host,
    settings: &'a Settings,
    scope: &'a Scope,
    pub store: Store,
}

impl<'a> Workshop<'a> {
    pub fn new(host: &'a Host, settings: &'a Settings, scope: &'a Scope) -> Result<Self> {
        Ok(Self { host, settings, scope, store: Store::new(host)? })
    }
}
