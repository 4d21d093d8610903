//! What the steps of the loop did, for a person, a script and the channels.

use serde::Serialize;

use super::show::{
    Summary, {self},
};
use crate::base::error::Status;
use crate::base::{Error, Result, Text};
use crate::cli::{Context, sync as sync_view};
use crate::commands::evolve::state::Proposal;
use crate::commands::evolve::{Attempt, Outcome};
use crate::commands::scope::Scope;
use crate::commands::sync::{
    Transfer, {self},
};
use crate::notify::{
    Message, {self},
};
use crate::settings::Settings;
use crate::text::escape;

pub struct Report<'a> {
    context: &'a Context,
    settings: &'a Settings,
    view: View,
    /// Each with what it is about, so that a later line on a proposal replaces an earlier one.
    lines: Vec<(Option<String>, Text)>,
    pub errors: Vec<Error>,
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

impl<'a> Report<'a> {
    pub fn new(context: &'a Context, settings: &'a Settings) -> Self {
        Self { context, settings, view: View::default(), lines: Vec::new(), errors: Vec::new() }
    }

    pub fn say(&mut self, line: Text) {
        self.lines.push((None, line));
    }

    pub fn tell(&mut self, proposal: &Proposal) {
        self.view.proposals.retain(|known| known.id != proposal.id);
        self.view.proposals.push(Summary::new(proposal, self.settings));
        self.lines.retain(|(about, _)| about.as_ref() != Some(&proposal.id));
        self.lines.push((Some(proposal.id.clone()), show::headline(proposal, self.settings)));
    }

    /// Skips are no news at night.
    pub fn tell_attempts(&mut self, attempts: Vec<Attempt>, with_skips: bool) {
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

    pub fn tell_transfer(&mut self, transfer: &Transfer) {
        if transfer.outcome != sync::Outcome::Unchanged {
            self.view.sync.push(sync_view::Row::new(self.context, transfer));
            self.lines.push((None, sync_view::describe(transfer)));
        }
    }

    fn text(&self, bullet: &str) -> String {
        self.lines.iter().map(|(_, line)| format!("{bullet}{}\n", self.context.say(line))).collect()
    }

    pub fn print(self) -> Result<Status> {
        self.context.emit(&self.view, || self.text(""))?;
        Ok(self.context.complain(self.errors))
    }

    /// Prints it as a night's report, and sends it wherever a scan's goes.
    pub fn publish(mut self, scope: &Scope) -> Result<Status> {
        let mut report = String::new();
        if !self.lines.is_empty() {
            let date = self.context.host.now().date();
            let head = self.context.say(&text!("🧬 Skill evolution report ({date})", "🧬 Skill 进化报告（{date}）"));
            report = format!("{head}\n\n{}", self.text("- "));
            let errors = self.send(scope, &report).unwrap_or_else(|error| vec![Error::incomplete(error.message)]);
            self.errors.extend(errors);
        }
        self.context.emit(&self.view, || report)?;
        Ok(self.context.complain(self.errors))
    }

    fn send(&self, scope: &Scope, text: &str) -> Result<Vec<Error>> {
        let (host, message) = (&self.context.host, Message { text, language: self.context.language(), retry: true });
        let (_, errors) = notify::send(host, self.settings, &scope.locations(host, self.settings)?.registry, &message)?;
        Ok(errors)
    }
}
