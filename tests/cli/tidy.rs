//! `tidy`

use serde_json::json;

use crate::support::*;
use crate::transcript::Transcript;

const TIDES: &str = "Reads tide tables and tells the next high water.";

#[test]
fn a_spare_copy_goes_the_limit_rises_and_undo_takes_both_back() {
    let home = Home::with(&[
        ("tides", &skill("tides", TIDES)),
        ("tides-2", &skill("tides-2", TIDES)),
        ("weather", WEATHER),
    ]);
    let config = "{skills: {limits: {maxSkillsPromptChars: 500}}}";
    home.write(".openclaw/openclaw.json", config);
    let before = home.tree(SKILLS);

    let plan = home.json("tidy");
    assert_eq!(column(&plan["steps"], "action"), ["retire", "raiseLimit"]);
    assert_eq!(plan["steps"][0]["skill"], "tides-2");
    assert_eq!(
        home.json("tidy --keep tides-2")["steps"][0]["skill"],
        "tides"
    );
    assert_eq!(home.tree(SKILLS), before);

    let done = home.json("tidy --apply");
    assert_eq!(done["agents"], plan["agents"]);
    assert_eq!(done["agents"][0]["after"]["shortened"], 0);
    assert_eq!(home.json("tidy")["steps"], json!([]));

    home.ok("undo");
    assert_eq!(home.tree(SKILLS), before);
    assert_eq!(home.read(".openclaw/openclaw.json"), config);
}

#[test]
fn a_hidden_copy_goes_and_another_agents_only_copy_stays() {
    let tides = skill("tides", TIDES);
    let home = Home::with(&[("tides", &tides)]);
    let hidden = home.write(".openclaw/skills/tides/SKILL.md", &tides);
    home.write(".claude/skills/tides/SKILL.md", &tides);
    let plan = home.json("tidy");
    assert_eq!(column(&plan["steps"], "path"), [hidden.to_str().unwrap()]);
}

#[test]
fn an_unused_skill_is_turned_off_unless_it_is_named_or_kept() {
    let home = Home::new();
    for (name, description) in [
        ("tides", "Tells the high water. Use the moon skill first."),
        ("moon", "Gives lunar phases."),
        ("bread", "Times the proofing of dough."),
        ("late", "Books zoo tickets."),
    ] {
        let file = format!(".claude/skills/{name}/SKILL.md");
        home.write(file, skill(name, description));
    }
    let call = json!({"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": "tides"}});
    let lines = [
        json!({"type": "user", "message": {"content": "When is high tide?"}}),
        json!({"type": "attachment", "attachment": {"type": "skill_listing", "names": ["tides", "moon", "bread"]}}),
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]}}),
    ];
    let transcript = lines.map(|line| format!("{line}\n")).concat();
    home.write(".claude/projects/p/s.jsonl", &transcript);
    let plan = home.json("tidy");
    assert_eq!(plan["steps"], json!([]));
    assert_has(&plan["notes"].to_string(), &["fewer than 10 conversations"]);
    let eager = home.json("tidy --min-conversations 1");
    assert_eq!(column(&eager["steps"], "skill"), ["bread"]);

    for number in 1..10 {
        home.write(format!(".claude/projects/p/s{number}.jsonl"), &transcript);
    }
    let plan = home.json("tidy");
    assert_eq!(column(&plan["steps"], "skill"), ["bread"]);
    assert_eq!(plan["steps"][0]["action"], "disable");
    assert_eq!(home.json("tidy --keep bread")["steps"], json!([]));
}

#[test]
fn a_copy_inside_another_skill_is_left_in_it() {
    let home = crate::codex::home("");
    crate::codex::add(&home, ".agents/skills", "tides", TIDES);
    crate::codex::add(&home, ".agents/skills", "harbour", "Books a berth.");
    crate::codex::add(&home, ".agents/skills/harbour", "tides-2", TIDES);
    let before = home.tree(".agents/skills/harbour");
    home.ok("tidy --apply --keep tides");
    assert_eq!(home.tree(".agents/skills/harbour"), before);
}

#[test]
fn a_skill_that_arrived_after_the_conversations_is_not_unused() {
    let home = Home::with(&[("tides", &skill("tides", TIDES))]);
    let talk = Transcript::new(&home).ask("Hello").answer("Hello.");
    talk.save(&home, "one");
    home.ok("scan");
    home.skill("bread", skill("bread", "Times the proofing of dough."));
    let plan = home.json("tidy --min-conversations 1");
    assert_eq!(column(&plan["steps"], "skill"), ["tides"]);
}

#[test]
fn of_two_equal_folders_the_one_with_the_skills_name_stays() {
    let tides = skill("tides", TIDES);
    let home = Home::with(&[("tides", &tides), ("tides-copy", &tides), ("a", &tides)]);
    home.ok("tidy --apply");
    assert_eq!(Vec::from_iter(home.tree(SKILLS).keys()), ["tides/SKILL.md"]);
}
