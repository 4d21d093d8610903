//! Gets each report to stdout and to the operator's channels, once, however many runs that takes.

mod channel;
mod outbox;
mod plain;
mod webhook;

use std::path::Path;

pub use outbox::Outbox;
pub use plain::defuse;

use crate::base::json::Record;
use crate::base::write::Lock;
use crate::base::{Error, Host, Language, Result, files};
use crate::settings::Settings;
use crate::store::registry::Registry;

/// Where a scan prints. Each function says whether anybody was there to read.
pub enum Stdout<'a> {
    /// Prints one report.
    Text(&'a dyn Fn(&str) -> Result<bool>),
    /// Prints the JSON, which stands for this scan's report and for no earlier one.
    Json(&'a dyn Fn() -> Result<bool>),
}

pub struct Message<'a> {
    pub text: &'a str,
    pub language: Language,
    /// Whether later runs try again where it fails now.
    pub retry: bool,
}

/// Sends a text through the configured channels, after whatever waits in this registry's outbox. It takes the
/// registry's lock, so the caller must not hold it. Returns the ids of the channels that took it, and the failures.
pub fn send(
    host: &Host,
    settings: &Settings,
    registry: &Path,
    message: &Message,
) -> Result<(Vec<String>, Vec<Error>)> {
    if settings.channels.is_empty() {
        return Ok(Default::default());
    }
    let _lock = Lock::take(files::parent(registry))?;
    let last_report = match Registry::open(registry)? {
        Record::Found(registry) => registry.last_report,
        Record::Damaged(_) | Record::Missing => None,
    };
    Outbox::open(host, settings, registry, last_report)?.send(message)
}
