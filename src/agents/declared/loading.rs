//! What a declared agent loads from its roots, and which copy of a name it takes.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::switches::Switches;
use super::{conditions, reading};
use crate::agents::listing::Shown;
use crate::agents::not_loaded::NotLoaded;
use crate::agents::root::{Entry, Root};
use crate::agents::view::{AgentView, Loaded};
use crate::base::files;
use crate::settings::agents::{OtherAgent, SameName};
use crate::skills::Skill;

pub fn load(
    id: &str,
    roots: &[&Root],
    skills: &[Skill],
    agent: &OtherAgent,
    switches: Option<&Switches>,
) -> AgentView {
    let mut loaded: Vec<Loaded> = Vec::new();
    let mut refused = HashMap::new();
    // By name, and by name and category.
    let mut winners: HashMap<(String, Option<&Path>), usize> = HashMap::new();
    let mut taken = HashSet::new();
    let has_categories = agent.same_name == SameName::PerCategory;
    for (position, root) in roots.iter().enumerate() {
        for entry in &root.entries {
            if taken.contains(&entry.skill) {
                continue;
            }
            let candidate = match open(root, entry, &skills[entry.skill], agent, switches) {
                Ok(candidate) => candidate,
                Err(reason) => {
                    refused.insert(entry.skill, reason);
                    continue;
                }
            };
            let category = (has_categories && position == 0).then(|| category(root, entry));
            let claim = (candidate.name.clone(), category);
            if let Some(&winner) = winners.get(&claim) {
                refused.insert(entry.skill, shadowed(&loaded[winner], agent));
                continue;
            }
            let holds_its_name = match agent.same_name {
                SameName::All => false,
                SameName::PerCategory => candidate.status.is_offered(),
                SameName::First | SameName::Any => true,
            };
            if holds_its_name {
                winners.insert(claim, loaded.len());
                let anywhere = (candidate.name.clone(), None);
                winners.entry(anywhere).or_insert(loaded.len());
            }
            refused.remove(&entry.skill);
            taken.insert(entry.skill);
            loaded.push(candidate);
        }
    }
    let mut view = AgentView::new(id, &agent.id, loaded, refused);
    view.modelled.switches = agent.off_switch.is_some();
    view
}

fn open(
    root: &Root,
    entry: &Entry,
    skill: &Skill,
    agent: &OtherAgent,
    switches: Option<&Switches>,
) -> Result<Loaded, NotLoaded> {
    if let Some(reason) = &entry.passed_over {
        return Err(NotLoaded::clone(reason));
    }
    if let Some(most) = agent.depth.filter(|&most| depth(root, entry) > most) {
        return Err(NotLoaded::too_deep(most));
    }
    let folder = files::file_name(files::parent(&entry.path));
    let read = reading::read(agent, skill, &folder)?;
    let mut loaded = Loaded::new(
        entry.skill,
        read.name,
        read.description,
        entry.path.clone(),
        root.kind,
    );
    if let Some((declared, switches)) = agent.off_switch.as_ref().zip(switches) {
        switches.apply(declared, &loaded.name, &folder, &mut loaded.status);
    }
    conditions::apply(agent, &read.front, &mut loaded.status);
    if agent.frontmatter.is_some() && loaded.status.is_offered() {
        loaded.shown = match reading::capped(agent, &loaded.description) {
            Some(rest) => Shown::Capped(rest),
            None if loaded.description.is_empty() => Shown::Bare,
            None => Shown::Whole,
        };
    }
    Ok(loaded)
}

fn depth(root: &Root, entry: &Entry) -> usize {
    entry.path.components().count() - root.dir.components().count() - 1
}

/// A skill directly in the root is a category of its own.
fn category<'a>(root: &Root, entry: &'a Entry) -> &'a Path {
    let dir = files::parent(&entry.path);
    if depth(root, entry) > 1 {
        files::parent(dir)
    } else {
        dir
    }
}

fn shadowed(winner: &Loaded, agent: &OtherAgent) -> NotLoaded {
    let mut reason = NotLoaded::shadowed(winner.skill, &winner.path);
    if agent.same_name == SameName::Any {
        let path = winner.path.display();
        reason.why.cause = text!(
            "{path} has the same name, and which of them the agent takes changes from run to run",
            "{path} 与它同名，智能体每次运行时选用的那一份可能不同"
        );
    }
    reason
}
