//! OpenClaw's loader: which files it accepts, and which copy of a name wins.

use std::collections::HashMap;

use rayon::prelude::*;

use super::config::{Config, Limits};
use super::eligibility::Gates;
use super::reading;
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::agents::root::{Entry, Root, RootKind};
use crate::agents::view::Loaded;
use crate::base::files;
use crate::skills::{Skill, SkillId};
use crate::text::collate;

/// `roots` come strongest first. Returns the winners in OpenClaw's order, and why each other skill is not loaded.
pub fn load(
    roots: &[&Root],
    skills: &[Skill],
    config: &Config,
    gates: &Gates,
) -> (Vec<Loaded>, HashMap<SkillId, NotLoaded>) {
    let mut refused = HashMap::new();
    let mut winners = foldhash::HashMap::<String, (&Entry, RootKind)>::default();
    for root in roots {
        let mut accepted = Vec::new();
        for entry in &root.entries {
            match obstacle(entry, &skills[entry.skill], accepted.len(), &config.limits) {
                Some(reason) => {
                    refused.entry(entry.skill).or_insert(reason);
                }
                None => accepted.push(entry),
            }
        }
        // Within a root, the last of a name wins.
        for entry in accepted.into_iter().rev() {
            let folder = || {
                files::file_name(files::parent(&entry.path))
                    .trim()
                    .to_owned()
            };
            let name = skills[entry.skill]
                .front_for_agents()
                .text("name")
                .unwrap_or_else(folder);
            let (winner, _) = *winners.entry(name).or_insert((entry, root.kind));
            if winner.skill != entry.skill {
                refused.insert(entry.skill, NotLoaded::shadowed(winner.skill, &winner.path));
            }
        }
    }
    for (entry, _) in winners.values() {
        refused.remove(&entry.skill);
    }
    // Folders are mostly named after their skills, so this order saves most of the slow collating below.
    let mut winners = Vec::from_iter(winners);
    winners.sort_unstable_by_key(|(_, (entry, _))| entry.skill);
    let mut loaded: Vec<Loaded> = winners
        .into_par_iter()
        .map(|(name, (entry, root))| {
            let skill = &skills[entry.skill];
            let status = gates.judge(skill, &name, root);
            let description = skill
                .front_for_agents()
                .text("description")
                .unwrap_or_default();
            Loaded {
                status,
                ..Loaded::new(entry.skill, name, description, entry.path.clone(), root)
            }
        })
        .collect();
    loaded.par_sort_by(|a, b| collate::compare(&a.name, &b.name).then_with(|| a.name.cmp(&b.name)));
    (loaded, refused)
}

/// `accepted` is how many skills its root has given so far.
fn obstacle(entry: &Entry, skill: &Skill, accepted: usize, limits: &Limits) -> Option<NotLoaded> {
    if let Some(reason) = &entry.passed_over {
        return Some(NotLoaded::clone(reason));
    }
    if skill.size > limits.file_bytes as u64 {
        let most = limits.file_bytes;
        return Some(NotLoaded::new(
            Obstacle::TooLarge,
            text!(
                "SKILL.md is larger than {most} bytes",
                "SKILL.md 超过 {most} 字节"
            ),
            text!(
                "Move material into other files, or raise skills.limits.maxSkillFileBytes.",
                "把资料移到其他文件，或调高 skills.limits.maxSkillFileBytes。"
            ),
        ));
    }
    if let Some(fault) = skill.faults.iter().find(|fault| reading::rejects(fault)) {
        return Some(NotLoaded::invalid(fault));
    }
    let most = limits.skills_per_root;
    (accepted >= most).then(|| {
        NotLoaded::new(
            Obstacle::CountLimit,
            text!("its root already has {most} skills, which is the limit", "所在目录已达到 {most} 个 Skill 的上限"),
            text!(
                "Remove unused skills, or raise skills.limits.maxSkillsLoadedPerSource in openclaw.json.",
                "删除不用的 Skill，或在 openclaw.json 中调高 skills.limits.maxSkillsLoadedPerSource。"
            ),
        )
    })
}
