//! The way from a file to an agent's prompt, step by step, up to the step that fails.

use serde::Serialize;

use super::listing::Listing;
use super::status::BlockKind;
use super::view::{AgentView, Loaded};
use crate::agents::listing::{Descriptions, Shown};
use crate::agents::not_loaded::{Explanation, Obstacle};
use crate::base::{Language, Text};
use crate::skills::SkillId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    Found,
    Parsed,
    Shadowed,
    Gated,
    Allowed,
    Prompt,
    Command,
}

#[derive(PartialEq)]
pub struct Step {
    pub stage: Stage,
    pub detail: Text,
    /// Only a step that fails has one.
    pub fix: Option<Text>,
}

/// What a step says when it holds, or why it does not.
type Outcome = Result<Text, Explanation>;

pub fn trace(agent: &AgentView, skill: SkillId) -> Vec<Step> {
    let mut outcomes = loading(agent, skill);
    if let Some((loaded, listing)) = agent.get(skill).zip(agent.listing.as_ref()) {
        outcomes.extend([
            (Stage::Gated, gated(loaded)),
            (Stage::Allowed, allowed(loaded)),
            (Stage::Prompt, prompt(listing, loaded)),
            (Stage::Command, Ok(command(loaded))),
        ]);
    }
    outcomes.truncate(
        outcomes
            .iter()
            .position(|(_, outcome)| outcome.is_err())
            .map_or(usize::MAX, |at| at + 1),
    );
    let step = |(stage, outcome): (Stage, Outcome)| match outcome {
        Ok(detail) => Step {
            stage,
            detail,
            fix: None,
        },
        Err(Explanation { cause, fix }) => Step {
            stage,
            detail: cause,
            fix: Some(fix),
        },
    };
    outcomes.into_iter().map(step).collect()
}

/// Why an agent does not load a skill; `None` if it does.
pub fn why_not_loaded(agent: &AgentView, skill: SkillId) -> Option<Explanation> {
    let elsewhere = || Explanation {
        cause: text!(
            "it is in none of this agent's roots",
            "它不在该智能体的任何 Skill 目录中"
        ),
        fix: text!(
            "Install it in that agent's workspace, or in a shared root.",
            "把它安装到该智能体的工作区或共享目录。"
        ),
    };
    agent.get(skill).is_none().then(|| {
        agent
            .refused
            .get(&skill)
            .map_or_else(elsewhere, |reason| reason.why.clone())
    })
}

fn loading(agent: &AgentView, skill: SkillId) -> Vec<(Stage, Outcome)> {
    let source = agent
        .get(skill)
        .map(|loaded| format!(" ({})", loaded.root.label))
        .unwrap_or_default();
    let mut outcomes = vec![
        (
            Stage::Found,
            Ok(text!(
                "in one of its roots{source}",
                "位于它的 Skill 目录中{source}"
            )),
        ),
        (
            Stage::Parsed,
            Ok(text!("it accepts the file", "文件可被接受")),
        ),
        (
            Stage::Shadowed,
            Ok(text!(
                "no other copy wins over this one",
                "没有别的副本优先于它"
            )),
        ),
    ];
    if let Some(explanation) = why_not_loaded(agent, skill) {
        let failing = match agent.refused.get(&skill).map(|reason| reason.obstacle) {
            Some(Obstacle::Shadowed { .. }) => 2,
            Some(Obstacle::Invalid | Obstacle::TooLarge) => 1,
            _ => 0,
        };
        outcomes[failing].1 = Err(explanation);
    }
    outcomes
}

fn gated(loaded: &Loaded) -> Outcome {
    let status = &loaded.status;
    if let Some(block) = status.blocks.first().filter(|_| !status.is_eligible()) {
        return Err(block.why.clone());
    }
    if status.nodes.is_empty() {
        return Ok(text!(
            "it has all that it declares it needs",
            "它声明的依赖都已满足"
        ));
    }
    let nodes = Language::En.list(&status.nodes);
    Ok(text!(
        "available through the node {nodes}, and only while that is connected",
        "可通过节点 {nodes} 使用，且仅限该节点在线时"
    ))
}

fn allowed(loaded: &Loaded) -> Outcome {
    match loaded.status.blocked_by(BlockKind::NotForThisAgent) {
        Some(why) => Err(why.clone()),
        None => Ok(text!("no allowlist leaves it out", "没有被白名单排除")),
    }
}

fn prompt(listing: &Listing, loaded: &Loaded) -> Outcome {
    if let Some(why) = loaded.status.blocked_by(BlockKind::Unlisted) {
        return Err(why.clone());
    }
    if let Some(setting) = loaded.status.hidden_from_model {
        return Ok(text!(
            "left out on purpose, by {setting}",
            "因 {setting} 而有意不列入"
        ));
    }
    match (&loaded.shown, listing.descriptions) {
        (Shown::Dropped, _) => Err(Explanation {
            cause: text!(
                "the prompt is full before its name comes up",
                "轮到它的名字之前，提示词已经满了"
            ),
            fix: listing.remedy.clone().unwrap_or_default(),
        }),
        (Shown::NameOnly, _) => Ok(text!(
            "listed by name only, for lack of room; see `snapshot`",
            "因空间不足只列出名字；参见 `snapshot`"
        )),
        (Shown::Shortened(_), Descriptions::CutTo(cap)) => Ok(text!(
            "listed, with its description cut to {cap} characters; see `snapshot`",
            "已列入，描述被截至 {cap} 个字符；参见 `snapshot`"
        )),
        _ => Ok(text!(
            "listed with its whole description",
            "已列入，描述完整"
        )),
    }
}

fn command(loaded: &Loaded) -> Text {
    match &loaded.command {
        Some(command) => command.describe(),
        None => text!(
            "none, by user-invocable: false",
            "因 user-invocable: false 而没有命令"
        ),
    }
}
