//! What each of the `sync` commands does.

use super::bucket::Access;
use super::sharing::Exchange;
use super::store::SharedStore;
use super::transfer::Transfer;
use crate::base::Result;
use crate::commands::Job;
use crate::commands::evolve::state;
use crate::store::usage::Evidence;

/// One result for each skill, since one that fails does not stop the others.
pub type Transfers = Vec<Result<Transfer>>;

fn open<'a>(job: &'a Job, address: &str, access: Access, dry_run: bool) -> Result<SharedStore<'a>> {
    SharedStore::open(job.host, job.settings, &job.scope, address, access, dry_run)
}

pub fn push(
    job: &Job,
    address: &str,
    names: &[String],
    force: bool,
    dry_run: bool,
) -> Result<Transfers> {
    let (library, _) = job.scope.library_about(job.host, job.settings, names)?;
    let mut skills = Vec::new();
    for name in names {
        skills.push(&library.skills[library.find(job.host, name)?[0]]);
    }
    let proposals = state::Store::new(job.host)?.load()?;
    let mut store = open(job, address, Access::Create, dry_run)?;
    Ok(skills
        .into_iter()
        .map(|skill| store.push(skill, |hash| proposals.has_validated(hash), force))
        .collect())
}

pub fn pull(job: &Job, address: &str, names: &[String], dry_run: bool) -> Result<Transfers> {
    let library = job.library()?;
    open(job, address, Access::Read, dry_run)?.pull(&library, names)
}

pub fn roll_back(job: &Job, address: &str, name: String) -> Result<Transfers> {
    let library = job.library()?;
    let mut store = open(job, address, Access::Write, false)?;
    let mut results = vec![Ok(store.roll_back(&name)?)];
    if library.names.contains_key(&name) {
        results.extend(store.pull(&library, &[name])?);
    }
    Ok(results)
}

pub fn exchange_evidence(job: &Job, address: &str) -> Result<Exchange> {
    let evidence = Evidence::collect(job.host, job.settings, &job.library()?)?;
    let access = if job.settings.sync.share_evidence {
        Access::Create
    } else {
        Access::Read
    };
    let mut exchange = open(job, address, access, false)?.exchange_evidence(&evidence)?;
    exchange.errors.splice(..0, evidence.errors);
    Ok(exchange)
}
