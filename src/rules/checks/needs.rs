use super::prelude::*;

pub const RULE: Builtin = Builtin {
    id: "needs",
    severity: Severity::Note,
    gives: FINDINGS,
    summary: [
        "A program, variable, setting or system that a skill needs is missing here.",
        "这里缺少 Skill 所需的程序、变量、配置项或操作系统。",
    ],
    consequence: ["The agent is not told about the skill until it has that.", "补齐之前，智能体不会知道这个 Skill。"],
    help: ["Install or set what is missing.", "安装或设置缺少的部分。"],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_agent(|agent, skill| {
        let status = Some(&agent.get(skill)?.status).filter(|status| !status.missing.is_empty() && !status.disabled)?;
        let (missing, line) = (status.missing_in_words(), input.library.skills[skill].line_of("metadata"));
        Some(
            Finding::new(skill, line, RULE.severity, text!("it needs {missing}", "还需要{missing}"; missing))
                .help(status.remedy()),
        )
    }))
}
