use super::prelude::*;
use crate::agents::not_loaded::{Explanation, Obstacle};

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
        let reason = agent
            .refused
            .get(&skill)
            .filter(|reason| reason.obstacle == Obstacle::CountLimit)?;
        let Explanation { cause, fix } = reason.why.clone();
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
