//! One file, and agents that disagree about it.

use serde_json::Value;

use crate::support::*;

fn findings_for(text: &str, agents: &str) -> Vec<Value> {
    let home = Home::new();
    home.write("work/tea/SKILL.md", text);
    let found = home.json(&format!("check work --for {agents} --fail-on never"));
    found["findings"].as_array().unwrap().clone()
}

#[test]
fn a_fault_is_an_error_only_for_an_agent_that_refuses_or_unhides_the_skill() {
    let marked = format!("\u{FEFF}{}", skill("tea", "Times tea."));
    let unhidden = "---\nname: tea\ndescription: Times tea.\ndisable-model-invocation: true\nstray words\n---\nBody.\n";
    let dashes = skill("tea", "Times tea --- and coffee.");
    let cases = [
        (
            marked.as_str(),
            "codex,claude-code",
            "error",
            "codex refuses",
        ),
        (&marked, "claude-code", "warning", "no harm in claude-code"),
        (
            "Times tea.\n",
            "claude-code",
            "warning",
            "claude-code takes a line",
        ),
        ("Times tea.\n", "openclaw", "error", "openclaw refuses"),
        (unhidden, "claude-code", "error", "no longer hidden"),
        (&dashes, "claude-code,codex", "warning", "claude-code cuts"),
    ];
    for (text, agents, severity, consequence) in cases {
        let findings = findings_for(text, agents);
        assert_eq!(findings.len(), 1, "{text} {findings:?}");
        assert_eq!(findings[0]["severity"], severity, "{text} {agents}");
        assert_has(findings[0]["consequence"].as_str().unwrap(), &[consequence]);
    }
}

#[test]
fn a_refusal_is_laid_at_the_fault_that_causes_it() {
    let text = "\u{FEFF}---\nname: tea\ndescription: Times tea: green or black.\n---\n";
    let findings = Value::from(findings_for(text, "codex"));
    assert_eq!(column(&findings, "rule"), ["encoding", "invalid-yaml"]);
    assert_eq!(column(&findings, "severity"), ["error", "warning"]);
}

#[test]
fn only_an_installed_agent_that_has_the_skill_counts() {
    let home = Home::new();
    let marked = format!("\u{FEFF}{}", skill("tea", "Times tea."));
    home.write(".claude/skills/tea/SKILL.md", &marked);
    home.write(".codex/config.toml", "");
    home.run("check").exits(0);
    home.write(".codex/skills/tea/SKILL.md", &marked);
    home.run("check").exits(1);
}

#[test]
fn openclaws_demands_are_not_made_for_another_agent() {
    let text = "---\nname: tea\ndescription: Times tea.\nrequires:\n  bins: [kettle]\n---\n";
    assert_eq!(
        findings_for(text, "openclaw")[0]["rule"],
        "requirements-lost"
    );
    assert!(findings_for(text, "codex").is_empty());
}

#[test]
fn an_unknown_agent_is_an_error_that_names_the_known_ones() {
    let home = Home::with(&[("tea", &skill("tea", "Times tea."))]);
    let ran = home.run("check --for codx").exits(2);
    assert_has(&ran.stderr, &["`codx`", "codex", "openclaw"]);
}

#[test]
fn why_gives_no_tick_for_what_is_not_modelled() {
    let home = Home::new();
    home.write("mine/tea/SKILL.md", skill("tea", "Times tea."));
    home.write(
        "rules.toml",
        "[[agent]]\nid = \"mine\"\nroots = [\"~/mine\"]\n",
    );
    let said = home.ok("why tea --agent mine --rules rules.toml");
    let command = said.lines().find(|line| line.contains("command")).unwrap();
    assert_has(command, &["?", "not modelled"]);
}

#[test]
fn a_limit_that_cuts_most_descriptions_is_a_note_for_those_who_ask() {
    let text = skill(
        "tea",
        "Times the steeping of green, black and white tea, and says when to pour it.",
    );
    assert_eq!(findings_for(&text, "hermes")[0]["severity"], "note");
    let home = Home::new();
    home.write(".hermes/skills/tea/SKILL.md", text);
    home.run("check --fail-on note").exits(0);
}
