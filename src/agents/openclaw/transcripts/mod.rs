//! OpenClaw's transcripts: SQLite since 2026.7.2, JSONL files before that and in archives. Both may be present.

mod database;
mod envelope;
pub mod events;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{ID, Installation};
use crate::agents::transcript::files::Files;
use crate::agents::transcript::{Owner, Reader};
use crate::base::files::{names_in, parent};

const DATABASE: &str = "openclaw-agent.sqlite";

pub fn readers(install: &Installation) -> Vec<Box<dyn Reader>> {
    readers_of(stores(install))
}

/// For a state folder that no configuration describes.
pub fn readers_in(state: &Path) -> Vec<Box<dyn Reader>> {
    let all = state.join("agents");
    let agents = names_in(&all).into_iter();
    readers_of(agents.map(|agent| default_store(&all, &agent)).collect())
}

fn default_store(all: &Path, agent: &str) -> (String, PathBuf) {
    (
        agent.to_owned(),
        all.join(agent).join("sessions/sessions.json"),
    )
}

fn readers_of(stores: Vec<(String, PathBuf)>) -> Vec<Box<dyn Reader>> {
    let mut readers: Vec<Box<dyn Reader>> = Vec::new();
    // What several agents share goes to the first.
    let mut taken = HashSet::new();
    for (agent, store) in stores {
        let dir = parent(&store);
        let database = database_of(&store);
        // Where agents share a folder, all but one put their id in the name.
        let suffixed = database.with_extension(format!("{agent}.sqlite"));
        let owner = Owner {
            product: ID,
            agent,
            keeps_words: true,
        };
        if taken.insert(dir.to_owned()) {
            readers.push(Box::new(Files {
                owner: owner.clone(),
                dir: dir.to_owned(),
                depth: 1,
                conversation_of: session_of,
                format: &events::FORMAT,
            }));
        }
        for path in [database, suffixed] {
            if taken.insert(path.clone()) {
                readers.push(Box::new(database::Sessions::new(
                    owner.clone(),
                    path,
                    dir.join("cold"),
                )));
            }
        }
    }
    readers
}

/// Each agent's session store: the default one, which may hold its past, and the one that `session.store` names.
fn stores(install: &Installation) -> Vec<(String, PathBuf)> {
    let all = install.paths.state.join("agents");
    let configured = install.config.agents.iter().map(|agent| agent.id.clone());
    // An agent that has left the configuration still has a past.
    let agents: Vec<String> = configured.chain(names_in(&all)).collect();
    let mut stores = Vec::new();
    for agent in &agents {
        stores.push(default_store(&all, agent));
    }
    if let Some(template) = install.config.session_store() {
        for agent in agents {
            let store = install
                .paths
                .resolve(&template.replace("{agentId}", &agent));
            stores.push((agent, store));
        }
    }
    stores
}

/// The database follows the store, and never `agentDir`.
fn database_of(store: &Path) -> PathBuf {
    let dir = parent(store);
    let agent_dir = parent(dir);
    if !store.ends_with("sessions.json") {
        store.with_extension("sqlite")
    } else if dir.ends_with("sessions") && parent(agent_dir).ends_with("agents") {
        agent_dir.join("agent").join(DATABASE)
    } else {
        dir.join(DATABASE)
    }
}

/// The session in a transcript's file name, also after a reset or a deletion. Locks, trajectories and checkpoints have other names.
fn session_of(file: &Path) -> Option<&str> {
    let name = file.to_str()?;
    let (stem, rest) = name.split_once(".jsonl").or_else(|| {
        name.find(".reset.")
            .or(name.find(".deleted."))
            .map(|at| name.split_at(at))
    })?;
    let is_transcript =
        matches!(rest, "" | ".zst") || rest.starts_with(".reset.") || rest.starts_with(".deleted.");
    (is_transcript && !stem.contains(".trajectory") && !stem.contains(".checkpoint"))
        .then(|| stem.split("-topic-").next())?
}
