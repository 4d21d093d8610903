//! `usage` for Claude Code and Codex.

use serde_json::{Value, json};

use crate::support::*;
use crate::usage::{counts, row};

fn save(home: &Home, file: &str, lines: &[Value]) {
    home.write(
        file,
        lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    );
}

/// Both agents have three skills. Claude Code listed two, and failed with one.
fn home() -> Home {
    let home = Home::new();
    for root in [".claude", ".codex"] {
        for name in ["tides", "idle", "late"] {
            home.write(
                format!("{root}/skills/{name}/SKILL.md"),
                skill(name, "Look things up."),
            );
        }
    }
    let said = |who: &str, content: Value| json!({"type": who, "message": {"content": content}});
    save(
        &home,
        ".claude/projects/p/s.jsonl",
        &[
            said("user", json!("my diary mentions $idle")),
            json!({"type": "attachment", "attachment": {"type": "skill_listing", "names": ["tides", "idle"]}}),
            said(
                "assistant",
                json!([{"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": "tides"}}]),
            ),
            said(
                "user",
                json!([{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]),
            ),
            said(
                "assistant",
                json!([{"type": "tool_use", "id": "2", "name": "Bash", "input": {"command": "false"}}]),
            ),
            said(
                "user",
                json!([{"type": "tool_result", "tool_use_id": "2", "is_error": true, "content": "Exit code 1\nno"}]),
            ),
        ],
    );
    home
}

#[test]
fn a_silent_agent_hides_neither_unused_nor_never_shown() {
    let home = home();
    let usage = home.json("usage");
    assert_eq!(counts(&usage, "tides"), (1, 1));
    assert_eq!(row(&usage, "idle")["state"], "unused");
    assert_eq!(row(&usage, "late")["state"], "neverShown");
    assert_eq!(usage["silentAgents"], json!(["codex"]));
    assert_eq!(column(&usage["idle"], "skill"), ["idle"]);
    assert_eq!(
        row(&home.json("usage --agent codex"), "tides")["state"],
        "noData"
    );
}

#[test]
fn each_agent_has_its_own_counts() {
    let home = home();
    let listing =
        "<skills_instructions>\n- tides: (file: r0/tides/SKILL.md)\n</skills_instructions>";
    let run = json!({"type": "CommandExecution", "id": "1", "command": ["sh", "-c", "sh a.sh"], "exit_code": 2,
        "cwd": format!("file://{}", home.path(".codex/skills/late").display())});
    save(
        &home,
        ".codex/sessions/2026/01/01/rollout-a.jsonl",
        &[
            json!({"type": "response_item", "payload": {"type": "message", "role": "developer", "content": [{"text": listing}]}}),
            json!({"type": "event_msg", "payload": {"type": "item_completed", "item": run}}),
        ],
    );
    let usage = home.json("usage --agent codex");
    assert_eq!(counts(&usage, "late"), (1, 1));
    assert_eq!(row(&usage, "tides")["state"], "unused");
    assert_eq!(row(&usage, "idle")["state"], "neverShown");
}

#[test]
fn the_daily_job_keeps_the_counts_and_no_words() {
    let home = home();
    home.ok("schedule run");
    home.remove(".claude/projects");
    assert_eq!(counts(&home.json("usage"), "tides"), (1, 1));
    assert!(
        !home
            .tree(".local")
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("my diary"))
    );
}
