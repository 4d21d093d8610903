use super::prelude::*;
use crate::rules::fix::Fix;

pub const RULE: Builtin = Builtin {
    id: "description-cut",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "An unquoted ` #` cuts the description short.",
        "未加引号的 ` #` 截断了 description。",
    ],
    consequence: [
        "The agent never sees the rest, and may not know when to use the skill.",
        "智能体看不到后半句，可能不知道何时该用它。",
    ],
    help: [
        "Put the description in double quotes.",
        "给 description 加上双引号。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_fault(|finding, skill, fault| {
        let FaultKind::CutByComment { lost } = &fault.kind else {
            return None;
        };
        // `# ` is how people write a real comment.
        let finding =
            finding.fixed_by(Fix::quoting(skill, fault.line).filter(|_| !lost.starts_with("# ")));
        let lost = excerpt(lost);
        Some(finding.says(text!(
            "` #` starts a YAML comment, so the description loses “{lost}”",
            "` #` 在 YAML 中表示注释，description 因此丢掉了“{lost}”"
        )))
    }))
}
