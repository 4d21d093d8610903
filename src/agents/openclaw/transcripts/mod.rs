//! OpenClaw's transcripts: SQLite since 2026.7.2, JSONL files before that and in archives. Both may be present.

mod database;
mod events;
mod files;
pub mod lines;

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Installation;
use crate::agents::transcript::Reader;
use crate::base::files::names_in;

pub fn readers(install: &Installation) -> Vec<Box<dyn Reader>> {
    let all = install.paths.state.join("agents");
    // An agent that has left the configuration still has a past.
    let mut agents: BTreeMap<String, PathBuf> = names_in(&all)
        .into_iter()
        .map(|id| (id.clone(), all.join(id).join("agent")))
        .collect();
    agents.extend(
        install
            .config
            .agents
            .iter()
            .map(|agent| (agent.id.clone(), agent.dir.clone())),
    );
    let mut readers: Vec<Box<dyn Reader>> = Vec::new();
    for (agent, dir) in agents {
        let sessions = all.join(&agent).join("sessions");
        readers.push(Box::new(files::Files {
            agent: agent.clone(),
            dir: sessions.clone(),
        }));
        readers.push(Box::new(database::Sessions::new(
            agent,
            dir.join("openclaw-agent.sqlite"),
            sessions.join("cold"),
        )));
    }
    readers
}
