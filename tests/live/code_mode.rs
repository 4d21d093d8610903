//! A conversation of the real OpenClaw in Code Mode, with a scripted model.

use serde_json::json;

use super::openclaw;
use crate::server::Server;
use crate::support::*;
use crate::usage::counts;

#[test]
#[ignore = "needs the real OpenClaw"]
fn a_skill_that_code_reads_is_used_and_its_command_fails() {
    let model = Server::start(|request| {
        let messages = request.json()["messages"].take();
        let results = messages
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["role"] == "tool")
            .count();
        let steps = [
            "return await skills.read('inbox');",
            "return await exec({command: 'exit 7'});",
        ];
        openclaw::stream(&match steps.get(results) {
            Some(code) => {
                let function = json!({"name": "exec", "arguments": json!({"title": "Step", "code": code}).to_string()});
                json!({"role": "assistant", "tool_calls": [{"index": 0, "id": format!("call{results}"), "type": "function", "function": function}]})
            }
            None => json!({"role": "assistant", "content": "done"}),
        })
    });
    let home = openclaw::home();
    let mut config = openclaw::config(&model);
    config["models"]["providers"]["scripted"]["models"][0]["compat"] =
        json!({"codeMode": "preferred"});
    openclaw::configure(&home, &config);
    home.skill("inbox", skill("inbox", "Read the team inbox."));
    let ask = [
        "agent",
        "--local",
        "--agent",
        "main",
        "--session-key",
        "agent:main:a",
        "--message",
        "Any mail?",
    ];
    openclaw::run(&home, &ask).exits(0);
    assert_has(
        &model.requests().last().unwrap().body,
        &["# inbox", "exitCode"],
    );
    assert_eq!(counts(&home.json("usage"), "inbox"), (1, 1));
}
