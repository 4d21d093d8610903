//! Puts a proposal's exact bytes in place, and takes them back. Each step can be repeated after a kill.

use std::path::Path;

use super::evolver::Evolver;
use super::state::{Proposal, State, Status};
use crate::base::{Error, Result, Text};
use crate::skills::bundle::{Bundle, is_taken};
use crate::store::history::History;
use crate::text::escape;

impl Proposal {
    /// Why `auto_deploy` must pass it by, if it must.
    pub(super) fn needs_a_person(&self) -> Option<Text> {
        let id = &self.id;
        self.edits_scripts.then(|| {
            text!(
                "The proposal {id} edits a script, so `auto_deploy` leaves it to you. Read it with `skill-guardian evolve show {id}`, then approve or reject it.",
                "提案 {id} 修改了脚本，因此 `auto_deploy` 不会部署它。请用 `skill-guardian evolve show {id}` 查看后批准或否决。"
            )
        })
    }
}

impl Evolver<'_> {
    pub fn deploy(&self, id: &str, even_unvalidated: bool) -> Result<Proposal> {
        self.store
            .update(|state| self.deploy_in(state, id, even_unvalidated))
    }

    pub fn reject(&self, id: &str) -> Result<Proposal> {
        self.store.update(|state| reject_in(state, id))
    }

    /// Takes back a deployed proposal: this one, or this skill's latest.
    pub fn roll_back(&self, wanted: &str) -> Result<Proposal> {
        self.store.update(|state| self.roll_back_in(state, wanted))
    }

    fn deploy_in(&self, state: &mut State, id: &str, even_unvalidated: bool) -> Result<Proposal> {
        let proposal = state.find(id)?.clone();
        let id = &proposal.id;
        let name = &proposal.skill;
        let moved = text!(
            "`{name}` has changed since the proposal {id} was made, so nothing was deployed. `skill-guardian evolve propose` starts from what it is now.",
            "`{name}` 在提案 {id} 提出之后有过改动，因此未部署。`skill-guardian evolve propose` 会基于现状重新提出。"
        );
        let status = match proposal.status {
            status if status.is_deployed() => return Ok(proposal),
            Status::Stale => return Err(Error::usage(moved)),
            Status::Accepted if self.has_passed(state, &proposal)? => Status::Deployed,
            status if status.is_open() && even_unvalidated => Status::DeployedUnvalidated,
            status if status.is_open() => {
                return Err(Error::usage(text!(
                    "the proposal {id} has not passed validation on all its approved tasks. Run `skill-guardian evolve validate {id}`; or add --unvalidated to deploy it on your own judgement.",
                    "提案 {id} 尚未在全部已批准的任务上通过验证。请运行 `skill-guardian evolve validate {id}`；若要凭自己的判断部署，请加 --unvalidated。"
                )));
            }
            closed => {
                let label = closed.label();
                return Err(Error::usage(text!(
                    "the proposal {id} is {label}, so it cannot be deployed.",
                    "提案 {id} {label}，无法部署。";
                    label
                )));
            }
        };
        let [base, candidate] = self.store.bundles(&proposal)?;
        self.exchange(&proposal.dir, &base, &candidate, moved)?;
        Ok(set_status(state, proposal, status))
    }

    fn roll_back_in(&self, state: &mut State, wanted: &str) -> Result<Proposal> {
        let newest_first = state.proposals.iter().rev();
        let mut meant = newest_first.filter(|it| it.id == wanted || it.skill == wanted);
        let Some(proposal) = meant.clone().find(|it| it.status.is_deployed()).cloned() else {
            // Repeating a rollback is how it reaches a store that was out of reach.
            if let Some(done) = meant.find(|it| it.status == Status::RolledBack) {
                return Ok(done.clone());
            }
            return Err(Error::usage(text!(
                "no proposal for `{wanted}` is deployed here. For a pulled skill use `sync rollback`, and for any other change `restore`.",
                "本机没有为 `{wanted}` 部署过提案。拉取来的 Skill 请用 `sync rollback`，其他改动请用 `restore`。"
            )));
        };
        let [base, candidate] = self.store.bundles(&proposal)?;
        let name = escape::shell(&proposal.skill);
        let moved = text!(
            "{name} has changed since it was deployed, and a rollback would lose that. Choose a version with `skill-guardian history {name}` and `restore`.",
            "{name} 在部署之后又有改动，回滚会丢掉这些改动。请用 `skill-guardian history {name}` 和 `restore` 选择版本。"
        );
        self.exchange(&proposal.dir, &candidate, &base, moved)?;
        Ok(set_status(state, proposal, Status::RolledBack))
    }

    fn exchange(&self, dir: &Path, from: &Bundle, to: &Bundle, moved: Text) -> Result<()> {
        let walker = self.scope.walker(self.host, self.settings)?;
        let nothing = Bundle::default();
        History::open(self.host, self.settings)?.replace(dir, to, &walker, |now| {
            let is_in_the_way = now.is_none() && !to.files.is_empty() && is_taken(dir);
            if [from, to].contains(&now.unwrap_or(&nothing)) && !is_in_the_way {
                Ok(())
            } else {
                Err(Error::usage(moved))
            }
        })
    }
}

fn reject_in(state: &mut State, id: &str) -> Result<Proposal> {
    let proposal = state.find(id)?.clone();
    let id = &proposal.id;
    if proposal.status.is_deployed() {
        return Err(Error::usage(text!(
            "the proposal {id} is deployed. Take it back with `skill-guardian evolve rollback {id}`.",
            "提案 {id} 已部署。可用 `skill-guardian evolve rollback {id}` 回滚。"
        )));
    }
    if proposal.status == Status::RolledBack {
        return Ok(proposal);
    }
    Ok(set_status(state, proposal, Status::Rejected))
}

fn set_status(state: &mut State, proposal: Proposal, status: Status) -> Proposal {
    state.change(&proposal.id, |stored| stored.status = status);
    Proposal { status, ..proposal }
}
