//! Compares us with the real OpenClaw on a large home.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::openclaw;
use crate::server::Server;
use crate::support::{Home, skill};

const COMPARED: [&str; 10] = [
    "description",
    "source",
    "eligible",
    "missing",
    "disabled",
    "blockedByAllowlist",
    "blockedByAgentFilter",
    "modelVisible",
    "userInvocable",
    "commandVisible",
];

fn by_name<'a>(rows: impl Iterator<Item = &'a Value>) -> BTreeMap<String, [Value; 10]> {
    rows.map(|row| {
        (
            row["name"].as_str().unwrap().to_owned(),
            COMPARED.map(|key| row[key].clone()),
        )
    })
    .collect()
}

/// Returns how many skills were compared.
fn assert_same_skills(home: &Home, agent: &str) -> usize {
    let ours = home.json(&format!("list --agent {agent}"));
    let theirs = openclaw::run(home, &["skills", "list", "--json", "--agent", agent])
        .exits(0)
        .json();
    let ours = by_name(
        ours["skills"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["loaded"] == true),
    );
    let theirs = by_name(theirs["skills"].as_array().unwrap().iter());
    let names: std::collections::BTreeSet<&String> = ours.keys().chain(theirs.keys()).collect();
    let differing = names
        .into_iter()
        .filter(|name| ours.get(*name) != theirs.get(*name));
    let show = |row: Option<&[Value; 10]>| json!(row).to_string();
    let report: Vec<String> = differing
        .map(|name| {
            format!(
                "{name}\n  ours   {}\n  theirs {}",
                show(ours.get(name)),
                show(theirs.get(name))
            )
        })
        .collect();
    assert!(
        report.is_empty(),
        "{} differ:\n{}",
        report.len(),
        report.join("\n")
    );
    ours.len()
}

fn generate(home: &Home) {
    let roots = [
        ".openclaw/workspace/skills",
        ".openclaw/workspace/.agents/skills",
        ".agents/skills",
        ".openclaw/skills",
        "team/skills",
        "extra",
    ];
    let stems = [
        "note",
        "Note",
        "b_",
        "b-",
        "天气",
        "ノート",
        "status",
        "weather",
        "a b",
        "é",
    ];
    let descriptions = [
        "Plain words.",
        "Use when: asked",
        "\"Quoted & <marked>\"",
        "'It''s'",
        ">\n  Folded\n  text",
        "|\n  Two\n  lines",
        "Cut #here",
        "[beta] early",
        "007",
        "",
        "@ 查询天气：今天 😀",
        "First\n  then: second",
        "A long one that goes on and on, well past the place where a crowded prompt has to cut it off.",
    ];
    let extras = [
        "",
        "",
        "",
        "",
        r#"metadata: {"openclaw": {"requires": {"bins": ["sh", "no-such-tool"]}}}"#,
        r#"metadata: {"clawdbot": {"requires": {"anyBins": ["sh", "no-such-tool"], "env": "SET"}}}"#,
        r#"metadata: {"openclaw": {"always": true, "os": ["darwin"]}}"#,
        r#"metadata: {"openclaw": {"os": ["Linux"]}}"#,
        r#"metadata: {"moltbot": {"requires": {"env": ["UNSET"]}}}"#,
        r#"metadata: {"openclaw": {"skillKey": "off"}}"#,
        "metadata: {openclaw: {requires: {env: [UNSET]}}}",
        "metadata:\n  openclaw:\n    requires:\n      config: [update.checkOnStart, browser.enabled]",
        "metadata: {\n  \"openclaw\": {\"requires\": {\"env\": [\"UNSET\"]}}\n}",
        "user-invocable: no",
        "disable-model-invocation: true",
        "summary: a: b",
        "title: a: b",
        "tags:\n\t- a",
        "x: &x [1]\ny: *x",
    ];
    let mut random = fastrand::Rng::with_seed(2026);
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    for number in 0..900 {
        let name = format!("{}{}", pick(&stems), number % 70);
        let text = format!(
            "---\nname: {name}\ndescription: {}\n{}\n---\n\nBody.\n",
            pick(&descriptions),
            pick(&extras)
        );
        let text = pick(&["", "", "", "", "\u{FEFF}", "\n"]).to_owned()
            + &text.replace('\n', pick(&["\n", "\n", "\r\n"]));
        home.write(
            format!(
                "{}/{}s{number}/SKILL.md",
                pick(&roots),
                pick(&["", "", "", "group/", "a/b/", ".hidden/"])
            ),
            text,
        );
    }
}

#[test]
#[ignore = "needs the real OpenClaw"]
fn a_generated_home_gives_the_same_skills_and_the_same_catalog() {
    let model =
        Server::start(|_| openclaw::stream(&json!({"role": "assistant", "content": "Hello."})));
    let mut home = openclaw::home();
    home.env.insert("SET".into(), "yes".into());
    generate(&home);
    let mut config = openclaw::config(&model);
    config["agents"]["entries"] = json!({"main": {"default": true}, "team": {"workspace": "~/team", "skills": ["note1", "weather"]}});
    config["skills"]["load"] = json!({"extraDirs": ["~/extra"]});
    config["skills"]["entries"] = json!({"off": {"enabled": false}});
    config["skills"]["allowBundled"] = json!(["weather", "healthcheck", "skill-creator"]);
    config["skills"]["limits"] = json!({"maxCandidatesPerRoot": 75, "maxSkillsLoadedPerSource": 60, "maxSkillsInPrompt": 110, "maxSkillsPromptChars": 17_500});
    openclaw::configure(&home, &config);

    assert!(assert_same_skills(&home, "main") > 250);
    assert!(assert_same_skills(&home, "team") > 200);
    openclaw::run(
        &home,
        &[
            "agent",
            "--local",
            "--agent",
            "main",
            "--message",
            "Hello",
            "--json",
        ],
    )
    .exits(0);
    let snapshot = home.json("snapshot");
    let request = &model.requests()[0];
    assert_eq!(
        (
            request.path.as_str(),
            request.headers["authorization"].as_str()
        ),
        ("/v1/chat/completions", "Bearer none")
    );
    let request = request.json();
    let (catalog, prompt) = (
        snapshot["catalog"].as_str().unwrap(),
        request["messages"][0]["content"].as_str().unwrap(),
    );
    assert!(
        !snapshot["dropped"].as_array().unwrap().is_empty()
            && !snapshot["shortened"].as_array().unwrap().is_empty()
    );
    assert!(
        prompt.contains(catalog),
        "ours:\n{catalog}\ntheirs:\n{prompt}"
    );
}

/// The catalog in the prompt of a new conversation.
fn real_catalog(home: &Home, model: &Server, session: &str) -> String {
    let ask = ["agent", "--local", "--agent", "main", "--message", "Hello"];
    openclaw::run(home, &[&ask[..], &["--session-id", session]].concat()).exits(0);
    let request = model.requests().last().unwrap().json();
    let prompt = request["messages"][0]["content"].as_str().unwrap();
    let start = prompt.rfind("<available_skills>").unwrap();
    let end = prompt.rfind("</available_skills>").unwrap();
    prompt[start..end].to_owned()
}

#[test]
#[ignore = "needs the real OpenClaw"]
fn tidy_brings_back_every_description_and_undo_takes_that_back() {
    let model =
        Server::start(|_| openclaw::stream(&json!({"role": "assistant", "content": "Hello."})));
    let home = openclaw::home();
    let description = |number: usize| {
        let words: Vec<String> = (0..60).map(|word| format!("w{number}x{word}q")).collect();
        words.join(" ")
    };
    for number in 0..60 {
        let name = format!("s{number}");
        home.skill(&name, skill(&name, &description(number)));
    }
    home.skill("s1-copy", skill("s1-copy", &description(1)));
    let mut config = openclaw::config(&model);
    config["agents"]["entries"] =
        json!({"main": {"default": true}, "team": {"workspace": "~/.openclaw/workspace"}});
    openclaw::configure(&home, &config);
    let before = real_catalog(&home, &model, "before");
    assert!(before.contains("<name>s1-copy</name>") && !before.contains(&description(1)));

    home.ok("tidy --apply");
    home.ok("disable s7");
    home.ok("disable s8 --agent team");
    let after = real_catalog(&home, &model, "after");
    let predicted = home.json("snapshot");
    assert!(predicted["catalog"].as_str().unwrap().contains(&after));
    assert!(!after.contains("<name>s1-copy</name>"));
    let whole = (0..60).filter(|&number| after.contains(&description(number)));
    assert_eq!(whole.count(), 59);
    assert_same_skills(&home, "team");

    for _ in 0..3 {
        home.ok("undo");
    }
    assert_eq!(real_catalog(&home, &model, "undone"), before);
}

/// Set `LIVE_SKILLS` to compare on a collection of your own instead of the examples.
#[test]
#[ignore = "needs the real OpenClaw"]
fn a_collection_gives_the_same_skills() {
    let collection = std::env::var("LIVE_SKILLS")
        .unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/skills").into());
    let (model, home) = (
        Server::start(|_| crate::server::Reply::new(500, "")),
        openclaw::home(),
    );
    let mut config = openclaw::config(&model);
    config["skills"]["load"] = json!({"extraDirs": [collection]});
    config["skills"]["limits"] =
        json!({"maxCandidatesPerRoot": 5000, "maxSkillsLoadedPerSource": 5000});
    openclaw::configure(&home, &config);
    let compared = assert_same_skills(&home, "main");
    println!("{compared} loaded skills agree");
    assert!(compared > 55, "the bundled skills alone are 55");
}
