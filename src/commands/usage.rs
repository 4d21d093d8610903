//! Counts each skill's uses and failures, and tells an unused skill from one that nothing is known of.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::agents::Library;
use crate::base::{Error, Result};
use crate::commands::Job;
use crate::store::usage::store::Coverage;
use crate::store::usage::{
    Evidence, {self},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub conversations: u32,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// In this run.
    pub events_read: usize,
    pub lines_skipped: usize,
    pub skills: Vec<Row>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: String,
    pub state: State,
    pub installed: bool,
    pub uses: u32,
    pub failures: u32,
    pub last_used: Option<Timestamp>,
    /// The most that it takes of any agent's prompt.
    pub prompt_chars: usize,
    pub repeated_errors: Vec<Repeated>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Used,
    Unused,
    /// Some agent that has it left no transcript, or no agent has it.
    NoData,
}

#[derive(Serialize)]
pub struct Repeated {
    pub error: String,
    pub conversations: u32,
}

/// With `days`, only the last so many count. Also returns what could not be read.
pub fn run(job: &Job, days: Option<u32>) -> Result<(Usage, Vec<Error>)> {
    let library = job.library()?;
    let evidence = Evidence::collect(job.host, job.settings, &library)?;
    let since = days.map_or(Timestamp::MIN, |days| usage::days_ago(job.host, days));
    let usage = Usage::new(&library, &evidence, since)?;
    Ok((
        usage,
        evidence
            .errors
            .into_iter()
            .chain(library.errors())
            .collect(),
    ))
}

impl Usage {
    fn new(library: &Library, evidence: &Evidence, since: Timestamp) -> Result<Self> {
        let counts = evidence.store.counts(since)?;
        let coverage = evidence.store.coverage(since)?;
        let errors = evidence.store.repeated_errors(since)?;
        let costs = prompt_costs(library);
        let live = library
            .names
            .iter()
            .filter(|(_, copies)| !library.is_dormant(copies[0]))
            .map(|(name, _)| name);
        let row = |name: &String| {
            let count = counts.get(name).cloned().unwrap_or_default();
            let repeated = errors.iter().filter(|error| error.skill == *name);
            Row {
                name: name.clone(),
                state: match count.uses {
                    0 if is_covered(library, &coverage, name) => State::Unused,
                    0 => State::NoData,
                    _ => State::Used,
                },
                installed: library.names.contains_key(name),
                uses: count.uses,
                failures: count.failures,
                last_used: count.last_used,
                prompt_chars: costs.get(name.as_str()).copied().unwrap_or(0),
                repeated_errors: repeated
                    .map(|it| Repeated {
                        error: it.line.clone(),
                        conversations: it.conversations,
                    })
                    .collect(),
            }
        };
        let mut skills: Vec<Row> = live
            .chain(counts.keys())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(row)
            .collect();
        skills.sort_by_key(|row| Reverse((row.uses, row.failures, row.prompt_chars)));
        Ok(Self {
            conversations: coverage.iter().map(|agent| agent.conversations).sum(),
            since: coverage.iter().map(|agent| agent.first).min(),
            until: coverage.iter().map(|agent| agent.last).max(),
            events_read: evidence.events_read,
            lines_skipped: evidence.lines_skipped,
            skills,
        })
    }
}

/// Whether every agent that can use the skill has left transcripts.
fn is_covered(library: &Library, coverage: &[Coverage], name: &str) -> bool {
    let copies = library.names.get(name).map_or(&[][..], Vec::as_slice);
    let mut users = library
        .agents
        .iter()
        .filter(|agent| copies.iter().any(|&copy| agent.can_use(copy)))
        .peekable();
    users.peek().is_some()
        && users.all(|agent| coverage.iter().any(|known| known.agent == agent.id))
}

fn prompt_costs(library: &Library) -> BTreeMap<&str, usize> {
    let mut costs = BTreeMap::new();
    for loaded in library.agents.iter().flat_map(|agent| agent.listed()) {
        let known = costs
            .entry(library.skills[loaded.skill].name.as_str())
            .or_default();
        *known = loaded.cost.max(*known);
    }
    costs
}
