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
    let mut home = crowded_home();
    let status = home.json("status");
    assert_eq!(
        column(&status["actions"], "rule")[..3],
        ["leaked-key", "prompt-budget", "frontmatter"]
    );
    assert_eq!(status["agents"][0]["offered"], 41);
    assert_eq!(status["agents"][0]["shortened"], 40);
    home.env.insert("COLUMNS".into(), "80".into());
    for language in ["en", "zh"] {
        let text = home.ok(&format!("status --language {language}"));
        assert!(text.lines().all(|line| line.width() <= 80), "{text}");
    }
    assert!(!home.path(REGISTRY).exists());
}

#[test]
fn an_internal_skill_awaits_no_guide() {
    let home = Home::with(&[
        ("sky", &skill("sky", "Get the weather forecast for a city.")),
        ("tuner", &skill("tuner", "Finds slow Postgres queries.")),
    ]);
    let status = home.json("status");
    assert_has(status["awaiting"].as_str().unwrap(), &["guides 1,"]);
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

#[test]
fn the_page_names_what_holds_a_key_and_shows_no_part_of_the_key() {
    let home = crowded_home();
    home.skill("weather", WEATHER);
    home.skill("forecast", crate::gate::duplicate());
    for (language, title) in [("en", "Skills that hold keys"), ("zh", "含有密钥的 Skill")] {
        let page = home.ok(&format!("status --html --language {language}"));
        assert_has(
            &page,
            &[
                title,
                "<b>zoo</b>",
                "skills/zoo/SKILL.md:",
                "<b>broken</b>",
                "<code>skill-guardian tidy</code>",
                "overlap --level high",
            ],
        );
        assert!(!page.contains("ghp_") && !page.contains("a1B2"), "{page}");
    }
    assert!(!home.path(GUIDES).exists());
}

#[test]
fn the_page_goes_where_it_is_told() {
    let home = Home::with(&[("weather", WEATHER)]);
    assert_has(&home.ok("status --html mine.html"), &["Wrote mine.html"]);
    assert_has(
        &home.read("mine.html"),
        &["<!doctype html>", "Nothing needs doing."],
    );
    assert_eq!(
        home.json("status --html mine.html")["path"],
        home.path("mine.html").to_str().unwrap()
    );
    assert_has(&home.ok("status --html -"), &["<!doctype html>"]);
    assert_has(
        &home.run("status --html --format json").exits(2).stderr,
        &["Name a file"],
    );
    assert_has(
        &home.run("status --html nowhere/a.html").exits(3).stderr,
        &["nowhere/a.html"],
    );
    assert!(!home.path(GUIDES).exists());
}

#[test]
fn the_page_works_without_an_agent_and_from_the_operators_template() {
    let home = Home::new();
    home.write("mine/a&b/SKILL.md", "# No frontmatter\n");
    assert_has(
        &home.ok("status --root mine --html"),
        &["<b>a&amp;b</b>", "check --root mine"],
    );
    home.write(
        ".config/skill-guardian/templates/en/status.html.hbs",
        "Skills: {{total}}",
    );
    assert_eq!(home.ok("status --root mine --html"), "Skills: 1");
}
