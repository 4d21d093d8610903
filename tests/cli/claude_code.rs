//! What Claude Code loads, and tells its model.

use crate::codex::add;
use crate::support::{Home, assert_has};

pub fn home(settings: &str) -> Home {
    let mut home = Home::new();
    let etc = home.path("etc").display().to_string();
    home.env.insert("SKILL_GUARDIAN_ETC".into(), etc);
    home.write(".claude/settings.json", settings);
    home
}

/// Each name that the model gets, with its description.
pub fn offered(home: &Home) -> Vec<(String, Option<String>)> {
    let list = home.json("list --agent claude-code");
    let mut offered = Vec::new();
    for row in list["skills"].as_array().unwrap() {
        if row["loaded"] == true && row["modelVisible"] == true {
            let description = row["shownDescription"].as_str().map(str::to_owned);
            offered.push((row["name"].as_str().unwrap().to_owned(), description));
        }
    }
    offered.sort();
    offered
}

#[test]
fn only_what_it_finds_and_has_on_is_offered() {
    let home = home(r#"{"skillOverrides": {"off": "off", "terse": "name-only"}}"#);
    for name in ["plain", "off", "terse"] {
        add(&home, ".claude/skills", name, "Counts <big> jars.");
    }
    add(&home, ".claude/skills/group", "deep", "Counts jars.");
    add(&home, ".agents/skills", "foreign", "Counts jars.");
    home.write(".claude/commands/git/push.md", "# Push the branch\n");
    let described = |name: &str, text: &str| (name.to_owned(), Some(text.to_owned()));
    assert_eq!(
        offered(&home),
        [
            described("git:push", "Push the branch"),
            described("plain", "Counts &lt;big&gt; jars."),
            ("terse".to_owned(), None),
        ]
    );
    assert_has(
        &home.run("why off --agent claude-code").stdout,
        &["skillOverrides", ".claude/settings.json"],
    );
}

#[test]
fn a_smaller_model_drops_descriptions_whole() {
    let home = home("{}");
    let description = "Counts the jars. ".repeat(30);
    for number in 0..10 {
        add(&home, ".claude/skills", &format!("s{number}"), &description);
    }
    let described = || {
        offered(&home)
            .iter()
            .filter(|(_, text)| text.is_some())
            .count()
    };
    assert_eq!(described(), 10);
    home.write(
        crate::support::RULES,
        "[claude_code]\nmodel = 'claude-haiku-4-5'\n",
    );
    assert_eq!(described(), 3);
    assert_has(
        &home.ok("snapshot --agent claude-code"),
        &["claude-haiku-4-5", "8000"],
    );
}

#[test]
fn a_command_file_is_no_skill_folder() {
    let home = home("{}");
    add(&home, ".claude/skills", "plain", "Counts jars.");
    home.write(".claude/commands/push.md", "Push the branch.\n");
    assert_eq!(home.json("scan")["total"], 1);
    let refused = home.run("sync push push --store shelf").exits(2);
    assert_has(&refused.stderr, &["command file"]);
    home.run("check --fix");
    assert_eq!(home.read(".claude/commands/push.md"), "Push the branch.\n");
}
