//! The real OpenClaw, offline, in a scratch home.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::tools;
use crate::server::{Reply, Server};
use crate::support::{Home, Ran};

/// Puts OpenClaw on the home's PATH, and points it at a gateway port on which nothing listens.
pub fn home() -> Home {
    let mut home = Home::with(&[]);
    let path = format!(
        "{0}/openclaw/node_modules/.bin:{0}/node/bin:/usr/bin:/bin",
        tools().display()
    );
    let port = super::free_port();
    home.env.extend([
        ("PATH".into(), path),
        ("OPENCLAW_GATEWAY_PORT".into(), port.to_string()),
    ]);
    for name in [
        "CI",
        "DO_NOT_TRACK",
        "OPENCLAW_NO_AUTO_UPDATE",
        "OPENCLAW_OFFLINE",
        "OPENCLAW_DISABLE_BONJOUR",
    ] {
        home.env.insert(name.into(), "1".into());
    }
    home
}

/// A configuration that keeps OpenClaw offline, with this server as its only model.
pub fn config(model: &Server) -> Value {
    json!({
        "update": {"checkOnStart": false},
        "telemetry": {"enabled": false},
        "logging": {"file": "~/openclaw.log"},
        "discovery": {"mdns": {"mode": "off"}},
        "memory": {"search": {"enabled": false}},
        "skills": {"workshop": {"autonomous": {"mode": "off"}}},
        "agents": {"defaults": {"model": {"primary": "scripted/one"}, "skipBootstrap": true, "heartbeat": {"every": "0m"}}},
        "models": {
            "mode": "replace",
            "catalogRefresh": {"enabled": false},
            "providers": {"scripted": {
                "baseUrl": format!("{}/v1", model.url),
                "apiKey": "none",
                "api": "openai-completions",
                "models": [{"id": "one", "name": "One", "contextWindow": 1_000_000, "maxTokens": 4096}],
            }},
        },
    })
}

pub fn configure(home: &Home, config: &Value) {
    home.write(".openclaw/openclaw.json", config.to_string());
}

pub fn run(home: &Home, arguments: &[&str]) -> Ran {
    let mut command = Command::new(tools().join("openclaw/node_modules/.bin/openclaw"));
    command
        .args(arguments)
        .env_clear()
        .envs(&home.env)
        .current_dir(&home.dir)
        .stdin(Stdio::null());
    command.output().unwrap().into()
}

/// One streamed chat completion, as OpenClaw expects it from a model.
pub fn stream(delta: &Value) -> Reply {
    let finish = if delta.get("tool_calls").is_some() {
        "tool_calls"
    } else {
        "stop"
    };
    let chunk = |delta: &Value, finish: Option<&str>| {
        let choices = json!([{"index": 0, "delta": delta, "finish_reason": finish}]);
        format!(
            "data: {}\n\n",
            json!({"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "one", "choices": choices})
        )
    };
    Reply::new(
        200,
        chunk(delta, None) + &chunk(&json!({}), Some(finish)) + "data: [DONE]\n\n",
    )
    .header("Content-Type", "text/event-stream")
}
