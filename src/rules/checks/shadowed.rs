use super::prelude::*;
use crate::agents::not_loaded::Obstacle;
use crate::base::files;

pub const RULE: Builtin = Builtin {
    id: "shadowed",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "A different copy in a stronger root wins over this one.",
        "优先级更高的目录中有一份内容不同的副本盖过了它。",
    ],
    consequence: [
        "The agent uses the other copy, and edits to this one have no effect.",
        "智能体用的是另一份，修改这一份不会生效。",
    ],
    help: [
        "Remove the copy that you do not want, or rename one.",
        "删除不需要的那一份，或给其中一个改名。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    let skills = &input.library.skills;
    Ok(input.each_agent(|agent, skill| {
        let reason = agent.refused.get(&skill)?;
        let Obstacle::Shadowed { by } = reason.obstacle else {
            return None;
        };
        // Neighbours in one folder are `duplicate-name`'s to report.
        let differs = !skills[by].is_identical_to(&skills[skill])
            && files::parent(skills[by].dir()) != files::parent(skills[skill].dir());
        differs.then(|| Finding {
            other: Some(by),
            ..Finding::new(
                skill,
                skills[skill].line_of("name"),
                RULE.severity,
                reason.why.cause.clone(),
            )
        })
    }))
}
