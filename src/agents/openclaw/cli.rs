//! The `openclaw` commands that send a message, run a task and ask a model.

use std::process::Command;

use serde::Deserialize;

use super::package::Package;
use crate::base::{Host, process};

/// Carries out the task on its stdin, in folders of its own.
pub const RUN_TASK: [&str; 9] = [
    "openclaw",
    "agent",
    "exec",
    "--message-file",
    "-",
    "--cwd",
    "{workspace}",
    "--state-dir",
    "{state}",
];
/// The longest message that every channel takes.
pub const MESSAGE_BYTES: usize = 4000;
/// Where the gateway listens, if not on the usual port.
pub const PORT_VARIABLE: &str = "OPENCLAW_GATEWAY_PORT";

/// `openclaw`, from the PATH or else from where a scan last found it.
pub fn command(host: &Host) -> Command {
    let remembered = host
        .which("openclaw")
        .is_none()
        .then(|| Package::find(host))
        .flatten();
    let Some(package) = remembered else {
        return process::command(host, &["openclaw"]);
    };
    let mut command = process::command(host, &[package.program.to_string_lossy()]);
    // It is a script that needs `node`, which a PATH without it is unlikely to have.
    if let Ok(path) = std::env::join_paths([package.search_path, host.search_path()].concat()) {
        command.env("PATH", path);
    }
    command
}

pub fn send_message(
    host: &Host,
    channel: Option<&str>,
    target: Option<&str>,
    message: &str,
) -> Command {
    let mut command = command(host);
    command.args(["message", "send"]);
    // Joined by `=`, so that a value that starts with `-` is no flag.
    command.args(channel.map(|channel| format!("--channel={channel}")));
    command.args(target.map(|target| format!("--target={target}")));
    command.arg(format!("--message={message}"));
    command
}

/// The model's reply, if `output` is that of `openclaw infer model run --json`.
pub fn inference_reply(output: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Inference {
        outputs: Vec<Output>,
    }
    #[derive(Deserialize)]
    struct Output {
        text: String,
    }
    let inference: Inference = serde_json::from_str(output).ok()?;
    Some(
        inference
            .outputs
            .into_iter()
            .map(|output| output.text)
            .collect(),
    )
}
