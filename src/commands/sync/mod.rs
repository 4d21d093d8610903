//! Shares skills and evidence between machines, through a folder or a bucket. See `docs/sync.md`.

mod bucket;
mod links;
mod pull;
mod push;
mod revisions;
mod s3;
mod sharing;

use bucket::Bucket;
use links::Links;
pub use links::stores_of;
use serde::Serialize;

use super::scope::Scope;
use crate::base::{Error, Host, Result, Text, json};
use crate::settings::Settings;

pub struct Sync<'a> {
    host: &'a Host,
    settings: &'a Settings,
    scope: &'a Scope,
    bucket: Bucket,
    links: Links,
    dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Also makes a folder that is missing, unless it was used before: then its disk is more likely not mounted.
    Create,
}

/// What happened to one skill.
pub struct Transfer {
    pub name: String,
    pub outcome: Outcome,
    pub revision: u64,
    pub validated: bool,
    /// Why it was kept or refused, or what to know about it.
    pub remark: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Pushed,
    RolledBack,
    Pulled,
    Withdrawn,
    Unchanged,
    /// A local skill, or a local edit, is in the way.
    Kept,
    /// It failed the rules.
    Refused,
}

/// `--store`, which is relative to the working directory, or else the setting.
pub fn address(host: &Host, settings: &Settings, flag: Option<&str>) -> Option<String> {
    let from_settings = |store: &String| match store.contains("://") {
        true => store.clone(),
        false => settings.origin.resolve(host, store).to_string_lossy().into_owned(),
    };
    flag.map(str::to_owned).or_else(|| settings.sync.store.as_ref().map(from_settings))
}

impl<'a> Sync<'a> {
    pub fn open(
        host: &'a Host,
        settings: &'a Settings,
        scope: &'a Scope,
        address: &str,
        access: Access,
        dry_run: bool,
    ) -> Result<Self> {
        let is_known = access == Access::Create && links::knows(host, &json::path(&host.absolute(address)))?;
        let access = if is_known { Access::Write } else { access };
        let bucket = Bucket::open(host, settings, address, access, dry_run)?;
        if access != Access::Read && !dry_run {
            bucket.refuse_unless_conditional(host)?;
        }
        Ok(Self { host, settings, scope, bucket, links: Links::open(host)?, dry_run })
    }

    /// Whether a night's report should tell of it. What stays kept or refused is told once.
    pub fn is_news(&mut self, transfer: &Transfer) -> Result<bool> {
        match transfer.outcome {
            Outcome::Unchanged => Ok(false),
            Outcome::Kept | Outcome::Refused => {
                self.links.hold_back(&self.bucket.address, &transfer.name, transfer.revision)
            }
            _ => Ok(true),
        }
    }
}

impl Transfer {
    fn new(name: &str, outcome: Outcome, revision: &revisions::Revision) -> Self {
        Self { name: name.to_owned(), outcome, revision: revision.number, validated: revision.validated, remark: None }
    }

    fn with(self, remark: Text) -> Self {
        Self { remark: Some(remark), ..self }
    }
}

/// A skill's name becomes a folder's on other machines.
fn refuse_odd_name(name: &str) -> Result<()> {
    let is_plain = crate::skills::bundle::is_safe_path(name) && !name.contains(['/', ':']) && !name.starts_with('.');
    is_plain.then_some(()).ok_or_else(|| {
        Error::incomplete(text!(
            "{name:?} cannot be a folder's name, so that skill cannot be shared. Change its `name`.",
            "{name:?} 不能用作文件夹名，因此无法共享该 Skill。请修改它的 `name`。"
        ))
    })
}
