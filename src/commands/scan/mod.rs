//! Runs the stages of a scan in order.

mod conclude;
mod memory;
mod neighbours;
mod past;
pub mod report;
pub mod save;
mod seal;
mod site;
mod survey;

use std::path::PathBuf;

use seal::Seal;
use site::Site;
use survey::{Survey, Tools};

use super::scope::Scope;
use crate::agents::Library;
use crate::agents::inventory::Inventory;
use crate::base::write::Lock;
use crate::base::{Error, Host, Language, Result, Text};
use crate::cli::views::{
    ScanView, {self},
};
use crate::guides::plan::{Plan, Request};
use crate::notify::Outbox;
use crate::rules::Wanted;
use crate::settings::Settings;
use crate::store::registry;

pub struct Job<'a> {
    pub host: &'a Host,
    pub settings: &'a Settings,
    pub scope: &'a Scope,
    /// `--language`.
    pub language: Option<Language>,
    pub dry_run: bool,
    pub wants_json: bool,
}

pub struct Scanned<'a> {
    /// `None` when there is no news.
    pub report: Option<String>,
    /// `None` unless it was asked for.
    pub json: Option<String>,
    pub total: usize,
    pub language: Language,
    /// What made the run incomplete.
    pub errors: Vec<Error>,
    /// What is to be delivered, this report included, and the lock to do it under. `None` if nothing was saved.
    pub outbox: Option<(Outbox<'a>, Lock)>,
}

/// What the `guide` command did.
pub struct Written {
    pub request: Request,
    pub plan: Plan,
    pub dir: PathBuf,
    pub notes: Vec<Text>,
}

impl<'a> Job<'a> {
    pub fn scan(&self, with_guides: bool) -> Result<Scanned<'a>> {
        // The time comes first, so that a plugin replaced while it loads is not sealed as if it had run.
        let (started, tools) = (self.host.now().timestamp(), Tools::new(self)?);
        let (site, inventory) = Site::enter(self)?;
        let inputs =
            seal::inputs(self, &site, &inventory, &tools.templates, with_guides, started).filter(|_| !self.dry_run);
        if let Some(seal) = inputs.as_ref().and_then(|inputs| Seal::unbroken(self, &site, &inventory, inputs)) {
            return self.stay_quiet(site, &inventory, seal);
        }
        let survey = Survey::new(self, tools, &site, inventory, &[Wanted::Classes, Wanted::Pairs, Wanted::Findings])?;
        let scanned = conclude::run(self, site, &survey, with_guides, inputs);
        // Each scan is a process of its own, and freeing a large library takes a tenth of its time.
        std::mem::forget(survey);
        scanned
    }

    /// All that a scan with no news leaves behind is its time. It still delivers what waits in the outbox.
    fn stay_quiet(&self, site: Site, inventory: &Inventory, seal: Seal) -> Result<Scanned<'a>> {
        let outbox = Outbox::open(self.host, self.settings, &site.locations.registry, seal.last_report.clone())?;
        let (total, language, now) = (seal.total, seal.language, registry::time_stamp(self.host));
        if now != seal.last_scan {
            save::scan_time(&site.locations.registry, &seal.last_scan, &now)?;
            Seal { last_scan: now, ..seal }.save(&site);
        }
        Ok(Scanned {
            report: None,
            json: self.wants_json.then(|| views::document(&ScanView::quiet(total))),
            total,
            language,
            errors: self.remember_package(inventory).into_iter().collect(),
            outbox: site.lock.map(|lock| (outbox, lock)),
        })
    }

    fn remember_package(&self, inventory: &Inventory) -> Option<Error> {
        inventory.openclaw.as_ref()?.package.as_ref()?.remember(self.host).err()
    }

    /// Writes or declines single guides. The registry is left alone, so the next scan still has its news.
    pub fn guides(&self, request: impl FnOnce(&Library) -> Result<Request>) -> Result<Written> {
        let tools = Tools::new(self)?;
        let (site, inventory) = Site::enter(self)?;
        let survey = Survey::new(self, tools, &site, inventory, &[Wanted::Classes])?;
        let request = request(&survey.library)?;
        let (plan, model_failures) = survey.plan(self, &request)?;
        if !self.dry_run {
            save::guides(&survey.shelf, &plan)?;
        }
        let notes = [memory::model_notice(&survey.library, &model_failures), plan.thin_note(plan.contents.keys())];
        Ok(Written { request, plan, dir: site.locations.guides, notes: notes.into_iter().flatten().collect() })
    }
}
