//! The steps that reach a team's store: taking from it, pushing to it, and taking an edit back.

use super::state;
use super::steps::Steps;
use crate::base::{Error, Result};
use crate::commands::sync::{self, Access, SharedStore};
use crate::skills::bundle::Packer;
use crate::store::usage::Evidence;

impl<'a> Steps<'a> {
    fn sync(&self, address: &str, access: Access) -> Result<SharedStore<'a>> {
        SharedStore::open(
            self.job.host,
            self.job.settings,
            &self.job.scope,
            address,
            access,
            false,
        )
    }

    pub(super) fn take_from(&mut self, address: &str, evidence: &Evidence) -> Result<()> {
        let is_writer =
            self.job.settings.sync.share_evidence || self.job.settings.sync.push_deployed;
        let mut sync = self.sync(
            address,
            if is_writer {
                Access::Create
            } else {
                Access::Read
            },
        )?;
        for pulled in sync.pull(&self.library()?, &[])? {
            self.step(|steps| {
                let transfer = pulled?;
                if sync.is_news(&transfer)? {
                    steps.report.tell_transfer(transfer);
                }
                Ok(())
            });
        }
        self.report
            .errors
            .append(&mut sync.exchange_evidence(evidence)?.errors);
        Ok(())
    }

    pub(super) fn push_deployed(&mut self, address: &str) -> Result<()> {
        let state = self.evolver.store.load()?;
        let library = self.library()?;
        let mut sync = self.sync(address, Access::Write)?;
        let packer = Packer::new(self.job.settings)?;
        for proposal in state
            .proposals
            .iter()
            .filter(|proposal| proposal.status == state::Status::Deployed)
        {
            let Some(skill) = library.at_path(&proposal.dir).map(|id| &library.skills[id]) else {
                continue;
            };
            self.step(|steps| {
                // Once only, or it would undo the team's rollback.
                if packer.pack(skill)?.bundle.hash() == proposal.candidate
                    && !sync.has_had(&skill.name, &proposal.candidate)?
                {
                    steps.report.tell_transfer(sync.push(
                        skill,
                        |hash| state.has_validated(hash),
                        false,
                    )?);
                }
                Ok(())
            });
        }
        Ok(())
    }

    pub fn roll_back(&mut self, wanted: &str) -> Result<()> {
        let proposal = self.evolver.roll_back(wanted)?;
        self.report.tell(&proposal);
        let [base, _] = self.evolver.store.bundles(&proposal)?;
        for address in sync::stores_of(self.job.host, &proposal.skill)? {
            match self.sync(&address, Access::Write).and_then(|mut sync| {
                sync.take_back(&proposal.skill, &proposal.dir, &proposal.candidate, &base)
            }) {
                Ok(transfer) => transfer
                    .into_iter()
                    .for_each(|transfer| self.report.tell_transfer(transfer)),
                Err(Error { message, .. }) => {
                    let id = &proposal.id;
                    self.report.errors.push(Error::incomplete(text!(
                        "{message} The store still has the edit: repeat `skill-guardian evolve rollback {id}`.",
                        "{message}存储中仍是改动后的版本：请再次运行 `skill-guardian evolve rollback {id}`。";
                        message
                    )));
                }
            }
        }
        Ok(())
    }
}
