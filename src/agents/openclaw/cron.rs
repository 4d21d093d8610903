//! Our job in OpenClaw's cron, which only its command line can reach.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::base::{Error, Host, Result, Text, json, process};
use crate::text::escape;

/// The job's name, and the key under which OpenClaw replaces it instead of adding another.
const KEY: &str = "skill-guardian";
/// OpenClaw's command line takes many seconds to start on a small machine.
const PATIENCE: Duration = Duration::from_secs(120);
/// What a job prints so that nothing is posted.
pub const SILENCE: &str = "NO_REPLY";

pub struct Job<'a> {
    pub cron: &'a str,
    pub vars: &'a BTreeMap<String, String>,
    pub words: &'a [String],
    pub chat: Option<&'a Chat>,
}

/// Where OpenClaw posts what the job prints.
pub struct Chat {
    pub channel: String,
    pub to: String,
}

#[derive(Deserialize)]
struct Listing {
    jobs: Vec<Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listed {
    id: String,
    declaration_key: Option<String>,
    pub enabled: bool,
    schedule: Schedule,
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Schedule {
    expr: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    argv: Vec<String>,
}

impl Listed {
    pub fn cron(&self) -> &str {
        &self.schedule.expr
    }

    pub fn command(&self) -> String {
        as_shell_words(&self.payload.argv)
    }
}

fn arguments(job: &Job) -> Vec<String> {
    let argv = serde_json::Value::from(job.words).to_string();
    let mut words = vec![
        "cron",
        "add",
        "--name",
        KEY,
        "--declaration-key",
        KEY,
        "--cron",
        job.cron,
    ];
    // Each step has a time limit of its own, and OpenClaw's ten minutes are too few for a model.
    words.extend(["--command-argv", &argv, "--timeout-seconds", "0"]);
    let vars: Vec<String> = job
        .vars
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    words.extend(vars.iter().flat_map(|var| ["--command-env", var]));
    match job.chat {
        Some(Chat { channel, to }) => {
            words.extend(["--announce", "--channel", channel, "--to", to])
        }
        None => words.push("--no-deliver"),
    }
    words.into_iter().map(str::to_owned).collect()
}

pub fn as_shell_words(words: &[String]) -> String {
    words
        .iter()
        .map(|word| escape::shell(word))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn preview(job: &Job) -> String {
    format!("openclaw {}", as_shell_words(&arguments(job)))
}

fn failure(cause: Text) -> Error {
    Error::incomplete(text!(
        "cannot use OpenClaw's cron: {cause}. It needs a running gateway: check that `openclaw cron list` works, or choose another scheduler with --with.",
        "无法使用 OpenClaw 的定时任务：{cause}。它需要网关正在运行：请确认 `openclaw cron list` 可用，或用 --with 选择其他调度器。";
        cause
    ))
}

fn call<S: AsRef<str>>(host: &Host, arguments: &[S]) -> Result<String> {
    let mut command = process::command(host, &["openclaw"]);
    command.args(arguments.iter().map(AsRef::as_ref));
    let finished = process::run(command, &[], PATIENCE).map_err(failure)?;
    // OpenClaw gives the cause first, and lines of detail after it.
    let first = finished
        .stderr
        .lines()
        .map(escape::line)
        .find(|line| !line.is_empty());
    let first = first.map(|line| Text::same(line.trim_end_matches('.')));
    finished
        .into_stdout()
        .map_err(|cause| failure(first.unwrap_or(cause)))
}

/// The jobs that are ours: one, or none.
pub fn list(host: &Host) -> Result<Vec<Listed>> {
    let output = call(host, &["cron", "list", "--all", "--json"])?;
    // Plugins may print lines of their own around the answer.
    let listing: Listing = json::first_object(&output).map_err(|_| {
        failure(text!(
            "its list of jobs cannot be parsed",
            "无法解析它的任务列表"
        ))
    })?;
    Ok(listing
        .jobs
        .into_iter()
        .filter(|job| job.declaration_key.as_deref() == Some(KEY))
        .collect())
}

pub fn install(host: &Host, job: &Job) -> Result<()> {
    call(host, &arguments(job))?;
    // A job that was disabled, by hand or after ten failures, stays so when it is replaced.
    for job in list(host)?.iter().filter(|job| !job.enabled) {
        call(host, &["cron", "enable", &job.id])?;
    }
    Ok(())
}

pub fn remove(host: &Host) -> Result<()> {
    for job in list(host)? {
        call(host, &["cron", "rm", &job.id])?;
    }
    Ok(())
}
