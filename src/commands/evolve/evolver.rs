//! What every step of `evolve` works on.

use super::state::Store;
use crate::base::{Host, Result};
use crate::commands::scope::Scope;
use crate::settings::Settings;

pub struct Evolver<'a> {
    pub(super) host: &'a Host,
    pub(super) settings: &'a Settings,
    pub(super) scope: &'a Scope,
    pub store: Store,
}

impl<'a> Evolver<'a> {
    pub fn new(host: &'a Host, settings: &'a Settings, scope: &'a Scope) -> Result<Self> {
        Ok(Self {
            host,
            settings,
            scope,
            store: Store::new(host)?,
        })
    }
}
