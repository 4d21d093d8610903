//! The steps of the loop, alone or in a row.

use std::path::Path;

use super::decision::Decision;
use super::evolver::Evolver;
use super::offer::{Offer, Offerer};
use super::report::Report;
use super::state::{self, Proposal};
use crate::agents::Library;
use crate::base::{Error, Host, Result};
use crate::commands::{Job, sync};
use crate::review::model::Model;
use crate::settings::Settings;
use crate::skills::SkillId;
use crate::store::usage::Evidence;

pub struct Steps<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) evolver: &'a Evolver<'a>,
    pub report: Report,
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
                let library = steps.library()?;
                let earlier = steps.open_proposals()?;
                let attempts = steps.evolver.propose(&library, &evidence, &[])?;
                steps.report.tell_attempts(attempts);
                let offerer = Offerer::new(steps.evolver, &library, &evidence)?;
                for proposal in steps.open_proposals()? {
                    let is_new = earlier.iter().all(|known| known.id != proposal.id);
                    steps.step(|steps| steps.offer(&offerer, &proposal.id, is_new));
                }
                Ok(())
            });
        }
        for proposal in self.open_proposals()? {
            // Its author may only have wanted to look.
            if proposal.is_own_edit() {
                continue;
            }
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

    pub(super) fn step(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let error = work(self).err();
        self.report
            .errors
            .extend(error.map(|error| Error::incomplete(error.message)));
    }

    pub(super) fn library(&self) -> Result<Library> {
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
        let offerer = Offerer::new(self.evolver, &library, &evidence)?;
        for proposal in self.open_proposals()? {
            let skill = library.at_path(&proposal.dir);
            if names.is_empty() || skill.is_some_and(|id| only.concat().contains(&id)) {
                self.step(|steps| steps.offer(&offerer, &proposal.id, true));
            }
        }
        Ok(())
    }

    /// Returns the id of the proposal that the edit in `from` becomes.
    pub fn propose_own(&mut self, name: &str, from: &Path) -> Result<String> {
        let library = self.library()?;
        let id = self.evolver.propose_own(&library, name, from)?;
        let evidence = self.evidence(&library)?;
        let offer = Offerer::new(self.evolver, &library, &evidence)?.offer(&id, true)?;
        self.tell_undrafted(&offer);
        Ok(id)
    }

    fn offer(&mut self, offerer: &Offerer, id: &str, redrafts: bool) -> Result<()> {
        let offer = offerer.offer(id, redrafts)?;
        if offer.gained > 0 {
            let count = offer.gained;
            self.report.tell(&offer.proposal);
            self.report.say(text!(
                "New tasks for the proposal {id}: {count}. They run once you approve them.",
                "提案 {id} 新增了 {count} 个任务，经你批准后才会运行。"
            ));
        }
        self.tell_undrafted(&offer);
        Ok(())
    }

    /// It is no error, since the proposal stands.
    fn tell_undrafted(&mut self, offer: &Offer) {
        let Some(cause) = &offer.failure else { return };
        let id = &offer.proposal.id;
        self.report.say(text!(
            "Some tasks of the proposal {id} got no checks: {cause}. `skill-guardian evolve propose` asks again; or add your own with `skill-guardian evolve tasks {id}`.",
            "提案 {id} 的部分任务没有得到检查项：{cause}。可用 `skill-guardian evolve propose` 再问一次，或用 `skill-guardian evolve tasks {id}` 自行添加。";
            cause
        ));
    }

    /// After a person's yes: approves what was shown, validates, and deploys only if that accepts it.
    pub fn carry_out(&mut self, decision: &Decision) -> Result<()> {
        let id = &decision.proposal.id;
        self.evolver.approve_shown(decision)?;
        self.validate(id, true)?;
        if self.evolver.store.load()?.find(id)?.status == state::Status::Accepted {
            self.report.tell(&self.evolver.deploy(id, false)?);
        }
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
}
