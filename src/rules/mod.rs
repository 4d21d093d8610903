//! The rule pipeline. Rules return findings and verdicts, and never print or write.

mod builtin;
mod category;
mod checks;
pub mod clues;
pub mod finding;
pub mod overlap;
pub mod pattern;
mod pipeline;
pub mod plugin;
pub mod verdict;
mod visibility;

use finding::Finding;
pub use pipeline::{Assessment, Pipeline};
use rayon::prelude::*;
use verdict::{Pair, Verdict};

use crate::agents::Library;
use crate::agents::view::AgentView;
use crate::base::{Error, Result, Text};
use crate::settings::Settings;
use crate::settings::classes::Visibility;
use crate::settings::rules::Severity;
use crate::skills::Skill;
use crate::skills::fault::Fault;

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
    Classes,
    Pairs,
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
    /// For each skill, whether findings about it are wanted. Classes are always wanted for all.
    pub focus: &'a [bool],
    /// Likewise for overlaps, which cost far more, and which a scan mostly remembers.
    pub pair_focus: &'a [bool],
    /// An overlap is a finding of its newer side.
    pub newcomers: &'a [bool],
}

#[derive(Default)]
pub struct Output {
    pub findings: Vec<Finding>,
    pub visibility: Vec<(usize, Verdict<Visibility>)>,
    pub category: Vec<(usize, Verdict<String>)>,
    pub pairs: Vec<Pair>,
    /// What the rule could not do, though it did the rest.
    pub failures: Vec<Error>,
}

impl Input<'_> {
    /// Checks each skill in focus, in parallel.
    fn each_skill(&self, check: impl Fn(usize, &Skill) -> Vec<Finding> + Sync) -> Output {
        let skills = self.library.skills.par_iter().enumerate();
        let readable = skills.filter(|(at, skill)| self.focus[*at] && skill.read_error().is_none());
        readable.flat_map_iter(|(at, skill)| check(at, skill)).collect::<Vec<_>>().into()
    }

    /// Checks each skill in focus for each agent. Agents with the same finding share it, and are named in it.
    fn each_agent(&self, check: impl Fn(&AgentView, usize) -> Option<Finding> + Sync) -> Output {
        let agents = &self.library.agents;
        self.each_skill(|at, _| {
            let mut found: Vec<(Finding, Vec<&str>)> = Vec::new();
            for (agent, finding) in agents.iter().filter_map(|agent| Some((agent, check(agent, at)?))) {
                match found.iter_mut().find(|(known, _)| known.message == finding.message) {
                    Some((_, ids)) => ids.push(&agent.id),
                    None => found.push((finding, vec![&agent.id])),
                }
            }
            let named = |(finding, ids): (Finding, Vec<&str>)| {
                let (message, ids) = (finding.message.clone(), Text::list(&ids, 5));
                if agents.len() > 1 {
                    finding.says(text!("{message} (for {ids})", "{message}（涉及 {ids}）"; message, ids))
                } else {
                    finding
                }
            };
            found.into_iter().map(named).collect()
        })
    }

    /// Turns those reading faults into findings that `describe` has words for.
    fn each_fault(&self, describe: impl Fn(Finding, &Skill, &Fault) -> Option<Finding> + Sync) -> Output {
        self.each_skill(|at, skill| {
            let finding = |fault: &Fault| {
                let severity = if fault.stops_loading() { Severity::Error } else { Severity::Warning };
                let finding = describe(Finding::new(at, fault.line, severity, Text::default()), skill, fault)?;
                let mut agents = self.library.agents.iter().filter(|agent| agent.reaches(at)).peekable();
                let tolerated = finding.severity == Severity::Error
                    && agents.peek().is_some()
                    && agents.all(|agent| agent.get(at).is_some());
                let elsewhere = || {
                    text!(
                        "The agents here may load it, but others will not.",
                        "这里的智能体也许能加载它，但别的智能体不会。"
                    )
                };
                Some(if tolerated {
                    Finding { severity: Severity::Warning, ..finding.so(elsewhere()) }
                } else {
                    finding
                })
            };
            skill.faults.iter().filter_map(finding).take(checks::MOST_PER_SKILL).collect()
        })
    }
}

impl From<Vec<Finding>> for Output {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, ..Self::default() }
    }
}

impl<T> Verdict<T> {
    fn new(value: T, evidence: Text) -> Self {
        Self { value, evidence }
    }
}
