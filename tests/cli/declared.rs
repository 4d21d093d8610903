//! The agents that `[[agent]]` describes, and which of them a scan covers.

use serde_json::json;

use crate::support::{Home, RULES, assert_has, skill};

fn add(home: &Home, folder: &str) {
    let name = folder.rsplit('/').next().unwrap();
    add_named(home, folder, name);
}

fn add_named(home: &Home, folder: &str, name: &str) {
    let text = skill(
        name,
        &format!("Keeps the log of {folder}. Use when asked for it."),
    );
    home.write(format!("{folder}/SKILL.md"), text);
}

fn offered(home: &Home, agent: &str) -> Vec<String> {
    let list = home.json(&format!("list --agent {agent}"));
    let rows = list["skills"].as_array().unwrap().iter();
    let mut names: Vec<String> = rows
        .filter(|row| row["loaded"] == true && row["modelVisible"] == true)
        .map(|row| row["name"].as_str().unwrap().to_owned())
        .collect();
    names.sort();
    names
}

#[test]
fn gemini_looks_one_level_deep_and_heeds_settings_and_extensions() {
    let home = Home::new();
    for folder in ["on", "Off", "group/deep", ".dot"] {
        add(&home, &format!(".gemini/skills/{folder}"));
    }
    add_named(&home, ".agents/skills/slash", "a/b:c");
    for name in ["kept", "dropped"] {
        let dir = format!(".gemini/extensions/{name}");
        add(&home, &format!("{dir}/skills/{name}"));
        let manifest = json!({ "name": name }).to_string();
        home.write(format!("{dir}/gemini-extension.json"), manifest);
    }
    home.write(
        ".gemini/extensions/extension-enablement.json",
        r#"{"dropped": {"overrides": ["!/*"]}, "kept": {"overrides": ["!/*", "/*"]}}"#,
    );
    home.write(
        ".gemini/settings.json",
        r#"{"skills": {"disabled": ["oFF"]}}"#,
    );
    assert_eq!(offered(&home, "gemini-cli"), ["a-b-c", "kept", "on"]);
}

#[test]
fn opencode_obeys_the_last_pattern_that_matches() {
    let home = Home::new();
    for folder in ["x-a", "x-b", "x-b/node_modules/inner"] {
        add(&home, &format!(".claude/skills/{folder}"));
    }
    add(&home, "more/extra");
    home.write(
        ".config/opencode/opencode.jsonc",
        r#"{"permission": {"skill": {"x-b": "deny", "x-*": "deny", "*b": "ask"}}, // mine
            "skills": {"paths": ["~/more"]}}"#,
    );
    assert_eq!(offered(&home, "opencode"), ["extra", "inner", "x-b"]);
}

#[test]
fn hermes_keeps_twins_apart_by_category_and_checks_conditions() {
    let home = Home::new();
    for folder in ["sea/a", "sea/b", "land/c"] {
        add_named(&home, &format!(".hermes/skills/{folder}"), "twin");
    }
    for folder in [
        "more/twin",
        "more/extra",
        "more/extra/scripts/inner",
        "more/idle",
    ] {
        add(&home, folder);
    }
    for (name, line) in [
        ("nowhere", "platforms: [everywhere]"),
        (
            "browses",
            "metadata: {hermes: {requires_tools: [web_search]}}",
        ),
        (
            "stand-in",
            "metadata: {hermes: {fallback_for_tools: [terminal]}}",
        ),
    ] {
        home.write(
            format!(".hermes/skills/{name}/SKILL.md"),
            format!("---\n{line}\n---\n"),
        );
    }
    home.write(
        ".hermes/config.yaml",
        "skills:\n  external_dirs: ../more\n  disabled: [idle]\n",
    );
    assert_eq!(offered(&home, "hermes"), ["extra", "twin", "twin"]);

    let tools =
        "[[agent]]\nid = 'hermes'\n[[agent.capability]]\nid = 'tools'\npresent = ['web_search']";
    home.write(RULES, tools);
    assert_eq!(
        offered(&home, "hermes"),
        ["browses", "extra", "twin", "twin"]
    );
}

#[test]
fn each_reads_faulty_frontmatter_in_its_own_way() {
    let home = Home::new();
    for (name, front) in [
        ("colon", "name: colon\ndescription: Use when: asked"),
        ("twice", "name: twice\ndescription: One\ndescription: Two"),
        ("capitals", "Name: capitals\nDescription: One"),
        ("nameless", "description: One"),
    ] {
        home.write(
            format!(".agents/skills/{name}/SKILL.md"),
            format!("---\n{front}\n---\n"),
        );
    }
    home.write(".gemini/settings.json", "");
    home.write(".config/opencode/opencode.json", "{}");
    home.write(
        ".hermes/config.yaml",
        "skills: {external_dirs: [~/.agents/skills]}",
    );
    assert_eq!(offered(&home, "opencode"), ["colon"]);
    assert_eq!(offered(&home, "gemini-cli"), ["capitals", "colon", "twice"]);
    assert_eq!(
        offered(&home, "hermes"),
        ["capitals", "colon", "nameless", "twice"]
    );
}

#[test]
fn an_operator_declares_an_agent_with_a_switch_and_hears_of_a_broken_file() {
    let home = Home::new();
    add(&home, ".mine/skills/on");
    add(&home, ".mine/skills/off");
    home.write(
        RULES,
        "[[agent]]\nid = 'mine'\nhome = '~/.mine'\nroots = ['{home}/skills']\n\
         off_switch = { file = '{home}/mine.toml', format = 'toml', key = 'skills.off' }",
    );
    home.write(".mine/mine.toml", "skills.off = ['off']");
    assert_eq!(offered(&home, "mine"), ["on"]);
    home.write(".mine/mine.toml", "skills.off = [");
    assert_has(&home.run("list").stderr, &["mine.toml cannot be parsed"]);
}

#[test]
fn an_operators_own_description_inherits_nothing_and_is_still_scanned() {
    let home = Home::new();
    add(&home, ".claude/skills/first");
    add(&home, "elsewhere/second");
    home.write(RULES, "[[agent]]\nid = 'hermes'\nroots = ['~/elsewhere']");
    assert_eq!(home.json("scan")["new"], json!(["first", "second"]));
}

#[test]
fn a_scan_names_other_agents_once_and_only_beside_other_news() {
    let home = Home::new();
    add(&home, ".claude/skills/first");
    home.ok("scan");
    add(&home, ".hermes/skills/theirs");
    assert_eq!(home.ok("scan"), "");

    add(&home, ".claude/skills/second");
    let setting = r#"agents = ["claude-code", "hermes"]"#;
    let report = home.ok("scan");
    assert_has(&report, &[setting]);
    assert!(!report.contains("theirs"), "{report}");
    add(&home, ".claude/skills/third");
    let report = home.ok("scan");
    assert!(
        report.contains("third") && !report.contains("hermes"),
        "{report}"
    );

    home.write(RULES, format!("[scan]\n{setting}"));
    assert_eq!(home.json("scan")["new"], json!(["theirs"]));
}

#[test]
fn a_scan_covers_the_only_agent_there_is() {
    let home = Home::new();
    add(&home, ".hermes/skills/theirs");
    assert_eq!(home.json("scan")["new"], json!(["theirs"]));
}

#[test]
fn a_low_limit_on_descriptions_is_explained_and_is_no_finding() {
    let home = Home::new();
    let description =
        "Suggests steeping times for loose teas. Use when someone asks how to brew a tea.";
    home.write(".hermes/skills/tea/SKILL.md", skill("tea", description));
    assert_has(&home.ok("why tea"), &["cuts the description to its limit"]);
    assert_has(&home.ok("check"), &["Errors: 0, warnings: 0"]);
    assert_eq!(
        home.json("list --agent hermes")["skills"][0]["shownDescription"],
        format!("{}...", &description[..57])
    );
}

#[test]
fn an_entry_for_an_agent_with_code_keeps_its_meaning() {
    let home = Home::new();
    add(&home, "moved/skills/own");
    add(&home, "more/extra");
    for id in ["claude-code", "codex"] {
        let entry = format!("[[agent]]\nid = '{id}'\nhome = '~/moved'\n");
        home.write(RULES, &entry);
        assert_eq!(offered(&home, id), ["own"]);
        home.write(RULES, format!("{entry}roots = ['~/more']"));
        assert_eq!(offered(&home, id), ["extra"]);
        home.write(RULES, format!("{entry}enabled = false"));
        home.run(&format!("list --agent {id}")).exits(2);
    }
}

#[test]
fn gemini_is_switched_by_its_list_in_every_file() {
    let home = Home::new();
    for folder in ["tides", "Winds"] {
        add(&home, &format!(".gemini/skills/{folder}"));
    }
    let settings = ".gemini/settings.json";
    let original = "{\n  // Mine.\n  \"skills\": {\"disabled\": [\"wINDS\"]}\n}\n";
    home.write(settings, original);
    home.ok("disable tides");
    assert_eq!(
        home.read(settings),
        original.replace("\"]", "\", \"tides\"]")
    );
    assert!(offered(&home, "gemini-cli").is_empty());
    assert_eq!(home.json("disable tides")["changed"], false);

    home.write(
        "shop/.gemini/settings.json",
        r#"{"skills": {"disabled": ["winds"]}}"#,
    );
    let mut enable = home.command(&["enable", "Winds"]);
    assert!(
        enable
            .current_dir(home.path("shop"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(!home.read("shop/.gemini/settings.json").contains("winds"));
    assert_eq!(offered(&home, "gemini-cli"), ["Winds"]);
    home.ok("undo");
    home.ok("undo");
    assert_eq!(home.read(settings), original);
}

#[test]
fn opencode_gets_an_entry_after_the_pattern_that_decides() {
    let home = Home::new();
    for folder in ["x-a", "x-b", "y"] {
        add(&home, &format!(".config/opencode/skills/{folder}"));
    }
    home.ok("disable y");
    assert_eq!(offered(&home, "opencode"), ["x-a", "x-b"]);
    home.ok("enable y");
    assert!(
        !home
            .read(".config/opencode/opencode.json")
            .contains("\"y\"")
    );

    let settings = ".config/opencode/opencode.jsonc";
    home.write(
        settings,
        r#"{"permission": {"skill": {"y": "deny", "*": "allow", "x-*": "deny"}}} // mine"#,
    );
    home.ok("disable y");
    home.ok("enable x-a");
    assert_eq!(offered(&home, "opencode"), ["x-a"]);
    assert_has(&home.read(settings), &["// mine"]);

    home.write(settings, r#"{"permission": {"skill": "deny"}}"#);
    home.ok("enable y");
    assert_eq!(offered(&home, "opencode"), ["y"]);
}

#[test]
fn hermes_yaml_is_edited_only_where_that_is_safe() {
    let home = Home::new();
    add(&home, ".hermes/skills/tides");
    add_named(&home, ".hermes/skills/sea/a", "twin");
    add_named(&home, ".hermes/skills/land/b", "twin");
    let settings = ".hermes/config.yaml";
    let original = "# Mine.\nskills:\n  disabled:\n  - gone # Why.\nmodel: m\n";
    home.write(settings, original);
    home.ok("disable tides");
    assert_eq!(offered(&home, "hermes"), ["twin", "twin"]);
    home.ok("enable tides");
    assert_eq!(home.read(settings), original);

    let notes = home.json("disable .hermes/skills/sea/a")["notes"].to_string();
    assert_has(&notes, &["also applies to", "land"]);

    let flow = "skills: {disabled: [gone]}\n";
    home.write(settings, flow);
    let refusal = home.run("disable tides").exits(2).stderr;
    assert_has(
        &refusal,
        &["config.yaml", "\nskills:\n  disabled:\n    - tides"],
    );
    assert_eq!(home.read(settings), flow);
}
