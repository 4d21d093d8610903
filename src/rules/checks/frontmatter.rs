use super::prelude::*;
use crate::rules::fix::Fix;

pub const RULE: Builtin = Builtin {
    id: "frontmatter",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "The frontmatter is missing, misplaced or never closed.",
        "frontmatter 缺失、位置不对或没有闭合。",
    ],
    consequence: NOT_LOADED,
    help: [
        "Begin the file with a `---` line, then `name:` and `description:`, then another `---` line.",
        "文件应以一行 `---` 开头，接着写 `name:` 和 `description:`，再以一行 `---` 结束。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_fault(|finding, skill, fault| match fault.kind {
        FaultKind::NoFrontmatter if skill.text.trim().is_empty() => Some(finding.says(text!(
            "the file is empty, with no frontmatter",
            "文件是空的，没有 frontmatter"
        ))),
        FaultKind::NoFrontmatter => Some(missing(finding, skill)),
        FaultKind::Unclosed => Some(finding.says(text!(
            "the frontmatter has no closing `---` line",
            "frontmatter 缺少结尾的 `---` 行"
        ))),
        FaultKind::BlankBeforeFence => Some(
            finding
                .fixed_by(Fix::DropLeadingSpace)
                .says(text!(
                    "a blank line or spaces come before the frontmatter's opening `---`",
                    "frontmatter 开头的 `---` 之前有空行或空格"
                ))
                .help(text!(
                    "Make `---` the very first line; `check --fix` does that.",
                    "让 `---` 位于第一行；`check --fix` 可以代劳。"
                )),
        ),
        _ => None,
    }))
}

fn missing(finding: Finding, skill: &Skill) -> Finding {
    let finding = finding.says(text!(
        "the file does not start with frontmatter",
        "文件开头没有 frontmatter"
    ));
    let Some(fix) = Fix::adding_frontmatter(skill) else {
        return finding;
    };
    let help = text!(
        "Add frontmatter with `name:` and `description:`; `check --fix` makes it from the folder's name and the first paragraph.",
        "加上含 `name:` 和 `description:` 的 frontmatter；`check --fix` 可以用文件夹名和正文第一段生成。"
    );
    finding.fixed_by(fix).help(help)
}
