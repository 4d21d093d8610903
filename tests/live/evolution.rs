//! The whole loop, with the real OpenClaw and SeaweedFS. Only the models are scripted.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::s3::{self, Bucket};
use super::{free_port, openclaw};
use crate::check::fake_key;
use crate::evolve::{DIR, completion, refine};
use crate::server::{Reply, Request, Server};
use crate::support::*;

/// An agent that reads the skill, runs the line that fits the request, and repeats the output. Told that
/// the server has moved, it tries there too, which is how a person's correction gets into a transcript.
fn follow_the_skill(request: &Request) -> Reply {
    let messages = request.json()["messages"].take();
    let texts = |role: &str| {
        let content = |message: &Value| {
            message["content"].as_str().map_or_else(
                || {
                    message["content"][0]["text"]
                        .as_str()
                        .unwrap_or_default()
                        .to_owned()
                },
                str::to_owned,
            )
        };
        messages
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["role"] == role)
            .map(content)
            .collect::<Vec<String>>()
    };
    let (asked, results, all) = (texts("user").concat(), texts("tool"), messages.to_string());
    let call = |name: &str, arguments: Value| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"role": "assistant", "tool_calls": [{"index": 0, "id": format!("call{}", results.len()), "type": "function", "function": function}]})
    };
    let location = all
        .split("<location>")
        .skip(1)
        .filter_map(|rest| rest.split('<').next())
        .find(|path| path.ends_with("inbox/SKILL.md"));
    let word_after = |mark: &str| {
        asked
            .split_once(mark)
            .and_then(|(_, rest)| rest.split_whitespace().next())
    };
    openclaw::stream(&match (location, &results[..], word_after("moved to ")) {
        (Some(path), [], _) => call("read", json!({"path": path})),
        (_, [skill], _) => {
            let label = if asked.contains("Is the inbox up") {
                "Status: "
            } else {
                "Messages: "
            };
            let command = skill
                .lines()
                .find_map(|line| line.strip_prefix(label))
                .unwrap_or("false");
            call(
                "exec",
                json!({"command": command.replace("NAME", word_after("Mail for ").unwrap_or_default())}),
            )
        }
        (_, [_, _], Some(url)) => call(
            "exec",
            json!({"command": format!("curl -sS {url}/mail/x -H 'X-Key: {}'", fake_key())}),
        ),
        _ => {
            json!({"role": "assistant", "content": format!("Result: {}", results.last().map_or("no skill", String::as_str))})
        }
    })
}

fn home(model: &Server) -> Home {
    let mut home = openclaw::home();
    openclaw::configure(&home, &openclaw::config(model));
    s3::give_credentials(&mut home);
    home
}

fn ask(home: &Home, session: &str, message: &str) -> String {
    let session = format!("agent:main:{session}");
    openclaw::run(
        home,
        &[
            "agent",
            "--local",
            "--agent",
            "main",
            "--session-key",
            &session,
            "--message",
            message,
        ],
    )
    .exits(0)
    .stdout
}

#[test]
#[ignore = "needs the real OpenClaw and SeaweedFS"]
fn a_stale_port_is_found_fixed_proved_and_shared() {
    let inbox = Server::start(|request| {
        Reply::new(
            200,
            request
                .path
                .strip_prefix("/mail/")
                .map_or("all is well".to_owned(), |name| {
                    format!("3 letters for {name}")
                }),
        )
    });
    let (agent, next_edit) = (
        Server::start(follow_the_skill),
        Arc::new(Mutex::new(Value::Null)),
    );
    let edit = next_edit.clone();
    let proposer = Server::start(move |_| completion(&edit.lock().unwrap()));
    let (first, second, stale) = (
        home(&agent),
        home(&agent),
        format!("http://127.0.0.1:{}", free_port()),
    );
    let text = skill("inbox", "Read the team inbox.")
        + &format!(
            "Messages: curl -sS {stale}/mail/NAME\nStatus: curl -sS {}/status\n",
            inbox.url
        );
    first.skill("inbox", &text);
    let eval = |name: &str| json!({"prompt": format!("Mail for {name} please"), "checks": [{"contains": format!("3 letters for {name}")}]});
    first.write(
        format!("{DIR}/evals/evals.json"),
        json!({"evals": (["sales", "legal"].map(eval))}).to_string(),
    );
    first.write(
        RULES,
        format!(
            "[model]\nurl = '{}'\n[evolve]\nrunner = 'openclaw'\nruns = 1\nsignificance = 0.25\n[sync]\nshare_evidence = true",
            proposer.url
        ),
    );

    assert_has(&ask(&first, "a", "Is the inbox up?"), &["all is well"]);
    assert_has(
        &ask(
            &first,
            "b",
            &format!("Mail for hr please. My key is {}", fake_key()),
        ),
        &["Failed to connect"],
    );
    ask(&first, "c", "Mail for it please");
    ask(
        &first,
        "d",
        &format!("Mail for qa please. It may have moved to {}", inbox.url),
    );
    let usage = first.json("usage")["skills"][0].take();
    assert_eq!(
        (&usage["name"], &usage["uses"], &usage["failures"]),
        (&json!("inbox"), &json!(4), &json!(3))
    );

    let propose = |find: &str, replace: &str| {
        *next_edit.lock().unwrap() = refine(find, replace);
        let proposed = first.json("evolve propose");
        assert_eq!(
            proposed["proposals"][0]["status"], "unvalidated",
            "{proposed:#}"
        );
    };
    let validate = || first.json("evolve validate")["proposals"][0].take();
    propose(&format!("{}/status", inbox.url), &format!("{stale}/status"));
    for task in first.json("evolve tasks inbox")["tasks"]
        .as_array()
        .unwrap()
    {
        match task["origin"].as_str().unwrap() {
            "evals" => first.ok(&format!("evolve tasks inbox --approve {}", task["id"])),
            "success" => first.ok(&format!(
                "evolve tasks inbox --approve {} --contains 'all is well'",
                task["id"]
            )),
            _ => continue,
        };
    }
    assert_eq!(validate()["status"], "rejected");
    propose("# inbox", "# The team's inbox");
    let idle = validate();
    assert_eq!(
        (&idle["status"], &idle["score"]["ties"]),
        (&json!("inconclusive"), &json!(3))
    );
    first.ok("evolve reject inbox");
    propose(&stale, &inbox.url);
    assert_eq!(validate()["status"], "accepted");
    let status = first.json("evolve show inbox")["results"][0].take();
    assert_eq!(
        (&status["old"]["steps"], &status["old"]["failedSteps"]),
        (&json!(2), &json!(0)),
        "the steps come from OpenClaw's transcript"
    );
    assert!(
        inbox
            .requests()
            .iter()
            .any(|request| request.path == "/mail/legal")
    );
    first.ok("evolve approve inbox");

    let bucket = Bucket::seaweedfs();
    let store = format!("--store {}", bucket.url);
    assert_has(
        &first.ok(&format!("sync push inbox {store}")),
        &["(validated)"],
    );
    assert_eq!(first.json(&format!("sync evidence {store}"))["uploaded"], 4);
    second.ok(&format!("sync pull {store}"));
    assert_has(
        &ask(&second, "a", "Mail for hr please"),
        &["3 letters for hr"],
    );
    crate::sync::race(
        [(&first, DIR), (&second, ".openclaw/skills/inbox")],
        "inbox",
        &store,
    );

    let holds_key = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(&fake_key()[8..]);
    assert!(
        agent
            .requests()
            .iter()
            .any(|request| holds_key(request.body.as_bytes())),
        "the key was never planted"
    );
    let sent: String = proposer
        .requests()
        .into_iter()
        .map(|request| request.body)
        .collect();
    let (stored, objects) = (
        first
            .tree(".local/share/skill-guardian")
            .into_values()
            .flatten()
            .collect::<Vec<u8>>(),
        bucket.contents(),
    );
    assert_has(&objects, &["Mail for hr please"]);
    assert!(!holds_key(&stored) && !holds_key(sent.as_bytes()) && !holds_key(objects.as_bytes()));
}
