//! As in the specification's validator, an unknown key or a missing `description` is an error.

use serde_json::Value;

use super::prelude::*;

pub const RULE: Builtin = Builtin {
    id: "spec",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "The skill departs from the Agent Skills specification. `check --strict` turns this on.",
        "Skill 不符合 Agent Skills 规范。用 `check --strict` 启用。",
    ],
    consequence: [
        "Tools that enforce the specification reject the skill.",
        "严格执行该规范的工具会拒绝这个 Skill。",
    ],
    help: [
        "Follow the specification at agentskills.io.",
        "请遵循 agentskills.io 上的规范。",
    ],
    run,
};

const KEYS: [&str; 6] = [
    "name",
    "description",
    "license",
    "compatibility",
    "metadata",
    "allowed-tools",
];
const ADVISED_LINES: usize = 500;

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        let error = |(key, message): (&str, Text)| {
            Finding::new(id, skill.line_of(key), RULE.severity, message)
        };
        let mut findings: Vec<Finding> = violations(skill).into_iter().map(error).collect();
        for key in skill
            .front
            .values
            .keys()
            .filter(|key| !KEYS.contains(&key.as_str()))
        {
            let shown = excerpt(key);
            let message = text!(
                "`{shown}` is not a key of the specification",
                "`{shown}` 不是规范中的键"
            );
            let help = text!(
                "Move it under `metadata`, or remove it.",
                "把它移到 `metadata` 下，或删去。"
            );
            findings.push(Finding::new(id, skill.line_of(key), RULE.severity, message).help(help));
        }
        if let Some(fault) = skill
            .faults
            .iter()
            .find(|fault| stops_the_validator(&fault.kind))
        {
            let message = text!(
                "the file must be plain UTF-8, and begin with frontmatter that is valid YAML",
                "文件必须是不带 BOM 的 UTF-8，并以合法的 YAML frontmatter 开头"
            );
            findings.push(Finding::new(id, fault.line, RULE.severity, message));
        }
        let lines = skill.text.lines().count();
        if lines > ADVISED_LINES {
            let message = text!(
                "it has {lines} lines, and the specification advises at most {ADVISED_LINES}",
                "共 {lines} 行，规范建议不超过 {ADVISED_LINES} 行"
            );
            let finding = Finding::new(id, ADVISED_LINES + 1, Severity::Note, message).so(text!(
                "All of it enters the context on each use.",
                "每次使用时全文都会进入上下文。"
            ));
            findings.push(finding.help(text!(
                "Move reference material into files of its own.",
                "把参考资料移到单独的文件里。"
            )));
        }
        findings
    }))
}

/// Some agents bear with these, and then their own rules only warn.
fn stops_the_validator(fault: &FaultKind) -> bool {
    matches!(
        fault,
        FaultKind::Encoding(_)
            | FaultKind::BlankBeforeFence
            | FaultKind::Unclosed
            | FaultKind::Unquoted { .. }
            | FaultKind::FullWidthColon
            | FaultKind::InvalidYaml { .. }
    )
}

/// The form in which the specification's validator compares names.
fn normalised(name: &str) -> String {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfkc()
        .normalize(name)
        .into_owned()
}

fn violations(skill: &Skill) -> Vec<(&'static str, Text)> {
    let front = &skill.front;
    let mut found = Vec::new();
    let is_part = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    if !front.values.contains_key("description") {
        found.push((
            "description",
            text!("`description` is required", "必须有 `description`"),
        ));
    }
    match front.text("name").map(|name| normalised(&name)) {
        None => found.push(("name", text!("`name` is required", "必须有 `name`"))),
        Some(name) if !name.split('-').all(is_part) => found.push((
            "name",
            text!(
                "`name` may have only lower-case letters and digits, with single hyphens between them",
                "`name` 只能含小写字母和数字，中间用单个连字符分隔"
            ),
        )),
        Some(name) if name != normalised(&skill.dirname) => {
            found.push(("name", text!("`name` must equal the folder's name", "`name` 必须与文件夹同名")))
        }
        Some(_) => {}
    }
    for (key, most) in LIMITS.into_iter().chain([("compatibility", 500)]) {
        if front
            .text(key)
            .is_some_and(|text| text.chars().count() > most)
        {
            found.push((
                key,
                text!(
                    "`{key}` must have at most {most} characters",
                    "`{key}` 不得超过 {most} 个字符"
                ),
            ));
        }
    }
    for key in ["description", "license", "compatibility", "allowed-tools"] {
        if front
            .values
            .get(key)
            .is_some_and(|value| value.as_str().is_none_or(|text| text.trim().is_empty()))
        {
            found.push((
                key,
                text!(
                    "`{key}` must be a string that is not empty",
                    "`{key}` 必须是非空字符串"
                ),
            ));
        }
    }
    if front.values.get("metadata").is_some_and(|value| {
        !value
            .as_object()
            .is_some_and(|map| map.values().all(Value::is_string))
    }) {
        found.push((
            "metadata",
            text!(
                "`metadata` must map strings to strings",
                "`metadata` 的键和值都必须是字符串"
            ),
        ));
    }
    found
}
