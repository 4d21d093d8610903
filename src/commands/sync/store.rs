//! An open store, with what this machine knows of it.

use super::bucket::{Access, Bucket};
use super::links::{self, Links};
use super::transfer::{Outcome, Transfer};
use crate::base::{Host, Result, json};
use crate::commands::scope::Scope;
use crate::settings::Settings;

pub struct SharedStore<'a> {
    pub(super) host: &'a Host,
    pub(super) settings: &'a Settings,
    pub(super) scope: &'a Scope,
    pub(super) bucket: Bucket,
    pub(super) links: Links,
    pub(super) dry_run: bool,
}

/// `--store`, which is relative to the working directory, or else the setting.
pub fn address(host: &Host, settings: &Settings, flag: Option<&str>) -> Option<String> {
    let from_settings = |store: &String| {
        if store.contains("://") {
            store.clone()
        } else {
            settings
                .origin
                .resolve(host, store)
                .to_string_lossy()
                .into_owned()
        }
    };
    flag.map(str::to_owned)
        .or_else(|| settings.sync.store.as_ref().map(from_settings))
}

impl<'a> SharedStore<'a> {
    pub fn open(
        host: &'a Host,
        settings: &'a Settings,
        scope: &'a Scope,
        address: &str,
        access: Access,
        dry_run: bool,
    ) -> Result<Self> {
        let is_known =
            access == Access::Create && links::knows(host, &json::path(&host.absolute(address)))?;
        let access = if is_known { Access::Write } else { access };
        let bucket = Bucket::open(host, settings, address, access, dry_run)?;
        if access != Access::Read && !dry_run {
            bucket.refuse_unless_conditional(host)?;
        }
        Ok(Self {
            host,
            settings,
            scope,
            bucket,
            links: Links::open(host)?,
            dry_run,
        })
    }

    /// Whether a night's report should tell of it. What stays kept or refused is told once.
    pub fn is_news(&mut self, transfer: &Transfer) -> Result<bool> {
        match transfer.outcome {
            Outcome::Unchanged => Ok(false),
            Outcome::Kept | Outcome::Refused => {
                self.links
                    .hold_back(&self.bucket.address, &transfer.name, transfer.revision)
            }
            _ => Ok(true),
        }
    }
}
