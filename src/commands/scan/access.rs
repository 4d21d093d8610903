//! Which agent gained or lost a skill or its description, and why.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::agents::Library;
use crate::agents::view::AgentView;
use crate::base::Text;
use crate::skills::SkillId;
use crate::store::registry::Registry;
use crate::store::registry::access::{Standing, Standings, Untold};
use crate::store::registry::compare::Changes;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Direction {
    Lost,
    Gained,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    Skill,
    Description,
}

pub struct AccessChange {
    pub agent: String,
    pub skill: String,
    pub direction: Direction,
    pub part: Part,
    pub cause: Text,
    /// The cause without its particulars, so that many skills can share it.
    pub general_cause: Text,
    /// An earlier scan found it, and had no report.
    pub has_waited: bool,
}

pub struct Survey {
    pub standings: Standings,
    /// Since the last report.
    pub changes: Vec<AccessChange>,
    /// What waits, should this scan have no report.
    pub untold: Untold,
}

pub fn survey(library: &Library, changes: &Changes, old: &Registry) -> Survey {
    let mut survey = Survey {
        standings: Standings::new(),
        changes: Vec::new(),
        untold: Untold::default(),
    };
    let removed = old.untold.removed.iter().chain(&changes.removed);
    survey.untold.removed = removed
        .filter(|name| !library.names.contains_key(*name))
        .cloned()
        .collect();
    for agent in &library.agents {
        survey.add_agent(agent, library, changes, old);
    }
    survey
}

impl Survey {
    fn add_agent(
        &mut self,
        agent: &AgentView,
        library: &Library,
        changes: &Changes,
        old: &Registry,
    ) {
        let standings = self.standings.entry(agent.id.clone()).or_default();
        let recorded = old.access.get(&agent.id);
        let waiting = old.untold.access.get(&agent.id);
        let earlier = recorded
            .into_iter()
            .chain(waiting)
            .flat_map(|names| names.keys());
        let names: BTreeSet<&String> = library.names.keys().chain(earlier).collect();
        for name in names {
            let copies = library.names.get(name).into_iter().flatten();
            let copy = copies.copied().max_by_key(|&id| Standing::of(agent, id));
            let last = recorded
                .and_then(|names| names.get(name))
                .copied()
                .unwrap_or_default();
            let now = match copy {
                _ if recorded.is_some() && changes.frozen.contains(name) => last,
                Some(id) => Standing::of(agent, id),
                None => Standing::Absent,
            };
            if now != Standing::Absent {
                standings.insert(name.clone(), now);
            }
            let told = waiting
                .and_then(|names| names.get(name))
                .copied()
                .unwrap_or(last);
            // With no record of the agent, there is nothing to compare with.
            if recorded.is_none() || !now.differs_from(told) {
                continue;
            }
            self.untold
                .access
                .entry(agent.id.clone())
                .or_default()
                .insert(name.clone(), told);
            let direction = if now < told {
                Direction::Lost
            } else {
                Direction::Gained
            };
            let general_cause = match direction {
                Direction::Lost if copy.is_none() => text!("removed", "已移除"),
                Direction::Lost => cause_of_loss(now),
                Direction::Gained if changes.new.contains(name) => {
                    text!("newly installed", "新安装")
                }
                Direction::Gained => cause_of_gain(told),
            };
            let cause = copy
                .filter(|_| direction == Direction::Lost)
                .and_then(|id| obstacle(agent, id));
            self.changes.push(AccessChange {
                agent: agent.id.clone(),
                skill: name.clone(),
                direction,
                part: if now.is_offered() && told.is_offered() {
                    Part::Description
                } else {
                    Part::Skill
                },
                cause: cause.unwrap_or_else(|| general_cause.clone()),
                general_cause,
                has_waited: !now.differs_from(last),
            });
        }
    }
}

/// What the agent itself has against the skill.
fn obstacle(agent: &AgentView, skill: SkillId) -> Option<Text> {
    let Some(loaded) = agent.get(skill) else {
        return Some(agent.refused.get(&skill)?.why.cause.clone());
    };
    if let Some(block) = loaded.status.blocks.first() {
        return Some(block.why.cause.clone());
    }
    let setting = loaded.status.hidden_from_model?;
    Some(text!(
        "`{setting}` keeps it from the model",
        "`{setting}` 使它对模型不可见"
    ))
}

fn cause_of_loss(now: Standing) -> Text {
    match now {
        Standing::Absent => text!("no longer in the agent's folders", "已不在该智能体的目录中"),
        Standing::NotLoaded => text!("no longer loaded", "不再被加载"),
        Standing::TurnedOff => text!(
            "turned off in the agent's settings",
            "已在智能体的设置中关闭"
        ),
        Standing::Needs => text!("requirements are not met", "依赖未满足"),
        Standing::Hidden => text!("kept from the model", "对模型不可见"),
        Standing::Bare => text!("listed by name only", "只列出名称"),
        Standing::Dropped => text!("the prompt has no room", "提示词已没有空间"),
        Standing::NameOnly => text!(
            "the prompt has room for the name only",
            "提示词只容得下名称"
        ),
        Standing::Shortened | Standing::Whole => {
            text!("shortened to fit the prompt", "为放进提示词而被截短")
        }
    }
}

fn cause_of_gain(before: Standing) -> Text {
    match before {
        Standing::Absent => text!("now in the agent's folders", "已出现在该智能体的目录中"),
        Standing::NotLoaded => text!("now loaded", "现已能加载"),
        Standing::TurnedOff => text!(
            "turned on in the agent's settings",
            "已在智能体的设置中开启"
        ),
        Standing::Needs => text!("requirements are now met", "依赖现已满足"),
        Standing::Hidden => text!("no longer kept from the model", "现已对模型可见"),
        Standing::Bare => text!("no longer listed by name only", "不再只列出名称"),
        Standing::Dropped | Standing::NameOnly | Standing::Shortened | Standing::Whole => {
            text!("the prompt has more room", "提示词有了更多空间")
        }
    }
}
