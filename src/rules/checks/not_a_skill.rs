//! A slip such as `SKILL.md.txt` is an error, and the other cases are warnings. They are looked for down to three
//! folders below a root, and a scan names each once. Endings such as `.bak` and `.disabled` count as deliberate.

use super::prelude::*;
use crate::rules::fix::Fix;
use crate::skills::fault::StrayKind;
use crate::skills::with_ids;

pub const RULE: Builtin = Builtin {
    id: "not-a-skill",
    severity: Severity::Error,
    gives: &[Wanted::Strays],
    summary: [
        "Something in a root was meant to be a skill: a dead link, a misnamed or loose file, or an archive.",
        "Skill 目录中有本应是 Skill 的东西：失效的链接、名字或位置不对的文件，或压缩包。",
    ],
    consequence: [
        "No agent loads it, and no other rule has checked it.",
        "没有智能体会加载它，其他规则也没有检查过它。",
    ],
    help: [
        "Give each skill a folder of its own, with a file named SKILL.md.",
        "每个 Skill 应有单独的文件夹，其中有名为 SKILL.md 的文件。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    let mut findings = Vec::new();
    for (id, skill) in with_ids(&input.library.skills) {
        let Some(FaultKind::Stray(kind)) = skill.faults.first().map(|fault| &fault.kind) else {
            continue;
        };
        let is_certain = *kind == StrayKind::Misspelt;
        let severity = if is_certain {
            RULE.severity
        } else {
            Severity::Warning
        };
        let finding = Finding::new(id, 1, severity, kind.cause(&skill.path));
        findings.push(
            finding
                .help(kind.remedy(&skill.name))
                .fixed_by(is_certain.then_some(Fix::RenameToSkillFile)),
        );
    }
    Ok(findings.into())
}
