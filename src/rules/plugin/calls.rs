//! Runs a plugin over a library, and contains its failures.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::budget::Budget;
use super::contract::{self, wit};
use super::failure::{Failed, Failure, Limit, plain};
use super::loaded::Plugin;
use super::sandbox::Instance;
use crate::base::{Error, Text, limits};
use crate::rules::checks::unreadable;
use crate::rules::finding::Finding;
use crate::rules::{About, Input, Output, Rule, Wanted};
use crate::skills::SkillId;

/// Live instances of one plugin, each of which takes memory and address space.
const MOST_WORKERS: usize = 8;
/// A plugin is given up after this many crashes, or a tenth as many of the slow failures that reach a limit.
const PATIENCE: usize = 50;
const COST_OF_A_LIMIT: usize = 10;

/// What one thread made of the skills that it took.
#[derive(Default)]
struct Share {
    output: Output,
    failures: Vec<(SkillId, Failed)>,
}

impl Plugin {
    fn room_for_files(&self) -> usize {
        if self.manifest.reads_files {
            limits::PLUGIN_TEXT_PER_CALL
        } else {
            0
        }
    }

    pub(super) fn check_each(&self, input: &Input) -> Output {
        let skills = &input.library.skills;
        let wanted = |&id: &SkillId| {
            let suppressed = skills[id]
                .overrides(input.settings)
                .is_some_and(|entry| entry.suppress.contains(&self.manifest.name));
            (input.focus[id] || self.manifest.gives_verdicts)
                && skills[id].read_error().is_none()
                && !suppressed
        };
        let queue: Vec<SkillId> = input.library.ids().filter(wanted).collect();
        let taken = AtomicUsize::new(0);
        let annoyance = AtomicUsize::new(0);
        let work = |_| {
            let mut share = Share::default();
            let mut instance = None;
            while annoyance.load(Relaxed) < PATIENCE
                && let Some(&id) = queue.get(taken.fetch_add(1, Relaxed))
            {
                if let Err(failure) = self.check_one(&mut instance, input, id, &mut share.output) {
                    annoyance.fetch_add(
                        if failure.limit.is_some() {
                            COST_OF_A_LIMIT
                        } else {
                            1
                        },
                        Relaxed,
                    );
                    share.failures.push((id, failure));
                }
            }
            share
        };
        let shares: Vec<Share> = (0..rayon::current_num_threads().min(MOST_WORKERS))
            .into_par_iter()
            .map(work)
            .collect();
        let mut output = Output::default();
        let mut failures = Vec::new();
        for share in shares {
            output.findings.extend(share.output.findings);
            output.visibility.extend(share.output.visibility);
            output.category.extend(share.output.category);
            failures.extend(share.failures);
        }
        failures.sort_by_key(|(id, _)| *id);
        output.failures.extend(self.summarise(
            input,
            &failures,
            queue.len().saturating_sub(taken.into_inner()),
        ));
        output
    }

    /// Names the first file of text that did not fit in what the plugin is given.
    fn withheld(&self, input: &Input, id: SkillId, given: &wit::Skill) -> Option<Finding> {
        if !self.manifest.reads_files || !input.focus[id] {
            return None;
        }
        let supporting = &input.library.skills[id].supporting;
        let (file, _) = supporting
            .all()
            .zip(&given.files)
            .find(|(file, given)| given.text.is_none() && supporting.is_text(file))?;
        Some(unreadable::withheld_from_plugins(id, &file.path))
    }

    /// Leaves in `idle` an instance that is fit for the next skill, if there is one.
    fn check_one(
        &self,
        idle: &mut Option<Instance>,
        input: &Input,
        id: SkillId,
        output: &mut Output,
    ) -> Result<(), Failed> {
        let skill = contract::skill(input.library, id, &mut self.room_for_files());
        output.findings.extend(self.withheld(input, id, &skill));
        let budget = Budget::new(&self.limits, contract::weight(&skill));
        let ask = |instance| {
            self.ask(instance, budget, |guest, store| {
                guest.check_skill(store, &skill)
            })
        };
        let (instance, report) = match idle.take().map(ask) {
            // What earlier skills left in memory is not this one's fault.
            Some(Err(failure)) if failure.limit == Some(Limit::Memory) => ask(self.start()?),
            Some(answer) => answer,
            None => ask(self.start()?),
        }?;
        *idle = Some(instance);
        self.manifest
            .admit(&report, (input, id), &skill, budget.findings, output)
    }

    pub(super) fn check_all(&self, input: &Input) -> Result<Output, Failed> {
        let skills = &input.library.skills;
        let mut output = Output::default();
        if !self.manifest.gives_verdicts && !input.focus.contains(&true) {
            return Ok(output);
        }
        let readable: Vec<SkillId> = input
            .library
            .ids()
            .filter(|&id| skills[id].read_error().is_none())
            .collect();
        let mut room = self.room_for_files();
        let given: Vec<wit::Skill> = readable
            .iter()
            .map(|&id| contract::skill(input.library, id, &mut room))
            .collect();
        for (&id, skill) in readable.iter().zip(&given) {
            output.findings.extend(self.withheld(input, id, skill));
        }
        let budget = Budget::new(&self.limits, given.iter().map(contract::weight).sum());
        let (_, reports) = self.ask(self.start()?, budget, |guest, store| {
            guest.check_library(store, &given)
        })?;
        let mut allowances: HashMap<SkillId, usize> = HashMap::new();
        for (position, report) in reports {
            let Some(&id) = readable.get(position as usize) else {
                let count = readable.len();
                return Err(Failure::bug(text!(
                    "it reported on position {position} of a list of {count} skills",
                    "它报告了第 {position} 位的 Skill，而列表中只有 {count} 个"
                )));
            };
            let allowance = allowances.entry(id).or_insert(budget.findings);
            self.manifest.admit(
                &report,
                (input, id),
                &given[position as usize],
                *allowance,
                &mut output,
            )?;
            *allowance -= report.findings.len();
        }
        Ok(output)
    }

    /// One message for all the skills that were missed, with the first one's cause in full.
    fn summarise(
        &self,
        input: &Input,
        failures: &[(SkillId, Failed)],
        untried: usize,
    ) -> Option<Error> {
        let name = |id: SkillId| format!("`{}`", plain(&input.library.skills[id].name));
        let ((id, first), rest) = failures.split_first()?;
        let (alike, unlike): (Vec<_>, Vec<_>) = rest
            .iter()
            .partition(|(_, other)| other.cause() == first.cause());
        let names: Vec<String> = [*id]
            .into_iter()
            .chain(alike.iter().map(|(id, _)| *id))
            .map(name)
            .collect();
        let mut more = Text::default();
        if !unlike.is_empty() {
            let others = Text::list(
                &unlike.iter().map(|(id, _)| name(*id)).collect::<Vec<_>>(),
                3,
            );
            more = text!(" It failed in other ways on {others}.", "它在 {others} 上另有其他失败。"; others);
        }
        if untried > 0 {
            more = text!("{more} It was given up, with {untried} more unchecked.", "{more}已放弃运行，另有 {untried} 个未检查。"; more);
        }
        let plugin = self.label();
        let names = Text::list(&names, 3);
        Some(first.report(
            &text!("{plugin} failed on {names}", "{plugin}在检查 {names} 时失败"; plugin, names),
            &more,
        ))
    }
}

impl Rule for Plugin {
    fn id(&self) -> &str {
        &self.manifest.name
    }

    fn about(&self) -> Vec<About> {
        self.manifest.rules.clone()
    }

    fn gives(&self, what: Wanted) -> bool {
        match what {
            Wanted::Findings => !self.manifest.rules.is_empty(),
            Wanted::Visibility | Wanted::Category => self.manifest.gives_verdicts,
            Wanted::Pairs | Wanted::Strays => false,
        }
    }

    fn runs_alone(&self) -> bool {
        true
    }

    fn run(&self, input: &Input) -> crate::base::Result<Output> {
        match self.manifest.scope {
            wit::Scope::Skill => Ok(self.check_each(input)),
            wit::Scope::Library => self.check_all(input).map_err(|failure| {
                let plugin = self.label();
                let what =
                    text!("{plugin} failed on the library", "{plugin}在检查整个库时失败"; plugin);
                failure.report(&what, &Text::default())
            }),
        }
    }
}
