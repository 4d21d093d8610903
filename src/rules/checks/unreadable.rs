use super::prelude::*;
use crate::base::limits::{FILES_PER_SKILL, MIB, SKILL_FILE_BYTES};

pub const RULE: Builtin = Builtin {
    id: "unreadable",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "SKILL.md is too large or is no regular file, or the skill has too many files.",
        "SKILL.md 过大或不是普通文件，或 Skill 的文件过多。",
    ],
    consequence: NOT_LOADED,
    help: [
        "Make SKILL.md a plain text file, and move bulky material into files of its own.",
        "让 SKILL.md 保持为普通文本文件，把大段资料移到单独的文件里。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    let most = SKILL_FILE_BYTES / MIB;
    Ok(input.each_fault(|finding, _, fault| match fault.kind {
        FaultKind::TooLarge => Some(finding.says(text!(
            "SKILL.md is larger than {most} MiB, and was not read",
            "SKILL.md 超过 {most} MiB，未读取"
        ))),
                FaultKind::CutShort => Some(
            finding
                .says(text!(
                    "the skills are too large to hold all at once, so the rest of this SKILL.md was not read",
                    "所有 Skill 加起来过大，无法同时载入，因此这个 SKILL.md 的其余部分未读取"
                ))
                .so(text!("The rest is not checked.", "其余部分不会被检查。")),
        ),
        FaultKind::NotAFile => Some(finding.says(text!(
            "SKILL.md is not a regular file: it is a broken link, a pipe or a device",
            "SKILL.md 不是普通文件，而是失效的链接、管道或设备"
        ))),
        FaultKind::TooManyFiles => Some(
            finding
                .says(text!(
                    "the skill has more than {FILES_PER_SKILL} files and folders",
                    "这个 Skill 的文件和文件夹超过 {FILES_PER_SKILL} 个"
                ))
                .so(text!(
                    "The rest are not checked, and changes to them go unnoticed.",
                    "超出的部分不会被检查，其改动也无法察觉。"
                ))
                .help(text!(
                    "Move the bulk elsewhere, or add it to `ignore` under [scan].",
                    "把大量文件移走，或加入 [scan] 的 `ignore`。"
                )),
        ),
        _ => None,
    }))
}
