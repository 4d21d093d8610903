use super::prelude::*;
use crate::agents::openclaw;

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
    Ok(input.each_skill(|id, skill| {
        let is_concerned = input.library.concerns(openclaw::ID, id);
        finding(id, skill)
            .filter(|_| is_concerned)
            .into_iter()
            .collect()
    }))
}

fn finding(id: SkillId, skill: &Skill) -> Option<Finding> {
    let (key, cause) = openclaw::reading::lost_requirements(skill)?;
    let message = text!(
        "OpenClaw silently ignores its requirements: {cause}",
        "OpenClaw 会悄悄忽略它声明的依赖：{cause}";
        cause
    );
    Some(Finding::new(id, skill.line_of(key), RULE.severity, message))
}
