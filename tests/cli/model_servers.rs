//! The model client, against servers that behave as real providers do.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::evolve::{Bench, refine};
use crate::server::{Reply, Request, Server};
use crate::support::*;

const SUMMARY: &str = "The model wrote this sentence about the skill.";
const JOBS: [(&str, &str); 8] = [
    ("birthdays", "Reminds you of your colleagues' birthdays."),
    ("canteen", "Shows the lunch menu of the canteen."),
    ("parcels", "Tracks a parcel on its way to you."),
    ("recipes", "Suggests a recipe from what is in the fridge."),
    ("rooms", "Books meeting rooms for the team."),
    ("tides", "Looks up tide times for a harbour."),
    ("trains", "Finds the next train between two stations."),
    ("weather", "Gives the weather forecast for a city."),
];

/// It fits every question that a scan asks.
pub fn answer() -> String {
    json!({
        "visibility": "user", "category": "office", "title": "Everyday errands", "summary": SUMMARY,
        "operations": [
            {"name": "Look something up", "examples": ["What is planned for today?", "Show me the list for Friday"]},
            {"name": "Make a change", "examples": ["Move it to next Monday", "Add one more for my colleague"]},
        ],
        "tips": [], "verdicts": [],
    })
    .to_string()
}

fn message(message: Value) -> Reply {
    Reply::new(
        200,
        json!({"choices": [{"finish_reason": "stop", "message": message}]}),
    )
}

fn good() -> Reply {
    message(json!({"content": answer()}))
}

fn error(status: u16, text: &str) -> Reply {
    Reply::new(status, json!({"error": {"message": text}}))
}

fn library(skills: usize) -> Home {
    let home = Home::with(&[]);
    for (name, description) in &JOBS[..skills] {
        home.skill(name, skill(name, description));
    }
    home
}

fn scanned(server: &Server, skills: usize, more: &str) -> Home {
    let home = library(skills);
    let url = &server.url;
    home.write(
        RULES,
        format!("[model]\nurl = '{url}'\nname = 'm'\nmax_calls = 200\nparallel = 1\n{more}"),
    );
    home.run("scan");
    home
}

/// How many guides are the model's.
pub fn written(home: &Home) -> usize {
    let guides = home.guides();
    guides
        .iter()
        .filter(|file| home.read(format!("{GUIDES}/{file}")).contains(SUMMARY))
        .count()
}

fn has(request: &Request, key: &str) -> bool {
    request.json().get(key).is_some()
}

#[test]
fn the_answer_is_found_among_thinking_remarks_and_parts() {
    let draft = answer().replace(SUMMARY, "This draft was thrown away.");
    let contents = [
        json!(format!(
            "<think>Like {{this}}? {draft} No.</think>\n{}",
            answer()
        )),
        json!(format!(
            "Fill in {{title}}, not {{}} or {{\"a\": 1}}:\n```json\n{}\n```",
            answer()
        )),
        json!([{"type": "thinking", "text": draft}, {"type": "text", "text": answer()}]),
    ];
    for content in contents {
        let server = Server::start(move |_| message(json!({"content": content})));
        assert_eq!(written(&scanned(&server, 1, "")), 1);
    }
    let unfinished = Server::start(|_| message(json!({"content": format!("<think>{}", answer())})));
    assert_eq!(written(&scanned(&unfinished, 1, "")), 0);
}

#[test]
fn a_refusal_costs_only_its_own_skill() {
    let refusals: [fn() -> Reply; 6] = [
        || error(400, "data_inspection_failed"),
        || error(400, "Content Exists Risk"),
        || error(422, "no"),
        || error(413, "too large"),
        || message(json!({"content": null, "refusal": "I can't help with that."})),
        || {
            Reply::new(
                200,
                json!({"choices": [{"finish_reason": "content_filter", "message": {"content": null}}]}),
            )
        },
    ];
    for refusal in refusals {
        let server = Server::start(move |request| {
            if request.body.contains(JOBS[1].1) {
                refusal()
            } else {
                good()
            }
        });
        assert_eq!(written(&scanned(&server, 4, "")), 3);
        assert!(has(
            server
                .requests()
                .iter()
                .rfind(|request| !request.body.contains(JOBS[1].1))
                .unwrap(),
            "response_format"
        ));
    }
}

#[test]
fn refusals_in_a_row_end_the_asking() {
    let server = Server::start(|_| error(400, "no such name"));
    assert_eq!(written(&scanned(&server, 8, "")), 0);
    // Four forms of the first question, and two of each of the next four.
    assert_eq!(server.requests().len(), 12);
}

#[test]
fn a_rejected_parameter_is_not_sent_again_and_the_cap_stays() {
    for key in ["response_format", "temperature", "max_tokens"] {
        for (text, most_wasted) in [(key, 1), ("bad request", 2)] {
            let server = Server::start(move |request| {
                if has(request, key) {
                    error(400, text)
                } else {
                    good()
                }
            });
            assert_eq!(written(&scanned(&server, 3, "")), 3);
            let requests = server.requests();
            assert!(
                requests.iter().filter(|request| has(request, key)).count() <= most_wasted,
                "{key}"
            );
            assert!(
                requests
                    .iter()
                    .all(|request| has(request, "max_tokens")
                        || has(request, "max_completion_tokens"))
            );
        }
    }
}

#[test]
fn a_parameter_is_also_dropped_after_a_rate_limit() {
    let calls = AtomicUsize::new(0);
    let server = Server::start(move |request| match calls.fetch_add(1, Ordering::SeqCst) {
        0 => error(429, "").header("Retry-After", "0"),
        _ if has(request, "response_format") => error(400, ""),
        _ => good(),
    });
    assert_eq!(written(&scanned(&server, 1, "")), 1);
}

#[test]
fn a_request_shows_the_schema_and_carries_extra_keys_but_never_tools() {
    let server = Server::start(|_| good());
    let home = scanned(&server, 1, "extra_body = { reasoning_effort = 'low' }");
    let body = server.requests()[0].json();
    let schema = body["response_format"]["json_schema"]["schema"].to_string();
    assert_has(
        body["messages"][0]["content"].as_str().unwrap(),
        &["JSON", &schema],
    );
    assert_eq!(body["reasoning_effort"], "low");
    home.write(
        RULES,
        format!(
            "[model]\nurl = '{}'\nextra_body = {{ tools = [] }}",
            server.url
        ),
    );
    assert_has(&home.run("scan").exits(2).stderr, &["may not set `tools`"]);
}

#[test]
fn evolve_takes_a_refusal_as_one_skills_and_reads_past_thinking() {
    let propose = |server: Server| {
        let bench = Bench::new(3);
        bench
            .home
            .write(RULES, format!("[model]\nurl = '{}'", server.url));
        bench.home.ok("evolve propose")
    };
    assert_has(
        &propose(Server::start(|_| error(400, "Content Exists Risk"))),
        &["refused this question"],
    );
    let content = format!(
        "<think>{{\"action\": \"skip\"}}</think>{}",
        refine("9100", "9110")
    );
    assert_has(
        &propose(Server::start(move |_| message(json!({"content": content})))),
        &["9110"],
    );
}

#[cfg(unix)]
#[test]
fn a_scan_can_use_the_openclaw_preset() {
    let mut home = library(1);
    home.write(
        "reply.json",
        json!({"outputs": [{"text": answer()}]}).to_string(),
    );
    home.program(
        "bin/openclaw",
        r#"echo "$@" > "$HOME/asked"; cat "$HOME/reply.json""#,
    );
    let path = format!("{}:/usr/bin:/bin", home.path("bin").display());
    home.env.insert("PATH".into(), path);
    home.write(RULES, "[model]\nwith = 'openclaw'");
    home.ok("scan");
    assert_eq!(written(&home), 1);
    assert_has(
        &home.read("asked"),
        &["infer model run --local --json --prompt=", JOBS[0].1],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_prompt_too_long_for_an_argument_is_no_failure_of_the_model() {
    let bench = Bench::new(3);
    let argument = "{prompt}".repeat(200);
    bench
        .home
        .write(RULES, format!("[model]\ncommand = ['true', '{argument}']"));
    assert_has(&bench.home.ok("evolve propose"), &["too long", "stdin"]);
}
