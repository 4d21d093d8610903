//! `status`, and the filter of `check` that it points to.

use unicode_width::UnicodeWidthStr;

use crate::support::*;

pub fn crowded_home() -> Home {
    let key = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9".repeat(2));
    let home = Home::with(&[
        ("broken", "# No frontmatter\n"),
        ("zoo", &(skill("zoo", "Books zoo tickets.") + &key)),
    ]);
    for number in 0..40 {
        let name = format!("depot-{number}");
        let words: Vec<String> = (0..70).map(|word| format!("w{number}x{word}q")).collect();
        home.skill(&name, skill(&name, &words.join(" ")));
    }
    home
}

#[test]
fn a_key_and_a_full_prompt_come_before_other_errors() {
    let home = crowded_home();
    let status = home.json("status");
    assert_eq!(
        column(&status["actions"], "rule")[..3],
        ["leaked-key", "prompt-budget", "frontmatter"]
    );
    assert_eq!(status["agents"][0]["offered"], 41);
    assert_eq!(status["agents"][0]["shortened"], 40);
    for language in ["en", "zh"] {
        let text = home.ok(&format!("status --language {language}"));
        assert!(text.lines().all(|line| line.width() <= 80), "{text}");
    }
    assert!(!home.path(REGISTRY).exists());
}

#[test]
fn the_advised_check_shows_that_cause_alone() {
    let home = crowded_home();
    assert_eq!(
        home.json("status")["actions"][0]["command"],
        "skill-guardian check --rule leaked-key"
    );
    let checked = home
        .run("check --rule leaked-key --format json")
        .exits(1)
        .json();
    assert_eq!(column(&checked["findings"], "rule"), ["leaked-key"]);
    assert_has(
        &home.run("check --rule leaked-ke").exits(2).stderr,
        &["leaked-key"],
    );
}
