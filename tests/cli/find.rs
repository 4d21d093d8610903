//! `find`

use serde_json::json;

use crate::support::*;

fn library() -> Home {
    let home = Home::new();
    for (name, description) in [
        ("sky", "Get the weather forecast for a city."),
        ("riji", "写日记，记录每天的心情。"),
        (
            "pantry",
            "Suggest recipes from what is in the kitchen cupboard.",
        ),
    ] {
        home.write(
            format!(".claude/skills/{name}/SKILL.md"),
            skill(name, description),
        );
    }
    home
}

#[test]
fn a_sentence_finds_its_skill_in_either_language() {
    let home = library();
    for (request, name) in [
        ("what is the weather like", "sky"),
        ("明天天气怎么样", "sky"),
        ("我想写日记", "riji"),
        ("I want to keep a diary", "riji"),
    ] {
        let found = home.json(&format!("find {request}"));
        assert_eq!(found["skills"][0]["name"], name, "{request}");
        assert_eq!(found["skills"][0]["sure"], true, "{request}");
    }
}

#[test]
fn a_weak_match_is_marked_and_no_match_is_said() {
    let home = library();
    let text = home.ok("find hire a plumber to mend the leaking kitchen tap");
    assert_has(&text, &["pantry (closest, may not fit)"]);
    assert_has(&home.ok("find xylophone"), &["No skill matches"]);
}

#[test]
fn copies_are_one_answer_and_an_agent_has_only_its_own() {
    let home = library();
    home.write(
        ".codex/skills/sky/SKILL.md",
        home.read(".claude/skills/sky/SKILL.md"),
    );
    assert_eq!(
        column(&home.json("find weather")["skills"], "name"),
        ["sky"]
    );
    assert_eq!(home.json("find recipes --agent codex")["skills"], json!([]));
    let found = home.json("find weather --agent claude-code");
    assert_eq!(
        found["skills"][0]["shownDescription"],
        "Get the weather forecast for a city."
    );
}
