//! The rule pipeline. Rules return findings and verdicts, and never print or write.

mod builtin;
mod category;
mod checks;
mod evidence;
pub mod finding;
pub mod overlap;
pub mod pattern;
mod pipeline;
pub mod plugin;
pub mod secrets;
pub mod verdict;
mod visibility;

use rayon::prelude::*;

use crate::base::{Error, Result, Text};
use crate::library::Library;
use crate::read::Skill;
use crate::read::fault::Fault;
use crate::settings::Settings;
use crate::settings::classes::Visibility;
use crate::settings::rules::Severity;
use finding::Finding;
pub use pipeline::{Assessment, Pipeline};
use verdict::{Pair, Verdict};

/// What built-in rules, rules in TOML and plugins all are.
pub trait Rule: Sync {
    /// Its id in `pipeline`.
    fn id(&self) -> &str;
    /// The ids under which it reports.
    fn about(&self) -> Vec<About>;
    fn gives(&self, what: Wanted) -> bool;
    fn run(&self, input: &Input) -> Result<Output>;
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

    /// Turns those reading faults into findings that `describe` has words for.
    fn each_fault(&self, describe: impl Fn(Finding, &Skill, &Fault) -> Option<Finding> + Sync) -> Output {
        self.each_skill(|at, skill| {
            let finding = |fault: &Fault| {
                let severity = if fault.stops_loading() { Severity::Error } else { Severity::Warning };
                describe(Finding::new(at, fault.line, severity, Text::default()), skill, fault)
            };
            skill.faults.iter().filter_map(finding).collect()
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
