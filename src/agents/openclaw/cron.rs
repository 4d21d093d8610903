//! Our job in OpenClaw's cron, which only its command line can reach.

use serde::Deserialize;

use crate::base::{Host, Result, Text};
use crate::commands::schedule::Scheduler::Openclaw;
use crate::commands::schedule::{Chat, Entry, Job};
use crate::text::escape;

/// The job's name, and the key under which OpenClaw replaces it instead of adding another.
const KEY: &str = "skill-guardian";

#[derive(Deserialize)]
struct Listing {
    jobs: Vec<Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listed {
    id: String,
    declaration_key: Option<String>,
    enabled: bool,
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

fn arguments(job: &Job) -> Vec<String> {
    let argv = serde_json::Value::from(job.words.clone()).to_string();
    let mut words = vec!["cron", "add", "--name", KEY, "--declaration-key", KEY, "--cron", job.when.as_str()];
    // Each step has a time limit of its own, and OpenClaw's ten minutes are too few for a model.
    words.extend(["--command-argv", &argv, "--timeout-seconds", "0"]);
    let vars: Vec<String> = job.vars.iter().map(|(name, value)| format!("{name}={value}")).collect();
    words.extend(vars.iter().flat_map(|var| ["--command-env", var]));
    match &job.chat {
        Some(Chat { channel, to }) => words.extend(["--announce", "--channel", channel, "--to", to]),
        None => words.push("--no-deliver"),
    }
    words.into_iter().map(str::to_owned).collect()
}

fn shown(words: &[String]) -> String {
    words.iter().map(|word| escape::shell(word)).collect::<Vec<_>>().join(" ")
}

pub fn preview(job: &Job) -> String {
    format!("openclaw {}", shown(&arguments(job)))
}

fn call(host: &Host, arguments: &[&str]) -> Result<String> {
    let finished = Openclaw.call(host, arguments, "")?;
    // OpenClaw gives the cause first, and lines of detail after it.
    let first = finished.stderr.lines().map(escape::line).find(|line| !line.is_empty());
    let first = first.map(|line| Text::same(line.trim_end_matches('.')));
    finished.into_stdout().map_err(|cause| Openclaw.failure(first.unwrap_or(cause)))
}

fn ours(host: &Host) -> Result<Vec<Listed>> {
    let output = call(host, &["cron", "list", "--all", "--json"])?;
    // Plugins may print lines of their own around the answer.
    let listing = output
        .match_indices('{')
        .find_map(|(at, _)| Listing::deserialize(&mut serde_json::Deserializer::from_str(&output[at..])).ok())
        .ok_or_else(|| Openclaw.failure(text!("its list of jobs cannot be parsed", "无法解析它的任务列表")))?;
    Ok(listing.jobs.into_iter().filter(|job| job.declaration_key.as_deref() == Some(KEY)).collect())
}

pub fn install(host: &Host, job: &Job) -> Result<()> {
    call(host, &arguments(job).iter().map(String::as_str).collect::<Vec<_>>())?;
    // A job that was disabled, by hand or after ten failures, stays so when it is replaced.
    let mut disabled = ours(host)?.into_iter().filter(|job| !job.enabled);
    disabled.try_for_each(|job| call(host, &["cron", "enable", &job.id]).map(drop))
}

pub fn find(host: &Host) -> Result<Option<Entry>> {
    let entry =
        |job: Listed| Entry { cron: job.schedule.expr, command: shown(&job.payload.argv), enabled: job.enabled };
    Ok(ours(host)?.into_iter().next().map(entry))
}

pub fn remove(host: &Host) -> Result<()> {
    ours(host)?.iter().try_for_each(|job| call(host, &["cron", "rm", &job.id]).map(drop))
}
