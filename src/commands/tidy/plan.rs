//! The steps that were decided, and what they ask of roots and settings.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::agents::switch::Wish;
use crate::base::Text;
use crate::skills::SkillId;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Retire,
    Disable,
    RaiseLimit,
}

pub struct Step {
    pub action: Action,
    pub skill: Option<SkillId>,
    /// Empty for a retirement, which is for all.
    pub agents: Vec<String>,
    pub reason: Text,
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub wishes: Vec<Wish>,
    pub retired: BTreeSet<SkillId>,
    pub notes: Vec<Text>,
    off: HashSet<(String, SkillId)>,
}

impl Plan {
    /// Whether the agent loses this skill.
    pub fn takes(&self, agent: &str, skill: SkillId) -> bool {
        self.retired.contains(&skill) || self.turns_off(agent, skill)
    }

    pub fn turns_off(&self, agent: &str, skill: SkillId) -> bool {
        self.off.contains(&(agent.to_owned(), skill))
    }

    pub fn retire(&mut self, skill: SkillId, reason: Text) {
        self.retired.insert(skill);
        self.steps.push(Step {
            action: Action::Retire,
            skill: Some(skill),
            agents: Vec::new(),
            reason,
        });
    }

    pub fn turn_off(&mut self, skill: SkillId, agents: Vec<String>, reason: Text) {
        for agent in &agents {
            self.off.insert((agent.clone(), skill));
            self.wishes.push(Wish::Off {
                agent: agent.clone(),
                skill,
            });
        }
        self.steps.push(Step {
            action: Action::Disable,
            skill: Some(skill),
            agents,
            reason,
        });
    }

    pub fn raise_limit(&mut self, agent: &str, size: usize, skills: usize, reason: Text) {
        self.wishes.push(Wish::Room {
            agent: agent.to_owned(),
            size,
            skills,
        });
        self.steps.push(Step {
            action: Action::RaiseLimit,
            skill: None,
            agents: vec![agent.to_owned()],
            reason,
        });
    }
}
