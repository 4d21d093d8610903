//! Skills that a better twin can replace.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Planner, hider};
use crate::agents::switch;
use crate::agents::view::AgentView;
use crate::base::Text;
use crate::commands::tidy::merit::Merit;
use crate::rules::verdict::Basis;
use crate::skills::SkillId;

impl Planner<'_> {
    /// Goes from the best skill to the worst, so that a skill gives way only to one that stays.
    pub fn settle_duplicates(&mut self) {
        let mut ranked: Vec<SkillId> = self.twins.keys().copied().collect();
        ranked.retain(|it| !self.in_projects.contains(it) && !self.plan.retired.contains(it));
        ranked.sort_by_cached_key(|&skill| (Reverse(self.merit(skill)), skill));
        let ranks: HashMap<SkillId, usize> = ranked.iter().copied().zip(0..).collect();
        for (rank, &skill) in ranked.iter().enumerate() {
            let mut better = self.twins[&skill].clone();
            better.retain(|(twin, _)| ranks.get(twin).is_some_and(|&other| other < rank));
            better.sort_by_key(|(twin, _)| ranks[twin]);
            let replacement = better
                .iter()
                .find(|(twin, _)| self.replaces_everywhere(*twin, skill));
            if let Some(&(twin, basis)) = replacement.filter(|_| self.can_retire(skill)) {
                if !self.must_stay(skill, Some(twin)) {
                    let reason = self.give_way(skill, twin, basis);
                    self.plan.retire(skill, reason);
                }
                continue;
            }
            for (twin, basis) in better {
                self.turn_off_beside(skill, twin, basis);
            }
        }
    }

    /// Turns a skill off for the agents that also have its better twin.
    fn turn_off_beside(&mut self, skill: SkillId, twin: SkillId, basis: Basis) {
        let library = self.library;
        // A switch may go by name, and would then take both.
        if library.skills[skill].name == library.skills[twin].name {
            return;
        }
        let agents: Vec<String> = library
            .agents
            .iter()
            .filter(|agent| agent.can_use(skill) && !self.plan.takes(&agent.id, skill))
            .filter(|agent| self.replaces(agent, twin, skill))
            .filter(|agent| switch::can_switch(library, &agent.id))
            .map(|agent| agent.id.clone())
            .collect();
        if !agents.is_empty() && !self.must_stay(skill, None) {
            let reason = self.give_way(skill, twin, basis);
            self.plan.turn_off(skill, agents, reason);
        }
    }

    /// Whether the agent goes on offering `twin`, to its model and its users, wherever it offers `skill`.
    fn replaces(&self, agent: &AgentView, twin: SkillId, skill: SkillId) -> bool {
        let Some(stays) = agent.get(twin).map(|loaded| &loaded.status) else {
            return false;
        };
        let is_as_visible = agent.get(skill).is_none_or(|goes| {
            (stays.is_for_the_model() || !goes.status.is_for_the_model())
                && (!stays.hidden_from_users || goes.status.hidden_from_users)
        });
        stays.is_offered() && is_as_visible && !self.plan.takes(&agent.id, twin)
    }

    fn replaces_everywhere(&self, twin: SkillId, skill: SkillId) -> bool {
        let library = self.library;
        let namesakes = library.names.get(&library.skills[skill].name);
        let is_covered = |agent: &AgentView| {
            // Retiring a skill brings out those that it hides.
            let mut uncovered = namesakes.into_iter().flatten().copied().filter(|&other| {
                hider(agent, other) == Some(skill) && !self.plan.retired.contains(&other)
            });
            match uncovered.next() {
                None => self.replaces(agent, twin, skill),
                Some(only) => {
                    only == twin && uncovered.next().is_none() && self.are_identical(twin, skill)
                }
            }
        };
        let mut reaching = library.agents.iter().filter(|agent| agent.reaches(skill));
        !self.plan.retired.contains(&twin) && reaching.all(is_covered)
    }

    fn merit(&self, id: SkillId) -> Merit {
        let library = self.library;
        let skill = &library.skills[id];
        let agents = library.agents.iter().filter(|it| it.can_use(id)).count();
        Merit {
            is_kept: self.kept.contains(&id),
            loads: !library.loaders(id).is_empty(),
            works: agents > 0,
            uses: self.uses.get(skill.name.as_str()).copied().unwrap_or(0),
            is_named: self.named_by(id).next().is_some(),
            agents,
            is_shipped: library.is_shipped(id),
            files: skill.supporting.files.len(),
            brevity: Reverse(skill.dirname.len()),
        }
    }

    /// Notes that `twin` takes over from `skill`, and says why.
    fn give_way(&mut self, skill: SkillId, twin: SkillId, basis: Basis) -> Text {
        let goes = self.merit(skill);
        if goes.uses > 0 {
            self.heirs.insert(twin);
        }
        let why = self.merit(twin).advantage_over(&goes);
        let skills = &self.library.skills;
        let is_edited = skills[skill].body() != skills[twin].body();
        let twin = self.job.host.shorten(skills[twin].dir());
        match basis {
            Basis::Model => text!(
                "A model found that it does the same job as {twin}, which stays: {why}.",
                "模型判定它与 {twin} 做同一件事。保留后者：{why}。";
                why
            ),
            Basis::Copy | Basis::Rules if is_edited => text!(
                "It is an edited copy of {twin}, which stays: {why}. `skill-guardian diff --against` shows the edits.",
                "它是 {twin} 经过修改的副本。保留后者：{why}。`skill-guardian diff --against` 可查看修改之处。";
                why
            ),
            Basis::Copy | Basis::Rules => text!(
                "It is a copy of {twin}, which stays: {why}.",
                "它是 {twin} 的副本。保留后者：{why}。";
                why
            ),
        }
    }
}
