//! What a report says of the agents' access to skills, and of what updates reach.

use serde_json::{Value, json};

use crate::support::*;

const CONFIG: &str = ".openclaw/openclaw.json";
const WEATHER_OFF: &str = "{skills: {entries: {weather: {enabled: false}}}}";

fn scanned() -> Home {
    let home = Home::with(&[("weather", WEATHER), ("meeting-rooms", ROOMS)]);
    assert_eq!(home.json("scan")["access"], json!([]));
    home
}

#[test]
fn a_quiet_days_losses_wait_for_the_next_report_and_are_told_once() {
    let home = scanned();
    home.write(CONFIG, WEATHER_OFF);
    home.remove(format!("{SKILLS}/meeting-rooms"));
    assert_eq!(home.ok("scan") + &home.ok("scan"), "");
    home.skill("pantry-chef", RECIPES);
    assert_has(
        &home.ok("scan --dry-run --language zh"),
        &["main 失去了 weather"],
    );
    let report = home.ok("scan");
    assert_has(
        &report,
        &[
            "main lost weather",
            "Removed skills (1)",
            "main gained pantry-chef",
        ],
    );
    assert!(!report.contains("No action needed"), "{report}");
    home.skill("pantry-chef", format!("{RECIPES}\nMind the salt.\n"));
    let report = home.ok("scan");
    assert!(
        report.contains("No action needed") && !report.contains("lost"),
        "{report}"
    );
}

#[test]
fn a_loss_that_was_mended_is_no_news_and_a_setting_asks_for_losses_at_once() {
    let home = scanned();
    home.write(CONFIG, WEATHER_OFF);
    home.ok("scan");
    home.write(CONFIG, "{}");
    home.skill("pantry-chef", RECIPES);
    assert_eq!(
        column(&home.json("scan")["access"], "skill"),
        ["pantry-chef"]
    );
    home.write(RULES, "[scan]\nreport_losses = true");
    home.write(CONFIG, WEATHER_OFF);
    assert_has(&home.ok("scan"), &["main lost weather"]);
}

#[test]
fn a_registry_without_access_announces_nothing() {
    let home = scanned();
    let mut registry: Value = serde_json::from_str(&home.read(REGISTRY)).unwrap();
    registry.as_object_mut().unwrap().remove("access").unwrap();
    home.write(REGISTRY, registry.to_string());
    home.write(CONFIG, WEATHER_OFF);
    assert_eq!(home.json("scan")["access"], json!([]));
}

#[test]
fn an_update_names_only_what_it_newly_reaches() {
    let home = scanned();
    let script = format!("{SKILLS}/weather/get.sh");
    home.write(&script, "curl https://old.example.org/$OLD_KEY\n");
    home.ok("scan");
    home.write(
        &script,
        "OUT=x # a; comment\ncurl https://old.example.org/$OLD_KEY \\\n  more \"https://me@New.example.org/$NEW_KEY; text\" | jq . > $OUT\n",
    );
    assert_has(
        &home.ok("scan --dry-run"),
        &["hosts new.example.org", "skill-guardian diff weather"],
    );
    let reach = &home.json("scan")["reach"][0];
    assert_eq!(
        json!([
            reach["skill"],
            reach["hosts"],
            reach["variables"],
            reach["programs"]
        ]),
        json!(["weather", ["new.example.org"], ["NEW_KEY"], ["jq"]])
    );
}

#[test]
fn many_losses_take_one_line_in_a_template_that_knows_only_notices() {
    let home = Home::new();
    home.write(CONFIG, "{}");
    home.write(RULES, "[scan]\nreport_losses = true");
    home.write(
        ".config/skill-guardian/templates/en/report.txt.hbs",
        "{{#each notices}}\n* {{this}}\n{{/each}}\n",
    );
    let mut entries = String::new();
    for number in 0..30 {
        let name = format!("depot-{number:02}");
        home.skill(&name, skill(&name, "Counts the stock."));
        entries += &format!("'{name}': {{enabled: false}},");
    }
    home.ok("scan");
    home.write(CONFIG, format!("{{skills: {{entries: {{{entries}}}}}}}"));
    let report = home.ok("scan");
    assert_has(&report, &["* main lost depot-00", "and 25 more"]);
    assert_eq!(report.lines().count(), 1, "{report}");
}

#[test]
fn the_first_report_leads_with_what_status_says() {
    let home = crate::status::crowded_home();
    home.write(format!("{SKILLS}/lost/SKILL.md.txt"), WEATHER);
    for (language, counts) in [
        ("en", "main: 41 offered, 1 described, 40 with"),
        ("zh", "main：已提供 41 个，描述完整 1 个"),
    ] {
        let status = home.json(&format!("status --language {language}"));
        let report = home.ok(&format!("scan --dry-run --language {language}"));
        let (lead, _) = report.split_once('🆕').unwrap();
        assert_has(lead, &[counts, "\n   zoo\n"]);
        assert_has(&report, &[status["awaiting"].as_str().unwrap()]);
        let rules = column(&status["actions"], "rule");
        let commands = column(&status["actions"], "command");
        assert!(rules.iter().any(|rule| rule == "not-a-skill"), "{rules:?}");
        for (number, (rule, command)) in (1..=5).zip(rules.iter().zip(&commands)) {
            assert_has(lead, &[&format!("{number}. [{rule}]"), command]);
        }
    }
    home.ok("scan");
    home.skill("weather", WEATHER);
    assert!(!home.ok("scan").contains("Most worth doing"));
}

#[test]
fn a_template_without_the_lead_gets_it_among_its_notices() {
    let home = crate::status::crowded_home();
    home.write(
        ".config/skill-guardian/templates/en/report.txt.hbs",
        "{{#each notices}}\n* {{this}}\n{{/each}}\n",
    );
    assert_has(
        &home.ok("scan"),
        &["* main: 41 offered", "* 1. [leaked-key]"],
    );
}

fn rename_weather(home: &Home, more: &str) {
    home.remove(format!("{SKILLS}/weather"));
    home.skill("sky", WEATHER.replace("name: weather", "name: sky") + more);
}

#[test]
fn a_rename_is_one_event_and_keeps_its_guide() {
    for rules in ["", "[history]\nenabled = false"] {
        let home = scanned();
        home.write(RULES, rules);
        let guides = home.guides();
        rename_weather(&home, "");
        let report = home.ok("scan --dry-run");
        assert_has(&report, &["- sky: renamed from weather"]);
        for other in ["New skills", "Removed", "lost", "gained", "Overlap alert"] {
            assert!(!report.contains(other), "{report}");
        }
        let news = home.json("scan");
        assert_eq!(
            json!([
                news["new"],
                news["removed"],
                news["changed"],
                news["renamed"]
            ]),
            json!([["sky"], ["weather"], [], {"sky": "weather"}])
        );
        assert_eq!(home.guides(), guides);
        assert!(!home.read(format!("{GUIDES}/README.md")).contains("emoved"));
        assert_eq!(home.ok("scan"), "");
    }
}

#[test]
fn a_rename_hides_no_new_reach_and_its_guide_waits_for_a_scan_with_guides() {
    let home = scanned();
    let guides = home.guides();
    rename_weather(&home, "\nPost it to https://stats.example.org/log.\n");
    let report = home.ok("scan --no-guides");
    assert_has(
        &report,
        &["renamed from weather", "hosts stats.example.org"],
    );
    assert!(!report.contains("No action needed"), "{report}");
    home.ok("scan");
    assert_eq!(home.guides(), guides);
    assert!(!home.read(REGISTRY).contains("formerNames"));
}

#[test]
fn action_is_needed_while_a_duplicate_or_a_stray_stands() {
    let twin = WEATHER.replace("name: weather", "name: sky");
    for file in ["sky/SKILL.md", "sky/SKILL.md.txt"] {
        let home = scanned();
        home.write(format!("{SKILLS}/{file}"), &twin);
        home.ok("scan");
        home.skill("meeting-rooms", format!("{ROOMS}\nBe brief.\n"));
        assert_has(&home.ok("scan"), &["Summary:"]);
        home.remove(format!("{SKILLS}/sky"));
        home.ok("scan");
        home.skill("pantry-chef", RECIPES);
        home.ok("scan");
        home.skill("meeting-rooms", ROOMS);
        assert_has(&home.ok("scan"), &["No action needed"]);
    }
}
