//! `why`, `snapshot`, nodes, other agents, and the rules about what an agent gets.

use serde_json::{Value, json};

use crate::check::findings;
use crate::support::*;

const CONFIG: &str = ".openclaw/openclaw.json";

fn with_metadata(name: &str, metadata: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\nmetadata: {metadata}\n---\n")
}

fn last_step(home: &Home, line: &str) -> Value {
    home.json(line)["skills"][0]["traces"][0]["steps"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone()
}

#[test]
fn why_stops_at_the_step_that_fails_and_gives_its_fix() {
    let needs = r#"{"openclaw": {"requires": {"bins": ["no-such-tool"]}, "install": [{"kind": "brew", "formula": "tool"}]}}"#;
    let home = Home::with(&[
        ("a-ok", &skill("a-ok", "Fine.")),
        ("broken", "---\nname: broken\n---\n"),
        ("gated", &with_metadata("gated", needs)),
        ("unlisted", &skill("unlisted", "Fine.")),
        ("z-late", &skill("z-late", "Fine.")),
    ]);
    home.write(format!("{SKILLS}/lower/skill.md"), skill("lower", "Fine."));
    home.write(".openclaw/skills/old/SKILL.md", skill("a-ok", "Older."));
    home.write(CONFIG, "{agents: {defaults: {skills: ['a-ok', 'z-late']}}, skills: {limits: {maxSkillsInPrompt: 1}}}");
    let cases = [
        ("lower", "found", "Rename"),
        ("broken", "parsed", "Add `description:`"),
        ("old", "shadowed", "rename one"),
        ("gated", "gated", "brew install tool"),
        ("unlisted", "allowed", "Add `unlisted`"),
        ("z-late", "prompt", "maxSkillsInPrompt ≥ 2"),
    ];
    // Where the file system ignores letter case, as a Mac's does, OpenClaw finds `skill.md` too.
    let ignores_case = home.path(format!("{SKILLS}/lower/SKILL.md")).exists();
    for (name, stage, fix) in cases
        .into_iter()
        .filter(|(name, ..)| !(ignores_case && *name == "lower"))
    {
        let step = last_step(&home, &format!("why {name}"));
        assert_eq!(
            (&step["step"], &step["ok"]),
            (&json!(stage), &json!(false)),
            "{name}"
        );
        assert_has(step["fix"].as_str().unwrap(), &[fix]);
    }
    assert_eq!(
        last_step(&home, "why a-ok"),
        json!({"step": "command", "ok": true, "detail": "/a_ok"})
    );
    assert_has(
        &home.ok("why gated --language zh"),
        &["✗", "还需要程序 no-such-tool", "可见性", "分类"],
    );
    assert_has(
        &home.run("why a-ok --agent mian").exits(2).stderr,
        &["Did you mean `main`?"],
    );
}

#[test]
fn looking_writes_nothing_and_no_secret_is_shown_or_stored() {
    let home = Home::with(&[(
        "a",
        &with_metadata(
            "a",
            r#"{"openclaw": {"primaryEnv": "A", "requires": {"env": ["A", "B", "C"]}}}"#,
        ),
    )]);
    home.write(CONFIG, "{skills: {entries: {a: {apiKey: 'hush-one'}}}}");
    home.write(".openclaw/.env", "B=hush-two");
    let before = home.tree("");
    let mut printed: String = ["list --agent main", "why a", "snapshot", "check"]
        .iter()
        .map(|line| home.ok(line) + &home.json(line).to_string())
        .collect();
    assert_eq!(home.tree(""), before);
    printed += &home.ok("scan");
    printed.extend(
        home.tree(".openclaw/workspace")
            .into_values()
            .map(|bytes| String::from_utf8(bytes).unwrap()),
    );
    assert!(printed.contains("it needs the variable C") && !printed.contains("hush"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_node_lends_its_platform_and_programs() {
    let home = Home::with(&[(
        "a",
        &with_metadata(
            "a",
            r#"{"openclaw": {"os": ["darwin"], "requires": {"bins": ["mac-tool"]}}}"#,
        ),
    )]);
    home.write(RULES, "[[node]]\nid = 'bare'");
    assert_eq!(
        home.json("list --agent main")["skills"][0]["missing"]["bins"],
        json!(["mac-tool"])
    );
    home.write(
        RULES,
        "[[node]]\nid = 'bare'\n[[node]]\nid = 'studio'\nplatform = 'macos'\nbins = ['mac-tool']",
    );
    let row = &home.json("list --agent main")["skills"][0];
    assert_eq!(
        (&row["eligible"], &row["nodes"]),
        (&json!(true), &json!(["studio"]))
    );
    assert_has(
        &home.ok("why a"),
        &["through the node studio", "only while"],
    );
    assert_has(&home.ok("snapshot"), &["<name>a</name>", "while the nodes"]);
}

#[test]
fn the_advised_budget_is_exactly_enough() {
    let long = "Word ".repeat(100);
    let home = Home::with(&[("a", &skill("a", &long)), ("b", &skill("b", "Short."))]);
    let with_budget = |chars: u64| {
        home.write(
            CONFIG,
            format!("{{skills: {{limits: {{maxSkillsPromptChars: {chars}}}}}}}"),
        );
        home.json("snapshot")
    };
    let tight = with_budget(900);
    let wanted = tight["charsWanted"].as_u64().unwrap();
    assert_eq!(findings(&home, "check"), ["warning prompt-budget 3"]);
    assert_eq!(with_budget(wanted - 1)["shortened"], json!(["a"]));
    let enough = with_budget(wanted);
    assert_eq!(
        (&enough["shortened"], &enough["advice"], &enough["chars"]),
        (&json!([]), &Value::Null, &json!(wanted))
    );
    assert_ne!(enough["version"], tight["version"]);
}

#[test]
fn each_loss_on_the_way_to_the_prompt_is_a_finding() {
    let only = |home: Home, expected: &str| assert_eq!(findings(&home, "check"), [expected]);
    only(
        Home::with(&[(
            "a",
            &with_metadata("a", "{openclaw: {requires: {bins: [x]}}}"),
        )]),
        "warning requirements-lost 4",
    );
    only(
        Home::with(&[(
            "a",
            &with_metadata("a", r#"{"moltbot": {"requires": {"bins": ["x"]}}}"#),
        )]),
        "warning requirements-lost 4",
    );
    only(
        Home::with(&[("status", &skill("status", "Fine."))]),
        "warning command-renamed 2",
    );
    only(
        Home::with(&[("天气", &skill("天气", "Fine."))]),
        "note command-renamed 2",
    );
    only(
        Home::with(&[("1/2/3/4/5/6/a", &skill("a", "Fine."))]),
        "error not-loaded 1",
    );

    let home = Home::with(&[
        ("a", &skill("a", "Sorts stamps.")),
        ("b", &skill("b", "Times bread.")),
    ]);
    home.write(CONFIG, "{skills: {limits: {maxSkillsLoadedPerSource: 1}}}");
    only(home, "error count-limit 1");
    let home = Home::with(&[("a", &skill("a", "New."))]);
    home.write(".agents/skills/a/SKILL.md", skill("a", "New."));
    home.write(".openclaw/skills/a/SKILL.md", skill("a", "Old."));
    only(home, "warning shadowed 2");
}

#[test]
fn a_scan_says_when_a_new_skill_pushes_another_out() {
    let home = Home::with(&[("weather", &skill("weather", "Gives the forecast."))]);
    home.write(CONFIG, "{skills: {limits: {maxSkillsInPrompt: 1}}}");
    home.ok("scan");
    home.skill("pantry-chef", RECIPES);
    assert_has(
        &home.ok("scan"),
        &["Adding pantry-chef pushed weather out of the prompt"],
    );
    assert_eq!(home.ok("scan"), "");
}

#[test]
fn alerts_name_who_sees_both_and_guides_what_is_missing() {
    let home = Home::with(&[("meeting-rooms", ROOMS)]);
    home.write(
        CONFIG,
        "{agents: {list: [{id: 'main', default: true}, {id: 'team'}]}}",
    );
    home.write(".openclaw/skills/pantry-chef/SKILL.md", RECIPES);
    home.write(
        ".openclaw/workspace-team/skills/cook/SKILL.md",
        RECIPES.replace("pantry-chef", "cook"),
    );
    assert_has(&home.ok("scan"), &["Both seen by: team"]);
    assert_has(
        &home.read(format!("{GUIDES}/{}", home.guides()[1])),
        &["it needs the setting ROOMS_TOKEN"],
    );
    assert_has(&home.ok("list"), &["main", "team", "needs", "yes"]);
}

#[test]
fn other_agents_have_their_own_roots_and_precedence() {
    let mut home = Home::new();
    home.env
        .insert("CODEX_HOME".into(), home.path("cx").display().to_string());
    for (path, description) in [
        (".claude/skills/a", "Personal."),
        ("shop/.claude/skills/a", "Project."),
        ("cx/skills/b", "Own."),
        ("shop/.agents/skills/b", "Project."),
    ] {
        home.write(
            format!("{path}/SKILL.md"),
            skill(&path[path.len() - 1..], description),
        );
    }
    home.write(".claude/skills/plain/SKILL.md", "Counts jars.");
    home.write("shop/.git/HEAD", "");
    home.write("shop/src/main.c", "");
    let in_shop = |arguments: &[&str]| {
        Ran::from(
            home.command(arguments)
                .args(["--format", "json"])
                .current_dir(home.path("shop/src"))
                .output()
                .unwrap(),
        )
    };
    let loaded = |agent: &str| {
        let list = in_shop(&["list", "--agent", agent]).json();
        column(
            &list["skills"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|row| row["loaded"] == true)
                .cloned()
                .collect(),
            "description",
        )
    };
    assert_eq!(loaded("claude-code"), ["Personal.", "Counts jars."]);
    assert_eq!(loaded("codex"), ["Project.", "Own."]);
    assert_has(
        &home.ok("snapshot --agent codex"),
        &["- b: (file: r0/b/SKILL.md)"],
    );
    assert_eq!(findings(&home, "check"), ["warning frontmatter 1"]);

    assert_eq!(in_shop(&["scan"]).exits(0).json()["total"], 3);
    assert!(
        home.path(".local/share/skill-guardian/user-guides/README.md")
            .exists()
    );
    assert_eq!(home.ok("scan"), "");
}

#[test]
fn scan_covers_openclaw_unless_a_setting_adds_others() {
    let home = Home::with(&[("weather", WEATHER)]);
    home.write(".mine/skills/pantry-chef/SKILL.md", RECIPES);
    let agent = "[[agent]]\nid = 'mine'\nhome = '~/.mine'\nroots = ['{home}/skills']";
    home.write(RULES, agent);
    assert_eq!(
        (
            home.json("scan")["total"].clone(),
            column(&home.json("list")["skills"], "name").len()
        ),
        (json!(1), 2)
    );
    home.write(
        RULES,
        format!("[scan]\nagents = ['openclaw', 'mine']\n{agent}"),
    );
    assert_eq!(home.json("scan")["new"], json!(["pantry-chef"]));
}

#[test]
fn copies_that_serve_different_agents_are_not_to_be_merged() {
    let home = Home::new();
    home.write(".claude/skills/weather/SKILL.md", WEATHER);
    home.write(".codex/skills/weather/SKILL.md", WEATHER);
    let answer = home.ok("overlap weather");
    assert!(
        answer.contains("No agent loads both") && !answer.contains("keep one copy"),
        "{answer}"
    );
}
