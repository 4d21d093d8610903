use super::prelude::*;
use crate::agents::openclaw::refusal::Explanation;

pub const RULE: Builtin = Builtin {
    id: "count-limit",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "A root has more skills than OpenClaw loads from one.",
        "一个目录中的 Skill 数量超过了 OpenClaw 的加载上限。",
    ],
    consequence: NOT_LOADED,
    help: [
        "Remove unused skills, or raise the limits under skills.limits in openclaw.json.",
        "删除不用的 Skill，或调高 openclaw.json 中 skills.limits 的上限。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_agent(|agent, skill| {
        let Explanation { cause, fix } = agent.refused.get(&skill).filter(|reason| reason.is_count_limit())?.explain();
        Some(
            Finding::new(
                skill,
                1,
                RULE.severity,
                text!("cut by a count limit: {cause}", "因数量上限未加载：{cause}"; cause),
            )
            .help(fix),
        )
    }))
}
