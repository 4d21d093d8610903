//! Agents other than OpenClaw, as `[[agent]]` describes them.

use std::path::{Path, PathBuf};

use crate::agents::inventory::{Agent, Inventory, Product};
use crate::agents::root::{Refusal, Source};
use crate::base::Host;
use crate::settings::Settings;
use crate::settings::agents::OtherAgent;
use crate::skills::walk::{SKILL_FILE, Walker};

/// The working directory and its parents, up to the top of its repository.
pub fn projects_here(host: &Host) -> Vec<PathBuf> {
    let depth = host.cwd.ancestors().position(|dir| dir.join(".git").exists()).unwrap_or(0);
    host.cwd.ancestors().take(depth + 1).map(Path::to_owned).collect()
}

pub fn survey(
    agent: &OtherAgent,
    host: &Host,
    settings: &Settings,
    projects: &[PathBuf],
    walker: &Walker,
    inventory: &mut Inventory,
) {
    let moved = agent.home_variable.as_deref().and_then(|name| host.var(name));
    let home = moved.or(agent.home.as_deref()).map(|home| settings.origin.resolve(host, home));
    if home.as_ref().is_some_and(|home| !home.exists()) {
        return;
    }
    let places = |written: &String| -> Vec<PathBuf> {
        let below = |marker: &str| written.strip_prefix(marker).map(|rest| rest.trim_start_matches('/'));
        match (below("{home}"), below("{project}")) {
            (Some(rest), _) => home.iter().map(|home| home.join(rest)).collect(),
            (_, Some(rest)) => projects.iter().map(|project| project.join(rest)).collect(),
            _ => vec![settings.origin.resolve(host, written)],
        }
    };
    let mut roots = Vec::new();
    for (written, shipped) in
        agent.roots.iter().map(|root| (root, false)).chain(agent.shipped_roots.iter().map(|root| (root, true)))
    {
        for dir in places(written) {
            let (at, _) = inventory.add_root(&dir, Source::Other { shipped }, walker);
            for entry in &mut inventory.roots[at].entries {
                entry.refusal = (!entry.path.with_file_name(SKILL_FILE).exists()).then_some(Refusal::FileName);
            }
            roots.push(at);
        }
    }
    // An OpenClaw agent may well be called `codex`.
    let taken = inventory.agents.iter().any(|known| known.id == agent.id);
    let id = if taken { format!("other:{}", agent.id) } else { agent.id.clone() };
    inventory.agents.push(Agent { id, roots, product: Product::Other(agent.clone()) });
}
