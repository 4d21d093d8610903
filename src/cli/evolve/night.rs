//! The steps of the loop, alone or in a row.

use super::report::Report;
use crate::agents::Library;
use crate::base::error::Status;
use crate::base::{Error, Host, Result};
use crate::cli::Context;
use crate::commands::evolve::Workshop;
use crate::commands::evolve::state::{
    Proposal, Run, {self},
};
use crate::commands::scope::Scope;
use crate::commands::sync::{
    Access, Sync, {self},
};
use crate::review::model::Model;
use crate::settings::Settings;
use crate::skills::bundle::Packer;
use crate::store::usage::Evidence;

pub struct Night<'a> {
    context: &'a Context,
    settings: &'a Settings,
    scope: &'a Scope,
    workshop: &'a Workshop<'a>,
    pub report: Report<'a>,
}

pub fn refuse_idle_night(host: &Host, settings: &Settings) -> Result<()> {
    if sync::address(host, settings, None).is_some() || Model::configured(host, settings).is_some() {
        return Ok(());
    }
    Err(Error::usage(text!(
        "`evolve run` has nothing to do. Add [model] to rules.toml to propose edits, or `store` under [sync] to pull them.",
        "`evolve run` 无事可做。请在 rules.toml 中添加 [model] 以提出改进，或在 [sync] 中设置 `store` 以拉取改进。"
    )))
}

impl<'a> Night<'a> {
    pub fn new(context: &'a Context, scope: &'a Scope, workshop: &'a Workshop<'a>) -> Result<Self> {
        let settings = context.settings()?;
        Ok(Self { context, settings, scope, workshop, report: Report::new(context, settings) })
    }

    /// A step that fails does not stop the later ones.
    pub fn run(mut self) -> Result<Status> {
        let (host, settings) = (&self.context.host, self.settings);
        refuse_idle_night(host, settings)?;
        let (store, has_model) = (sync::address(host, settings, None), Model::configured(host, settings).is_some());
        // Before the pull, while the skills on disk are those that were used.
        let evidence = self.evidence(&self.library()?)?;
        if let Some(address) = &store {
            self.step(|night| night.take_from(address, &evidence));
        }
        self.step(Self::tell_stale);
        if has_model {
            self.step(|night| {
                let attempts = night.workshop.propose(&night.library()?, &evidence, &[])?;
                night.report.tell_attempts(attempts, false);
                Ok(())
            });
        }
        for proposal in self.open_proposals()? {
            self.step(|night| night.validate(&proposal.id, false));
            if settings.evolve.auto_deploy
                && self.workshop.store.load()?.find(&proposal.id)?.status == state::Status::Accepted
            {
                self.step(|night| {
                    night.workshop.deploy(&proposal.id, false).map(|deployed| night.report.tell(&deployed))
                });
            }
        }
        if let Some(address) = store.filter(|_| settings.sync.push_deployed) {
            self.step(|night| night.push_deployed(&address));
        }
        self.report.publish(self.scope)
    }

    fn tell_stale(&mut self) -> Result<()> {
        let open = self.open_proposals()?;
        self.workshop.catch_up()?;
        for proposal in self.workshop.store.load()?.proposals {
            if !proposal.status.is_open() && open.iter().any(|known| known.id == proposal.id) {
                self.report.tell(&proposal);
            }
        }
        Ok(())
    }

    fn step(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let error = work(self).err();
        self.report.errors.extend(error.map(|error| Error::incomplete(error.message)));
    }

    fn library(&self) -> Result<Library> {
        self.scope.library(&self.context.host, self.settings)
    }

    fn evidence(&mut self, library: &Library) -> Result<Evidence> {
        let mut evidence = Evidence::collect(&self.context.host, self.settings, library)?;
        self.report.errors.append(&mut evidence.errors);
        Ok(evidence)
    }

    fn open_proposals(&self) -> Result<Vec<Proposal>> {
        Ok(self.workshop.store.load()?.proposals.into_iter().filter(|proposal| proposal.status.is_open()).collect())
    }

    fn sync(&self, address: &str, access: Access) -> Result<Sync<'a>> {
        Sync::open(&self.context.host, self.settings, self.scope, address, access, false)
    }

    fn take_from(&mut self, address: &str, evidence: &Evidence) -> Result<()> {
        let is_writer = self.settings.sync.share_evidence || self.settings.sync.push_deployed;
        let mut sync = self.sync(address, if is_writer { Access::Create } else { Access::Read })?;
        for pulled in sync.pull(&self.library()?, &[])? {
            self.step(|night| {
                let transfer = pulled?;
                if sync.is_news(&transfer)? {
                    night.report.tell_transfer(&transfer);
                }
                Ok(())
            });
        }
        self.report.errors.append(&mut sync.exchange_evidence(evidence)?.errors);
        Ok(())
    }

    fn push_deployed(&mut self, address: &str) -> Result<()> {
        let (state, library) = (self.workshop.store.load()?, self.library()?);
        let (mut sync, packer) = (self.sync(address, Access::Write)?, Packer::new(self.settings)?);
        for proposal in state.proposals.iter().filter(|proposal| proposal.status == state::Status::Deployed) {
            let Some(skill) = library.at_path(&proposal.dir).map(|at| &library.skills[at]) else { continue };
            self.step(|night| {
                // Once only, or it would undo the team's rollback.
                if packer.pack(skill)?.bundle.hash() == proposal.candidate
                    && !sync.has_had(&skill.name, &proposal.candidate)?
                {
                    night.report.tell_transfer(&sync.push(skill, |hash| state.has_validated(hash), false)?);
                }
                Ok(())
            });
        }
        Ok(())
    }

    pub fn propose_by_hand(&mut self, names: &[String]) -> Result<()> {
        let library = self.library()?;
        let only: Vec<Vec<usize>> =
            names.iter().map(|name| library.find(&self.context.host, name)).collect::<Result<_>>()?;
        let evidence = self.evidence(&library)?;
        let attempts = self.workshop.propose(&library, &evidence, &only.concat())?;
        if attempts.is_empty() {
            self.report.say(text!(
                "Nothing to propose: no skill of your own has failed in its present version. See `skill-guardian usage`.",
                "没有可提的改进：你自己的 Skill 在当前版本下都没有失败记录。详见 `skill-guardian usage`。"
            ));
        }
        self.report.tell_attempts(attempts, true);
        Ok(())
    }

    pub fn validate_by_hand(&mut self, proposal: Option<&str>) -> Result<()> {
        let proposals = match proposal {
            Some(wanted) => vec![self.workshop.store.load()?.find(wanted)?.clone()],
            None => self.open_proposals()?,
        };
        if proposals.is_empty() {
            self.report.say(text!("No proposal is open.", "没有待处理的提案。"));
        }
        proposals.iter().try_for_each(|proposal| self.validate(&proposal.id, true))
    }

    fn validate(&mut self, id: &str, always_tell: bool) -> Result<()> {
        let before = self.workshop.store.load()?.find(id)?.status;
        let ran = self.workshop.validate(id)?;
        let proposal = self.workshop.store.load()?.find(id)?.clone();
        if ran || always_tell || proposal.status != before {
            self.report.tell(&proposal);
        }
        let mut runs = proposal.trials.iter().flat_map(|trial| [&trial.old, &trial.new]).filter(|_| ran);
        if let Some(cause) = runs.find_map(|run| if let Run::Broke { cause } = run { Some(cause) } else { None }) {
            self.report.errors.push(Error::incomplete(text!(
                "the runner failed on a task of {id}: {cause}. Check `runner` under [evolve], and validate again.",
                "运行器未能完成 {id} 的某个任务：{cause}。请检查 [evolve] 的 `runner` 后重新验证。";
                cause
            )));
        }
        Ok(())
    }

    pub fn roll_back(&mut self, wanted: &str) -> Result<()> {
        let proposal = self.workshop.roll_back(wanted)?;
        self.report.tell(&proposal);
        let [base, _] = self.workshop.store.bundles(&proposal)?;
        for address in sync::stores_of(&self.context.host, &proposal.skill)? {
            match self
                .sync(&address, Access::Write)
                .and_then(|mut sync| sync.take_back(&proposal.skill, &proposal.dir, &proposal.candidate, &base))
            {
                Ok(transfer) => transfer.iter().for_each(|transfer| self.report.tell_transfer(transfer)),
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
