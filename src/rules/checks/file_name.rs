use super::prelude::*;
use crate::base::files;
use crate::rules::fix::Fix;

pub const RULE: Builtin = Builtin {
    id: "file-name",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "The file is called SKILL.md in the wrong letter case.",
        "SKILL.md 的文件名大小写不对。",
    ],
    consequence: [
        "Where letter case matters, as on Linux, the agent never sees this skill.",
        "在 Linux 等区分大小写的系统上，智能体看不到这个 Skill。",
    ],
    help: [
        "Rename it to SKILL.md; `check --fix` does that.",
        "改名为 SKILL.md；`check --fix` 可以代劳。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_fault(|finding, skill, fault| {
        let name = files::file_name(&skill.path);
        let finding = Finding {
            severity: RULE.severity,
            ..finding
        }
        .fixed_by(Fix::RenameToSkillFile);
        (fault.kind == FaultKind::FileName).then(|| {
            finding.says(text!(
                "the file is named {name}, not SKILL.md",
                "文件名是 {name}，而不是 SKILL.md"
            ))
        })
    }))
}
