//! A skill whose name has no Latin letter gets only a note.

use super::prelude::*;

pub const RULE: Builtin = Builtin {
    id: "command-renamed",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "A skill's slash command got a number, because its name was taken.",
        "Skill 的斜杠命令因重名而被加上了编号。",
    ],
    consequence: [
        "People will not guess the command, and its number can change when skills are added.",
        "用户猜不到这个命令，而且新增 Skill 后编号还可能变化。",
    ],
    help: [
        "Give the skill a `name` of its own, with Latin letters in it.",
        "给它起一个独有的、含英文字母的 `name`。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_agent(|agent, skill| {
        let command = agent.command(skill)?;
        // Chinese names are common and deliberate, so they are worth no more than a note.
        let severity = if command.clash.as_ref()?.is_unavoidable {
            Severity::Note
        } else {
            RULE.severity
        };
        let command = command.describe();
        Some(Finding::new(
            skill,
            input.library.skills[skill].line_of("name"),
            severity,
            text!("its command is {command}", "它的命令是 {command}"; command),
        ))
    }))
}
