//! A skill is passed over for a link out of the root, its depth or size, or a `SKILL.md` in the root itself.

use super::prelude::*;
use crate::agents::not_loaded::{Explanation, Obstacle};

pub const RULE: Builtin = Builtin {
    id: "not-loaded",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "An agent passes over a skill in its roots, because of where or how large it is.",
        "智能体因位置或大小而略过了它目录中的某个 Skill。",
    ],
    consequence: NOT_LOADED,
    help: [
        "`skill-guardian why NAME` gives the cause and the fix.",
        "`skill-guardian why 名称` 会给出原因和修法。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_agent(|agent, skill| {
        let reason = agent.refused.get(&skill)?;
        let severity = match reason.obstacle {
            // Rules of their own say more about these.
            Obstacle::Invalid
            | Obstacle::Shadowed { .. }
            | Obstacle::FileName
            | Obstacle::CountLimit => return None,
            Obstacle::TooLarge if input.library.skills[skill].text.is_empty() => return None,
            Obstacle::TurnedOff => Severity::Note,
            Obstacle::Place | Obstacle::TooLarge => RULE.severity,
        };
        let Explanation { cause, fix } = reason.why.clone();
        Some(
            Finding::new(
                skill,
                1,
                severity,
                text!("not loaded: {cause}", "未加载：{cause}"; cause),
            )
            .help(fix),
        )
    }))
}
