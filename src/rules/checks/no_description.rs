use super::prelude::*;
use crate::rules::fix::Fix;
use crate::skills::frontmatter::Field;
use crate::skills::{manifest, spelling};

pub const RULE: Builtin = Builtin {
    id: "no-description",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "The frontmatter has no description.",
        "frontmatter 中没有 description。",
    ],
    consequence: NOT_LOADED,
    help: [
        "Add `description:`, saying what the skill does and when to use it.",
        "加上 `description:`，写明它做什么、何时使用。",
    ],
    run,
};

const KEY: &str = "description";
const OTHER_WORDS: [&str; 2] = ["desc", "描述"];

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_fault(|finding, skill, fault| {
        (fault.kind == FaultKind::NoDescription).then(|| describe(finding, skill))
    }))
}

fn describe(finding: Finding, skill: &Skill) -> Finding {
    let is_meant = |key: &str| spelling::is_slip(key, KEY) || OTHER_WORDS.contains(&key);
    if skill.front.field(KEY).is_none()
        && let Some(field) = skill.front.fields.iter().find(|field| is_meant(&field.key))
    {
        return misspelt(finding, skill, field);
    }
    if manifest::metadata(&skill.front).get(KEY).is_some() {
        let message = text!(
            "`description` is under `metadata`, where it is ignored",
            "`description` 写在 `metadata` 下，会被忽略"
        );
        let help = text!(
            "Move it to the top level of the frontmatter.",
            "把它移到 frontmatter 的顶层。"
        );
        return finding.says(message).help(help);
    }
    let finding = finding.says(text!(
        "the frontmatter's `description` is missing or blank",
        "frontmatter 的 `description` 缺失或为空"
    ));
    let Some(fix) = Fix::adding_description(skill) else {
        return finding;
    };
    let help = text!(
        "Add `description:`, saying what the skill does and when to use it; `check --fix` takes it from the first paragraph.",
        "加上 `description:`，写明它做什么、何时使用；`check --fix` 可以取正文第一段填入。"
    );
    finding.fixed_by(fix).help(help)
}

fn misspelt(finding: Finding, skill: &Skill, field: &Field) -> Finding {
    let key = excerpt(&field.key);
    let message = if key.eq_ignore_ascii_case(KEY) {
        text!(
            "there is no `description`, only `{key}`, and keys are case-sensitive",
            "没有 `description`，只有 `{key}`，而键名区分大小写"
        )
    } else {
        text!(
            "there is no `description`, only the misspelt `{key}`",
            "没有 `description`，只有拼写不对的 `{key}`"
        )
    };
    let help = text!(
        "Rename the key to `description`; `check --fix` does that.",
        "把键名改为 `description`；`check --fix` 可以代劳。"
    );
    let fix = Fix::renaming_key(skill, &field.key, KEY);
    Finding {
        line: field.line,
        ..finding.says(message).help(help).fixed_by(fix)
    }
}
