//! What the steps of the loop did, and what went wrong.

use super::propose::{Attempt, Outcome};
use super::state::Proposal;
use crate::base::{Error, Text};
use crate::commands::sync;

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

    pub(super) fn say(&mut self, remark: Text) {
        self.events.push(Event::Remark(remark));
    }

    pub(super) fn tell_attempts(&mut self, attempts: Vec<Attempt>) {
        for Attempt { about, outcome } in attempts {
            match outcome {
                Outcome::Proposed(proposal) => self.tell(&proposal),
                Outcome::Skipped(reason) => self.events.push(Event::Skipped { about, reason }),
                Outcome::Refused(reason) => self.events.push(Event::Refused { about, reason }),
                Outcome::Failed(error) => self.errors.push(error),
            }
        }
    }

    pub(super) fn tell_transfer(&mut self, transfer: sync::Transfer) {
        if transfer.outcome != sync::Outcome::Unchanged {
            self.events.push(Event::Transfer(transfer));
        }
    }
}
