//! `usage`, and the reading of transcripts.

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::check::fake_key;
use crate::support::*;
use crate::transcript::{SESSIONS, Transcript};

const DATABASE: &str = ".openclaw/agents/main/agent/openclaw-agent.sqlite";
/// Written by OpenClaw 2026.9.6 and 2026.3.28.
const DUMP: &str = include_str!("../fixtures/transcripts/openclaw-agent.sql");
const JSONL: &str = include_str!("../fixtures/transcripts/session.jsonl");

fn home() -> Home {
    Home::with(&[
        ("tide-table", &skill("tide-table", "Look up tide times.")),
        ("haiku", &skill("haiku", "Write a short poem.")),
        ("idle", &skill("idle", "Count jars.")),
    ])
}

fn database(home: &Home) -> Connection {
    let db = Connection::open(home.write(DATABASE, "")).unwrap();
    db.execute_batch(&format!("PRAGMA journal_mode = WAL; {DUMP}"))
        .unwrap();
    db
}

pub fn row(usage: &Value, name: &str) -> Value {
    usage["skills"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == name)
        .cloned()
        .unwrap_or_default()
}

/// Uses and failures.
pub fn counts(usage: &Value, name: &str) -> (u64, u64) {
    let row = row(usage, name);
    (
        row["uses"].as_u64().unwrap(),
        row["failures"].as_u64().unwrap(),
    )
}

#[test]
fn both_eras_are_counted_and_left_untouched() {
    let home = home();
    drop(database(&home));
    home.write(
        format!("{SESSIONS}/old.jsonl.reset.2026-03-30T10-00-00"),
        JSONL,
    );
    home.write(format!("{SESSIONS}/old.trajectory.jsonl"), JSONL);
    let before = home.tree(".openclaw");
    let usage = home.json("usage");
    assert_eq!(
        (counts(&usage, "tide-table"), counts(&usage, "haiku")),
        ((3, 3), (2, 0))
    );
    assert_eq!(
        (&usage["conversations"], &usage["linesSkipped"]),
        (&json!(6), &json!(0))
    );
    assert_eq!(
        row(&usage, "tide-table")["lastUsed"],
        "2026-12-25T08:58:29Z"
    );
    assert_eq!(home.tree(".openclaw"), before);
    assert_has(
        &home.ok("usage"),
        &[
            "3      cat: tides/brest.csv: No such file or directory\n",
            "characters of the prompt: idle.",
        ],
    );
}

#[test]
fn an_open_database_is_read_as_it_grows_with_its_archives() {
    let (home, session) = (home(), "05bfef98-9f37-4d35-9a03-a7bf73ec2e24");
    let db = database(&home);
    assert_eq!(counts(&home.json("usage"), "haiku"), (2, 0));
    assert_eq!(home.json("usage")["eventsRead"], 0);
    let more = Transcript::new(&home).ask("/skill haiku rain");
    let packed = |text: String| zstd::encode_all(text.as_bytes(), 1).unwrap();
    db.execute_batch("PRAGMA ignore_check_constraints = ON")
        .unwrap();
    db.execute(
        "INSERT INTO transcript_events VALUES (?, 12, NULL, 1, ?, 1, NULL)",
        params![session, packed(more.0[1].to_string())],
    )
    .unwrap();
    let usage = home.json("usage");
    assert_eq!(
        (counts(&usage, "haiku"), &usage["eventsRead"]),
        ((3, 0), &json!(1))
    );

    let archive = "INSERT INTO session_transcript_archives VALUES ('gone', '1', 'k', 'deleted', 'zstd', ?, 'x', 'a', 1, NULL, 0, NULL, NULL)";
    db.execute(archive, [packed(more.jsonl())]).unwrap();
    let cold = "INSERT INTO session_transcript_cold_archives VALUES ('cold', '1', 'c.jsonl.zst', 'x', 1, 1, 1, 1, 1, 'file', NULL)";
    db.execute(cold, []).unwrap();
    let wrapped = json!({"kind": "event", "row": {"seq": 1, "event_json": more.0[1].to_string()}});
    home.write(
        format!("{SESSIONS}/cold/c.jsonl.zst"),
        packed(format!("{wrapped}\n")),
    );
    // OpenClaw also leaves an archive as a file.
    more.save(&home, "gone");
    assert_eq!(counts(&home.json("usage"), "haiku"), (5, 0));
}

#[test]
fn a_file_cut_anywhere_ends_with_the_same_counts() {
    for cut in [0, 200, 1100, 1900, 2500, 2800, JSONL.len() - 1] {
        let home = home();
        home.write(format!("{SESSIONS}/a.jsonl"), &JSONL[..cut]);
        let first = home.json("usage");
        home.write(format!("{SESSIONS}/a.jsonl"), JSONL);
        let second = home.json("usage");
        assert_eq!(
            (counts(&second, "tide-table"), &first["linesSkipped"]),
            ((1, 1), &json!(0)),
            "{cut}"
        );
        assert_eq!(
            first["eventsRead"].as_u64().unwrap() + second["eventsRead"].as_u64().unwrap(),
            7,
            "{cut}"
        );
    }
}

#[test]
fn odd_lines_and_rewritten_files_lose_nothing_else() {
    let home = home();
    let odd = format!(
        "not json\n{{\"type\":\"future\",\"message\":7}}\n{{\"type\":\"message\",\"message\":{{\"role\":\"user\",\"content\":9}}}}\n{}\n",
        "x".repeat(17 << 20)
    );
    home.write(format!("{SESSIONS}/a.jsonl"), odd + JSONL);
    home.write(
        DATABASE,
        "not a database, though long enough to be taken for one",
    );
    let ran = home.run("usage --format json").exits(3);
    assert_eq!(
        (
            counts(&ran.json(), "tide-table"),
            &ran.json()["linesSkipped"]
        ),
        ((1, 1), &json!(2))
    );
    assert_has(&ran.stderr, &["openclaw-agent.sqlite"]);
    home.remove(DATABASE);
    Transcript::new(&home).ask("/haiku sea").save(&home, "a");
    assert_eq!(counts(&home.json("usage"), "haiku"), (1, 0));
}

#[test]
fn a_skill_is_used_when_it_is_read_run_or_called_and_blamed_only_while_followed() {
    let skills = "~/.openclaw/workspace/skills";
    let run = |command: String, code| move |it: Transcript| it.exec(&command, code, "out");
    let ask = |text: &'static str| move |it: Transcript| it.ask(text);
    type Case = (Box<dyn Fn(Transcript) -> Transcript>, (u64, u64));
    let cases: Vec<Case> = vec![
        (
            Box::new(run(format!("cat {skills}/haiku/SKILL.md"), 0)),
            (1, 0),
        ),
        (
            Box::new(run(
                "A=1 python3 skills/haiku/scripts/a.py | head".into(),
                2,
            )),
            (1, 1),
        ),
        (
            Box::new(run(format!("cd {skills}/haiku && make"), 0)),
            (1, 0),
        ),
        (
            Box::new(run(
                "bash -c 'node \"$HOME/.openclaw/workspace/skills/haiku/a.js\"'".into(),
                0,
            )),
            (1, 0),
        ),
        (
            Box::new(run("sh /sandbox/skills/haiku/a.sh".into(), 0)),
            (1, 0),
        ),
        (
            Box::new(run(
                format!("ls {skills}/haiku/SKILL.md; cat a > {skills}/haiku/SKILL.md"),
                1,
            )),
            (0, 0),
        ),
        (
            Box::new(run(format!("cat {skills}/haiku-two/notes.md"), 0)),
            (0, 0),
        ),
        (
            Box::new(run(
                "cat > a.md <<'EOF'\nsee skills/haiku/SKILL.md\nEOF".into(),
                0,
            )),
            (0, 0),
        ),
        (
            Box::new(run(
                "cat <<EOF > a\nx\nEOF\nsh skills/haiku/a.sh a".into(),
                0,
            )),
            (1, 0),
        ),
        (Box::new(ask("[Mon 09:00] /haiku@bot rain")), (1, 0)),
        (
            Box::new(ask("a haiku on a/haiku, US$haiku and \\$haiku")),
            (0, 0),
        ),
        (
            Box::new(|it| {
                it.exec("false", 1, "")
                    .read_skill("haiku", "text")
                    .ask("next")
                    .exec("false", 1, "")
            }),
            (1, 0),
        ),
        (
            Box::new(|it| {
                it.read_skill("haiku", "text")
                    .read_skill("idle", "text")
                    .exec("false", 1, "")
            }),
            (1, 0),
        ),
        (
            Box::new(|it| {
                it.call(
                    "read",
                    json!({"path": "skills/haiku/SKILL.md"}),
                    "ENOENT",
                    json!({"status": "error"}),
                )
            }),
            (0, 0),
        ),
        (
            Box::new(|it| {
                it.call(
                    "write",
                    json!({"path": "skills/haiku/SKILL.md"}),
                    "ok",
                    json!({}),
                )
            }),
            (0, 0),
        ),
    ];
    for (number, (act, expected)) in cases.into_iter().enumerate() {
        let home = home();
        act(Transcript::new(&home).ask("go")).save(&home, "a");
        assert_eq!(
            counts(&home.json("usage"), "haiku"),
            expected,
            "case {number}"
        );
    }
}

#[test]
fn no_data_is_not_unused() {
    let home = home();
    assert_eq!(row(&home.json("usage"), "idle")["state"], "noData");
    assert_has(&home.ok("usage"), &["No data"]);
    home.write(
        ".openclaw/openclaw.json",
        r#"{agents: {list: [{id: "main"}, {id: "work", workspace: "~/work"}]}}"#,
    );
    home.write("work/skills/other/SKILL.md", skill("other", "Fold shirts."));
    Transcript::new(&home)
        .ask("hello")
        .read_skill("removed", "text")
        .save(&home, "a");
    let usage = home.json("usage");
    assert_eq!(
        (
            &row(&usage, "idle")["state"],
            &row(&usage, "other")["state"]
        ),
        (&json!("unused"), &json!("noData"))
    );
    assert_eq!(
        (
            counts(&usage, "removed"),
            &row(&usage, "removed")["installed"]
        ),
        ((1, 0), &json!(false))
    );
}

#[test]
fn no_secret_is_stored() {
    let (home, key) = (home(), fake_key());
    home.write(
        ".openclaw/openclaw.json",
        r#"{skills: {entries: {haiku: {apiKey: "plain-words-here"}}}}"#,
    );
    home.write(format!("{SKILLS}/haiku/.env"), "PASSWORD='plain-words-too'");
    let text = format!("{key} and plain-words-here, plain-words-too\ntoken:\tplain-words");
    let turn = Transcript::new(&home)
        .ask(&text)
        .read_skill("haiku", &text)
        .exec(&text, 1, &text)
        .answer(&text);
    turn.call("fetch", json!({"url": text}), &text, json!({}))
        .save(&home, "a");
    home.ok("usage");
    let stored = String::from_utf8_lossy(
        &home
            .tree(".local")
            .into_values()
            .flatten()
            .collect::<Vec<u8>>(),
    )
    .into_owned();
    assert!(
        stored.contains("[redacted] and [redacted]")
            && !stored.contains(&key[4..])
            && !stored.contains("plain-words")
    );
}

#[test]
fn a_second_header_loses_no_turn() {
    let home = home();
    let [first, second] =
        ["/haiku sea", "/idle"].map(|request| Transcript::new(&home).ask(request).jsonl());
    home.write(format!("{SESSIONS}/a.jsonl"), first + &second);
    assert_eq!(counts(&home.json("usage"), "haiku"), (1, 0));
}

#[test]
fn old_words_are_forgotten_and_their_counts_stay() {
    let home = home();
    let mut transcript = Transcript::new(&home).ask("/haiku my diary");
    transcript.0[1]["timestamp"] =
        json!(jiff::Timestamp::now() - jiff::SignedDuration::from_hours(72));
    transcript.save(&home, "a");
    let has_words = || {
        home.tree(".local")
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("my diary"))
    };
    home.ok("usage");
    assert!(has_words());
    home.write(RULES, "[transcripts]\nkeep_days = 1");
    assert_eq!(
        (counts(&home.json("usage"), "haiku"), has_words()),
        ((1, 0), false)
    );
}
