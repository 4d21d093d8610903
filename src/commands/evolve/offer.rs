//! Turns recorded requests into a proposal's tasks, each with its files and drafted checks.

use super::checks::{self, Recorded};
use super::copies::{self, Copier};
use super::evolver::Evolver;
use super::groups::{self, Group};
use super::material::replies_to;
use super::state::Proposal;
use super::task::{Origin, Task};
use crate::agents::Library;
use crate::base::{Result, Text};
use crate::review::model::Model;
use crate::skills::bundle::Packer;
use crate::store::usage::Evidence;
use crate::store::usage::reply::is_question;
use crate::store::usage::turn::Turn;

/// Of failures, and of successes. More would not be read before they are approved.
const MOST_OF_A_KIND: usize = 20;
const MOST_SEQUELS: usize = 3;

/// What one proposal was offered.
pub struct Offer {
    pub proposal: Proposal,
    /// How many tasks are new.
    pub gained: usize,
    /// Why the model drafted no checks, if it failed.
    pub failure: Option<Text>,
}

/// Offers the recorded requests to open proposals.
pub struct Offerer<'a> {
    evolver: &'a Evolver<'a>,
    evidence: &'a Evidence,
    groups: Vec<Group>,
    copier: Copier<'a>,
    model: Option<Model<'a>>,
}

impl<'a> Offerer<'a> {
    pub fn new(evolver: &'a Evolver, library: &Library, evidence: &'a Evidence) -> Result<Self> {
        Ok(Self {
            evolver,
            evidence,
            groups: groups::all(evolver.settings, library, evidence)?,
            copier: Copier {
                packer: Packer::new(evolver.settings)?,
                redactor: &evidence.redactor,
            },
            model: Model::configured(evolver.host, evolver.settings),
        })
    }

    /// Adds the requests that the proposal lacks. With `redrafts`, its tasks without a check are made anew too.
    pub fn offer(&self, id: &str, redrafts: bool) -> Result<Offer> {
        let store = &self.evolver.store;
        let _working = store.working()?;
        let state = store.load()?;
        let proposal = state.find(id)?;
        let own = self.groups.iter().find(|group| group.key == proposal.group);
        let approved = self.evolver.approved_tasks(&state, proposal)?;
        let mut requests = proposal.requests.clone();
        let mut recorded = Vec::new();
        for group in own.into_iter().chain(self.earlier_uses(proposal)) {
            let mut due = Vec::new();
            for task in group.requests() {
                if group.key != proposal.group && task.origin != Origin::Success {
                    continue;
                }
                let is_approved = approved.iter().any(|known| known.is_same_work(&task));
                let of_its_kind = requests
                    .iter()
                    .filter(|it| it.origin == task.origin)
                    .count();
                match requests.iter().find(|known| known.is_same_work(&task)) {
                    Some(known) if redrafts && known.checks.is_empty() => {}
                    None if of_its_kind < MOST_OF_A_KIND => requests.push(task.clone()),
                    _ => continue,
                }
                // What the person approved stands, so nothing is drafted in its place.
                if !is_approved {
                    due.push(task);
                }
            }
            recorded.extend(self.with_records(due, group)?);
        }
        let unused = self.unused_skill(proposal, own)?;
        let drafted = self.model.as_ref().map(|model| {
            let step_bytes = self.evolver.settings.evolve.max_evidence_bytes;
            checks::draft(model, &mut recorded, unused.as_deref(), step_bytes)
        });
        for Recorded { task, .. } in recorded {
            if let Some(known) = requests.iter_mut().find(|known| known.is_same_work(&task)) {
                *known = task;
            }
        }
        let gained = requests.len() - proposal.requests.len();
        let proposal = store.update(|state| {
            state.change(id, |proposal| proposal.requests = requests);
            state.find(id).cloned()
        })?;
        Ok(Offer {
            proposal,
            gained,
            failure: drafted.and_then(|it| it.err()).map(|it| it.describe()),
        })
    }

    /// A new description comes from turns that used no skill, and must not lose those that used this one.
    fn earlier_uses(&self, proposal: &Proposal) -> Option<&Group> {
        let key = proposal.dir.to_string_lossy();
        let mut groups = self.groups.iter();
        groups.find(|group| group.key == key && group.key != proposal.group)
    }

    /// The installed skill that the group's turns passed over, as it was before the edit.
    fn unused_skill(&self, proposal: &Proposal, own: Option<&Group>) -> Result<Option<String>> {
        if proposal.base.is_none() || own.is_none_or(|group| group.skill.is_some()) {
            return Ok(None);
        }
        let [base, _] = self.evolver.store.bundles(proposal)?;
        Ok(Some(checks::quote_skill(&base, &self.evidence.redactor)))
    }

    /// Gives each task its files, and finds the turns that tell its right outcome.
    fn with_records(&self, tasks: Vec<Task>, group: &Group) -> Result<Vec<Recorded>> {
        if tasks.is_empty() {
            return Ok(Vec::new());
        }
        let of_group = self
            .copier
            .read_by(group.cases.iter().chain(&group.successes));
        let mut others = self.evidence.turns(None)?;
        if group.skill.is_some() {
            others.extend(self.evidence.turns(Some(&group.label))?);
        }
        let mut recorded = Vec::new();
        for mut task in tasks {
            let mut turns = group.cases.iter().chain(&group.successes);
            let Some(turn) = turns.find(|turn| turn.request == task.prompt && !turn.is_follow_up)
            else {
                continue;
            };
            let copies = self.copier.for_task(turn, &of_group);
            task.withheld = copies::withheld(turn, &copies);
            if !copies.files.is_empty() {
                task.copies = Some(self.evolver.store.keep(&copies)?);
                task.files = copies.files.into_keys().collect();
            }
            let turns = std::iter::successors(Some(turn), |turn| sequel(turn, &others))
                .take(1 + MOST_SEQUELS)
                .cloned()
                .collect();
            recorded.push(Recorded { task, turns });
        }
        Ok(recorded)
    }
}

/// Where the work went on: after the person corrected the answer, or answered the agent's question.
fn sequel<'a>(turn: &Turn, others: &'a [Turn]) -> Option<&'a Turn> {
    let answers_it = |next: &Turn| {
        let is_later = next.conversation == turn.conversation && next.at >= turn.at;
        is_later && next.id != turn.id && next.is_follow_up && is_question(&turn.answer)
    };
    others
        .iter()
        .filter(|next| replies_to(next, turn) || answers_it(next))
        .min_by_key(|next| next.at)
}
