//! The `overlap` command's filters and text, and `diff --against`.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::check::fake_key;
use crate::support::*;

fn renamed(text: &str, from: &str, to: &str) -> String {
    text.replacen(&format!("name: {from}"), &format!("name: {to}"), 1)
}

/// Claude Code gets two weather skills, and each agent gets a copy of the recipes.
fn two_agents() -> Home {
    let home = Home::new();
    home.write(".claude/skills/weather/SKILL.md", WEATHER);
    home.write(
        ".claude/skills/sky/SKILL.md",
        renamed(WEATHER, "weather", "sky"),
    );
    home.write(".claude/skills/pantry-chef/SKILL.md", RECIPES);
    home.write(".codex/skills/pantry-chef/SKILL.md", RECIPES);
    home
}

fn count(home: &Home, line: &str) -> usize {
    home.json(line)["pairs"].as_array().unwrap().len()
}

#[test]
fn text_folds_away_what_no_one_agent_gets_and_json_keeps_it() {
    let home = two_agents();
    let text = home.ok("overlap");
    assert_has(
        &text,
        &[
            "sky ↔ weather",
            "1 high, 0 partial.",
            "gets both: 1. Add --all",
        ],
    );
    assert!(!text.contains("pantry-chef"), "{text}");
    assert_has(&home.ok("overlap --all"), &["pantry-chef", "2 high"]);
    assert_has(&home.ok("overlap pantry-chef"), &["pantry-chef", "1 high"]);
    assert_eq!(count(&home, "overlap"), 2);
}

#[test]
fn agent_and_level_filter_json_too() {
    let home = two_agents();
    let pairs = home.json("overlap --level high")["pairs"].take();
    assert_eq!(column(&pairs, "level"), ["high", "high"]);
    assert_eq!(count(&home, "overlap --level partial"), 0);
    assert_eq!(count(&home, "overlap --agent claude-code"), 1);
    assert_eq!(count(&home, "overlap --agent codex"), 0);
    home.write("new/pantry-chef/SKILL.md", RECIPES);
    assert_eq!(count(&home, "overlap new/pantry-chef --agent codex"), 1);
    assert_has(
        &home.run("overlap --agent nobody").exits(2).stderr,
        &["no agent `nobody`"],
    );
}

#[test]
fn a_family_of_copies_is_one_entry_and_lines_fit_the_screen() {
    let mut home = Home::with(&[
        ("pantry-chef", RECIPES),
        ("cook", &renamed(RECIPES, "pantry-chef", "cook")),
    ]);
    for name in ["weather", "sky", "clouds", "rain"] {
        home.skill(name, renamed(WEATHER, "weather", name));
    }
    let text = home.ok("overlap");
    assert_has(
        &text,
        &[
            "4 copies of one skill",
            "  - clouds\n",
            "cook ↔ pantry-chef",
        ],
    );
    assert_eq!(text.matches("🔴").count(), 1, "{text}");
    assert_eq!(text.matches("Advice:").count(), 2, "{text}");
    home.write(RULES, "language = 'zh'");

    home.env.insert("COLUMNS".into(), "80".into());
    let both = home.ok("overlap --language en") + &home.ok("overlap");
    assert_has(&both, &["4 份副本"]);
    assert!(both.lines().all(|line| line.width() <= 80), "{both}");
}

#[test]
fn diff_compares_two_skills_with_no_history_and_shows_no_secret() {
    let home = Home::with(&[
        ("weather", WEATHER),
        ("sky", &renamed(WEATHER, "weather", "sky")),
    ]);
    home.write(
        format!("{SKILLS}/sky/scripts/run.sh"),
        format!("fetch {}\n", fake_key()),
    );
    home.write(format!("{SKILLS}/sky/.env"), "KEY=hush");
    let text = home.ok("diff weather --against sky");
    assert_has(
        &text,
        &["-name: weather", "+name: sky", "+++ b/scripts/run.sh"],
    );
    assert!(
        !text.contains(&fake_key()[8..]) && !text.contains("hush"),
        "{text}"
    );
    let view = home.json("diff weather --against sky");
    assert_eq!(
        (&view["against"]["name"], &view["diff"]),
        (&json!("sky"), &json!(text))
    );
    home.run("diff weather 3fa1c2d9 --against sky").exits(2);
    assert_has(
        &home.run("diff sky --against sky").exits(2).stderr,
        &["the same skill"],
    );
    assert_has(
        &home.run("diff sky --against wether").exits(2).stderr,
        &["no skill `wether`"],
    );
}

#[test]
fn diff_takes_paths_with_no_agent_and_a_shared_name_means_its_two_copies() {
    let home = Home::new();
    home.write("one/SKILL.md", WEATHER);
    home.write("two/SKILL.md", WEATHER);
    let same = home.run("diff one --against two/SKILL.md").exits(0);
    assert!(same.stdout.is_empty() && same.stderr.contains("do not differ"));

    let home = two_agents();
    home.write(".codex/skills/pantry-chef/notes.md", "Less salt.\n");
    assert_has(
        &home.ok("diff pantry-chef --against pantry-chef"),
        &["Less salt."],
    );
}
