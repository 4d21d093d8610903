//! The rule pipeline. Rules return findings and verdicts, and never print or write.

mod builtin;
mod category;
mod evidence;
pub mod finding;
pub mod overlap;
mod pipeline;
pub mod verdict;
mod visibility;

use crate::base::{Error, Result, Text};
use crate::library::Library;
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

pub struct About {
    pub id: String,
    pub severity: Severity,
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

impl<T> Verdict<T> {
    fn new(value: T, evidence: Text) -> Self {
        Self { value, evidence }
    }
}
