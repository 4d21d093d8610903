//! A skill is left out when the prompt has no room for it, or when its `os` is misspelt.

use super::prelude::*;
use crate::agents::status::BlockKind;

pub const RULE: Builtin = Builtin {
    id: "dropped-from-prompt",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "A usable skill is left out of an agent's prompt.",
        "可用的 Skill 没能进入智能体的提示词。",
    ],
    consequence: [
        "The model does not know that the skill exists, so it never chooses it.",
        "模型不知道它的存在，也就不会选用它。",
    ],
    help: [
        "`skill-guardian snapshot` says what to trim or which setting to raise.",
        "`skill-guardian snapshot` 会说明该精简什么或调高哪项设置。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_agent(|agent, skill| {
        let status = &agent.get(skill)?.status;
        let finding = if let Some(why) = status
            .blocked_by(BlockKind::Unlisted)
            .filter(|_| status.is_available())
        {
            let line = input.library.skills[skill].line_of("metadata");
            Finding::new(skill, line, RULE.severity, why.cause.clone()).help(why.fix.clone())
        } else {
            let remedy = agent
                .listing
                .as_ref()
                .filter(|_| agent.drops(skill))?
                .advice();
            let message = text!(
                "dropped from the prompt, which has no room for it",
                "提示词放不下，它被舍弃了"
            );
            Finding::new(skill, 1, RULE.severity, message).help(remedy)
        };
        Some(finding.on(Topic::Prompt))
    }))
}
