use super::prelude::*;
use crate::rules::fix::Fix;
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
        if fault.kind != FaultKind::NoDescription {
            return None;
        }
        let is_meant = |key: &str| spelling::is_slip(key, KEY) || OTHER_WORDS.contains(&key);
        let is_absent = skill.front.field(KEY).is_none();
        if is_absent
            && let Some(field) = skill.front.fields.iter().find(|field| is_meant(&field.key))
        {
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
            let finding = Finding {
                line: field.line,
                ..finding
            };
            return Some(
                finding
                    .says(message)
                    .help(help)
                    .fixed_by(Fix::renaming_key(skill, &field.key, KEY)),
            );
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
            return Some(finding.says(message).help(help));
        }
                let finding = finding.says(text!(
            "the frontmatter's `description` is missing or blank",
            "frontmatter 的 `description` 缺失或为空"
        ));
        Some(match Fix::adding_description(skill) {
            Some(fix) => finding.fixed_by(fix).help(text!(
                "Add `description:`, saying what the skill does and when to use it; `check --fix` takes it from the first paragraph.",
                "加上 `description:`，写明它做什么、何时使用；`check --fix` 可以取正文第一段填入。"
            )),
            None => finding,
        })
    }))
}
