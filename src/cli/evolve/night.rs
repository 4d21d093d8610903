//! The steps of the loop, alone or in a row, and the report of what they did.

use serde::Serialize;

use super::show::{self, Summary};
use crate::base::error::Status;
use crate::base::{Error, Result, Text, escape};
use crate::cli::{Context, sync as sync_view};
use crate::evidence::Evidence;
use crate::evolve::state::{self, Proposal, Run};
use crate::evolve::{Attempt, Outcome, Workshop};
use crate::library::Library;
use crate::model::Model;
use crate::notify::{self, Message};
use crate::scan::Scope;
use crate::settings::Settings;
use crate::sync::{self, Access, Sync, Transfer};

pub struct Night<'a> {
    context: &'a Context,
    settings: &'a Settings,
    scope: &'a Scope,
    workshop: &'a Workshop<'a>,
    view: View,
    /// Each with what it is about, so that a later line on a proposal replaces an earlier one.
    lines: Vec<(Option<String>, Text)>,
    errors: Vec<Error>,
}

#[derive(Default, Serialize)]
struct View {
    proposals: Vec<Summary>,
    skipped: Vec<Passed>,
    refused: Vec<Passed>,
    sync: Vec<sync_view::Row>,
}

/// A group of evidence that led to no proposal.
#[derive(Serialize)]
struct Passed {
    about: String,
    reason: String,
}

impl<'a> Night<'a> {
    pub fn new(context: &'a Context, scope: &'a Scope, workshop: &'a Workshop<'a>) -> Result<Self> {
        Ok(Self {
            context,
            settings: context.settings()?,
            scope,
            workshop,
            view: View::default(),
            lines: Vec::new(),
            errors: Vec::new(),
        })
    }

    /// A step that fails does not stop the later ones.
    pub fn run(mut self) -> Result<Status> {
        let (host, settings) = (&self.context.host, self.settings);
        let (store, has_model) = (sync::address(host, settings, None), Model::configured(host, settings).is_some());
        if store.is_none() && !has_model {
            return Err(Error::usage(text!(
                "`evolve run` has nothing to do. Add [model] to rules.toml to propose edits, or `store` under [sync] to pull them.",
                "`evolve run` 无事可做。请在 rules.toml 中添加 [model] 以提出改进，或在 [sync] 中设置 `store` 以拉取改进。"
            )));
        }
        // Before the pull, while the skills on disk are those that were used.
        let evidence = self.evidence(&self.library()?)?;
        if let Some(address) = &store {
            self.step(|night| night.take_from(address, &evidence));
        }
        if has_model {
            self.step(|night| {
                night
                    .workshop
                    .propose(&night.library()?, &evidence, &[])
                    .map(|attempts| night.tell_attempts(attempts, false))
            });
        }
        for proposal in self.open_proposals()? {
            self.step(|night| night.validate(&proposal.id, false));
            if settings.evolve.auto_deploy
                && self.workshop.store.load()?.find(&proposal.id)?.status == state::Status::Accepted
            {
                self.step(|night| night.workshop.deploy(&proposal.id, false).map(|deployed| night.tell(&deployed)));
            }
        }
        if let Some(address) = store.filter(|_| settings.sync.push_deployed) {
            self.step(|night| night.push_deployed(&address));
        }
        self.report()
    }

    fn step(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let error = work(self).err();
        self.errors.extend(error.map(|error| Error::incomplete(error.message)));
    }

    fn library(&self) -> Result<Library> {
        self.scope.library(&self.context.host, self.settings)
    }

    fn evidence(&mut self, library: &Library) -> Result<Evidence> {
        let mut evidence = Evidence::collect(&self.context.host, self.settings, library)?;
        self.errors.append(&mut evidence.errors);
        Ok(evidence)
    }

    fn open_proposals(&self) -> Result<Vec<Proposal>> {
        Ok(self.workshop.store.load()?.proposals.into_iter().filter(|proposal| proposal.status.is_open()).collect())
    }

    fn sync(&self, address: &str, access: Access) -> Result<Sync<'a>> {
        Sync::open(&self.context.host, self.settings, self.scope, address, access)
    }

    fn take_from(&mut self, address: &str, evidence: &Evidence) -> Result<()> {
        let mut sync =
            self.sync(address, if self.settings.sync.share_evidence { Access::Write } else { Access::Read })?;
        for pulled in sync.pull(&self.library()?, &[])? {
            self.step(|night| {
                let transfer = pulled?;
                if sync.is_news(&transfer)? {
                    night.tell_transfer(&transfer);
                }
                Ok(())
            });
        }
        self.errors.append(&mut sync.exchange_evidence(evidence)?.errors);
        Ok(())
    }

    fn push_deployed(&mut self, address: &str) -> Result<()> {
        let (state, library) = (self.workshop.store.load()?, self.library()?);
        let (mut sync, packer) = (self.sync(address, Access::Write)?, crate::bundle::Packer::new(self.settings)?);
        for proposal in state.proposals.iter().filter(|proposal| proposal.status == state::Status::Deployed) {
            let Some(skill) = library.at_path(&proposal.dir).map(|at| &library.skills[at]) else { continue };
            if packer.pack(skill)?.bundle.hash() == proposal.candidate {
                self.step(|night| {
                    sync.push(skill, |hash| state.has_validated(hash), false)
                        .map(|transfer| night.tell_transfer(&transfer))
                });
            }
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
            self.lines.push((
                None,
                text!(
                    "Nothing to propose: no skill has failures on record. See `skill-guardian usage`.",
                    "没有可提的改进：没有 Skill 留下失败记录。详见 `skill-guardian usage`。"
                ),
            ));
        }
        self.tell_attempts(attempts, true);
        Ok(())
    }

    pub fn validate_by_hand(&mut self, proposal: Option<&str>) -> Result<()> {
        let proposals = match proposal {
            Some(wanted) => vec![self.workshop.store.load()?.find(wanted)?.clone()],
            None => self.open_proposals()?,
        };
        if proposals.is_empty() {
            self.lines.push((None, text!("No proposal is open.", "没有待处理的提案。")));
        }
        proposals.iter().try_for_each(|proposal| self.validate(&proposal.id, true))
    }

    fn validate(&mut self, id: &str, always_tell: bool) -> Result<()> {
        let before = self.workshop.store.load()?.find(id)?.status;
        let ran = self.workshop.validate(id)?;
        let proposal = self.workshop.store.load()?.find(id)?.clone();
        if ran || always_tell || proposal.status != before {
            self.tell(&proposal);
        }
        let mut runs = proposal.trials.iter().flat_map(|trial| [&trial.old, &trial.new]).filter(|_| ran);
        if let Some(cause) = runs.find_map(|run| if let Run::Broke { cause } = run { Some(cause) } else { None }) {
            self.errors.push(Error::incomplete(text!(
                "the runner failed on a task of {id}: {cause}. Check `runner` under [evolve], and validate again.",
                "运行器未能完成 {id} 的某个任务：{cause}。请检查 [evolve] 的 `runner` 后重新验证。";
                cause
            )));
        }
        Ok(())
    }

    pub fn roll_back(&mut self, wanted: &str) -> Result<()> {
        let proposal = self.workshop.roll_back(wanted)?;
        self.tell(&proposal);
        let [base, _] = self.workshop.store.bundles(&proposal)?;
        for address in sync::stores_of(&self.context.host, &proposal.skill)? {
            match self
                .sync(&address, Access::Write)
                .and_then(|mut sync| sync.take_back(&proposal.skill, &proposal.candidate, &base))
            {
                Ok(transfer) => transfer.iter().for_each(|transfer| self.tell_transfer(transfer)),
                Err(Error { message, .. }) => {
                    let id = &proposal.id;
                    self.errors.push(Error::incomplete(text!(
                        "{message} The store still has the edit: repeat `skill-guardian evolve rollback {id}`.",
                        "{message}存储中仍是改动后的版本：请再次运行 `skill-guardian evolve rollback {id}`。";
                        message
                    )));
                }
            }
        }
        Ok(())
    }

    pub fn tell(&mut self, proposal: &Proposal) {
        self.view.proposals.retain(|known| known.id != proposal.id);
        self.view.proposals.push(Summary::new(proposal, self.settings));
        self.lines.retain(|(about, _)| about.as_ref() != Some(&proposal.id));
        self.lines.push((Some(proposal.id.clone()), show::headline(proposal, self.settings)));
    }

    /// Skips are no news at night.
    fn tell_attempts(&mut self, attempts: Vec<Attempt>, with_skips: bool) {
        for Attempt { about, outcome } in attempts {
            let passed = |reason: &Text| Passed { about: about.clone(), reason: self.context.say(reason) };
            let about = escape::line(&about);
            match outcome {
                Outcome::Proposed(proposal) => self.tell(&proposal),
                Outcome::Skipped(reason) => {
                    self.view.skipped.push(passed(&reason));
                    self.lines.extend(
                        with_skips
                            .then(|| (None, text!("{about}: skipped; {reason}", "{about}：已跳过，{reason}"; reason))),
                    );
                }
                Outcome::Refused(reason) => {
                    self.view.refused.push(passed(&reason));
                    self.lines.push((None, text!("{about}: the model's edit was refused; {reason}", "{about}：模型的改动未被采纳，{reason}"; reason)));
                }
                Outcome::Failed(error) => self.errors.push(error),
            }
        }
    }

    fn tell_transfer(&mut self, transfer: &Transfer) {
        if transfer.outcome != sync::Outcome::Unchanged {
            self.view.sync.push(sync_view::Row::new(self.context, transfer));
            self.lines.push((None, sync_view::describe(transfer)));
        }
    }

    fn text(&self, bullet: &str) -> String {
        self.lines.iter().map(|(_, line)| format!("{bullet}{}\n", self.context.say(line))).collect()
    }

    pub fn finish(self) -> Result<Status> {
        self.context.emit(&self.view, || self.text(""))?;
        Ok(self.context.complain(self.errors))
    }

    /// Prints the night's report, and sends it wherever a scan's goes.
    fn report(mut self) -> Result<Status> {
        let (host, date) = (&self.context.host, self.context.host.now().date());
        let head = self.context.say(&text!("🧬 Skill evolution report ({date})", "🧬 Skill 进化报告（{date}）"));
        let report = if self.lines.is_empty() { String::new() } else { format!("{head}\n\n{}", self.text("- ")) };
        if !report.is_empty() {
            self.step(|night| {
                let message = Message { text: &report, language: night.context.language(), retry: true };
                let (_, mut errors) = notify::send(
                    host,
                    night.settings,
                    &night.scope.locations(host, night.settings)?.registry,
                    &message,
                )?;
                night.errors.append(&mut errors);
                Ok(())
            });
        }
        self.context.emit(&self.view, || report)?;
        Ok(self.context.complain(self.errors))
    }
}
