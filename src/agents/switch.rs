//! Turns skills off and on, and makes room for them, by each agent's own settings.

use std::collections::BTreeMap;

use super::Library;
pub use super::editing::Edits;
use super::editing::{Outcome, Request, Room, Switches, Turn};
use super::not_loaded::Obstacle;
use super::view::AgentView;
use crate::base::{Error, Host, Result, Text};
use crate::skills::SkillId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wish {
    Off {
        agent: String,
        skill: SkillId,
    },
    On {
        agent: String,
        skill: SkillId,
    },
    /// At least this much, in the unit of the agent's listing. No limit is ever lowered.
    Room {
        agent: String,
        size: usize,
        skills: usize,
    },
}

/// Works out the edits, and writes nothing.
///
/// A switch that cannot be set becomes a note, or an error if nothing else is left to do.
pub fn plan(_host: &Host, library: &Library, wishes: &[Wish]) -> Result<Edits> {
    let mut outcome = Outcome::default();
    let mut by_agent: BTreeMap<&str, Vec<&Wish>> = BTreeMap::new();
    for wish in wishes {
        let (Wish::Off { agent, .. } | Wish::On { agent, .. } | Wish::Room { agent, .. }) = wish;
        let view = library.agent(Some(agent))?;
        by_agent.entry(&view.id).or_default().push(wish);
    }
    for agent in by_agent.keys().filter(|agent| !can_switch(library, agent)) {
        outcome.refusals.push(text!(
            "skill-guardian cannot edit the settings of {agent}. Change them by hand, or take the skill away with `skill-guardian retire`.",
            "skill-guardian 无法修改 {agent} 的设置。请手动修改，或用 `skill-guardian retire` 移走该 Skill。"
        ));
    }
    for switches in all_switches(library) {
        let mut requests = Vec::new();
        for view in &library.agents {
            if view.product == switches.product() {
                let wishes = by_agent.remove(view.id.as_str()).unwrap_or_default();
                requests.push(request(library, view, &wishes, &mut outcome));
            }
        }
        if requests.iter().any(|request| !request.is_empty()) {
            switches.plan(&requests, &mut outcome)?;
        }
    }
    let Outcome {
        mut edits,
        refusals,
    } = outcome;
    let wants_room = wishes.iter().any(|wish| matches!(wish, Wish::Room { .. }));
    if edits.files.is_empty() && !refusals.is_empty() && !wants_room {
        return Err(Error::usage(Text::join(&refusals, ["\n", "\n"])));
    }
    edits.notes.extend(refusals);
    Ok(edits)
}

/// Whether we can edit this agent's settings.
pub fn can_switch(library: &Library, agent: &str) -> bool {
    library
        .agent(Some(agent))
        .is_ok_and(|view| all_switches(library).any(|switches| switches.product() == view.product))
}

fn all_switches(library: &Library) -> impl Iterator<Item = &dyn Switches> {
    library
        .installs
        .iter()
        .filter_map(|install| install.switches())
}

/// Of two wishes about one skill, the later counts.
fn request<'a>(
    library: &'a Library,
    view: &'a AgentView,
    wishes: &[&Wish],
    outcome: &mut Outcome,
) -> Request<'a> {
    let mut room = None;
    let mut states = BTreeMap::new();
    for wish in wishes {
        match **wish {
            Wish::Off { skill, .. } => states.extend([(skill, false)]),
            Wish::On { skill, .. } => states.extend([(skill, true)]),
            Wish::Room { size, skills, .. } => room = Some(Room { size, skills }),
        }
    }
    let mut turns = Vec::new();
    for (skill, on) in states {
        if let Some(loaded) = view.get(skill) {
            turns.push(Turn { loaded, on });
        } else if let Some(reason) = view.refused.get(&skill)
            // A switch for a hidden copy would hit the one that hides it.
            && !matches!(reason.obstacle, Obstacle::Shadowed { .. })
        {
            let agent = &view.id;
            let name = &library.skills[skill].name;
            let cause = reason.why.cause.clone();
            outcome.edits.notes.push(text!(
                "{agent} does not load `{name}`, so no switch was set: {cause}.",
                "{agent} 没有加载 `{name}`，因此未设置开关：{cause}。";
                cause
            ));
        }
    }
    Request {
        view,
        skills: &library.skills,
        turns,
        room,
    }
}
