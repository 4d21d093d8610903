//! What a message states is true, it is said once, and the step that it advises works.

use serde_json::Value;

use crate::guest::Guest;
use crate::support::*;

fn rule(message: &str) -> String {
    format!(
        "[[rule]]\nid = 'no-oslo'\nphrases = ['Oslo']\nseverity = 'warning'\nmessage = '{message}'\n"
    )
}

#[test]
fn a_reworded_message_is_no_news() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    home.write(RULES, rule("names a city"));
    assert_has(&home.ok("scan"), &["names a city"]);
    home.write(RULES, rule("mentions a town"));
    assert_eq!(home.ok("scan"), "");
}

#[test]
fn an_upgrade_is_silent_and_later_problems_are_told() {
    let text = format!("{WEATHER}\nSee [one](lost.md) and [two](../notes.txt).\n");
    let home = Home::with(&[("weather", &text)]);
    home.write(format!("{SKILLS}/notes.txt"), "");
    assert_has(&home.ok("scan"), &["lost.md"]);
    let mut registry: Value = serde_json::from_str(&home.read(REGISTRY)).unwrap();
    let entry = registry["skills"]["weather"].as_object_mut().unwrap();
    entry.remove("markScheme").unwrap();
    entry["reported"] = ["0123456789abcdef"].into();
    home.write(REGISTRY, registry.to_string());
    assert_eq!(home.ok("scan"), "");
    assert_eq!(home.ok("scan --no-cache"), "");
    home.remove(format!("{SKILLS}/notes.txt"));
    assert_has(&home.ok("scan"), &["Problems (1)"]);
}

#[test]
fn no_overlap_is_claimed_only_when_it_was_looked_for_and_none_stands() {
    let home = Home::with(&[("weather", WEATHER)]);
    assert_has(&home.ok("scan"), &["No overlap found"]);
    home.skill("weather", WEATHER.replace("Oslo", "Rome"));
    assert!(!home.ok("scan").contains("No overlap"));
    home.skill("sky", WEATHER.replace("name: weather", "name: sky"));
    home.ok("scan");
    home.skill("meeting-rooms", ROOMS);
    assert!(!home.ok("scan").contains("No overlap"));
}

#[test]
fn an_old_duplicate_is_noticed_wherever_it_is_in_a_large_library() {
    let home = Home::with(&[("weather", WEATHER)]);
    for number in 0..120 {
        let name = format!("a{number}");
        home.skill(&name, skill(&name, &format!("Q{number}x.")));
    }
    assert_has(&home.ok("scan"), &["No overlap found"]);
    home.skill("meeting-rooms", ROOMS);
    assert_has(&home.ok("scan"), &["No overlap found"]);
    home.skill("sky", WEATHER.replace("name: weather", "name: sky"));
    home.ok("scan");
    home.skill("kiln", skill("kiln", "Works out firing curves."));
    assert!(!home.ok("scan").contains("No overlap"));
}

#[test]
fn a_newcomer_that_comes_first_in_a_large_family_is_reported() {
    let home = Home::with(&[("weather", WEATHER)]);
    let add_copy = |name: &str| home.skill(name, skill(name, "Works out firing curves."));
    for number in 1..=13 {
        add_copy(&format!("kiln-{number}"));
    }
    home.ok("scan");
    add_copy("kiln-0");
    assert_eq!(column(&home.json("scan")["pairs"], "level"), ["high"; 13]);
}

#[test]
fn copies_whose_scripts_differ_are_not_identical() {
    let home = Home::with(&[("weather", WEATHER), ("spare", WEATHER)]);
    assert_has(&home.run("check").stdout, &["identical copy"]);
    home.write(format!("{SKILLS}/spare/fetch.py"), "print(1)\n");
    assert_has(&home.run("check").stdout, &["its other files differ"]);
}

#[test]
fn hints_keep_the_rules_file_and_the_roots() {
    let home = Home::new();
    home.write("team.toml", rule("names a city"));
    home.write("mine/weather/SKILL.md", WEATHER);
    assert_has(
        &home.run("why nothing --root mine --rules team.toml").stderr,
        &["`skill-guardian list --root mine --rules team.toml`"],
    );
    assert_has(
        &home.run("check --root mine --rules team.toml").stdout,
        &["`skill-guardian rules explain --rules team.toml no-oslo`"],
    );
}

#[test]
fn built_in_settings_are_not_blamed_on_the_operator() {
    let home = Home::with(&[("skill-guard", &skill("skill-guard", "Counts sheep."))]);
    assert!(!home.run("check").stderr.contains("rules.toml"));
    home.write(RULES, "[[skill]]\nid = 'skill-gaurd'\n");
    assert_has(&home.run("check").stderr, &["rules.toml:2"]);
}

#[test]
fn a_persons_numbered_files_are_not_guides() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(format!("{GUIDES}/01-Weather.md"), "# Weather\n\nPrivate.\n");
    home.write(format!("{GUIDES}/2026-plans.md"), "Private.\n");
    home.write(format!("{GUIDES}/12-25-party.md"), "Private.\n");
    home.write(format!("{GUIDES}/README.md"), "[weather](01-Weather.md)\n");
    home.ok("scan");
    assert_has(&home.read(format!("{GUIDES}/02-Weather.md")), &["Oslo"]);
    assert!(
        !home
            .read(format!("{GUIDES}/index.html"))
            .contains("Private")
    );
}

#[test]
fn an_edited_guide_heads_its_row_even_after_the_ledger_is_lost() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.ok("scan");
    home.write(
        format!("{GUIDES}/01-Weather.md"),
        "# Sky almanac\n\n☔ **Says when to take a coat.**\n",
    );
    home.remove(format!("{GUIDES}/.skill-guardian-guides.json"));
    home.ok("scan");
    assert_eq!(home.guides().len(), 1);
    assert_has(
        &home.read(format!("{GUIDES}/README.md")),
        &["[Sky almanac]", "| Says when to take a coat."],
    );
}

#[test]
fn needs_are_told_in_plain_words() {
    let home = Home::new();
    let declaring = |name: &str, needs: &str| {
        let text = format!(
            "---\nname: {name}\ndescription: Looks up tide times.\nmetadata: {{openclaw: {needs}}}\n---\n"
        );
        home.write(format!("mine/{name}/SKILL.md"), text);
    };
    declaring("any", "{os: [linux, darwin, win32]}");
    declaring(
        "some",
        "{os: [win32, linux], requires: {env: [A_KEY, B_KEY, C_KEY, D_KEY], config: [~/tides/]}}",
    );
    home.ok("scan --root mine --out out");
    assert!(!home.read("out/01-Any.md").contains("It needs"));
    assert_has(
        &home.read("out/02-Some.md"),
        &[
            "with Linux or Windows",
            "A_KEY, B_KEY, C_KEY and 1 more",
            "the file or folder",
        ],
    );
}

#[test]
fn a_direction_override_is_never_raw() {
    let home = Home::with(&[("tides", &skill("tides\u{202E}gpj", "Looks up tide times."))]);
    home.ok("scan");
    assert!(
        !home
            .read(format!("{GUIDES}/index.html"))
            .contains('\u{202E}')
    );
    assert_has(&home.ok("list --format json"), &[r"tides\u202egpj"]);
}

#[test]
fn a_broken_cargo_manifest_is_not_taken_for_a_missing_one() {
    let home = Home::new();
    home.write("style/Cargo.toml", "[package\n");
    assert_has(
        &home.run("plugin test style").exits(2).stderr,
        &["not valid TOML"],
    );
}

#[test]
fn a_plugins_next_release_takes_over_its_entry() {
    let home = Home::new();
    for file in ["first.wasm", "style-2.wasm", "style-3.wasm"] {
        home.write(file, Guest::default().component());
    }
    home.write(RULES, "[[plugin]]\npath = '~/first.wasm'\n# Ours.\n");
    home.ok("plugin add style-2.wasm");
    home.remove("style-2.wasm");
    home.ok("plugin add style-3.wasm");
    let rules = home.read(RULES);
    assert_eq!(rules.matches(".wasm").count(), 1, "{rules}");
    assert_has(&rules, &["style-3.wasm", "# Ours."]);
}

#[test]
fn a_quotation_inside_a_request_has_single_marks() {
    let body = "\n## Example requests\n- \"Find the note “Brest” for me\"\n- \"Show my notes from today\"\n";
    let home = Home::with(&[("notes", &(skill("notes", "Finds your notes.") + body))]);
    home.ok("scan");
    let guide = home.read(format!("{GUIDES}/{}", home.guides()[0]));
    assert_has(&guide, &["“Find the note ‘Brest’ for me”"]);
}
