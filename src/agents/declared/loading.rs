//! What an agent other than OpenClaw loads, as far as its roots and precedence tell.

use std::collections::{HashMap, HashSet};

use crate::agents::openclaw::eligibility::Status;
use crate::agents::openclaw::refusal::NotLoaded;
use crate::agents::root::{Refusal, Root};
use crate::agents::view::{Loaded, Loading};
use crate::base::files;
use crate::settings::agents::{NamedBy, OtherAgent, SameName};
use crate::skills::Skill;

pub fn load<'a>(roots: impl Iterator<Item = &'a Root>, skills: &[Skill], agent: &OtherAgent) -> Loading {
    let (mut loaded, mut refused) = (Vec::<Loaded>::new(), HashMap::new());
    let (mut by_name, mut taken) = (HashMap::<String, usize>::new(), HashSet::new());
    for (root, entry) in roots.flat_map(|root| root.entries.iter().map(move |entry| (root, entry))) {
        if taken.contains(&entry.skill) {
            continue;
        }
        let skill = &skills[entry.skill];
        let name = match agent.named_by {
            NamedBy::Name => skill.name.clone(),
            NamedBy::Folder => files::file_name(files::parent(&entry.path)),
        };
        let depth = entry.path.components().count() - root.dir.components().count() - 1;
        let too_deep = agent.depth.filter(|&most| depth > most).map(|most| Refusal::TooDeep { most });
        let is_fatal = |fault: &&crate::skills::fault::Fault| {
            fault.stops_loading() && (agent.needs_frontmatter != Some(false) || skill.text.is_empty())
        };
        let winner = by_name.get(&name).filter(|_| agent.same_name == SameName::First).map(|&at| &loaded[at]);
        let reason = (entry.refusal.clone().or(too_deep).map(NotLoaded::Place))
            .or_else(|| skill.faults.iter().find(is_fatal).cloned().map(NotLoaded::Invalid))
            .or_else(|| winner.map(|winner| NotLoaded::Shadowed { by: winner.skill, path: winner.path.clone() }));
        if let Some(reason) = reason {
            refused.insert(entry.skill, reason);
            continue;
        }
        refused.remove(&entry.skill);
        taken.insert(entry.skill);
        by_name.entry(name.clone()).or_insert(loaded.len());
        let (description, path) = (skill.description.clone(), entry.path.clone());
        loaded.push(Loaded {
            skill: entry.skill,
            name,
            description,
            path,
            source: root.source,
            status: Status::default(),
        });
    }
    (loaded, refused)
}
