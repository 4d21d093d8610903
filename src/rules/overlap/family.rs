//! Large families of copies count as one skill, since their pairs grow with the square of their number.

use std::hash::Hash;

use foldhash::HashMap;

use crate::base::hash;
use crate::skills::{Skill, SkillId, with_ids};

/// Up to this many copies are all compared with each other.
const LARGEST_COMPARED: usize = 12;

/// For each skill, the first of its family, if that is large and the first is another skill.
pub fn spokesmen(skills: &[Skill]) -> Vec<Option<SkillId>> {
    let described = with_ids(skills).filter(|(_, skill)| !skill.description.is_empty());
    let described = described.map(|(id, _)| id);
    let mut spokesmen = vec![None; skills.len()];
    for alike in large_groups(described, |id| &skills[id].description) {
        // A fork usually puts its own name in the heading.
        let nameless = |id: SkillId| {
            let body = skills[id].body().replace(&skills[id].name, "");
            hash::md5(body.trim().as_bytes())
        };
        for family in large_groups(alike, nameless) {
            for &copy in &family[1..] {
                spokesmen[copy] = Some(family[0]);
            }
        }
    }
    spokesmen
}

fn large_groups<K: Hash + Eq>(
    ids: impl IntoIterator<Item = SkillId>,
    key: impl Fn(SkillId) -> K,
) -> Vec<Vec<SkillId>> {
    let mut groups: HashMap<K, Vec<SkillId>> = HashMap::default();
    for id in ids {
        groups.entry(key(id)).or_default().push(id);
    }
    groups
        .into_values()
        .filter(|group| group.len() > LARGEST_COMPARED)
        .collect()
}
