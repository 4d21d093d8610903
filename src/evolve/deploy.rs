//! Puts a proposal's exact bytes in place, and takes them back. Each step can be repeated after a kill.

use std::path::Path;

use super::Workshop;
use super::state::{Proposal, Status};
use crate::base::{Error, Result, Text, escape};
use crate::bundle::{Bundle, Packer};
use crate::history::History;

impl Workshop<'_> {
    pub fn deploy(&self, id: &str, even_unvalidated: bool) -> Result<Proposal> {
        self.store.update(|state| {
            let proposal = state.find(id)?.clone();
            let (id, label) = (&proposal.id, proposal.status.label());
            let has_untried = || {
                let mut approved = self.tasks(state, &proposal)?.into_iter().filter(|listed| listed.approved);
                Ok(approved.any(|listed| !proposal.trials.iter().any(|trial| trial.task == listed.task)))
            };
            let status = match proposal.status {
                status if status.is_deployed() => return Ok(proposal),
                Status::Accepted if !has_untried()? => Status::Deployed,
                status if status.is_open() && even_unvalidated => Status::DeployedUnvalidated,
                status if status.is_open() => {
                    return Err(Error::usage(text!(
                        "the proposal {id} has not passed validation on all its approved tasks. Run `skill-guardian evolve validate {id}`; or add --unvalidated to deploy it on your own judgement.",
                        "提案 {id} 尚未在全部已批准的任务上通过验证。请运行 `skill-guardian evolve validate {id}`；若要凭自己的判断部署，请加 --unvalidated。"
                    )));
                }
                _ => return Err(Error::usage(text!("the proposal {id} is {label}, so it cannot be deployed.", "提案 {id} {label}，无法部署。"; label))),
            };
            let [base, candidate] = self.store.bundles(&proposal)?;
            let name = &proposal.skill;
            self.exchange(&proposal.dir, &base, &candidate, text!(
                "`{name}` has changed since the proposal {id} was made, so nothing was deployed. `skill-guardian evolve propose` starts from what it is now.",
                "`{name}` 在提案 {id} 提出之后有过改动，因此未部署。`skill-guardian evolve propose` 会基于现状重新提出。"
            ))?;
            state.change(id, |proposal| proposal.status = status);
            Ok(Proposal { status, ..proposal })
        })
    }

    pub fn reject(&self, id: &str) -> Result<Proposal> {
        self.store.update(|state| {
            let proposal = state.find(id)?.clone();
            let id = &proposal.id;
            if proposal.status.is_deployed() {
                return Err(Error::usage(text!(
                    "the proposal {id} is deployed. Take it back with `skill-guardian evolve rollback {id}`.",
                    "提案 {id} 已部署。可用 `skill-guardian evolve rollback {id}` 回滚。"
                )));
            }
            state.change(id, |proposal| proposal.status = Status::Rejected);
            Ok(Proposal { status: Status::Rejected, ..proposal })
        })
    }

    /// Takes back a deployed proposal: this one, or this skill's latest.
    pub fn roll_back(&self, wanted: &str) -> Result<Proposal> {
        self.store.update(|state| {
            let is_meant = |proposal: &&Proposal| proposal.status.is_deployed() && (proposal.id == wanted || proposal.skill == wanted);
            // Repeating a rollback is how it reaches a store that was out of reach.
            if let Some(done) = state.proposals.iter().find(|proposal| proposal.id == wanted && proposal.status == Status::RolledBack) {
                return Ok(done.clone());
            }
            let proposal = state.proposals.iter().rfind(is_meant).cloned().ok_or_else(|| {
                Error::usage(text!(
                    "no proposal for `{wanted}` is deployed here. For a pulled skill use `sync rollback`, and for any other change `restore`.",
                    "本机没有为 `{wanted}` 部署过提案。拉取来的 Skill 请用 `sync rollback`，其他改动请用 `restore`。"
                ))
            })?;
            let ([base, candidate], name) = (self.store.bundles(&proposal)?, escape::shell(&proposal.skill));
            self.exchange(&proposal.dir, &candidate, &base, text!(
                "{name} has changed since it was deployed, and a rollback would lose that. Choose a version with `skill-guardian history {name}` and `restore`.",
                "{name} 在部署之后又有改动，回滚会丢掉这些改动。请用 `skill-guardian history {name}` 和 `restore` 选择版本。"
            ))?;
            state.change(&proposal.id, |proposal| proposal.status = Status::RolledBack);
            Ok(Proposal { status: Status::RolledBack, ..proposal })
        })
    }

    /// Closes the open proposals whose skill is no longer what they were made from.
    pub fn retire_stale(&self) -> Result<()> {
        let (packer, walker) = (Packer::new(self.settings)?, self.scope.walker(self.host, self.settings)?);
        self.store.update(|state| {
            for proposal in state.proposals.iter_mut().filter(|proposal| proposal.status.is_open()) {
                let now = packer.pack_folder(&proposal.dir, &walker)?.map(|(_, bundle)| bundle.hash());
                // A deployment that was killed has the candidate in place, and is finished by the next.
                if now != proposal.base && now.as_ref() != Some(&proposal.candidate) {
                    proposal.status = Status::Stale;
                }
            }
            Ok(())
        })
    }

    fn exchange(&self, dir: &Path, from: &Bundle, to: &Bundle, moved: Text) -> Result<()> {
        let (walker, nothing) = (self.scope.walker(self.host, self.settings)?, Bundle::default());
        History::open(self.host, self.settings)?.replace(dir, to, &walker, |now| {
            if [from, to].contains(&now.unwrap_or(&nothing)) { Ok(()) } else { Err(Error::usage(moved)) }
        })
    }
}
