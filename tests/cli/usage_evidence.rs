//! What a turn tells besides its errors: a correction, the person's own words, the files it read and the skill's version.

use serde_json::{Value, json};

use crate::evolve::{Bench, DIR, INBOX, refine};
use crate::support::*;
use crate::transcript::Transcript;
use crate::usage::{counts, row};

const WORKSPACE: &str = ".openclaw/workspace";

fn answered(home: &Home, request: &str) -> Transcript {
    Transcript::new(home)
        .ask(request)
        .read_skill("inbox", INBOX)
        .answer("Four.")
}

/// The tasks that a proposal for `inbox` offers.
fn offered(bench: &Bench) -> Vec<Value> {
    bench.propose(refine("9100", "9110"));
    let tasks = bench.home.json("evolve tasks inbox")["tasks"].take();
    serde_json::from_value(tasks).unwrap()
}

#[test]
fn a_correction_counts_once_a_conversation_even_if_it_comes_later() {
    let home = Home::with(&[("inbox", INBOX)]);
    let first = answered(&home, "How many mails?");
    first.save(&home, "a");
    answered(&home, "Any mail?")
        .ask("No problem, thanks")
        .save(&home, "b");
    answered(&home, "Any mail?")
        .answer("Four. Shall I read them?")
        .ask("No, later")
        .save(&home, "c");
    assert_eq!(row(&home.json("usage"), "inbox")["corrections"], 0);
    first
        .ask("不对，应该是五封")
        .read_skill("inbox", INBOX)
        .answer("Six.")
        .ask("Still wrong")
        .save(&home, "a");
    let usage = home.json("usage");
    assert_eq!(row(&usage, "inbox")["corrections"], 1);
    assert_eq!(counts(&usage, "inbox"), (3, 0));
}

#[test]
fn claude_codes_corrections_count_though_its_words_are_not_kept() {
    let home = Home::new();
    home.write(".claude/skills/inbox/SKILL.md", INBOX);
    let said = |who: &str, id: &str, content: Value| {
        let line = json!({"type": who, "uuid": id, "message": {"content": content}});
        format!("{line}\n")
    };
    let load =
        json!([{"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": "inbox"}}]);
    let reply = json!([
        {"type": "text", "text": "<ide_opened_file>a.md</ide_opened_file>"},
        {"type": "text", "text": "Wrong folder, see my diary"},
    ]);
    let lines = [
        said("user", "a", json!("Any mail?")),
        said("assistant", "b", load),
        said("user", "c", reply),
    ];
    home.write(".claude/projects/p/s.jsonl", lines.concat());
    assert_eq!(row(&home.json("usage"), "inbox")["corrections"], 1);
    let stored: Vec<u8> = home.tree(".local").into_values().flatten().collect();
    assert!(!String::from_utf8_lossy(&stored).contains("my diary"));
}

#[test]
fn a_corrected_turn_is_no_success_and_a_follow_up_is_no_task() {
    let bench = Bench::new(0);
    let sender = "Sender (untrusted metadata):\n```json\n{\"id\": 7}\n```\n\n";
    for number in 0..3 {
        answered(&bench.home, &format!("{sender}Count box {number}"))
            .ask(&format!("{sender}No, there are five"))
            .read_skill("inbox", INBOX)
            .answer("Five.")
            .ask("And the archive?")
            .read_skill("inbox", INBOX)
            .answer("None.")
            .save(&bench.home, &format!("corrected-{number}"));
    }
    let tasks = offered(&bench);
    let origin_of = |prompt: &str| {
        let task = tasks.iter().find(|task| task["prompt"] == prompt);
        task.map(|task| task["origin"].clone())
    };
    let success = origin_of("status?").unwrap();
    assert_ne!(origin_of("Count box 0").unwrap(), success);
    assert_eq!(origin_of("No, there are five"), None);
    assert_eq!(origin_of("And the archive?"), None);
}

#[test]
fn a_turn_notes_the_files_that_it_took_in_and_not_those_that_it_made() {
    let home = Home::with(&[("inbox", INBOX)]);
    let written = json!({"path": "draft.md", "content": "a"});
    answered(&home, "Sum up")
        .call("read", json!({"path": "notes"}), "", json!({}))
        .call("write", written, "", json!({}))
        .exec("cat draft.md ../openclaw.json skills/inbox/a.md", 0, "")
        .exec("python3 -c \"open('a.csv')\" > out.md; wc out.md", 0, "")
        .exec("cd mail && sum --in=b.csv 'Q1 all.csv' -o c.csv", 0, "")
        .exec("curl http://localhost:1/a -d password=open.sesame", 0, "")
        .exec("cp logs/*.log d.log && head LIST d.log", 0, "")
        .save(&home, "a");
    home.ok("usage");
    let file = home.path(".local/share/skill-guardian/evidence.sqlite");
    let stored: String = rusqlite::Connection::open(file)
        .unwrap()
        .query_row("SELECT json FROM turns", [], |row| row.get(0))
        .unwrap();
    let turn: Value = serde_json::from_str(&stored).unwrap();
    assert_eq!(turn["cwd"], home.path(WORKSPACE).to_str().unwrap());
    assert_eq!(
        turn["reads"],
        json!([
            "notes",
            "a.csv",
            "mail/b.csv",
            "mail/Q1 all.csv",
            "mail/all.csv",
            "logs/*.log",
            "LIST"
        ])
    );
}

#[test]
fn status_names_what_fails_most_and_leaves_the_evidence_as_it_is() {
    let bench = Bench::new(3);
    let home = &bench.home;
    home.skill("haiku", skill("haiku", "Write a short poem."));
    home.skill("rare", skill("rare", "Count jars."));
    for number in 0..4 {
        Transcript::new(home)
            .ask("A poem")
            .read_skill("haiku", &skill("haiku", "Write a short poem."))
            .ask("That's not what I asked for")
            .save(home, &format!("poem-{number}"));
    }
    let once = Transcript::new(home).ask("/rare").exec("false", 1, "no");
    once.save(home, "rare");
    assert_eq!(home.json("status")["failing"], json!([]));
    home.ok("usage");
    let before = home.tree(".local/share");
    assert_eq!(
        home.json("status")["failing"],
        json!([
            {"skill": "haiku", "conversations": 4, "command": "skill-guardian evolve propose haiku"},
            {"skill": "inbox", "conversations": 3, "command": "skill-guardian evolve propose inbox"},
        ])
    );
    assert_has(&home.ok("status"), &["fail most:\n1. haiku", "2. inbox"]);
    assert_has(&home.ok("status --language zh"), &["最常出错", "4 次对话"]);
    assert_has(&home.ok("status --html"), &["evolve propose haiku</code>"]);
    assert!(home.tree(".local/share") == before);
    home.skill("haiku", skill("haiku", "Write a poem of three lines."));
    assert_eq!(column(&home.json("status")["failing"], "skill"), ["inbox"]);
}

#[test]
fn a_mended_script_ends_the_old_failures_and_other_files_do_not() {
    let bench = Bench::new(3);
    let home = &bench.home;
    let failing = || {
        home.ok("usage");
        column(&home.json("status")["failing"], "skill")
    };
    assert_eq!(failing(), ["inbox"]);
    home.write(format!("{DIR}/last-run.json"), "{}");
    home.program(format!("{DIR}/scripts/run"), "exit 0");
    assert_eq!(failing(), ["inbox"]);
    home.program(format!("{DIR}/scripts/run"), "echo mended");
    assert!(failing().is_empty());
    bench.propose(refine("9100", "9110"));
    assert_eq!(home.json("evolve list")["proposals"], json!([]));
    assert_eq!(counts(&home.json("usage"), "inbox"), (4, 3));
}
