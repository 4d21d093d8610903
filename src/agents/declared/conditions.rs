//! The conditions that a skill's frontmatter puts on being offered.

use serde_json::Value;

use super::document::{at, items};
use crate::agents::status::{BlockKind, Status};
use crate::settings::agent_parts::Capability;
use crate::settings::agents::OtherAgent;

pub fn apply(agent: &OtherAgent, front: &Value, status: &mut Status) {
    if let Some(key) = &agent.platforms_key {
        check_platforms(key, front, status);
    }
    for capability in &agent.capabilities {
        check_capability(&agent.id, capability, front, status);
    }
}

fn check_platforms(key: &str, front: &Value, status: &mut Status) {
    let here = std::env::consts::OS;
    let platforms = items(at(front, key));
    let is_here = |platform: &String| match platform.to_lowercase().as_str() {
        "darwin" => here == "macos",
        "win32" => here == "windows",
        other => other == here,
    };
    if platforms.is_empty() || platforms.iter().any(is_here) {
        return;
    }
    let listed = platforms.join(", ");
    status.block(
        BlockKind::Needs,
        text!(
            "its `{key}` has only {listed}, and this system is {here}",
            "它的 `{key}` 只有 {listed}，而本机系统是 {here}"
        ),
        text!(
            "If it works here, add {here} to `{key}`, or remove that key. The known values are linux, macos and windows.",
            "如果它能在本机运行，请把 {here} 加入 `{key}`，或删除该键。可用的值有 linux、macos 和 windows。"
        ),
    );
    status.missing.os = platforms;
}

fn check_capability(agent: &str, capability: &Capability, front: &Value, status: &mut Status) {
    let id = &capability.id;
    for (key, must_have) in [
        (&capability.required_key, true),
        (&capability.fallback_key, false),
    ] {
        let Some(key) = key else { continue };
        let mut unmet = items(at(front, key));
        unmet.retain(|name| capability.present.contains(name) != must_have);
        if unmet.is_empty() {
            continue;
        }
        let unmet = unmet.join(", ");
        let cause = if must_have {
            text!(
                "its `{key}` asks for {unmet}, which {agent} is assumed to lack",
                "它的 `{key}` 要求 {unmet}，而按假定 {agent} 没有"
            )
        } else {
            text!(
                "its `{key}` makes it a stand-in for {unmet}, which {agent} is assumed to have",
                "它的 `{key}` 表明它是 {unmet} 的替代品，而按假定 {agent} 已经具备"
            )
        };
        let fix = text!(
            "If that is wrong, correct `present` in the [[agent.capability]] `{id}` of `{agent}` in rules.toml.",
            "如果假定有误，请在 rules.toml 中修改 `{agent}` 的 [[agent.capability]] `{id}` 的 `present`。"
        );
        status.block(BlockKind::Needs, cause, fix);
    }
}
