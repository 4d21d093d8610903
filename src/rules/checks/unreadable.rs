use super::prelude::*;
use crate::agents::root::RootKind;
use crate::base::limits::{
    CHECKED_BYTES_PER_SKILL, FILES_PER_SKILL, MIB, SKILL_FILE_BYTES, UNTRACKED_FILES_PER_SKILL,
};
use crate::rules::finding::bounded;
use crate::skills::listing::{Cause, Unread};
use crate::skills::walk::is_skill_file;
use crate::text::escape;

pub const RULE: Builtin = Builtin {
    id: "unreadable",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "SKILL.md, or another part of the skill, could not be read.",
        "SKILL.md 或 Skill 的其他部分无法读取。",
    ],
    consequence: NOT_LOADED,
    help: [
        "Make SKILL.md a plain text file, and move bulky material into files of its own.",
        "让 SKILL.md 保持为普通文本文件，把大段资料移到单独的文件里。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    let mut output = faults(input);
    let parts = input.each_skill(|id, skill| {
        let mut findings = bounded(
            skill
                .supporting
                .unread()
                .iter()
                .map(|part| unread(id, part)),
        );
        findings.extend(skills_below(input, id, skill));
        findings
    });
    output.findings.extend(parts.findings);
    Ok(output)
}

fn unread(id: SkillId, part: &Unread) -> Finding {
    let path = escape::line(&part.path.to_string_lossy());
    let most = CHECKED_BYTES_PER_SKILL / MIB;
    let move_it = text!(
        "Move it out of the skill, or add it to `ignore` under [scan].",
        "把它移出 Skill，或加入 [scan] 的 `ignore`。"
    );
    let (message, help) = match &part.cause {
        Cause::Refused(cause) => (
            text!(
                "`{path}` could not be read: {cause}",
                "无法读取 `{path}`：{cause}"
            ),
            text!(
                "Let this user read it, or remove it.",
                "让当前用户能读取它，或把它删除。"
            ),
        ),
        Cause::LeadsOutside => (
            text!(
                "`{path}` is a link out of the skill, and what it leads to was not checked",
                "`{path}` 链接到 Skill 之外，其指向的内容未检查"
            ),
            text!(
                "Put a copy in the link's place, or add it to `ignore` under [scan].",
                "用副本替换这个链接，或把它加入 [scan] 的 `ignore`。"
            ),
        ),
        Cause::Special => (
            text!(
                "`{path}` is a pipe, a socket or a device, and was not read",
                "`{path}` 是管道、套接字或设备，未读取"
            ),
            move_it,
        ),
        Cause::TooMany => (
            text!(
                "the skill has more than {UNTRACKED_FILES_PER_SKILL} files and folders in caches and dependencies, and checking stopped at `{path}`",
                "这个 Skill 的缓存和依赖中的文件和文件夹超过 {UNTRACKED_FILES_PER_SKILL} 个，检查在 `{path}` 处停止"
            ),
            move_it,
        ),
        Cause::TooLarge => (
            text!(
                "`{path}` was not read, since it takes the skill past {most} MiB",
                "`{path}` 使 Skill 超过 {most} MiB，未读取"
            ),
            move_it,
        ),
    };
    let severity = match part.cause {
        Cause::Refused(_) => Severity::Error,
        _ => Severity::Warning,
    };
    Finding {
        file: Some(part.path.clone()),
        ..Finding::new(id, 1, severity, message)
            .on(Topic::Unread)
            .so(text!(
                "An agent could run something there that no rule has seen.",
                "智能体可能运行其中未经任何规则检查的内容。"
            ))
            .help(help)
    }
}

pub fn withheld_from_plugins(id: SkillId, file: &std::path::Path) -> Finding {
    let path = escape::line(&file.to_string_lossy());
    let message = text!(
        "there is more text than a plugin is given, so it did not see `{path}`, and perhaps other files",
        "文本超出了插件能接收的上限，插件没有看到 `{path}`，可能还有其他文件"
    );
    Finding {
        rule: RULE.id.to_owned(),
        file: Some(file.to_owned()),
        ..Finding::new(id, 1, Severity::Warning, message)
            .on(Topic::Unread)
            .so(text!(
                "The plugin's checks do not cover those files.",
                "插件的检查没有覆盖这些文件。"
            ))
            .help(text!(
                "Move the bulk elsewhere, or add it to `ignore` under [scan].",
                "把大量文件移走，或加入 [scan] 的 `ignore`。"
            ))
    }
}

/// A `SKILL.md` at the top of a folder that was named makes one skill of everything below it.
fn skills_below(input: &Input, id: SkillId, skill: &Skill) -> Option<Finding> {
    let mut below = skill.supporting.files.iter().filter(|file| {
        file.path.file_name().is_some_and(is_skill_file) && file.path.components().count() > 1
    });
    let first = excerpt(&below.next()?.path.to_string_lossy());
    let count = 1 + below.count();
    let roots = &input.library.inventory.roots;
    roots
        .iter()
        .find(|root| root.kind == RootKind::FOLDER && root.dir == skill.dir())?;
    let message = text!(
        "this SKILL.md makes the whole folder one skill, so the skills below it ({count}, such as `{first}`) are passed over",
        "这个 SKILL.md 使整个文件夹成为一个 Skill，其下的 {count} 个 Skill（如 `{first}`）被略过"
    );
    Some(
        Finding::new(id, 1, Severity::Warning, message)
            .so(text!("They are checked only as this skill's files, and are not listed or compared.", "它们只作为这个 Skill 的文件接受检查，不会被列出或比较。"))
            .help(text!("If this file only describes the collection, rename it to README.md. Otherwise name the folders below it.", "如果这个文件只是合集的说明，请改名为 README.md；否则请直接指定其下的文件夹。")),
    )
}

fn faults(input: &Input) -> Output {
    let most = SKILL_FILE_BYTES / MIB;
    input.each_fault(|finding, _, fault| match fault.kind {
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
                .on(Topic::Unread)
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
    })
}
