//! What a declared agent loads, as far as its roots and precedence tell.

use std::collections::{HashMap, HashSet};

use crate::agents::not_loaded::NotLoaded;
use crate::agents::openclaw::reading;
use crate::agents::root::{Entry, Root};
use crate::agents::view::{AgentView, Loaded};
use crate::base::files;
use crate::settings::agents::{NamedBy, OtherAgent, SameName};
use crate::skills::Skill;

pub fn load(id: &str, roots: &[&Root], skills: &[Skill], agent: &OtherAgent) -> AgentView {
    let mut loaded: Vec<Loaded> = Vec::new();
    let mut refused = HashMap::new();
    let mut first_of_name: HashMap<String, usize> = HashMap::new();
    let mut taken = HashSet::new();
    for root in roots {
        for entry in &root.entries {
            if taken.contains(&entry.skill) {
                continue;
            }
            let skill = &skills[entry.skill];
            let name = match agent.named_by {
                NamedBy::Name => skill.name.clone(),
                NamedBy::Folder => files::file_name(files::parent(&entry.path)),
            };
            let winner = first_of_name
                .get(&name)
                .filter(|_| agent.same_name == SameName::First);
            let shadowed =
                winner.map(|&first| NotLoaded::shadowed(loaded[first].skill, &loaded[first].path));
            if let Some(reason) = obstacle(root, entry, skill, agent).or(shadowed) {
                refused.insert(entry.skill, reason);
                continue;
            }
            refused.remove(&entry.skill);
            taken.insert(entry.skill);
            first_of_name.entry(name.clone()).or_insert(loaded.len());
            loaded.push(Loaded::new(
                entry.skill,
                name,
                skill.description.clone(),
                entry.path.clone(),
                root.kind,
            ));
        }
    }
    AgentView::new(id, &agent.id, loaded, refused)
}

fn obstacle(root: &Root, entry: &Entry, skill: &Skill, agent: &OtherAgent) -> Option<NotLoaded> {
    if let Some(reason) = &entry.passed_over {
        return Some(NotLoaded::clone(reason));
    }
    let depth = entry.path.components().count() - root.dir.components().count() - 1;
    if let Some(most) = agent.depth.filter(|&most| depth > most) {
        return Some(NotLoaded::too_deep(most));
    }
    let is_lenient = agent.needs_frontmatter == Some(false) && !skill.text.is_empty();
    skill
        .faults
        .iter()
        .find(|fault| !is_lenient && reading::rejects(fault))
        .map(NotLoaded::invalid)
}
