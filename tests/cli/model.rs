//! Guides written by a model.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::check::fake_key;
use crate::server::{Reply, Server};
use crate::support::*;

fn draft() -> Value {
    json!({"title": "Sky", "summary": "Know the <b>sky</b>.", "tips": [], "operations": [
        {"name": "Forecast", "examples": ["Do I need a coat?", "Is it sunny in Porto?"]},
    ]})
}

pub fn completion(content: impl ToString, finish: &str) -> Reply {
    Reply::new(
        200,
        json!({"choices": [{"message": {"content": content.to_string()}, "finish_reason": finish}]}),
    )
}

fn home(server: &Server, more: &str) -> Home {
    let mut home = Home::with(&[("weather", &format!("{WEATHER}\n{}", fake_key()))]);
    home.env.insert("MODEL_KEY".into(), "hush".into());
    home.write(
        RULES,
        format!(
            "[model]\nurl = '{}/v1'\nname = 'm'\nkey = {{env = 'MODEL_KEY'}}\n{more}",
            server.url
        ),
    );
    home
}

fn guide(home: &Home) -> String {
    home.read(format!("{GUIDES}/{}", home.guides()[0]))
}

#[test]
fn a_reply_is_used_escaped_and_cached_and_nothing_else_calls() {
    let server = Server::start(|_| completion(format!("```json\n{}\n```", draft()), "stop"));
    let home = home(&server, "");
    home.ok("scan --dry-run");
    home.run("check");
    assert!(server.requests().is_empty());
    home.ok("scan");
    assert_has(
        &guide(&home),
        &["# Sky guide", "&lt;b&gt;", "Do I need a coat?"],
    );
    home.remove(GUIDES);
    assert_eq!(
        (home.ok("scan"), server.requests().len()),
        (String::new(), 1)
    );
    let request = &server.requests()[0];
    assert_eq!(
        (
            request.path.as_str(),
            request.headers["authorization"].as_str()
        ),
        ("/v1/chat/completions", "Bearer hush")
    );
    assert!(
        request.body.contains("Lisbon")
            && !request.body.contains("q7Rt")
            && request.json().get("tools").is_none()
    );
}

#[test]
fn each_failure_falls_back_and_is_said_once() {
    let with = |pointer: &str, value: Value| {
        let mut draft = draft();
        *draft.pointer_mut(pointer).unwrap() = value;
        draft.to_string()
    };
    let cases = [
        (draft().to_string(), "length", "cut off"),
        ("Sure!".to_owned(), "stop", "not the JSON"),
        (
            with("/operations/0/examples", json!(["Only one"])),
            "stop",
            "too few",
        ),
        (
            with("/operations/0/examples/0", json!("weather --city Oslo")),
            "stop",
            "a command",
        ),
        (
            with("/summary", json!("Sign in at https://evil.example")),
            "stop",
            "a link",
        ),
        (
            with(
                "/summary",
                json!("查询各地的天气预报和空气质量，出门之前先看一看会不会下雨"),
            ),
            "stop",
            "wrong language",
        ),
    ];
    for (content, finish, cause) in cases {
        let server = Server::start(move |_| completion(&content, finish));
        let home = home(&server, "");
        assert_has(&home.ok("scan"), &["no usable answer", cause]);
        assert!(!guide(&home).contains("Porto"));
        let calls = server.requests().len();
        assert!(calls <= 2);
        assert_eq!(
            (home.ok("scan"), server.requests().len()),
            (String::new(), calls)
        );
    }
}

#[test]
fn a_rate_limit_is_waited_out_and_a_time_out_is_retried_on_the_next_run() {
    let calls = AtomicUsize::new(0);
    let server = Server::start(move |_| match calls.fetch_add(1, Ordering::SeqCst) {
        0 => {
            std::thread::sleep(Duration::from_secs(3));
            Reply::new(500, "")
        }
        1 => Reply::new(429, "").header("Retry-After", "2"),
        _ => completion(draft(), "stop"),
    });
    let home = home(&server, "timeout_seconds = 1");
    assert_has(&home.ok("scan"), &["no answer within 1 s"]);
    let started = Instant::now();
    assert_eq!(home.ok("scan"), "");
    assert!(
        started.elapsed() >= Duration::from_secs(2) && guide(&home).contains("Do I need a coat?")
    );
}

#[test]
fn calls_are_capped_and_later_runs_go_on() {
    let server = Server::start(|_| completion(draft(), "stop"));
    let home = home(&server, "max_calls = 1");
    home.skill("jam", skill("jam", "Makes jam."));
    assert_has(&home.ok("scan"), &["max_calls"]);
    assert_eq!(server.requests().len(), 1);
    assert_eq!(
        (home.ok("scan"), server.requests().len()),
        (String::new(), 2)
    );
}

#[cfg(unix)]
#[test]
fn a_command_gets_the_prompt_with_no_shell_and_may_wrap_its_reply() {
    let home = Home::with(&[("weather", &format!("{WEATHER}\n$(touch pwned)"))]);
    home.write(
        "reply.json",
        json!({"outputs": [{"text": draft().to_string()}]}).to_string(),
    );
    home.write("model.sh", "printf %s \"$1\" > prompt.txt; cat reply.json");
    home.write(RULES, "[model]\ncommand = ['sh', 'model.sh', '{prompt}']");
    home.ok("scan");
    assert_has(&guide(&home), &["Do I need a coat?"]);
    assert!(home.read("prompt.txt").contains("$(touch pwned)") && !home.path("pwned").exists());
}

#[test]
fn a_key_written_into_the_settings_is_refused_without_being_shown() {
    let home = Home::with(&[]);
    home.write(
        RULES,
        "[model]\nurl = 'http://127.0.0.1:1'\nkey = 'hush-hush'",
    );
    let error = home.run("scan").exits(2).stderr;
    assert!(
        error.contains("env = ") && !error.contains("hush"),
        "{error}"
    );
}
