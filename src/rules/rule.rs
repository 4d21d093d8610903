//! What every rule is given, and what it returns.

use rayon::prelude::*;

use super::finding::{Finding, Topic};
use super::readers::Readers;
use super::verdict::{Pair, Verdict};
use crate::agents::view::AgentView;
use crate::agents::{Library, known};
use crate::base::{Error, Result, Text};
use crate::settings::Settings;
use crate::settings::classes::Visibility;
use crate::settings::rules::Severity;
use crate::skills::fault::Fault;
use crate::skills::{Skill, SkillId};
use crate::store::answers::Answers;

/// What built-in rules, rules in TOML and plugins all are.
pub trait Rule: Sync {
    /// Its id in `pipeline`.
    fn id(&self) -> &str;
    /// The ids under which it reports.
    fn about(&self) -> Vec<About>;
    fn gives(&self, what: Wanted) -> bool;
    fn run(&self, input: &Input) -> Result<Output>;
    /// A rule with a time limit must not wait for a core while other rules work.
    fn runs_alone(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Findings,
    Visibility,
    Category,
    Pairs,
    /// Findings about what was meant to be a skill and is none, which no other rule should see.
    Strays,
}

impl Wanted {
    pub const CLASSES: &[Self] = &[Self::Visibility, Self::Category];
}

/// A rule's entry in `rules list`, `rules explain` and SARIF.
#[derive(Clone)]
pub struct About {
    pub id: String,
    /// The gravest that it reports.
    pub severity: Severity,
    pub kind: Kind,
    /// What it finds.
    pub summary: Text,
    pub consequence: Text,
    pub help: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    BuiltIn,
    Toml,
    Plugin,
}

pub struct Input<'a> {
    pub library: &'a Library,
    pub settings: &'a Settings,
    pub answers: &'a Answers,
    /// For each skill, whether findings about it are wanted. Classes are always wanted for all.
    pub focus: &'a [bool],
    /// Likewise for overlaps, which cost far more.
    pub pair_focus: &'a [bool],
    /// An overlap is a finding of its newer side.
    pub newcomers: &'a [bool],
}

#[derive(Default)]
pub struct Output {
    pub findings: Vec<Finding>,
    pub visibility: Vec<(SkillId, Verdict<Visibility>)>,
    pub category: Vec<(SkillId, Verdict<String>)>,
    pub pairs: Vec<Pair>,
    /// What the rule could not do, though it did the rest.
    pub failures: Vec<Error>,
}

impl Input<'_> {
    /// Checks each skill in focus, in parallel.
    pub(super) fn each_skill(
        &self,
        check: impl Fn(SkillId, &Skill) -> Vec<Finding> + Sync,
    ) -> Output {
        let skills = &self.library.skills;
        let findings: Vec<Finding> = SkillId::all_in_parallel(skills.len())
            .filter(|&id| self.focus[id] && skills[id].read_error().is_none())
            .flat_map_iter(|id| check(id, &skills[id]))
            .collect();
        findings.into()
    }

    /// Checks each skill in focus for each agent. Agents with the same finding share it, and are named in it.
    pub(super) fn each_agent(
        &self,
        check: impl Fn(&AgentView, SkillId) -> Option<Finding> + Sync,
    ) -> Output {
        let agents = &self.library.agents;
        self.each_skill(|id, _| {
            let mut found: Vec<(Finding, Vec<&str>)> = Vec::new();
            for (agent, finding) in agents
                .iter()
                .filter_map(|agent| Some((agent, check(agent, id)?)))
            {
                match found
                    .iter_mut()
                    .find(|(known, _)| known.message == finding.message)
                {
                    Some((_, ids)) => ids.push(&agent.id),
                    None => found.push((finding, vec![&agent.id])),
                }
            }
            let named = |(finding, ids): (Finding, Vec<&str>)| {
                let message = finding.message.clone();
                let ids = Text::list(&ids, 5);
                if agents.len() > 1 {
                    finding.says(
                        text!("{message} (for {ids})", "{message}（涉及 {ids}）"; message, ids),
                    )
                } else {
                    finding
                }
            };
            found.into_iter().map(named).collect()
        })
    }

    /// Turns those reading faults into findings that `describe` has words for.
    pub(super) fn each_fault(
        &self,
        describe: impl Fn(Finding, &Skill, &Fault) -> Option<Finding> + Sync,
    ) -> Output {
        self.each_skill(|id, skill| {
            let finding = |fault: &Fault| {
                let severity = if known::is_fatal(fault) {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                let finding = describe(
                    Finding::new(id, fault.line, severity, Text::default()).on(Topic::Reading),
                    skill,
                    fault,
                )?;
                if let Some(readers) = Readers::of_fault(self.library, self.settings, id, fault) {
                    return Some(readers.weigh_fault(finding, fault));
                }
                let mut agents = self
                    .library
                    .agents
                    .iter()
                    .filter(|agent| agent.reaches(id))
                    .peekable();
                let tolerated = finding.severity == Severity::Error
                    && agents.peek().is_some()
                    && agents.all(|agent| agent.get(id).is_some());
                let elsewhere = || {
                    text!(
                        "The agents here may load it, but others will not.",
                        "这里的智能体也许能加载它，但别的智能体不会。"
                    )
                };
                Some(if tolerated {
                    Finding {
                        severity: Severity::Warning,
                        ..finding.so(elsewhere())
                    }
                } else {
                    finding
                })
            };
            super::finding::bounded(skill.faults.iter().filter_map(finding))
        })
    }
}

impl From<Vec<Finding>> for Output {
    fn from(findings: Vec<Finding>) -> Self {
        Self {
            findings,
            ..Self::default()
        }
    }
}
