//! Counts each skill's uses and failures, and tells an unused skill from one that was never shown or that nothing is known of.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use crate::agents::Library;
use crate::agents::view::{AgentView, Loaded};
use crate::base::{Error, Result};
use crate::commands::Job;
use crate::store::usage::store::{Count, Store};
use crate::store::usage::{self, Evidence};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub conversations: u32,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// In this run.
    pub events_read: usize,
    pub lines_skipped: usize,
    /// The agents that have skills, and of which no conversation is known.
    pub silent_agents: Vec<String>,
    pub skills: Vec<Row>,
    /// The costliest first.
    pub idle: Vec<Idle>,
}

/// A skill that an agent offered to its model, still offers, and did not use. Another agent may have used it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Idle {
    pub agent: String,
    pub skill: String,
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub prompt_chars: usize,
    /// How many of the agent's conversations are known.
    pub conversations: u32,
}

fn as_text<S: serde::Serializer>(
    path: &std::path::Path,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    crate::base::json::path(path).serialize(serializer)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: String,
    pub state: State,
    pub installed: bool,
    pub uses: u32,
    pub failures: u32,
    /// Conversations in which the person's next turn said that the answer was wrong.
    pub corrections: u32,
    pub last_used: Option<Timestamp>,
    /// The most that it takes of any agent's prompt.
    pub prompt_chars: usize,
    pub repeated_errors: Vec<Repeated>,
}

/// Where agents differ, the first of these holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Used,
    Unused,
    /// It is in none of the listings that were recorded.
    NeverShown,
    /// No agent that has it left a transcript.
    NoData,
}

#[derive(Serialize)]
pub struct Repeated {
    pub error: String,
    pub conversations: u32,
}

/// With `days`, only the last so many count, and with `agent` only that one. Also returns what could not be read.
pub fn run(job: &Job, days: Option<u32>, agent: Option<&str>) -> Result<(Usage, Vec<Error>)> {
    let library = job.library()?;
    let agent = agent.map(|id| library.agent(Some(id))).transpose()?;
    let evidence = Evidence::collect(job.host, job.settings, &library)?;
    let since = days.map_or(Timestamp::MIN, |days| usage::days_ago(job.host, days));
    let usage = Usage::new(&library, &evidence, agent, since)?;
    Ok((
        usage,
        evidence
            .errors
            .into_iter()
            .chain(library.errors())
            .collect(),
    ))
}

/// What one agent's transcripts say.
struct Witness<'a> {
    agent: &'a AgentView,
    conversations: u32,
    counts: HashMap<String, Count>,
    /// `None` where it records no listing.
    listed: Option<HashSet<String>>,
}

impl<'a> Witness<'a> {
    fn new(
        agent: &'a AgentView,
        conversations: u32,
        store: &Store,
        since: Timestamp,
    ) -> Result<Self> {
        Ok(Self {
            agent,
            conversations,
            counts: store.counts(Some(&agent.id), since)?,
            listed: store.listed(&agent.id, since)?,
        })
    }

    fn state(&self, library: &Library, loaded: &Loaded) -> State {
        if self.counts.contains_key(&library.skills[loaded.skill].name) {
            return State::Used;
        }
        match &self.listed {
            Some(names) if names.contains(&loaded.name) => State::Unused,
            Some(_) => State::NeverShown,
            None if loaded.status.is_available() => State::Unused,
            None => State::NoData,
        }
    }

    fn idle(&self, library: &Library) -> impl Iterator<Item = Idle> {
        let unused = self
            .agent
            .listed()
            .filter(|loaded| self.state(library, loaded) == State::Unused);
        unused.map(|loaded| Idle {
            agent: self.agent.id.clone(),
            skill: library.skills[loaded.skill].name.clone(),
            path: loaded.path.clone(),
            prompt_chars: self.agent.prompt_chars(loaded),
            conversations: self.conversations,
        })
    }
}

impl Usage {
    /// Of `only` that agent, or of all.
    pub fn new(
        library: &Library,
        evidence: &Evidence,
        only: Option<&AgentView>,
        since: Timestamp,
    ) -> Result<Self> {
        let store = &evidence.store;
        let only_id = only.map(|agent| agent.id.as_str());
        let mut coverage = store.coverage(since)?;
        coverage.retain(|known| only_id.is_none_or(|id| known.agent == id));
        let agents = only.map_or(library.agents.as_slice(), std::slice::from_ref);
        let mut witnesses = Vec::new();
        let mut silent_agents = Vec::new();
        for agent in agents {
            match coverage.iter().find(|known| known.agent == agent.id) {
                Some(known) => {
                    witnesses.push(Witness::new(agent, known.conversations, store, since)?)
                }
                None if agent.loaded.is_empty() => {}
                None => silent_agents.push(agent.id.clone()),
            }
        }

        let counts = store.counts(only_id, since)?;
        let errors = store.repeated_errors(only_id, since)?;
        let states = states(library, &witnesses);
        let costs = prompt_costs(library, agents);
        let row = |name: &String| {
            let count = counts.get(name).cloned().unwrap_or_default();
            let repeated = errors.iter().filter(|error| error.skill == *name);
            Row {
                name: name.clone(),
                state: match count.uses {
                    0 => states.get(name.as_str()).copied().unwrap_or(State::NoData),
                    _ => State::Used,
                },
                installed: library.names.contains_key(name),
                uses: count.uses,
                failures: count.failures,
                corrections: count.corrections,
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
        let names: BTreeSet<&String> = live_names(library, only).chain(counts.keys()).collect();
        let mut skills: Vec<Row> = names.into_iter().map(row).collect();
        skills.sort_by_key(|row| Reverse((row.uses, row.failures, row.prompt_chars)));
        let mut idle: Vec<Idle> = witnesses
            .iter()
            .flat_map(|witness| witness.idle(library))
            .collect();
        idle.sort_by_key(|idle| Reverse(idle.prompt_chars));
        Ok(Self {
            conversations: coverage.iter().map(|agent| agent.conversations).sum(),
            since: coverage.iter().map(|agent| agent.first).min(),
            until: coverage.iter().map(|agent| agent.last).max(),
            events_read: evidence.events_read,
            lines_skipped: evidence.lines_skipped,
            silent_agents,
            skills,
            idle,
        })
    }
}

fn live_names<'a>(
    library: &'a Library,
    only: Option<&'a AgentView>,
) -> impl Iterator<Item = &'a String> {
    library
        .names
        .iter()
        .filter(|(_, copies)| !library.is_dormant(copies[0]))
        .filter(move |(_, copies)| {
            only.is_none_or(|agent| copies.iter().any(|&copy| agent.reaches(copy)))
        })
        .map(|(name, _)| name)
}

fn states<'a>(library: &'a Library, witnesses: &[Witness]) -> HashMap<&'a str, State> {
    let mut states = HashMap::new();
    for witness in witnesses {
        for loaded in &witness.agent.loaded {
            let known = states
                .entry(library.skills[loaded.skill].name.as_str())
                .or_insert(State::NoData);
            *known = witness.state(library, loaded).min(*known);
        }
    }
    states
}

fn prompt_costs<'a>(library: &'a Library, agents: &[AgentView]) -> HashMap<&'a str, usize> {
    let mut costs = HashMap::new();
    for agent in agents {
        for loaded in agent.listed() {
            let known = costs
                .entry(library.skills[loaded.skill].name.as_str())
                .or_default();
            *known = agent.prompt_chars(loaded).max(*known);
        }
    }
    costs
}
