//! Rules written in TOML, and the `rules` command.

use crate::check::findings;
use crate::support::*;

const SKILL: &str = "---\nname: zap\ndescription: Runs zap.\ntags: [zap, b]\n---\nPlease zap it, not zapper.\n```sh\nzap now\n```\n";

#[test]
fn a_rule_reads_only_its_scope() {
    let home = Home::new();
    home.write("zap/SKILL.md", SKILL);
    home.write("zap/run.sh", "\n\n\n\n\n\n\n\n\nZAP");
    home.write("zap/notes.md", "zap");
    let cases: [(&str, &[u32]); 8] = [
        ("", &[2, 3, 4, 6, 8]),
        ("scope = 'name'", &[2]),
        ("scope = ['description', 'code']", &[3, 8]),
        ("scope = 'frontmatter.tags'", &[4]),
        ("scope = 'prose'", &[6]),
        ("scope = 'body'\nunless = 'Please zap'", &[8]),
        ("scope = 'files'", &[1, 10]),
        ("files = ['*.sh']", &[10]),
    ];
    for (scope, lines) in cases {
        home.write(
            RULES,
            format!("[[rule]]\nid = 'z'\nphrases = ['zap']\nmessage = 'No.'\n{scope}"),
        );
        assert_eq!(
            findings(&home, "check zap"),
            lines
                .iter()
                .map(|line| format!("warning z {line}"))
                .collect::<Vec<_>>(),
            "{scope}"
        );
    }
}

#[test]
fn a_required_pattern_reports_its_absence() {
    let home = Home::new();
    home.write("zap/SKILL.md", SKILL);
    for (key, expected) in [("tags", vec![]), ("license", vec!["error has 1"])] {
        let rule = format!(
            "[[rule]]\nid = 'has'\nregex = '^b$'\nrequired = true\nscope = 'frontmatter.{key}'\nseverity = 'error'\nmessage = 'm'"
        );
        home.write(RULES, rule);
        assert_eq!(findings(&home, "check zap"), expected);
    }
}

#[test]
fn a_faulty_rule_is_an_error_with_its_line() {
    let home = Home::with(&[]);
    for (rule, parts) in [
        (
            "id = 'a'\nmessage = 'm'\nregex = '('",
            [":4", "unclosed group"],
        ),
        (
            "id = 'a'\nmessage = 'm'\nregex = 'x'\nscope = 'prse'",
            [":5", "Did you mean `prose`?"],
        ),
        ("id = 'a'\nregex = 'x'", [":2", "no `message`"]),
        ("id = 'a'\nmessage = 'm'", [":2", "needs `phrases`"]),
        ("id = 'overlap'\nregex = 'x'", [":2", "built-in"]),
        (
            "id = 'a'\nseverity = 'warn'",
            [":3", "Did you mean `warning`?"],
        ),
    ] {
        home.write(RULES, format!("[[rule]]\n{rule}"));
        assert_has(&home.run("check").exits(2).stderr, &parts);
    }
}

#[test]
fn rules_test_names_misses_and_false_alarms_apart() {
    let home = Home::new();
    assert_has(
        &home.ok("rules test"),
        &["ok    leaked-key", "ok    download-to-shell"],
    );
    home.write(RULES, "[[rule]]\nid = 'a'\nphrases = ['删除']\nmessage = 'm'\nexamples = {match = ['请删除它', '移除'], no_match = ['勿删除']}");
    assert_has(
        &home.run("rules test a").exits(1).stdout,
        &["missed: \"移除\"", "false alarm: \"勿删除\""],
    );
}

#[test]
fn every_rule_is_explained() {
    let home = Home::new();
    for id in column(&home.json("rules list")["rules"], "id") {
        assert_has(
            &home.ok(&format!("rules explain {id} --language zh")),
            &["影响：", "修复："],
        );
    }
    assert_has(
        &home.run("rules explain leaked-keys").exits(2).stderr,
        &["Did you mean `leaked-key`?"],
    );
}

#[test]
fn the_shipped_schema_is_the_generated_one() {
    let current = Home::new().ok("rules schema") == include_str!("../../rules/rules.schema.json");
    assert!(
        current,
        "run: INSTA_UPDATE=always cargo test --lib manual::"
    );
}
