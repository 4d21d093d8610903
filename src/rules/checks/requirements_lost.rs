use super::prelude::*;
use crate::base::json;
use crate::skills::Skill;
use crate::skills::manifest::{
    Manifest, NAMESPACES, {self},
};

pub const RULE: Builtin = Builtin {
    id: "requirements-lost",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "OpenClaw ignores a skill's requirements, because of how `metadata` is written.",
        "因 `metadata` 的写法，OpenClaw 忽略了 Skill 声明的依赖。",
    ],
    consequence: [
        "The skill is offered even where it cannot work, and fails when it is used.",
        "即使条件不满足，它也会被提供给智能体，用到时才失败。",
    ],
    help: [
        "Write them as a YAML block, under `metadata:` and then `openclaw:`.",
        "请用 YAML 块的写法，放在 `metadata:` 下的 `openclaw:` 中。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    let agents = &input.library.agents;
    Ok(input.each_skill(|at, skill| {
        let concerns_openclaw = agents.is_empty() || agents.iter().any(|agent| agent.catalog.is_some() && agent.reaches(at));
        let declares = !skill.manifest.needs.is_empty() && !skill.faults.iter().any(|fault| fault.stops_loading());
        if !concerns_openclaw || !declares || !Manifest::as_loaded(skill.front_for_agents()).needs.is_empty() {
            return Vec::new();
        }
        let (key, cause) = cause(skill);
        vec![Finding::new(at, skill.line_of(key), RULE.severity, text!("OpenClaw silently ignores its requirements: {cause}", "OpenClaw 会悄悄忽略它声明的依赖：{cause}"; cause))]
    }))
}

fn cause(skill: &Skill) -> (&'static str, Text) {
    let metadata = manifest::metadata(&skill.front);
    let declaring = metadata
        .as_object()
        .into_iter()
        .flatten()
        .find(|(_, block)| block.get("requires").or(block.get("os")).is_some());
    let unparsed = skill.front.text("metadata").is_some_and(|text| json::parse_json5(&text).is_err());
    match declaring.map(|(namespace, _)| excerpt(namespace)) {
        Some(namespace) if unparsed && NAMESPACES.contains(&namespace.as_str()) => (
            "metadata",
            text!(
                "it reads only the first line of `metadata`, and that alone is not JSON5",
                "它只读取 `metadata` 的第一行，而这一行本身不是 JSON5"
            ),
        ),
        Some(namespace) => (
            "metadata",
            text!("they are under `{namespace}`, not `openclaw`", "依赖写在 `{namespace}` 下，而不是 `openclaw`"),
        ),
        None => (
            if skill.front.field("requires").is_some() { "requires" } else { "metadata" },
            text!("they are not under `metadata.openclaw`", "依赖没有写在 `metadata.openclaw` 下"),
        ),
    }
}
