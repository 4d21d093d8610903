//! Change detection, the registry and the report.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

fn registry(home: &Home) -> Value {
    serde_json::from_str(&home.read(REGISTRY)).unwrap()
}

#[test]
fn a_first_scan_reports_and_a_second_is_silent() {
    let home = Home::with(&[("weather", WEATHER), ("pipeline-doctor", INTERNAL)]);
    assert_has(
        &home.ok("scan"),
        &[
            "New skills (2)",
            "- weather: Look up",
            "No overlap found",
            "Skills tracked: 2",
        ],
    );
    assert_eq!(home.guides(), ["01-Weather.md"]);
    assert_has(
        home.read(format!("{GUIDES}/README.md"))
            .split_once("Internal tools")
            .unwrap()
            .1,
        &["pipeline-doctor"],
    );

    let before = home.tree(GUIDES);
    let again = home.run("scan").exits(0);
    assert_eq!(
        (again.stdout + &again.stderr, home.tree(GUIDES)),
        (String::new(), before)
    );
    assert_eq!(home.json("scan")["total"], 2);
}

#[test]
fn with_no_agent_it_points_to_root() {
    let home = Home::new();
    assert_has(&home.run("scan").exits(2).stderr, &["no agent", "--root"]);
    assert!(home.tree("").is_empty());
}

#[test]
fn a_root_keeps_its_own_registry_and_our_output_is_no_part_of_a_skill() {
    let home = Home::with(&[]);
    home.write("SKILL.md", WEATHER);
    home.write(RULES, "[scan]\nignore = ['.local', '.cache']");
    assert_eq!(home.json("scan --root .")["new"], json!(["weather"]));
    assert!(
        home.path("user-guides/.skill-registry.json").exists() && !home.path(REGISTRY).exists()
    );
    assert_eq!(home.ok("scan --root ."), "");
}

#[test]
fn a_dry_run_writes_nothing_and_skipped_guides_come_next_time() {
    let home = Home::with(&[("weather", WEATHER)]);
    let before = home.tree("");
    assert_has(&home.ok("scan --dry-run"), &["New skills (1)"]);
    assert_eq!(home.tree(""), before);
    home.ok("scan --no-guides");
    assert!(!home.path(GUIDES).exists());
    assert_eq!((home.ok("scan"), home.guides().len()), (String::new(), 1));
}

#[test]
fn a_script_is_a_change_and_bookkeeping_is_not() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(RULES, "[scan]\nignore = ['data/*.csv']");
    home.ok("scan");
    for noise in [
        ".git/HEAD",
        "node_modules/a/i.js",
        ".clawhub/origin.json",
        "run.log",
        "__pycache__/a.pyc",
        "data/a.csv",
    ] {
        home.write(format!("{SKILLS}/weather/{noise}"), "x");
    }
    assert_eq!(home.ok("scan"), "");
    home.write(format!("{SKILLS}/weather/scripts/get.sh"), "echo 1");
    assert_eq!(home.json("scan")["changed"], json!(["weather"]));
}

#[test]
fn an_edit_that_keeps_size_and_mtime_is_caught() {
    let home = Home::with(&[("weather", WEATHER)]);
    let script = home.write(format!("{SKILLS}/weather/get.sh"), "echo 1");
    for (path, text) in [
        (script, "echo 2".to_owned()),
        (
            home.path(format!("{SKILLS}/weather/SKILL.md")),
            WEATHER.replace("Oslo", "Rome"),
        ),
    ] {
        std::thread::sleep(Duration::from_millis(150));
        home.ok("scan");
        home.ok("scan");
        let modified = path.metadata().unwrap().modified().unwrap();
        home.write(&path, text);
        std::fs::File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(modified)
            .unwrap();
        assert_eq!(home.json("scan")["changed"], json!(["weather"]));
    }
}

#[test]
fn a_duplicate_is_reported_once() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan --language zh");
    let copy = WEATHER.replace("name: weather", "name: forecast");
    home.skill("forecast", &copy);
    assert_has(
        &home.ok("scan"),
        &[
            "功能重叠提醒",
            "新 Skill：forecast",
            "已有 Skill：weather",
            "高度重复",
            "建议：",
        ],
    );
    home.skill("forecast", copy.replace("Oslo", "Bergen"));
    let report = home.ok("scan");
    assert!(
        report.contains("- forecast：指南已更新") && !report.contains("重叠提醒"),
        "{report}"
    );
}

#[test]
fn a_later_scan_names_every_high_overlap() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    let names: Vec<String> = ('a'..='z')
        .map(|letter| format!("weather-{letter}"))
        .collect();
    for name in &names {
        home.skill(
            name,
            WEATHER.replace("name: weather", &format!("name: {name}")),
        );
    }
    let report = home.ok("scan");
    assert_has(
        report.split_once("Overlap alert").unwrap().1,
        &names.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    assert!(report.lines().count() < 90, "{report}");
}

#[test]
fn a_second_copy_is_a_change_that_says_who_gets_which() {
    let home = Home::with(&[]);
    home.write(
        ".openclaw/openclaw.json",
        "{agents: {list: [{id: 'main', default: true}, {id: 'team'}]}}",
    );
    let shared = home.write(".openclaw/skills/weather/SKILL.md", WEATHER);
    home.ok("scan");
    let own = home.write(
        ".openclaw/workspace-team/skills/weather/SKILL.md",
        WEATHER.replace("Oslo", "Rome"),
    );
    assert_has(
        &home.ok("scan"),
        &[
            "Changed skills (1)",
            "main → ~/.openclaw/skills/weather",
            "team → ~/.openclaw/workspace-team",
        ],
    );
    let entry = &registry(&home)["skills"]["weather"];
    assert_eq!(
        (&entry["path"], &entry["copies"][0]["path"]),
        (&json!(shared), &json!(own))
    );
}

#[test]
fn a_removal_is_news_only_when_asked_for() {
    let home = Home::with(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    home.ok("scan");
    home.remove(format!("{SKILLS}/weather"));
    assert_eq!(home.ok("scan"), "");
    home.write(RULES, "[scan]\nreport_removals = true");
    home.remove(format!("{SKILLS}/meeting-rooms"));
    assert_has(&home.ok("scan"), &["Removed skills (2)", "- meeting-rooms"]);
}

#[test]
fn skills_of_a_root_out_of_reach_are_not_removed() {
    let home = Home::with(&[("meeting-rooms", ROOMS)]);
    home.write(
        ".openclaw/openclaw.json",
        "{skills: {load: {extraDirs: ['~/drive/skills']}}}",
    );
    home.write("drive/skills/weather/SKILL.md", WEATHER);
    home.ok("scan");
    let readme = home.read(format!("{GUIDES}/README.md"));
    std::fs::rename(home.path("drive"), home.path("away")).unwrap();
    for a_file_in_its_place in [false, true] {
        if a_file_in_its_place {
            home.write("drive/skills", "");
        }
        let ran = home.run("scan --format json").exits(3);
        assert_has(&ran.stderr, &["drive/skills"]);
        assert_eq!(
            (&ran.json()["removed"], &ran.json()["total"]),
            (&json!([]), &json!(2))
        );
        assert_eq!(home.read(format!("{GUIDES}/README.md")), readme);
    }
    home.remove("drive");
    std::fs::rename(home.path("away"), home.path("drive")).unwrap();
    assert_eq!(home.ok("scan"), "");
}

#[test]
fn a_mistyped_root_writes_nothing() {
    let home = Home::new();
    assert_has(&home.run("scan --root skils").exits(3).stderr, &["skils"]);
    assert!(!home.path("user-guides").exists());
}

#[test]
fn a_damaged_registry_is_set_aside_and_a_newer_one_refused() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    home.write(REGISTRY, "{\"skills\": {\"wea");
    assert_has(&home.ok("scan"), &["skill-registry.json.damaged"]);
    assert_eq!(
        (
            home.read(format!("{REGISTRY}.damaged")).as_str(),
            home.guides().len()
        ),
        ("{\"skills\": {\"wea", 1)
    );

    home.write(REGISTRY, r#"{"version": 99, "skills": []}"#);
    let before = home.tree("");
    assert_has(
        &home.run("scan").exits(2).stderr,
        &["version 99", "Upgrade"],
    );
    assert_eq!(home.tree(""), before);
}

#[test]
fn a_skills_text_stays_text() {
    let hostile = "---\nname: \"../../x|y\\e[2J\"\ndescription: \"Plan <img src=x onerror=a()> | meals\\e]0;t\\a [now](javascript:x)\"\n---\n";
    let home = Home::with(&[("x", hostile)]);
    home.write(RULES, "[[skill]]\nid = 'x'\nvisibility = 'user'");
    let printed = home.ok("scan") + &home.ok("list");
    assert!(!printed.contains(['\x1b', '\x07']));
    assert_eq!(home.guides().len(), 1);
    for (name, bytes) in home
        .tree(GUIDES)
        .into_iter()
        .filter(|(name, _)| name.ends_with(".md"))
    {
        let text = String::from_utf8(bytes).unwrap();
        assert!(
            !text.contains("<img") && !text.contains('\x1b') && !text.contains("[now](java"),
            "{name}: {text}"
        );
        for row in text.lines().filter(|line| line.starts_with("| 1 ")) {
            assert_eq!(row.replace("\\|", "").matches('|').count(), 5, "{row}");
        }
    }
}

#[test]
fn a_scan_that_wrote_guides_but_no_registry_tells_its_news_again() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    let saved = home.read(REGISTRY);
    home.skill("meeting-rooms", ROOMS);
    home.ok("scan");
    let guides = home.tree(GUIDES);
    home.write(REGISTRY, saved);
    assert_eq!(
        (home.json("scan")["new"].clone(), home.tree(GUIDES)),
        (json!(["meeting-rooms"]), guides)
    );
}
