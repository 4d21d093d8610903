//! OpenClaw's switches: `skills.entries.<key>.enabled` for all its agents, and an allowlist for one.

use std::collections::{BTreeMap, BTreeSet};

use jsonc_parser::cst::CstInputValue;

use super::install::Installation;
use super::places::Places;
use super::{ID, reading};
use crate::agents::editing::{Outcome, Request, Switches};
use crate::agents::json_file::{Place, number};
use crate::agents::status::BlockKind;
use crate::agents::view::Loaded;
use crate::base::{Result, Text};

const CHARS: &str = "maxSkillsPromptChars";

/// One agent's copy of the skills that share a key.
struct Holder<'a> {
    agent: &'a str,
    loaded: &'a Loaded,
    wanted: Option<bool>,
}

/// The names that an agent's allowlist should gain (`true`) or lose.
type ListChanges<'a> = BTreeMap<&'a str, bool>;

impl Holder<'_> {
    fn is_allowed(&self) -> bool {
        !self.loaded.status.has(BlockKind::NotForThisAgent)
    }

    /// An agent that is not asked keeps what it has.
    fn ends_on(&self) -> bool {
        self.wanted
            .unwrap_or(self.is_allowed() && !self.loaded.status.has(BlockKind::TurnedOff))
    }
}

impl Switches for Installation {
    fn product(&self) -> &str {
        ID
    }

    fn plan(&self, requests: &[Request], outcome: &mut Outcome) -> Result<()> {
        let usual = self.paths.state.join("openclaw.json");
        let mut places = Places::open(self.paths.config_file.as_ref().unwrap_or(&usual))?;
        let top = places.top.clone();
        let mut lists: BTreeMap<&str, ListChanges> = BTreeMap::new();
        for (key, holders) in self.holders(requests) {
            let is_needed = holders.iter().any(Holder::ends_on);
            if is_needed == self.config.is_disabled(&key) {
                places.set(
                    &top,
                    &["skills", "entries", &key],
                    "enabled",
                    is_needed.into(),
                )?;
            }
            for holder in &holders {
                if is_needed && holder.ends_on() != holder.is_allowed() {
                    let changes = lists.entry(holder.agent).or_default();
                    changes.insert(&holder.loaded.name, holder.ends_on());
                }
            }
        }
        for request in requests {
            if let Some(changes) = lists.get(request.view.id.as_str()) {
                let note = self.edit_allowlist(&mut places, request, changes)?;
                outcome.edits.notes.extend(note);
            }
        }
        self.make_room(&mut places, requests)?;
        outcome.edits.files.extend(places.into_edits()?);
        Ok(())
    }
}

impl Installation {
    /// For each key that a wish is about, every skill that its switch would reach.
    fn holders<'a>(&self, requests: &[Request<'a>]) -> BTreeMap<String, Vec<Holder<'a>>> {
        let mut by_key: BTreeMap<String, Vec<Holder>> = BTreeMap::new();
        for request in requests {
            let wanted: BTreeMap<_, _> = request
                .turns
                .iter()
                .map(|turn| (turn.loaded.skill, turn.on))
                .collect();
            for loaded in &request.view.loaded {
                let skill = &request.skills[loaded.skill];
                let manifest = reading::manifest(skill.front_for_agents());
                let key = self.skill_key(skill, &manifest, &loaded.name);
                by_key.entry(key).or_default().push(Holder {
                    agent: &request.view.id,
                    loaded,
                    wanted: wanted.get(&loaded.skill).copied(),
                });
            }
        }
        by_key.retain(|_, holders| holders.iter().any(|holder| holder.wanted.is_some()));
        by_key
    }

    /// Returns a note if the agent had no list of its own.
    fn edit_allowlist(
        &self,
        places: &mut Places,
        request: &Request,
        changes: &ListChanges,
    ) -> Result<Option<Text>> {
        let id = &request.view.id;
        let mut entry = places.agent(id)?;
        if entry.is_empty() && self.config.agents.len() == 1 {
            entry = places.find(&places.top.clone(), &["agents", "defaults"])?;
        }
        let lists = places.find(&entry, &["skills"])?;
        let is_dropped = |name: &str| changes.get(name.trim()) == Some(&false);
        let added = changes.iter().filter(|(_, on)| **on).map(|(name, _)| *name);
        if let Some(last) = lists.iter().rev().find_map(|list| list.node.as_array()) {
            for item in lists.iter().flat_map(Place::items) {
                if item.text().is_some_and(|name| is_dropped(&name)) {
                    item.node.remove();
                }
            }
            for name in added {
                last.append(name.into());
            }
            return Ok(None);
        }
        let mut names: BTreeSet<&str> = match &self.config.agent(id).allowlist {
            Some(inherited) => inherited.iter().map(String::as_str).collect(),
            None => request
                .view
                .loaded
                .iter()
                .map(|loaded| loaded.name.as_str())
                .collect(),
        };
        names.retain(|name| !is_dropped(name));
        names.extend(added);
        let list = CstInputValue::Array(names.into_iter().map(Into::into).collect());
        places.set(&entry, &[], "skills", list)?;
        Ok(Some(text!(
            "OpenClaw's switch for one agent is an allowlist, so {id} gets a `skills` list of its own. Skills that you install later will not join it: add each with `skill-guardian enable NAME --agent {id}`.",
            "OpenClaw 针对单个智能体的开关是白名单，因此 {id} 将拥有自己的 `skills` 列表。以后安装的 Skill 不会自动加入，请用 `skill-guardian enable NAME --agent {id}` 逐个添加。"
        )))
    }

    fn make_room(&self, places: &mut Places, requests: &[Request]) -> Result<()> {
        let top = places.top.clone();
        // The shared limit would also lengthen the prompt of an agent that was not asked.
        let may_share = requests.iter().all(|request| {
            request.room.is_some()
                || request
                    .view
                    .listing
                    .as_ref()
                    .is_none_or(|listing| listing.remedy.is_none())
        });
        let mut shared = None;
        for request in requests {
            let Some(size) = request.larger_size() else {
                continue;
            };
            let id = &request.view.id;
            if may_share && self.config.agent(id).prompt_chars.is_none() {
                shared = shared.max(Some(size));
            } else {
                let entry = places.agent(id)?;
                places.set(&entry, &["skillsLimits"], CHARS, number(size))?;
            }
        }
        if let Some(size) = shared {
            places.set(&top, &["skills", "limits"], CHARS, number(size))?;
        }
        let count = requests
            .iter()
            .filter_map(|request| Some(request.room?.skills))
            .max();
        if let Some(count) = count.filter(|&count| count > self.config.limits.prompt_skills) {
            places.set(
                &top,
                &["skills", "limits"],
                "maxSkillsInPrompt",
                number(count),
            )?;
        }
        Ok(())
    }
}
