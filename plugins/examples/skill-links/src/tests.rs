use skill_guardian_sdk::{configure, json};

use super::*;

/// The findings of a skill, in a library that also holds `maps`.
fn places(skill: Skill) -> Vec<String> {
    let plugin: SkillLinks = configure(json!({ "present": ["built-in"] })).unwrap();
    let reports = plugin
        .check_library(&[Skill::sample("maps", ""), skill])
        .unwrap();
    assert_eq!(reports[0], Report::default());
    reports[1].places()
}

#[test]
fn each_missing_skill_is_reported_once() {
    let body = "Use the `tides` skill.\nSee [it](../ferries/SKILL.md).\n先调用 **tianqi** 技能。\nThe `tides` skill again.";
    assert_eq!(
        places(Skill::sample("trips", body)),
        ["missing-skill:1", "missing-skill:2", "missing-skill:3"]
    );
    let requires =
        json!({ "metadata": { "openclaw": { "requires": { "skills": ["maps", "tides"] } } } });
    assert_eq!(
        places(Skill::sample("trips", "").with_frontmatter(requires)),
        ["missing-skill:1"]
    );
}

#[test]
fn present_and_imagined_skills_are_quiet() {
    for body in [
        "Use the `maps` skill, the `built_in` skill, the `inner` skill and ../Maps/SKILL.md.",
        "To write a `tides` skill, start here.",
        "For example, the `tides` skill.",
        "**Every** skill, and `some` skills, and `run` skill-check.",
        "```\nthe `tides` skill\n```",
        "Save it as skills/tides/SKILL.md or ../<name>/SKILL.md.",
    ] {
        assert_eq!(
            places(Skill::sample("trips", body).with_file("parts/inner/SKILL.md", "")),
            [""; 0],
            "{body}"
        );
    }
}
