use super::prelude::*;
use crate::agents::status::BlockKind;

pub const RULE: Builtin = Builtin {
    id: "needs",
    severity: Severity::Note,
    gives: FINDINGS,
    summary: [
        "A program, variable, setting or system that a skill needs is missing here.",
        "这里缺少 Skill 所需的程序、变量、配置项或操作系统。",
    ],
    consequence: [
        "The agent is not told about the skill until it has that.",
        "补齐之前，智能体不会知道这个 Skill。",
    ],
    help: ["Install or set what is missing.", "安装或设置缺少的部分。"],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_agent(|agent, skill| {
        let status = &agent.get(skill)?.status;
        let why = status
            .blocked_by(BlockKind::Needs)
            .filter(|_| !status.has(BlockKind::TurnedOff))?;
        let line = input.library.skills[skill].line_of("metadata");
        Some(Finding::new(skill, line, RULE.severity, why.cause.clone()).help(why.fix.clone()))
    }))
}
