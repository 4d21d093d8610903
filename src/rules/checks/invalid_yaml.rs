//! Invalid YAML is only a warning where OpenClaw repairs it.

use super::prelude::*;
use crate::agents::known;
use crate::base::limits::{FRONTMATTER_BYTES, FRONTMATTER_KEYS, NESTING};
use crate::rules::fix::Fix;

pub const RULE: Builtin = Builtin {
    id: "invalid-yaml",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "The frontmatter is not valid YAML.",
        "frontmatter 不是合法的 YAML。",
    ],
    consequence: NOT_LOADED,
    help: [
        "Put free text in quotes, close every bracket, indent with spaces, and write each key once.",
        "自由文本要加引号，括号要配对，用空格缩进，每个键只写一次。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_fault(describe))
}

fn describe(finding: Finding, skill: &Skill, fault: &Fault) -> Option<Finding> {
    Some(match &fault.kind {
        FaultKind::FullWidthColon => {
            let message = text!(
                "a key is followed by a full-width colon",
                "键的后面是全角冒号"
            );
            let help = text!(
                "Replace `：` with `:` and a space; `check --fix` does that.",
                "把 `：` 换成半角的 `:` 加一个空格；`check --fix` 可以代劳。"
            );
            let fix = Fix::mending_colon(skill, fault.line, '：');
            finding.says(message).help(help).fixed_by(fix)
        }
        FaultKind::InvalidYaml { key: Some(key), .. } if lacks_space(skill, fault.line, key) => {
            let key = excerpt(key);
            let message = text!(
                "`{key}:` has no space after it, which is invalid YAML",
                "`{key}:` 后面没有空格，不是合法的 YAML"
            );
            let help = text!("Put a space after the colon.", "在冒号后加一个空格。");
            finding.says(message).help(help)
        }
        FaultKind::Unquoted { key, value, .. } => {
            unquoted(finding, fault, key, value).fixed_by(Fix::quoting(skill, fault.line))
        }
        FaultKind::InvalidYaml { key, cause } => {
            let place = match key {
                Some(key) => format!("`{}`", excerpt(key)),
                None => "frontmatter".to_owned(),
            };
            let cause = excerpt(cause);
            finding.says(text!(
                "{place} is invalid YAML: {cause}",
                "{place} 不是合法的 YAML：{cause}"
            ))
        }
        FaultKind::TooComplex => too_complex(finding),
        _ => return None,
    })
}

fn unquoted(finding: Finding, fault: &Fault, key: &str, value: &str) -> Finding {
    let key = excerpt(key);
    let message = if value.contains(": ") {
        text!(
            "`{key}` has an unquoted colon, which is invalid YAML",
            "`{key}` 中有未加引号的冒号，不是合法的 YAML"
        )
    } else {
        text!(
            "`{key}` is invalid YAML unless it is quoted",
            "`{key}` 不加引号就不是合法的 YAML"
        )
    };
    let help = text!(
        "Put the value in double quotes; `check --fix` does that.",
        "给这个值加上双引号；`check --fix` 可以代劳。"
    );
    let finding = finding.says(message).help(help);
    if known::is_fatal(fault) {
        return finding;
    }
    finding.so(text!(
        "OpenClaw repairs this line, but older releases and other agents drop the skill.",
        "OpenClaw 会自动修复这一行，但旧版本和其他智能体会丢弃该 Skill。"
    ))
}

fn too_complex(finding: Finding) -> Finding {
    let kib = FRONTMATTER_BYTES / 1024;
    let message = text!(
        "the frontmatter is over {kib} KiB or {FRONTMATTER_KEYS} keys, nests more than {NESTING} deep, or has aliases that expand without bound",
        "frontmatter 超过 {kib} KiB 或 {FRONTMATTER_KEYS} 个键、嵌套超过 {NESTING} 层，或其中的别名会无限膨胀"
    );
    let consequence = text!(
        "It can exhaust the memory of a program that reads it.",
        "读取它的程序可能因此耗尽内存。"
    );
    let help = text!(
        "Keep the frontmatter to a few plain keys.",
        "frontmatter 只保留少量简单的键。"
    );
    finding.says(message).so(consequence).help(help)
}

fn lacks_space(skill: &Skill, line: usize, key: &str) -> bool {
    let source = skill.text.lines().nth(line - 1);
    let value = source.and_then(|source| source.strip_prefix(key)?.strip_prefix(':'));
    value.is_some_and(|value| !value.is_empty() && !value.starts_with([' ', '\t']))
}
