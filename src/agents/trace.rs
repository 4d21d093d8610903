//! The way from a file to an agent's prompt, step by step, up to the step that fails.

use serde::Serialize;

use super::listing::Listing;
use super::status::BlockKind;
use super::view::{AgentView, Loaded, Modelled};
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
    /// Otherwise nothing is known of this step.
    pub is_modelled: bool,
}

impl Step {
    pub fn not_modelled(stage: Stage) -> Self {
        Self {
            stage,
            detail: text!("not modelled", "未建模"),
            fix: None,
            is_modelled: false,
        }
    }

    fn new(stage: Stage, outcome: Option<Outcome>) -> Self {
        let (detail, fix) = match outcome {
            None => return Self::not_modelled(stage),
            Some(Ok(detail)) => (detail, None),
            Some(Err(Explanation { cause, fix })) => (cause, Some(fix)),
        };
        Self {
            stage,
            detail,
            fix,
            is_modelled: true,
        }
    }
}

/// What a step says when it holds, or why it does not.
type Outcome = Result<Text, Explanation>;

pub fn trace(agent: &AgentView, skill: SkillId) -> Vec<Step> {
    let mut steps: Vec<Step> = loading(agent, skill)
        .into_iter()
        .map(|(stage, outcome)| Step::new(stage, Some(outcome)))
        .collect();
    if let Some(loaded) = agent.get(skill) {
        steps.push(Step::new(Stage::Gated, gated(agent.modelled, loaded)));
        if agent.modelled.needs || loaded.status.has(BlockKind::NotForThisAgent) {
            steps.push(Step::new(Stage::Allowed, Some(allowed(loaded))));
        }
        steps.push(Step::new(
            Stage::Prompt,
            prompt(agent.listing.as_ref(), loaded),
        ));
        steps.push(Step::new(
            Stage::Command,
            command(agent.modelled, loaded).map(Ok),
        ));
    }
    if let Some(failing) = steps.iter().position(|step| step.fix.is_some()) {
        steps.truncate(failing + 1);
    }
    steps
}

fn where_to_put(agent: &AgentView) -> Text {
    let roots: Vec<String> = agent
        .own_roots
        .iter()
        .map(|dir| dir.display().to_string())
        .collect();
    if roots.is_empty() {
        return text!(
            "Install it in one of that agent's roots.",
            "把它安装到该智能体的某个 Skill 目录中。"
        );
    }
    let roots = Text::list(&roots, 4);
    text!("Install it in a folder that this agent reads: {roots}.", "把它安装到该智能体会读取的目录：{roots}。"; roots)
}

/// Why an agent does not load a skill; `None` if it does.
pub fn why_not_loaded(agent: &AgentView, skill: SkillId) -> Option<Explanation> {
    let elsewhere = || Explanation {
        cause: text!(
            "it is in none of this agent's roots",
            "它不在该智能体的任何 Skill 目录中"
        ),
        fix: where_to_put(agent),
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

fn gated(modelled: Modelled, loaded: &Loaded) -> Option<Outcome> {
    let status = &loaded.status;
    if let Some(block) = status.blocks.first().filter(|_| !status.is_eligible()) {
        return Some(Err(block.why.clone()));
    }
    if !modelled.needs {
        return modelled
            .switches
            .then(|| Ok(text!("no setting turns it off", "没有设置将它停用")));
    }
    if status.nodes.is_empty() {
        return Some(Ok(text!(
            "it has all that it declares it needs",
            "它声明的依赖都已满足"
        )));
    }
    let nodes = Language::En.list(&status.nodes);
    Some(Ok(text!(
        "available through the node {nodes}, and only while that is connected",
        "可通过节点 {nodes} 使用，且仅限该节点在线时"
    )))
}

fn allowed(loaded: &Loaded) -> Outcome {
    match loaded.status.blocked_by(BlockKind::NotForThisAgent) {
        Some(why) => Err(why.clone()),
        None => Ok(text!("no allowlist leaves it out", "没有被白名单排除")),
    }
}

fn prompt(listing: Option<&Listing>, loaded: &Loaded) -> Option<Outcome> {
    if let Some(why) = loaded.status.blocked_by(BlockKind::Unlisted) {
        return Some(Err(why.clone()));
    }
    if let Some(setting) = loaded.status.hidden_from_model {
        return Some(Ok(text!(
            "left out on purpose, by {setting}",
            "因 {setting} 而有意不列入"
        )));
    }
    let listing = listing?;
    let detail = match (&loaded.shown, listing.descriptions) {
        (Shown::No, _) => text!(
            "not listed for the model; see `snapshot`",
            "未列给模型；参见 `snapshot`"
        ),
        (Shown::Dropped, _) => {
            return Some(Err(Explanation {
                cause: text!(
                    "the prompt is full before its name comes up",
                    "轮到它的名字之前，提示词已经满了"
                ),
                fix: listing.advice(),
            }));
        }
        (Shown::NameOnly | Shown::Bare, Descriptions::OmittedByDefault) => text!(
            "listed by name only, since this agent sends no descriptions; see `snapshot`",
            "只列出名字，因为该智能体不发送描述；参见 `snapshot`"
        ),
        (Shown::NameOnly, _) => text!(
            "listed by name only, for lack of room; see `snapshot`",
            "因空间不足只列出名字；参见 `snapshot`"
        ),
        (Shown::Bare, _) => text!("listed by name only", "只列出名字"),
        (Shown::Shortened(_), Descriptions::CutTo(cap)) => text!(
            "listed, with its description cut to {cap} characters; see `snapshot`",
            "已列入，描述被截至 {cap} 个字符；参见 `snapshot`"
        ),
        (Shown::Shortened(text) | Shown::Capped(text), _) => {
            let length = text.chars().count();
            text!(
                "listed, with its description cut to {length} characters; see `snapshot`",
                "已列入，描述被截至 {length} 个字符；参见 `snapshot`"
            )
        }
        (Shown::Whole, _) => {
            text!("listed with its whole description", "已列入，描述完整")
        }
    };
    let assumption = listing
        .assumption()
        .filter(|_| loaded.shown.loses_description());
    Some(Ok(Text::join(
        [&detail].into_iter().chain(assumption),
        [". ", "。"],
    )))
}

fn command(modelled: Modelled, loaded: &Loaded) -> Option<Text> {
    match &loaded.command {
        Some(command) => Some(command.describe()),
        None if !modelled.commands => None,
        None if loaded.status.hidden_from_users => Some(text!(
            "none, by user-invocable: false",
            "因 user-invocable: false 而没有命令"
        )),
        None => Some(text!("none", "没有命令")),
    }
}
