use super::prelude::*;
use crate::agents::not_loaded::{Explanation, Obstacle};

pub const RULE: Builtin = Builtin {
    id: "count-limit",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "A root has more skills than an agent loads from one.",
        "一个目录中的 Skill 数量超过了智能体的加载上限。",
    ],
    consequence: NOT_LOADED,
    help: [
        "Remove unused skills. `skill-guardian why NAME` names the limit, and the setting if there is one.",
        "删除不用的 Skill。`skill-guardian why 名称` 会指出是哪个上限，以及对应的设置（如果有）。",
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
