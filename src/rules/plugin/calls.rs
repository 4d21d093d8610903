//! Runs a plugin over a library, and contains its failures.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::Plugin;
use super::budget::Budget;
use super::contract::{
    wit, {self},
};
use super::failure::{Failed, Failure, Limit, plain};
use super::sandbox::Instance;
use crate::base::{Error, Text, limits};
use crate::rules::{Input, Output};

/// Live instances of one plugin, each of which takes memory and address space.
const MOST_WORKERS: usize = 8;
/// A plugin is given up after this many crashes, or a tenth as many of the slow failures that reach a limit.
const PATIENCE: usize = 50;
const COST_OF_A_LIMIT: usize = 10;

/// What one thread made of the skills that it took.
#[derive(Default)]
struct Share {
    output: Output,
    failures: Vec<(usize, Failed)>,
}

impl Plugin {
    fn room_for_files(&self) -> usize {
        if self.manifest.reads_files { limits::PLUGIN_TEXT_PER_CALL } else { 0 }
    }

    pub(super) fn check_each(&self, input: &Input) -> Output {
        let skills = &input.library.skills;
        let wanted = |&at: &usize| {
            let suppressed =
                skills[at].overrides(input.settings).is_some_and(|entry| entry.suppress.contains(&self.manifest.name));
            (input.focus[at] || self.manifest.gives_verdicts) && skills[at].read_error().is_none() && !suppressed
        };
        let queue: Vec<usize> = (0..skills.len()).filter(wanted).collect();
        let (taken, annoyance) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = |_| {
            let (mut share, mut instance) = (Share::default(), None);
            while annoyance.load(Relaxed) < PATIENCE
                && let Some(&at) = queue.get(taken.fetch_add(1, Relaxed))
            {
                if let Err(failure) = self.check_one(&mut instance, input, at, &mut share.output) {
                    annoyance.fetch_add(if failure.limit.is_some() { COST_OF_A_LIMIT } else { 1 }, Relaxed);
                    share.failures.push((at, failure));
                }
            }
            share
        };
        let shares: Vec<Share> =
            (0..rayon::current_num_threads().min(MOST_WORKERS)).into_par_iter().map(work).collect();
        let (mut output, mut failures) = (Output::default(), Vec::new());
        for share in shares {
            output.findings.extend(share.output.findings);
            output.visibility.extend(share.output.visibility);
            output.category.extend(share.output.category);
            failures.extend(share.failures);
        }
        failures.sort_by_key(|(at, _)| *at);
        output.failures.extend(self.summarise(input, &failures, queue.len().saturating_sub(taken.into_inner())));
        output
    }

    /// Leaves in `idle` an instance that is fit for the next skill, if there is one.
    fn check_one(
        &self,
        idle: &mut Option<Instance>,
        input: &Input,
        at: usize,
        output: &mut Output,
    ) -> Result<(), Failed> {
        let skill = contract::skill(&input.library.skills[at], &mut self.room_for_files());
        let budget = Budget::new(&self.limits, contract::weight(&skill));
        let ask = |instance| self.ask(instance, budget, |guest, store| guest.call_check_skill(store, &skill));
        let (instance, report) = match idle.take().map(ask) {
            // What earlier skills left in memory is not this one's fault.
            Some(Err(failure)) if failure.limit == Some(Limit::Memory) => ask(self.start()?),
            Some(answer) => answer,
            None => ask(self.start()?),
        }?;
        *idle = Some(instance);
        self.manifest.admit(&report, (input, at), budget.findings, output)
    }

    pub(super) fn check_all(&self, input: &Input) -> Result<Output, Failed> {
        let (skills, mut output) = (&input.library.skills, Output::default());
        if !self.manifest.gives_verdicts && !input.focus.contains(&true) {
            return Ok(output);
        }
        let readable: Vec<usize> = (0..skills.len()).filter(|&at| skills[at].read_error().is_none()).collect();
        let mut room = self.room_for_files();
        let given: Vec<wit::Skill> = readable.iter().map(|&at| contract::skill(&skills[at], &mut room)).collect();
        let budget = Budget::new(&self.limits, given.iter().map(contract::weight).sum());
        let (_, reports) = self.ask(self.start()?, budget, |guest, store| guest.call_check_library(store, &given))?;
        let mut allowances: HashMap<usize, usize> = HashMap::new();
        for (position, report) in reports {
            let Some(&at) = readable.get(position as usize) else {
                let count = readable.len();
                return Err(Failure::bug(text!(
                    "it reported on position {position} of a list of {count} skills",
                    "它报告了第 {position} 位的 Skill，而列表中只有 {count} 个"
                )));
            };
            let allowance = allowances.entry(at).or_insert(budget.findings);
            self.manifest.admit(&report, (input, at), *allowance, &mut output)?;
            *allowance -= report.findings.len();
        }
        Ok(output)
    }

    /// One message for all the skills that were missed, with the first one's cause in full.
    fn summarise(&self, input: &Input, failures: &[(usize, Failed)], untried: usize) -> Option<Error> {
        let name = |at: usize| format!("`{}`", plain(&input.library.skills[at].name));
        let ((at, first), rest) = failures.split_first()?;
        let (alike, unlike): (Vec<_>, Vec<_>) = rest.iter().partition(|(_, other)| other.cause() == first.cause());
        let names: Vec<String> = [*at].into_iter().chain(alike.iter().map(|(at, _)| *at)).map(name).collect();
        let mut more = Text::default();
        if !unlike.is_empty() {
            let others = Text::list(&unlike.iter().map(|(at, _)| name(*at)).collect::<Vec<_>>(), 3);
            more = text!(" It failed in other ways on {others}.", "它在 {others} 上另有其他失败。"; others);
        }
        if untried > 0 {
            more = text!("{more} It was given up, with {untried} more unchecked.", "{more}已放弃运行，另有 {untried} 个未检查。"; more);
        }
        let (plugin, names) = (self.label(), Text::list(&names, 3));
        Some(first.report(&text!("{plugin} failed on {names}", "{plugin}在检查 {names} 时失败"; plugin, names), &more))
    }
}
