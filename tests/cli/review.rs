//! `review`, and what the other commands make of a model's answers.

use std::fs::File;

use serde_json::{Value, json};

use crate::model::completion;
use crate::server::{Reply, Server};
use crate::support::*;

fn tides() -> Home {
    Home::with(&[
        (
            "tide-table",
            &skill(
                "tide-table",
                "Looks up the times of high and low tide for a harbour.",
            ),
        ),
        (
            "high-water",
            &skill(
                "high-water",
                "Tells when the tide is high or low in a given port.",
            ),
        ),
    ])
}

/// It fits both kinds of question.
fn answer() -> Value {
    json!({
        "visibility": "user", "category": "office", "title": "Almanac", "summary": "Tells you when to sail.", "tips": [],
        "operations": [{"name": "Ask", "examples": ["When can we leave?", "Is the water high at noon?"]}],
        "verdicts": [{"candidate": 1, "level": "high", "shared": "Tide times.", "differences": "None.", "advice": "Keep tide-table."}],
    })
}

fn accept(home: &Home, answers: Value) -> Ran {
    let input =
        File::open(home.write("answers.json", json!({"answers": answers}).to_string())).unwrap();
    home.command(&["review", "accept", "--format", "json"])
        .stdin(input)
        .output()
        .unwrap()
        .into()
}

fn pending(home: &Home) -> Vec<String> {
    column(&home.json("review pending")["tasks"], "id")
}

fn guide_texts(home: &Home) -> String {
    home.guides()
        .iter()
        .map(|file| home.read(format!("{GUIDES}/{file}")))
        .collect()
}

#[test]
fn accepted_answers_serve_every_command_until_the_operator_overrules_them() {
    let home = tides();
    assert_has(
        &home.ok("scan"),
        &["Awaiting a model: guides 2", "review --with openclaw"],
    );
    let ids = pending(&home);
    assert_eq!(ids.len(), 3, "a pair is asked about once");
    // One at a time, and after another skill has come: an id must not depend on the rest.
    home.skill("bread", skill("bread", "Times the proofing of dough."));
    for id in &ids {
        accept(&home, json!([{"id": id, "answer": answer()}])).exits(0);
    }
    assert_eq!(guide_texts(&home).matches("When can we leave?").count(), 2);
    assert_eq!(column(&home.json("overlap")["pairs"], "basis"), ["model"]);
    assert_has(
        &home.ok("why tide-table"),
        &["a model decided", "Keep tide-table."],
    );
    assert_has(&home.ok("check"), &["warning[overlap]", "Tide times."]);

    home.write(RULES, "[[distinct]]\nskills = ['tide-table', 'high-water']\n[[skill]]\nid = 'tide-table'\nsummary = 'Mine.'\ntitle = { zh = '潮汐' }");
    home.skill(
        "high-water",
        skill("high-water", "Tells when the tide turns."),
    );
    home.ok("scan --no-cache");
    assert_eq!(home.json("overlap")["pairs"], json!([]));
    let guides = guide_texts(&home);
    assert!(
        guides.contains("**Mine.**") && guides.matches("# Almanac guide").count() == 2,
        "{guides}"
    );
    assert_has(&home.ok("why high-water"), &["about an earlier version"]);
    let again: Value = ids
        .iter()
        .map(|id| json!({"id": id, "answer": answer()}))
        .collect();
    let stale = accept(&home, again).exits(1).json();
    assert_eq!(
        stale["refused"].as_array().unwrap().len(),
        2,
        "both tasks about the changed skill"
    );
}

#[test]
fn review_ignores_max_calls_asks_again_with_the_reason_and_keeps_what_it_got() {
    let server = Server::start(|request| {
        let mut answer = answer();
        if request.body.contains("Name: s7") {
            return Reply::new(401, "");
        } else if request.body.contains("Name: s0")
            && !request.body.contains("was refused, because")
        {
            answer["operations"][0]["examples"][0] = "tide --port Dover".into();
        }
        completion(answer, "stop")
    });
    let home = Home::with(&[]);
    for number in 0..8 {
        home.skill(
            &format!("s{number}"),
            skill(&format!("s{number}"), &format!("q{number}x")),
        );
    }
    assert_has(&home.ok("review --dry-run"), &["Calls to a model: 8"]);
    home.write(
        RULES,
        format!(
            "[model]\nurl = '{}'\nmax_calls = 1\nguides = false",
            server.url
        ),
    );
    home.ok("scan");
    assert_has(&home.ok("review --dry-run"), &["guides: 8"]);
    assert!(server.requests().is_empty());
    assert_has(
        &home.run("review").exits(3).stderr,
        &["guides: 8", "HTTP 401"],
    );
    assert_has(
        &server.requests()[1].body,
        &["tide --port Dover", "is a command"],
    );
    assert_eq!(guide_texts(&home).matches("When can we leave?").count(), 7);
    assert_eq!(
        pending(&home)
            .iter()
            .filter(|id| id.starts_with("guide"))
            .count(),
        1
    );
}

#[test]
fn a_scan_has_a_newcomer_judged_before_it_reports() {
    let server = Server::start(|_| completion(answer(), "stop"));
    let home = tides();
    home.remove(format!("{SKILLS}/high-water"));
    home.write(
        RULES,
        format!("[model]\nurl = '{}'\nmax_calls = 1", server.url),
    );
    home.ok("scan");
    home.skill(
        "high-water",
        skill(
            "high-water",
            "Tells when the tide is high or low in a given port.",
        ),
    );
    assert_has(&home.ok("scan"), &["🔴", "Keep tide-table."]);
}

#[test]
fn a_second_language_gets_a_set_of_its_own() {
    let home = tides();
    home.write(RULES, "[guides]\nlanguages = ['en', 'zh']\n[[skill]]\nid = 'tide-table'\nvisibility = 'user'\ntitle = { en = 'Tides', zh = '潮汐' }");
    home.ok("scan --language en");
    assert_has(&home.read(format!("{GUIDES}/README.md")), &["Tides"]);
    assert_has(&home.read(format!("{GUIDES}/zh/README.md")), &["潮汐"]);
    assert_eq!(
        pending(&home)
            .iter()
            .filter(|id| id.starts_with("guide-zh"))
            .count(),
        2
    );
    home.ok("scan");
    home.remove(format!("{GUIDES}/zh/README.md"));
    assert_eq!(home.ok("scan"), "");
    assert!(home.path(GUIDES).join("zh/README.md").exists());
}

#[test]
fn a_guide_that_the_first_release_cached_is_kept() {
    let home = tides();
    home.write(
        RULES,
        "[[skill]]\nid = 'tide-table'\nsummary = 'Tells you when to sail.'",
    );
    home.ok("scan");
    home.remove(RULES);
    let cached = json!({"title": "Almanac", "summary": answer()["summary"], "operations": answer()["operations"], "tips": []});
    home.write(
        ".cache/skill-guardian/guides/0a1b.json",
        json!({"Ok": cached}).to_string(),
    );
    home.ok("scan");
    home.remove(".cache");
    home.ok("scan");
    assert_eq!(guide_texts(&home).matches("When can we leave?").count(), 1);
}

#[test]
fn version_1_of_the_answers_opens() {
    let home = tides();
    home.write(".local/share/skill-guardian/answers.sqlite", "");
    let database =
        rusqlite::Connection::open(home.path(".local/share/skill-guardian/answers.sqlite"))
            .unwrap();
    database
        .execute_batch(include_str!("../fixtures/answers/1.sql"))
        .unwrap();
    home.ok("scan");
    assert_eq!(guide_texts(&home).matches("When can we leave?").count(), 2);
    assert_eq!(
        column(&home.json("overlap")["pairs"], "advice"),
        ["Keep tide-table."]
    );
}

#[test]
fn an_operators_rule_keeps_an_id_that_a_later_built_in_rule_has() {
    let home = tides();
    home.write(
        RULES,
        "[[rule]]\nid = 'model-verdict'\nphrases = ['harbour']\nmessage = 'No harbours.'",
    );
    assert_has(&home.ok("check"), &["No harbours."]);
}
