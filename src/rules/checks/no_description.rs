use super::prelude::*;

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

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_fault(|finding, skill, fault| {
        if fault.kind != FaultKind::NoDescription {
            return None;
        }
        let miscased = skill.front.fields.iter().find(|field| {
            field.key != "description" && field.key.eq_ignore_ascii_case("description")
        });
        Some(match miscased.map(|field| (field.line, &field.key)) {
            Some((line, key)) => Finding { line, ..finding }
                .says(text!(
                    "there is no `description`, only `{key}`, and keys are case-sensitive",
                    "没有 `description`，只有 `{key}`，而键名区分大小写"
                ))
                .help(text!("Write the key in lower case.", "把键名改为小写。")),
            None => finding.says(text!(
                "the frontmatter's `description` is missing or blank",
                "frontmatter 的 `description` 缺失或为空"
            )),
        })
    }))
}
