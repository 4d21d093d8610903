//! The `openclaw` commands that send a message and ask a model.

use std::process::Command;

use serde::Deserialize;

use super::package::Package;
use crate::base::{Host, process};

pub const PROGRAM: &str = "openclaw";

/// The longest message that every channel takes.
pub const MESSAGE_BYTES: usize = 4000;
/// Where the gateway listens, if not on the usual port.
pub const PORT_VARIABLE: &str = "OPENCLAW_GATEWAY_PORT";

/// `openclaw`, from the PATH or else from where a scan last found it.
pub fn command(host: &Host) -> Command {
    let remembered = host
        .which(PROGRAM)
        .is_none()
        .then(|| Package::find(host))
        .flatten();
    let Some(package) = remembered else {
        return process::command(host, &[PROGRAM]);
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

/// Asks OpenClaw's model once, with no tools, no session and no gateway. It takes a prompt only as an argument.
pub fn infer(host: &Host, prompt: &str) -> Command {
    let mut command = command(host);
    command.args(["infer", "model", "run", "--local", "--json"]);
    command.arg(format!("--prompt={prompt}"));
    command
}

/// Whether a failed [`infer`] reached the model, and got an empty reply or a rejection of the request.
pub fn prompt_was_refused(output: &str) -> bool {
    let Some((_, rest)) = output.split_once("No text output returned for provider") else {
        return false;
    };
    // The provider's own error, if there is one, follows the quoted name of the model.
    match rest.lines().next().and_then(|line| line.split_once("\": ")) {
        Some((_, error)) => ["400", "413", "422"]
            .iter()
            .any(|status| error.starts_with(status)),
        None => true,
    }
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
