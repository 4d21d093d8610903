//! Tasks with their files and drafted checks, `evolve decide` and `evolve try`.

use serde_json::{Value, json};

use crate::check::fake_key;
use crate::evolve::{DIR, DRAFT, INBOX, completion, refine};
use crate::server::Server;
use crate::support::*;
use crate::transcript::Transcript;

const WORKSPACE: &str = ".openclaw/workspace";
/// It answers with the skill's ports, and only if it was given the file as it was.
const RUNNER: &str =
    r#"cat >> "$HOME/ran"; grep -q original notes.md && grep -h curl skills/inbox/SKILL.md; true"#;

/// A skill with a stale port, one past success, and a model that proposes this edit.
fn bench(failures: usize, edit: Value) -> (Home, Server) {
    let model = Server::start(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap();
        if !body["messages"][0]["content"]
            .as_str()
            .unwrap()
            .starts_with(DRAFT)
        {
            return completion(&edit);
        }
        let question = body["messages"][1]["content"].as_str().unwrap();
        let requests = question
            .lines()
            .filter(|line| line.starts_with("Request: "));
        let tasks: Vec<Value> = (1..)
            .zip(requests)
            .map(|(number, line)| {
                let port = if line.contains("status") { "7000" } else { "9110" };
                json!({"task": number, "checks": [{"command": ["true"]}, {"matches": "("}, {"contains": port}]})
            })
            .collect();
        completion(&json!({"tasks": tasks}))
    });
    let home = Home::with(&[("inbox", INBOX)]);
    home.program("runner", RUNNER);
    home.write(RULES, format!("[model]\nurl = '{}'\nguides = false\n[evolve]\nrunner = ['~/runner']\nauto_deploy = true\n", model.url));
    home.write(format!("{WORKSPACE}/notes.md"), "original");
    for number in 0..failures {
        fail(&home, &format!("request {number}"), &["cat notes.md"]);
    }
    let success = Transcript::new(&home)
        .ask("Show the server's status")
        .read_skill("inbox", INBOX);
    success
        .exec("curl http://localhost:7000/s", 0, "up")
        .answer("Up.")
        .save(&home, "success");
    (home, model)
}

fn fail(home: &Home, request: &str, commands: &[&str]) {
    let mut turn = Transcript::new(home)
        .ask(request)
        .read_skill("inbox", INBOX)
        .exec("curl http://localhost:9100/m", 7, "refused");
    for command in commands {
        turn = turn.exec(command, 0, "fine");
    }
    let session: String = request
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .collect();
    turn.answer("Four.").save(home, &session);
}

#[test]
fn one_yes_approves_what_was_shown_and_deploys_a_fix() {
    let (home, model) = bench(4, refine("9100", "9110"));
    fail(&home, "count\u{3164} the mail", &[]);
    assert_has(&home.ok("evolve propose"), &["evolve decide"]);
    assert!(
        !model.requests()[1].body.contains("9110"),
        "the drafter saw the edit"
    );
    home.write(format!("{WORKSPACE}/notes.md"), "changed since");

    let shown = home.ok("evolve decide inbox");
    assert_has(
        &shown,
        &[
            "+Messages: curl http://localhost:9110/m",
            "refused",
            r"count\u{3164} the",
            r#"files: ["notes.md"]"#,
            r#"check: the answer contains "9110""#,
        ],
    );
    assert!(!shown.contains("check: the command") && !shown.contains("the answer matches"));
    assert_eq!(home.json("evolve decide inbox")["confirmed"], false);
    assert!(!home.path("ran").exists(), "a task ran unapproved");

    let (offer, _) = shown.split_once("Nothing was approved").unwrap();
    assert_has(
        &home.ok("evolve decide inbox --yes"),
        &[offer, "is deployed"],
    );
    assert_eq!(
        home.read(format!("{DIR}/SKILL.md")),
        INBOX.replace("9100", "9110")
    );
    home.run("evolve decide inbox --yes").exits(2);
}

#[test]
fn a_yes_deploys_no_idle_edit_and_runs_no_task_that_was_left_out() {
    let (home, _model) = bench(5, refine("Messages:", "All messages:"));
    home.ok("evolve propose");
    let task = home.json("evolve decide inbox")["tasks"][0].take();
    home.run("evolve decide inbox --yes --without nonsense")
        .exits(2);
    let result = home.json(&format!(
        "evolve decide inbox --yes --without {}",
        task["id"]
    ));
    assert_eq!(result["proposals"][0]["status"], "inconclusive");
    assert!(!home.read("ran").contains(task["prompt"].as_str().unwrap()));
    assert_eq!(home.read(format!("{DIR}/SKILL.md")), INBOX);
}

#[test]
fn later_conversations_add_tasks_with_only_the_files_that_may_be_copied() {
    let (home, model) = bench(3, refine("9100", "9110"));
    home.ok("evolve propose");
    let before = column(&home.json("evolve tasks inbox")["tasks"], "id");
    for (name, content) in [
        ("data/in.csv", "a,b".to_owned()),
        ("out.md", "the answer".to_owned()),
        ("made.md", "the answer".to_owned()),
        ("keys.txt", fake_key()),
        (".env", "A=b".to_owned()),
        ("large.txt", "word ".repeat(300_000)),
        ("../outside.md", "elsewhere".to_owned()),
    ] {
        home.write(format!("{WORKSPACE}/{name}"), content);
    }
    home.link(
        format!("{WORKSPACE}/link.md"),
        home.path(".openclaw/outside.md"),
    );
    let commands = [
        "sort data/in.csv > out.md",
        "convert data/in.csv --output made.md",
        "cat out.md made.md keys.txt .env large.txt ../outside.md link.md gone.md",
    ];
    fail(&home, "Sort the mail by sender", &commands);
    home.ok("evolve propose");
    home.ok("evolve propose");
    let tasks = home.json("evolve tasks inbox")["tasks"].take();
    assert_eq!(column(&tasks, "id")[..4], before);
    assert_eq!(tasks[4]["files"], json!(["data/in.csv", "notes.md"]));
    assert_eq!(
        tasks[4]["withheld"],
        json!([".env", "keys.txt", "large.txt", "link.md"])
    );
    assert_eq!(tasks[4]["checks"], json!([{"contains": "9110"}]));
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_yes_to_what_was_shown_does_not_cover_a_task_that_came_later() {
    let (home, _model) = bench(5, refine("9100", "9110"));
    home.ok("evolve propose");
    let shown = home.ok("evolve decide inbox");
    let (_, command) = shown.rsplit_once("skill-guardian ").unwrap();
    fail(&home, "Mail everyone", &[]);
    assert_has(&home.ok("evolve run"), &["New tasks for the proposal"]);
    assert_has(
        &home.run(command).exits(2).stderr,
        &["changed after it was shown"],
    );
    assert!(!home.path("ran").exists());

    let shown = home.ok("evolve decide inbox");
    let (_, command) = shown.rsplit_once("skill-guardian ").unwrap();
    assert_has(&home.ok(command), &["Mail everyone", "is deployed"]);
}

#[test]
fn a_proposal_stands_when_no_checks_are_drafted_and_they_are_asked_for_again() {
    let (home, model) = bench(5, refine("9100", "9110"));
    let settings = home.read(RULES);
    let no_drafter = Server::start(|_| completion(&refine("9100", "9110")));
    home.write(RULES, settings.replace(&model.url, &no_drafter.url));
    assert_has(
        &home.ok("evolve propose"),
        &["is unvalidated", "got no checks"],
    );
    assert_has(
        &home.run("evolve decide inbox --yes").exits(2).stderr,
        &["no task with a check"],
    );

    home.write(RULES, settings);
    home.ok("evolve propose");
    assert_has(&home.ok("evolve decide inbox --yes"), &["is deployed"]);
}

#[test]
fn checks_for_a_new_description_come_from_the_skill_as_it_was() {
    let description = "Count the unread messages of the team.";
    let edit =
        json!({"action": "describe", "name": "inbox", "description": description, "evidence": [1]});
    let (home, model) = bench(0, edit);
    for day in ["Monday", "Tuesday", "Friday"] {
        Transcript::new(&home)
            .ask(&format!("Count the unread messages from {day}"))
            .exec("mailcount", 0, "4")
            .answer("Four.")
            .save(&home, day);
    }
    home.ok("evolve propose");
    let asked = &model.requests()[1].body;
    assert_has(asked, &["Done by hand", "Read the team inbox."]);
    assert!(!asked.contains(description));
    let origins = column(&home.json("evolve decide inbox")["tasks"], "origin");
    assert_eq!(origins, ["unaided", "unaided", "unaided", "success"]);
}

#[test]
fn a_persons_checks_replace_the_drafted_ones() {
    let (home, _model) = bench(3, refine("9100", "9110"));
    home.ok("evolve propose");
    let id = home.json("evolve tasks inbox")["tasks"][0]["id"].take();
    home.ok(&format!("evolve tasks inbox --approve {id} --lacks 9100"));
    let task = home.json("evolve decide inbox")["tasks"][0].take();
    assert_eq!(task["checks"], json!([{"lacks": "9100"}]));
}

#[test]
fn a_corrected_or_unfinished_turn_is_drafted_from_what_followed() {
    let (home, model) = bench(3, refine("9100", "9110"));
    Transcript::new(&home)
        .ask("How many messages are unread?")
        .read_skill("inbox", INBOX)
        .answer("Three.")
        .ask("No, that's wrong")
        .exec("curl http://localhost:9110/m", 0, "7 messages")
        .answer("Sorry, seven.")
        .save(&home, "corrected");
    Transcript::new(&home)
        .ask("Count the flagged messages")
        .read_skill("inbox", INBOX)
        .exec("curl http://localhost:9100/m", 7, "refused")
        .answer("It is down. Shall I try another port?")
        .ask("yes")
        .exec("curl http://localhost:9110/m", 0, "2 flagged")
        .answer("Two are flagged.")
        .save(&home, "asked");
    home.ok("evolve propose");
    assert_has(
        &model.requests()[1].body,
        &[
            "Wrong answer",
            "No, that's wrong",
            "Sorry, seven.",
            "The person's reply",
            "Two are flagged.",
        ],
    );
}

#[test]
fn a_persons_edit_is_tested_the_same_way_and_never_by_the_night() {
    let (home, _model) = bench(5, json!({"action": "skip"}));
    let line = format!("evolve try inbox --from {}", home.path("mine").display());
    assert_has(&home.run(&line).exits(2).stderr, &["has no SKILL.md"]);
    home.write("mine/SKILL.md", INBOX);
    assert_has(&home.run(&line).exits(2).stderr, &["does not differ"]);

    let fixed = INBOX.replace("9100", "9110");
    home.write("mine/SKILL.md", &fixed);
    let ids = column(&home.json(&line)["tasks"], "id").join(" ");
    home.ok(&format!("evolve tasks inbox --approve {ids}"));
    home.ok("evolve run");
    assert!(!home.path("ran").exists());
    assert_has(&home.ok(&format!("{line} --yes")), &["is deployed"]);
    assert_eq!(home.read(format!("{DIR}/SKILL.md")), fixed);
    assert_eq!(
        column(&home.json("evolve list")["proposals"], "status"),
        ["deployed"]
    );
}
