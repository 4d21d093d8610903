//! The way from a file to an agent's prompt, step by step, up to the step that fails.

use serde::Serialize;

use super::openclaw::catalog::Descriptions;
use super::openclaw::commands::{Clash, Command};
use super::openclaw::refusal::{Explanation, NotLoaded};
use super::view::{AgentView, Loaded};
use crate::base::Text;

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

pub fn trace(agent: &AgentView, skill: usize) -> Vec<Step> {
    let loaded = agent.get(skill);
    let mut outcomes = loading(agent, skill);
    if let Some(loaded) = loaded.filter(|_| agent.catalog.is_some()) {
        outcomes.extend([
            (Stage::Gated, gated(loaded)),
            (Stage::Allowed, allowed(agent, loaded)),
            (Stage::Prompt, prompt(agent, loaded)),
            (Stage::Command, Ok(command(agent, agent.command(skill)))),
        ]);
    }
    outcomes.truncate(outcomes.iter().position(|(_, outcome)| outcome.is_err()).map_or(usize::MAX, |at| at + 1));
    let step = |(stage, outcome): (Stage, Outcome)| match outcome {
        Ok(detail) => Step { stage, detail, fix: None },
        Err(Explanation { cause, fix }) => Step { stage, detail: cause, fix: Some(fix) },
    };
    outcomes.into_iter().map(step).collect()
}

/// Why an agent does not load a skill; `None` if it does.
pub fn why_not_loaded(agent: &AgentView, skill: usize) -> Option<Explanation> {
    let elsewhere = || Explanation {
        cause: text!("it is in none of this agent's roots", "它不在该智能体的任何 Skill 目录中"),
        fix: text!(
            "Install it in that agent's workspace, or in a shared root.",
            "把它安装到该智能体的工作区或共享目录。"
        ),
    };
    agent.get(skill).is_none().then(|| agent.refused.get(&skill).map_or_else(elsewhere, NotLoaded::explain))
}

fn loading(agent: &AgentView, skill: usize) -> Vec<(Stage, Outcome)> {
    let source = agent.get(skill).map(|loaded| format!(" ({})", loaded.source.label())).unwrap_or_default();
    let mut outcomes = vec![
        (Stage::Found, Ok(text!("in one of its roots{source}", "位于它的 Skill 目录中{source}"))),
        (Stage::Parsed, Ok(text!("it accepts the file", "文件可被接受"))),
        (Stage::Shadowed, Ok(text!("no other copy wins over this one", "没有别的副本优先于它"))),
    ];
    if let Some(explanation) = why_not_loaded(agent, skill) {
        let failing = match agent.refused.get(&skill) {
            Some(NotLoaded::Shadowed { .. }) => 2,
            Some(NotLoaded::Invalid(_) | NotLoaded::TooLarge { .. }) => 1,
            _ => 0,
        };
        outcomes[failing].1 = Err(explanation);
    }
    outcomes
}

fn failure(cause: Text, fix: Text) -> Outcome {
    Err(Explanation { cause, fix })
}

fn gated(Loaded { status, .. }: &Loaded) -> Outcome {
    let (key, nodes) = (&status.key, Vec::from_iter(status.nodes.iter().cloned()).join(", "));
    if status.disabled {
        failure(
            text!("it is disabled in openclaw.json", "它在 openclaw.json 中被停用"),
            text!(
                "Remove skills.entries.{key}.enabled, or set it to true.",
                "删去 skills.entries.{key}.enabled，或设为 true。"
            ),
        )
    } else if status.blocked_by_allowlist {
        failure(
            text!("skills.allowBundled leaves it out", "skills.allowBundled 没有包含它"),
            text!("Add `{key}` to that list.", "把 `{key}` 加入该列表。"),
        )
    } else if !status.missing.is_empty() {
        let missing = status.missing_in_words();
        failure(text!("it needs {missing}", "还需要{missing}"; missing), status.remedy())
    } else if nodes.is_empty() {
        Ok(text!("it has all that it declares it needs", "它声明的依赖都已满足"))
    } else {
        Ok(text!(
            "available through the node {nodes}, and only while that is connected",
            "可通过节点 {nodes} 使用，且仅限该节点在线时"
        ))
    }
}

fn allowed(agent: &AgentView, Loaded { name, status, .. }: &Loaded) -> Outcome {
    let id = &agent.id;
    match status.blocked_by_agent_filter {
        false => Ok(text!("no allowlist leaves it out", "没有被白名单排除")),
        true => failure(
            text!("this agent's allowlist leaves it out", "该智能体的白名单没有包含它"),
            text!(
                "Add `{name}` to the `skills` list of the agent {id}, or of agents.defaults if it has none.",
                "把 `{name}` 加入智能体 {id} 的 `skills` 列表；若没有该列表，则加入 agents.defaults.skills。"
            ),
        ),
    }
}

pub fn misspelt_os() -> Explanation {
    Explanation {
        cause: text!(
            "its `os` is not spelt exactly, so OpenClaw lists it as eligible and yet leaves it out of the prompt",
            "它的 `os` 写法不标准，OpenClaw 虽列为可用，却不会把它放进提示词"
        ),
        fix: text!("Write linux, darwin or win32, in lower case.", "请写成小写的 linux、darwin 或 win32。"),
    }
}

fn prompt(agent: &AgentView, loaded: &Loaded) -> Outcome {
    let catalog = agent.catalog.as_ref();
    let shortened =
        catalog.filter(|catalog| catalog.shortened.iter().any(|&at| agent.loaded[at].skill == loaded.skill));
    match shortened.map(|catalog| catalog.descriptions) {
        _ if loaded.status.misspelt_os => Err(misspelt_os()),
        _ if loaded.status.hidden_from_model => {
            Ok(text!("left out on purpose, by disable-model-invocation", "因 disable-model-invocation 而有意不列入"))
        }
        _ if agent.drops(loaded.skill) => failure(
            text!("the prompt is full before its name comes up", "轮到它的名字之前，提示词已经满了"),
            catalog.and_then(|catalog| catalog.remedy()).unwrap_or_default(),
        ),
        Some(Descriptions::Omitted) => {
            Ok(text!("listed by name only, for lack of room; see `snapshot`", "因空间不足只列出名字；参见 `snapshot`"))
        }
        Some(Descriptions::CutTo(cap)) => Ok(text!(
            "listed, with its description cut to {cap} characters; see `snapshot`",
            "已列入，描述被截至 {cap} 个字符；参见 `snapshot`"
        )),
        _ => Ok(text!("listed with its whole description", "已列入，描述完整")),
    }
}

pub fn command(agent: &AgentView, command: Option<&Command>) -> Text {
    let Some(Command { name, tool, clash, .. }) = command else {
        return text!("none, by user-invocable: false", "因 user-invocable: false 而没有命令");
    };
    let because = match clash {
        None => Text::default(),
        Some(Clash::NoLetters) => {
            text!(", because its name has no Latin letter or digit", "，因为它的名字里没有英文字母或数字")
        }
        Some(Clash::Reserved { wanted }) => {
            text!(", because /{wanted} is OpenClaw's own", "，因为 /{wanted} 是 OpenClaw 的内置命令")
        }
        Some(Clash::Taken { wanted, by }) => {
            let by = &agent.loaded[*by].name;
            text!(", because `{by}` has /{wanted}", "，因为 /{wanted} 已归 `{by}` 所有")
        }
    };
    let tool = tool
        .as_ref()
        .map(|tool| text!("; it calls the tool {tool} directly", "；直接调用工具 {tool}"))
        .unwrap_or_default();
    text!("/{name}{because}{tool}", "/{name}{because}{tool}"; because, tool)
}
