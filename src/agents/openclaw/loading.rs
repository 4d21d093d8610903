//! OpenClaw's loader: which files it accepts, and which copy of a name wins.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Config;
use super::eligibility::Gates;
use super::refusal::NotLoaded;
use crate::agents::root::{Entry, Root, Source};
use crate::agents::view::{Loaded, Loading};
use crate::base::files;
use crate::skills::Skill;
use crate::text::collate;

/// `roots` come strongest first.
pub fn load<'a>(roots: impl Iterator<Item = &'a Root>, skills: &[Skill], config: &Config, gates: Gates) -> Loading {
    let limits = &config.limits;
    let mut refused = HashMap::new();
    let mut winners: HashMap<String, (&Entry, Source)> = HashMap::new();
    for root in roots {
        let mut accepted = Vec::new();
        for entry in &root.entries {
            let skill = &skills[entry.skill];
            let reason = match (&entry.refusal, skill.faults.iter().find(|fault| fault.stops_loading())) {
                (Some(refusal), _) => NotLoaded::Place(refusal.clone()),
                _ if skill.size > limits.file_bytes as u64 => NotLoaded::TooLarge { most: limits.file_bytes },
                (_, Some(fault)) => NotLoaded::Invalid(fault.clone()),
                _ if accepted.len() >= limits.skills_per_root => NotLoaded::LoadLimit { most: limits.skills_per_root },
                _ => {
                    accepted.push(entry);
                    continue;
                }
            };
            refused.entry(entry.skill).or_insert(reason);
        }
        // Within a root, the last of a name wins.
        for entry in accepted.into_iter().rev() {
            let folder = || files::file_name(files::parent(&entry.path)).trim().to_owned();
            let name = skills[entry.skill].front_for_agents().text("name").unwrap_or_else(folder);
            let (winner, _) = *winners.entry(name).or_insert((entry, root.source));
            if winner.skill != entry.skill {
                refused.insert(entry.skill, NotLoaded::Shadowed { by: winner.skill, path: winner.path.clone() });
            }
        }
    }

    winners.values().for_each(|(entry, _)| drop(refused.remove(&entry.skill)));
    let load = |(name, (entry, source)): (String, (&Entry, Source))| {
        let status = gates.judge(&skills[entry.skill], &name, source);
        let description = skills[entry.skill].front_for_agents().text("description").unwrap_or_default();
        Loaded { skill: entry.skill, name, description, path: entry.path.clone(), source, status }
    };
    let mut loaded: Vec<Loaded> = winners.into_par_iter().map(load).collect();
    loaded.par_sort_unstable_by(|a, b| collate::compare(&a.name, &b.name).then_with(|| a.name.cmp(&b.name)));
    (loaded, refused)
}
