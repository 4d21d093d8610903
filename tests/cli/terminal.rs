//! What a person reads fits the terminal, and what a script reads stays whole.

use unicode_width::UnicodeWidthStr;

use crate::support::*;

const LONG_NAME: &str = "a-skill-with-a-rather-long-name";

fn crowded_home() -> Home {
    let home = Home::new();
    home.write(
        ".openclaw/openclaw.json",
        "{skills: {limits: {maxSkillsPromptChars: 1500}}}",
    );
    home.write(".codex/config.toml", "");
    home.write(".claude/settings.json", "{}");
    let wordy = "Reads the tide tables of any harbour, and tells the next high water. ".repeat(4);
    home.skill(LONG_NAME, skill(LONG_NAME, &wordy));
    home.skill("tides", skill("tides", &wordy));
    home.skill(
        "天气",
        skill("天气", &"查询任何城市的天气预报，".repeat(30)),
    );
    home.skill("bare", &wordy);
    home.write(".claude/skills/tides/SKILL.md", "# Tides");
    home
}

#[test]
fn every_line_fits_80_columns_in_both_languages() {
    let mut home = crowded_home();
    home.env.insert("COLUMNS".into(), "80".into());
    for language in ["en", "zh"] {
        for line in [
            "list",
            "list --agent main",
            "why tides",
            "why bare",
            "why 天气",
            "why a-skill-with-a-rather-long-nam",
            "check",
            "overlap",
            "find tide tables --agent main",
            "tidy",
            "usage",
            "rules list",
            "rules explain frontmatter",
            "disable tides --dry-run",
            "snapshot",
        ] {
            let ran = home.run(&format!("{line} --language {language}"));
            let mut printed = ran.stdout + &ran.stderr;
            if line == "snapshot" {
                printed.truncate(printed.find("\n\n").unwrap());
            }
            assert!(!printed.is_empty(), "{line}");
            // A command stays whole, however long it is.
            let fits =
                |line: &str| line.width() <= 80 || line.trim().starts_with("`skill-guardian ");
            assert!(printed.lines().all(fits), "{line}:\n{printed}");
        }
    }
}

#[test]
fn a_pipe_gets_whole_lines() {
    let home = crowded_home();
    assert_eq!(home.ok("usage").lines().count(), 1);
    assert_eq!(home.ok("list").lines().count(), 6);
}

#[test]
fn snapshot_gives_its_verdict_and_then_the_catalogue_untouched() {
    let mut home = crowded_home();
    home.env.insert("COLUMNS".into(), "40".into());
    let json = home.json("snapshot");
    let catalog = json["catalog"].as_str().unwrap().trim();
    let text = home.ok("snapshot");
    assert!(text.starts_with("The prompt is too small."), "{text}");
    assert!(text.trim_end().ends_with(catalog), "{text}");
    assert_eq!(home.ok("snapshot --catalog").trim(), catalog);
}

#[test]
fn why_with_an_agent_speaks_of_no_other() {
    let home = crowded_home();
    assert_has(&home.ok("why tides"), &["claude-code", "main", LONG_NAME]);
    let main = home.ok("why tides --agent main");
    assert!(
        main.contains(LONG_NAME) && !main.contains("claude"),
        "{main}"
    );
    let claude = home.ok("why tides --agent claude-code");
    for other in ["openclaw", "main", LONG_NAME] {
        assert!(!claude.contains(other), "{claude}");
    }
    assert_has(&home.ok("why bare --agent claude-code"), &["✗"]);
}
