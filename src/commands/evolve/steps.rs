//! The steps of the loop, alone or in a row.

use super::propose::{Attempt, Outcome};
use crate::agents::Library;
use crate::base::{Error, Host, Result, Text};
use crate::commands::Job;
use crate::commands::evolve::Evolver;
use crate::commands::evolve::state::{self, Proposal};
use crate::commands::sync::{
    Access, SharedStore, {self},
};
use crate::review::model::Model;
use crate::settings::Settings;
use crate::skills::SkillId;
use crate::skills::bundle::Packer;
use crate::store::usage::Evidence;

pub struct Steps<'a> {
    job: &'a Job<'a>,
    evolver: &'a Evolver<'a>,
    pub report: Report,
}

/// What the steps did.
#[derive(Default)]
pub struct Report {
    pub events: Vec<Event>,
    pub errors: Vec<Error>,
}

pub enum Event {
    /// Where a proposal stands now.
    Proposal(Box<Proposal>),
    /// A group of evidence that the model was not asked about, or chose to skip.
    Skipped {
        about: String,
        reason: Text,
    },
    /// A group of evidence whose draft broke a rule.
    Refused {
        about: String,
        reason: Text,
    },
    Transfer(sync::Transfer),
    Remark(Text),
}

impl Report {
    /// Replaces what was told of this proposal before.
    pub fn tell(&mut self, proposal: &Proposal) {
        self.events
            .retain(|event| !matches!(event, Event::Proposal(known) if known.id == proposal.id));
        self.events
            .push(Event::Proposal(Box::new(proposal.clone())));
    }

    fn say(&mut self, remark: Text) {
        self.events.push(Event::Remark(remark));
    }

    fn tell_attempts(&mut self, attempts: Vec<Attempt>) {
        for Attempt { about, outcome } in attempts {
            match outcome {
                Outcome::Proposed(proposal) => self.tell(&proposal),
                Outcome::Skipped(reason) => self.events.push(Event::Skipped { about, reason }),
                Outcome::Refused(reason) => self.events.push(Event::Refused { about, reason }),
                Outcome::Failed(error) => self.errors.push(error),
            }
        }
    }

    fn tell_transfer(&mut self, transfer: sync::Transfer) {
        if transfer.outcome != sync::Outcome::Unchanged {
            self.events.push(Event::Transfer(transfer));
        }
    }
}

pub fn refuse_if_idle(host: &Host, settings: &Settings) -> Result<()> {
    if sync::address(host, settings, None).is_some() || Model::configured(host, settings).is_some()
    {
        return Ok(());
    }
    Err(Error::usage(text!(
        "`evolve run` has nothing to do. Add [model] to rules.toml to propose edits, or `store` under [sync] to pull them.",
        "`evolve run` 无事可做。请在 rules.toml 中添加 [model] 以提出改进，或在 [sync] 中设置 `store` 以拉取改进。"
    )))
}

impl<'a> Steps<'a> {
    pub fn new(job: &'a Job<'a>, evolver: &'a Evolver<'a>) -> Self {
        Self {
            job,
            evolver,
            report: Report::default(),
        }
    }

    /// The whole loop. A step that fails does not stop the later ones.
    pub fn run_all(&mut self) -> Result<()> {
        let host = self.job.host;
        let settings = self.job.settings;
        refuse_if_idle(host, settings)?;
        let store = sync::address(host, settings, None);
        let has_model = Model::configured(host, settings).is_some();
        // Before the pull, while the skills on disk are those that were used.
        let evidence = self.evidence(&self.library()?)?;
        if let Some(address) = &store {
            self.step(|steps| steps.take_from(address, &evidence));
        }
        self.step(Self::tell_stale);
        if has_model {
            self.step(|steps| {
                let attempts = steps.evolver.propose(&steps.library()?, &evidence, &[])?;
                steps.report.tell_attempts(attempts);
                Ok(())
            });
        }
        for proposal in self.open_proposals()? {
            self.step(|steps| steps.validate(&proposal.id, false));
            if settings.evolve.auto_deploy
                && self.evolver.store.load()?.find(&proposal.id)?.status == state::Status::Accepted
            {
                if let Some(reason) = proposal.needs_a_person() {
                    self.report.say(reason);
                    continue;
                }
                self.step(|steps| {
                    steps
                        .evolver
                        .deploy(&proposal.id, false)
                        .map(|deployed| steps.report.tell(&deployed))
                });
            }
        }
        if let Some(address) = store.filter(|_| settings.sync.push_deployed) {
            self.step(|steps| steps.push_deployed(&address));
        }
        Ok(())
    }

    fn tell_stale(&mut self) -> Result<()> {
        let open = self.open_proposals()?;
        self.evolver.catch_up()?;
        for proposal in self.evolver.store.load()?.proposals {
            if !proposal.status.is_open() && open.iter().any(|known| known.id == proposal.id) {
                self.report.tell(&proposal);
            }
        }
        Ok(())
    }

    fn step(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let error = work(self).err();
        self.report
            .errors
            .extend(error.map(|error| Error::incomplete(error.message)));
    }

    fn library(&self) -> Result<Library> {
        self.job.library()
    }

    fn evidence(&mut self, library: &Library) -> Result<Evidence> {
        let mut evidence = Evidence::collect(self.job.host, self.job.settings, library)?;
        self.report.errors.append(&mut evidence.errors);
        Ok(evidence)
    }

    fn open_proposals(&self) -> Result<Vec<Proposal>> {
        Ok(self
            .evolver
            .store
            .load()?
            .proposals
            .into_iter()
            .filter(|proposal| proposal.status.is_open())
            .collect())
    }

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

    fn take_from(&mut self, address: &str, evidence: &Evidence) -> Result<()> {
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

    fn push_deployed(&mut self, address: &str) -> Result<()> {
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

    pub fn propose_by_hand(&mut self, names: &[String]) -> Result<()> {
        let library = self.library()?;
        let only: Vec<Vec<SkillId>> = names
            .iter()
            .map(|name| library.find(self.job.host, name))
            .collect::<Result<_>>()?;
        let evidence = self.evidence(&library)?;
        let attempts = self.evolver.propose(&library, &evidence, &only.concat())?;
        if attempts.is_empty() {
            self.report.say(text!(
                "Nothing to propose: no skill of your own has failed in its present version. See `skill-guardian usage`.",
                "没有可提的改进：你自己的 Skill 在当前版本下都没有失败记录。详见 `skill-guardian usage`。"
            ));
        }
        self.report.tell_attempts(attempts);
        Ok(())
    }

    pub fn validate_by_hand(&mut self, proposal: Option<&str>) -> Result<()> {
        let proposals = match proposal {
            Some(wanted) => vec![self.evolver.store.load()?.find(wanted)?.clone()],
            None => self.open_proposals()?,
        };
        if proposals.is_empty() {
            self.report
                .say(text!("No proposal is open.", "没有待处理的提案。"));
        }
        proposals
            .iter()
            .try_for_each(|proposal| self.validate(&proposal.id, true))
    }

    fn validate(&mut self, id: &str, always_tell: bool) -> Result<()> {
        let before = self.evolver.store.load()?.find(id)?.status;
        let ran = self.evolver.validate(id)?;
        let proposal = self.evolver.store.load()?.find(id)?.clone();
        if ran || always_tell || proposal.status != before {
            self.report.tell(&proposal);
        }
        if ran && let Some(cause) = proposal.trials.iter().find_map(|trial| trial.breakage()) {
            self.report.errors.push(Error::incomplete(text!(
                "the runner failed on a task of {id}: {cause}. Check `runner` under [evolve], and validate again.",
                "运行器未能完成 {id} 的某个任务：{cause}。请检查 [evolve] 的 `runner` 后重新验证。";
                cause
            )));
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
