use super::prelude::*;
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
    Ok(input.each_fault(|finding, skill, fault| match &fault.kind {
        FaultKind::FullWidthColon => {
            let finding = finding.fixed_by(Fix::mending_colon(skill, fault.line, '：'));
            let finding = finding.says(text!("a key is followed by a full-width colon", "键的后面是全角冒号"));
            Some(finding.help(text!("Replace `：` with `:` and a space; `check --fix` does that.", "把 `：` 换成半角的 `:` 加一个空格；`check --fix` 可以代劳。")))
        }
        FaultKind::InvalidYaml { key: Some(key), .. } if lacks_space(skill, fault.line, key) => {
            let key = excerpt(key);
            let finding = finding.says(text!("`{key}:` has no space after it, which is invalid YAML", "`{key}:` 后面没有空格，不是合法的 YAML"));
            Some(finding.help(text!("Put a space after the colon.", "在冒号后加一个空格。")))
        }
        FaultKind::Unquoted { key, value, .. } => {
            let finding = finding.fixed_by(Fix::quoting(skill, fault.line));
            let key = excerpt(key);
            let finding = finding.help(text!("Put the value in double quotes; `check --fix` does that.", "给这个值加上双引号；`check --fix` 可以代劳。"));
            let finding = finding.says(if value.contains(": ") { text!("`{key}` has an unquoted colon, which is invalid YAML", "`{key}` 中有未加引号的冒号，不是合法的 YAML") } else { text!("`{key}` is invalid YAML unless it is quoted", "`{key}` 不加引号就不是合法的 YAML") });
            let repaired = text!("OpenClaw repairs this line, but older releases and other agents drop the skill.", "OpenClaw 会自动修复这一行，但旧版本和其他智能体会丢弃该 Skill。");
            Some(if crate::agents::known::is_fatal(fault) { finding } else { finding.so(repaired) })
        }
        FaultKind::InvalidYaml { key, cause } => {
            let place = key.as_deref().map_or("frontmatter".to_owned(), |key| format!("`{}`", excerpt(key)));
            let cause = excerpt(cause);
            Some(finding.says(text!("{place} is invalid YAML: {cause}", "{place} 不是合法的 YAML：{cause}")))
        }
        FaultKind::TooComplex => {
            let kib = FRONTMATTER_BYTES / 1024;
            let finding = finding.says(text!(
                "the frontmatter is over {kib} KiB or {FRONTMATTER_KEYS} keys, nests more than {NESTING} deep, or has aliases that expand without bound",
                "frontmatter 超过 {kib} KiB 或 {FRONTMATTER_KEYS} 个键、嵌套超过 {NESTING} 层，或其中的别名会无限膨胀"
            ));
            let finding = finding.so(text!("It can exhaust the memory of a program that reads it.", "读取它的程序可能因此耗尽内存。"));
            Some(finding.help(text!("Keep the frontmatter to a few plain keys.", "frontmatter 只保留少量简单的键。")))
        }
        _ => None,
    }))
}

fn lacks_space(skill: &crate::skills::Skill, line: usize, key: &str) -> bool {
    let source = skill.text.lines().nth(line - 1);
    let value = source.and_then(|source| source.strip_prefix(key)?.strip_prefix(':'));
    value.is_some_and(|value| !value.is_empty() && !value.starts_with([' ', '\t']))
}
