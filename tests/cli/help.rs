//! `--help`, in both languages.

use regex::Regex;
use unicode_width::UnicodeWidthStr;

use crate::support::{Home, RULES, assert_has};

#[test]
fn every_page_fits_80_columns_and_has_headings_in_its_language() {
    let home = Home::new();
    let command = Regex::new(r"(?m)^  ([a-z][a-z-]*)  +\S").unwrap();
    let english_heading = Regex::new(r"(?m)^[A-Z][a-z ]+:$").unwrap();
    let mut pending = vec![String::new()];
    let mut seen = Vec::new();
    while let Some(call) = pending.pop() {
        let english = home.ok(&format!("{call} --help"));
        let chinese = home.ok(&format!("{call} --help --language zh"));
        for line in english.lines().chain(chinese.lines()) {
            assert!(line.width() <= 80, "`{call}` has a long line:\n{line}");
        }
        assert_has(&english, &["Usage:", "Global options:", "Examples:"]);
        assert_has(&chinese, &["用法：", "全局选项：", "示例："]);
        assert!(!english_heading.is_match(&chinese), "{chinese}");
        let below = command.captures_iter(&english);
        pending.extend(below.map(|found| format!("{call} {}", &found[1])));
        seen.push(call.trim().to_owned());
    }
    assert!(seen.contains(&"evolve tasks".to_owned()), "{seen:?}");
}

#[test]
fn every_command_is_in_a_group() {
    let help = Home::new().ok("--help");
    assert_has(&help, &["See what the agents have:\n  status "]);
    let ungrouped = help
        .split("\n\n")
        .find(|part| part.starts_with("Commands:"));
    assert_eq!(
        ungrouped, None,
        "put these in a group in src/cli/help/zh.toml"
    );
}

#[test]
fn the_language_is_the_flags_then_the_settings_then_the_locales() {
    let mut home = Home::new();
    let is_chinese = |home: &Home, line: &str| home.ok(line).contains("用法：");
    assert!(!is_chinese(&home, "--help"));
    assert!(is_chinese(&home, "--language=ZH help sync push"));
    home.write("other.toml", "language = 'zh'");
    assert!(is_chinese(&home, "scan -h --rules other.toml"));

    home.env.insert("LC_ALL".into(), "zh_CN.UTF-8".into());
    assert!(is_chinese(&home, "--help"));
    assert_has(&home.run("plugin").exits(2).stderr, &["用法："]);
    home.write(RULES, "not TOML");
    assert!(is_chinese(&home, "--help"));
    home.write(RULES, "language = 'en'");
    assert!(!is_chinese(&home, "--help"));
    assert!(is_chinese(&home, "--help --language zh"));
}
