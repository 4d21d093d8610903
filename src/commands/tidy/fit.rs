//! How well an agent's skills fit its prompt, now and after a plan.

use std::collections::HashSet;

use serde::Serialize;

use super::plan::Plan;
use crate::agents::discovery::Discovery;
use crate::agents::inventory::Agent;
use crate::agents::listing::{Listing, Unit};
use crate::agents::root::{Entry, Root};
use crate::agents::view::AgentView;
use crate::agents::{Library, switch};
use crate::settings::Settings;

const CHARACTERS_PER_TOKEN: usize = 4;

/// What is `None` is not known.
#[derive(Serialize)]
pub struct Fit {
    pub offered: usize,
    pub shortened: Option<usize>,
    pub dropped: Option<usize>,
    /// About what the listing costs on every turn.
    pub tokens: Option<usize>,
}

impl Fit {
    pub(super) fn of(agent: &AgentView) -> Self {
        let listing = agent.listing.as_ref();
        let loaded = agent.loaded.iter();
        Self {
            offered: loaded.filter(|it| it.status.is_for_the_model()).count(),
            shortened: listing.map(|_| agent.shortened().count()),
            dropped: listing.map(|_| agent.dropped().count()),
            tokens: listing.map(|listing| tokens(listing, listing.size)),
        }
    }
}

fn tokens(listing: &Listing, size: usize) -> usize {
    match listing.budget.as_ref().map(|budget| budget.unit) {
        Some(Unit::Tokens) => size,
        _ => size.div_ceil(CHARACTERS_PER_TOKEN),
    }
}

/// Asks each agent's own model of loading what it would make of its roots without some skills.
pub struct Forecaster {
    /// Each with the position of its install, in the library's order.
    agents: Vec<(usize, Agent)>,
}

impl Forecaster {
    pub fn new(discovery: &Discovery) -> Self {
        let mut agents = Vec::new();
        for (position, installed) in discovery.installs.iter().enumerate() {
            agents.extend(installed.agents.iter().map(|it| (position, it.clone())));
        }
        Self { agents }
    }

    /// One for each of the library's agents.
    pub fn views(&self, library: &Library, settings: &Settings, plan: &Plan) -> Vec<AgentView> {
        let mut views = Vec::new();
        for ((install, agent), now) in self.agents.iter().zip(&library.agents) {
            // A skill that is turned off still hides its namesakes.
            let off: HashSet<&str> = now
                .loaded
                .iter()
                .filter(|loaded| plan.turns_off(&agent.id, loaded.skill))
                .map(|loaded| library.skills[loaded.skill].name.as_str())
                .collect();
            let stays = |entry: &&Entry| {
                let is_hidden = now.get(entry.skill).is_none()
                    && off.contains(library.skills[entry.skill].name.as_str());
                !is_hidden && !plan.takes(&agent.id, entry.skill)
            };
            let mut roots = Vec::new();
            for &position in &agent.roots {
                let root = &library.inventory.roots[position];
                roots.push(Root {
                    dir: root.dir.clone(),
                    kind: root.kind,
                    entries: root.entries.iter().filter(stays).cloned().collect(),
                });
            }
            let roots: Vec<&Root> = roots.iter().collect();
            views.push(library.installs[*install].view(agent, &roots, &library.skills, settings));
        }
        views
    }
}

/// Raises the agent's limit if the skills that stay do not fit, and returns how they then fit.
pub fn make_room(library: &Library, now: &AgentView, thinned: &AgentView, plan: &mut Plan) -> Fit {
    let fit = Fit::of(thinned);
    let Some(listing) = &thinned.listing else {
        return fit;
    };
    if fit.shortened == Some(0) && fit.dropped == Some(0) {
        return fit;
    }
    let agent = &now.id;
    let budget = listing.budget.as_ref();
    let limit = budget.map_or(0, |budget| budget.amount);
    let ceiling = budget.and_then(|it| it.ceiling).unwrap_or(usize::MAX);
    let can_raise = switch::can_switch(library, agent);
    let will_fit = can_raise && listing.size_wanted <= ceiling;
    if !will_fit {
        let advice = listing.advice();
        plan.notes.push(text!(
            "The skills of {agent} still do not fit. {advice}",
            "{agent} 的 Skill 仍然放不下。{advice}";
            advice
        ));
        if !can_raise || limit >= ceiling {
            return fit;
        }
    }

    let size = at_least(limit, listing.size_wanted).min(ceiling);
    let skills = at_least(listing.most_skills.unwrap_or(0), fit.offered);
    let cost = tokens(listing, listing.size_wanted.min(size));
    let more = cost.saturating_sub(tokens(listing, listing.size));
    let room = match budget.map(|budget| budget.unit) {
        Some(Unit::Tokens) => text!("{size} tokens", "{size} 个 token"),
        _ => text!("{size} characters", "{size} 个字符"),
    };
    let reason = text!(
        "The skills that stay do not fit. With room for {room}, they cost about {cost} tokens on every turn, {more} more than under the present limit.",
        "留下的 Skill 放不下。上限为 {room}时，每轮对话约占 {cost} 个 token，比现有上限下多 {more} 个。";
        room
    );
    plan.raise_limit(agent, size, skills, reason);
    Fit {
        offered: fit.offered,
        shortened: will_fit.then_some(0),
        dropped: will_fit.then_some(0),
        tokens: Some(cost),
    }
}

/// A raised limit gets a tenth to spare, or the next skill would break it. Unused room costs nothing.
fn at_least(limit: usize, wanted: usize) -> usize {
    if wanted <= limit {
        limit
    } else {
        wanted + wanted / 10
    }
}
