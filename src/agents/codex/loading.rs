//! Which of the files that Codex opens become skills, under which names, and which of those are turned off.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;

use super::reading::{self, SIDECAR};
use super::setup::{self, Setup};
use crate::agents::not_loaded::{NotLoaded, Obstacle};
use crate::agents::root::{Entry, Root};
use crate::agents::status::BlockKind;
use crate::agents::view::Loaded;
use crate::base::paths;
use crate::skills::{Skill, SkillId};

/// The prefix of each skill that has one, by the path at which Codex finds it.
pub type Prefixed = BTreeMap<PathBuf, String>;

#[derive(Default)]
pub struct Loading {
    /// In the listing's order.
    pub loaded: Vec<Loaded>,
    pub refused: HashMap<SkillId, NotLoaded>,
    /// The position of the root through which each skill was loaded.
    pub root_of: HashMap<SkillId, usize>,
}

pub fn load(setup: &Setup, prefixed: &Prefixed, roots: &[&Root], skills: &[Skill]) -> Loading {
    let mut loading = Loading::default();
    let mut opened = HashSet::new();
    for (position, root) in roots.iter().enumerate() {
        let mut entries = Vec::new();
        for entry in &root.entries {
            if let Some(reason) = &entry.passed_over {
                if !opened.contains(&entry.skill) {
                    loading
                        .refused
                        .entry(entry.skill)
                        .or_insert_with(|| NotLoaded::clone(reason));
                }
            } else if opened.insert(entry.skill) {
                entries.push(entry);
            }
        }
        let results: Vec<_> = entries
            .par_iter()
            .map(|entry| open(setup, prefixed, root, entry, &skills[entry.skill]))
            .collect();
        for (entry, result) in entries.into_iter().zip(results) {
            match result {
                Ok(loaded) => {
                    loading.refused.remove(&entry.skill);
                    loading.root_of.insert(entry.skill, position);
                    loading.loaded.push(loaded);
                }
                Err(reason) => {
                    loading.refused.insert(entry.skill, reason);
                }
            }
        }
    }
    loading.loaded.sort_by_cached_key(|loaded| {
        let path = paths::real(&loaded.path).into_os_string();
        (setup::rank(loaded.root), loaded.name.clone(), path)
    });
    loading
}

fn open(
    setup: &Setup,
    prefixed: &Prefixed,
    root: &Root,
    entry: &Entry,
    skill: &Skill,
) -> Result<Loaded, NotLoaded> {
    let head = reading::read(skill)?;
    let policy = reading::policy(skill.dir());
    if policy.is_for_other_products {
        return Err(for_other_products(skill));
    }
    let name = match prefixed.get(&entry.path) {
        Some(prefix) => format!("{prefix}:{}", head.name),
        None => head.name,
    };
    let mut loaded = Loaded::new(
        entry.skill,
        name,
        head.description,
        entry.path.clone(),
        root.kind,
    );
    if policy.is_explicit_only {
        loaded.status.hidden_from_model = Some(EXPLICIT_ONLY);
    } else if setup.config.skills.include_instructions == Some(false) {
        loaded.status.hidden_from_model =
            Some("[skills] include_instructions = false (config.toml)");
    }
    let switch = setup
        .config
        .switch_for(&loaded.name, &paths::real(&entry.path));
    if let Some(switch) = switch.filter(|switch| !switch.enabled) {
        let file = setup.config_file.display();
        let key = if switch.name.is_some() {
            "name"
        } else {
            "path"
        };
        loaded.status.block(
            BlockKind::TurnedOff,
            text!(
                "a [[skills.config]] entry with its {key} has `enabled = false`",
                "按 {key} 匹配到它的 [[skills.config]] 条目设置了 `enabled = false`"
            ),
            text!(
                "Remove that [[skills.config]] entry from {file}, or set `enabled = true` in it.",
                "请从 {file} 删除该 [[skills.config]] 条目，或在其中设置 `enabled = true`。"
            ),
        );
    }
    Ok(loaded)
}

const EXPLICIT_ONLY: &str = "policy.allow_implicit_invocation: false (agents/openai.yaml)";

fn for_other_products(skill: &Skill) -> NotLoaded {
    let file = skill.dir().join(SIDECAR);
    let file = file.display();
    NotLoaded::new(
        Obstacle::TurnedOff,
        text!(
            "its `policy.products` leaves Codex out",
            "它的 `policy.products` 不包含 Codex"
        ),
        text!(
            "Add `codex` to `policy.products` in {file}.",
            "请在 {file} 的 `policy.products` 中加入 `codex`。"
        ),
    )
}
