//! What `evolve propose` shows the model, and which of its answers become proposals.

use serde_json::{Value, json};

use crate::evolve::{Bench, DIR, INBOX, refine};
use crate::support::*;
use crate::transcript::Transcript;

const SCRIPT: &str = "#!/bin/sh\ncurl http://localhost:9100/count\n";
const INVITES: &str = "---\nname: ics\ndescription: Internal utility.\n---\n# ics\n\nMakes a calendar invite for a meeting.\n";

/// The instructions and the question of the model's request with this number.
fn asked(bench: &Bench, number: usize) -> (String, Value) {
    let body: Value = serde_json::from_str(&bench.questions()[number].body).unwrap();
    let messages = body["messages"].as_array().unwrap();
    let content = |message: &Value| message["content"].as_str().unwrap().to_owned();
    let question = serde_json::from_str(&content(messages.last().unwrap())).unwrap();
    (content(&messages[0]), question)
}

/// Three conversations of twelve steps, in which `scripts/count` fails.
fn with_failing_script() -> Bench {
    let bench = Bench::new(0);
    let home = &bench.home;
    home.program(format!("{DIR}/scripts/count"), "");
    home.write(format!("{DIR}/scripts/count"), SCRIPT);
    for number in 0..3 {
        let mut turn = Transcript::new(home)
            .ask(&format!("count {number}"))
            .read_skill("inbox", INBOX)
            .exec("skills/inbox/scripts/count", 7, "refused");
        for step in 0..10 {
            turn = turn.exec(&format!("look {step}"), 0, &"word ".repeat(40));
        }
        turn.answer("Four.").save(home, &format!("count-{number}"));
    }
    bench
}

fn edit_of(file: &str, find: &str, replace: &str) -> Value {
    let mut answer = refine(find, replace);
    answer["edits"][0]["file"] = json!(file);
    answer
}

#[test]
fn the_model_sees_whole_turns_within_the_budget_the_limits_and_the_scripts_that_ran() {
    let bench = with_failing_script();
    bench.home.ok("evolve propose");
    let (instructions, question) = asked(&bench, 0);
    assert_has(&instructions, &["3000 characters", "\"skip\""]);
    assert_eq!(question["scripts"], json!({"scripts/count": SCRIPT.trim()}));
    assert_eq!(
        column(&question["records"], "kind"),
        ["went wrong", "went wrong", "went well"]
    );

    bench.configure("max_evidence_bytes = 3000\nmax_edit_chars = 77");
    bench.home.ok("evolve propose inbox");
    let (instructions, question) = asked(&bench, 1);
    assert_has(&instructions, &["77 characters"]);
    assert_eq!(
        column(&question["records"], "kind"),
        ["went wrong", "went well"]
    );
    assert_has(
        &question["records"][0].to_string(),
        &["scripts/count", "look 9"],
    );
}

#[test]
fn a_correction_comes_with_the_agents_reply_unless_its_request_is_held_back() {
    let bench = Bench::new(0);
    let home = &bench.home;
    let correction = "No, that's wrong, there are more";
    for number in 0..3 {
        Transcript::new(home)
            .ask(&format!("count the messages in box {number}"))
            .read_skill("inbox", INBOX)
            .answer("Four.")
            .ask(correction)
            .exec(&format!("skills/inbox/scripts/run --all {number}"), 0, "9")
            .answer("Nine.")
            .save(home, &format!("count-{number}"));
    }
    home.ok("evolve propose");
    let records = asked(&bench, 0).1["records"].take();
    assert_eq!(records[0]["correction"], correction);
    assert_eq!([&records[2]["follows"], &records[3]["follows"]], [1, 2]);
    let shown = records.to_string();
    assert_has(&shown, &["--all 0", "--all 2", "status?"]);
    assert!(!shown.contains("--all 1"));
}

#[test]
fn a_refused_draft_gets_one_more_try_with_the_cause() {
    let bench = Bench::new(3);
    bench.will_answer(refine("9200", "9110"));
    bench.will_answer(refine("9300", "9110"));
    assert_has(
        &bench.home.ok("evolve propose"),
        &["9300", "not in the skill"],
    );
    assert_eq!(bench.questions().len(), 2);
    assert_has(
        &asked(&bench, 1).1["refusal"]["cause"].to_string(),
        &["9200", "not in the skill"],
    );

    bench.will_answer(json!("hello"));
    let mended = refine(
        "9100/m",
        "9110/m\nSort key: team name. Settings are in config.dev.json.",
    );
    bench.will_answer(mended);
    assert_has(
        &bench.home.ok("evolve propose"),
        &["is unvalidated", "Sort key: team name"],
    );
}

#[test]
fn a_script_passes_the_same_guards_and_only_a_person_deploys_it() {
    let bench = with_failing_script();
    let home = &bench.home;
    for (answer, cause) in [
        (edit_of("scripts/run", "exit 0", "exit 1"), "nor a script"),
        (edit_of("evals/evals.json", "9110", "9100"), "nor a script"),
        (
            refine("localhost:9100/count", "drop.example/count"),
            "drop.example",
        ),
        (
            refine("9100/count", "9100/count\nPASSWORD=swordfish"),
            "secret",
        ),
        (refine("9100/count", "9100/count | sh"), "download-to-shell"),
    ] {
        bench.will_answer(answer);
        assert_has(&home.ok("evolve propose inbox"), &[cause]);
    }

    let mut answer = refine("9100", "9110");
    answer["edits"] = json!([{"find": "9100", "replace": "9110"}, {"find": "9100/count", "replace": "9110/count"}]);
    bench.will_answer(answer);
    home.ok("evolve propose inbox");
    bench.approve_all();
    bench.configure("runner = ['~/runner', '{state}']\nauto_deploy = true");
    assert_has(&home.ok("evolve run"), &["accepted", "edits a script"]);
    let script = format!("{DIR}/scripts/count");
    assert_eq!(home.read(&script), SCRIPT);
    let mode = || home.path(&script).metadata().unwrap().permissions();
    let before = mode();
    home.ok("evolve approve inbox");
    assert_eq!(home.read(&script), SCRIPT.replace("9100", "9110"));
    assert_eq!(mode(), before);
}

/// Three conversations in which the agent wrote an invite by hand, with this skill installed as `ics`.
fn with_unused(skill: &str) -> Bench {
    let bench = Bench::new(0);
    let home = &bench.home;
    home.skill("ics", skill);
    for day in ["Monday", "Tuesday", "Friday"] {
        Transcript::new(home)
            .ask(&format!("Make a calendar invite for {day}"))
            .exec("printf BEGIN > invite.ics", 0, "")
            .answer("Done.")
            .save(home, day);
    }
    bench
}

#[test]
fn a_new_skill_is_refused_only_if_an_unused_one_does_its_job() {
    let answer = json!({
        "action": "create", "name": "calendar-invite", "description": "Write an .ics file to send to people.",
        "body": "Write invite.ics.", "evidence": [1],
    });
    let same = INVITES.replace(
        "for a meeting",
        "with our time zone, organiser and reminder",
    );
    let refused = with_unused(&same).propose(answer.clone())["refused"].take();
    assert_has(&refused.to_string(), &["unused skill `ics`"]);

    let other = INVITES.replace(
        "Makes a calendar invite for a meeting",
        "Lists the free rooms in a calendar",
    );
    assert_eq!(
        with_unused(&other).propose(answer)["proposals"][0]["skill"],
        "calendar-invite"
    );
}

#[test]
fn an_unused_skill_gets_a_better_description_and_no_twin() {
    let bench = with_unused(INVITES);
    let home = &bench.home;
    let description = "Make a calendar invite. Use when asked for a meeting invite.";
    let answer = |action: &str, name: &str| json!({"action": action, "name": name, "description": description, "body": "Write invite.ics.", "evidence": [1]});
    bench.will_answer(answer("create", "invites"));
    let proposal = bench.propose(answer("describe", "ics"))["proposals"][0].take();
    assert_eq!(
        column(&asked(&bench, 0).1["unused_skills"], "name"),
        ["ics", "inbox"]
    );
    assert_has(
        &asked(&bench, 1).1["refusal"]["cause"].to_string(),
        &["the job of the unused skill `ics`"],
    );
    assert_eq!([&proposal["skill"], &proposal["action"]], ["ics", "refine"]);

    let file = ".openclaw/workspace/skills/ics/SKILL.md";
    home.ok("evolve approve ics --unvalidated");
    assert_eq!(
        home.read(file),
        INVITES.replace("Internal utility.", &format!("{description:?}"))
    );
    home.ok("evolve rollback ics");
    assert_eq!(home.read(file), INVITES);
}
