//! Our one line in the user's crontab.

use std::time::Duration;

use super::{Entry, Job};
use crate::base::{Error, Host, Result, Text, limits, process};

/// Ends our line. To the shell it is a comment.
const MARK: &str = " # skill-guardian schedule";
/// Vixie cron and its heirs refuse or cut a command of about 1,000 bytes.
const COMMAND_BYTES: usize = 990;

pub fn command(job: &Job) -> String {
    let vars = job
        .vars
        .iter()
        .map(|(name, value)| format!("{name}={}", quote(value)));
    vars.chain(job.words.iter().map(|word| quote(word)))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn line(job: &Job) -> Result<String> {
    let command = command(job) + MARK;
    if let Some(word) = job
        .vars
        .values()
        .chain(&job.words)
        .find(|word| word.contains(['\n', '\r']))
    {
        return Err(Error::usage(text!(
            "a crontab cannot hold the line break in {word:?}. Rename it, or use --with openclaw.",
            "crontab 无法容纳 {word:?} 中的换行。请改名，或改用 --with openclaw。"
        )));
    }
    match command.len() {
        ..=COMMAND_BYTES => Ok(format!("{} {command}", job.when.as_str())),
        length => Err(Error::usage(text!(
            "the job's command has {length} bytes, and cron takes {COMMAND_BYTES}. Run this with a shorter PATH, or move the folders to `[scan] roots` in rules.toml.",
            "任务命令长 {length} 字节，cron 最多接受 {COMMAND_BYTES} 字节。请用较短的 PATH 重试，或把文件夹写入 rules.toml 的 `[scan] roots`。"
        ))),
    }
}

/// A word that reaches the program unchanged through cron and then `sh`. Most crons end a command at a bare `%`, and
/// BusyBox's keeps the backslash of `\%` and ends one at `#`, so the shell is left to make both.
fn quote(word: &str) -> String {
    if !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c))
    {
        return word.to_owned();
    }
    // Crons differ over `\\`, so an empty string parts each backslash from what follows.
    format!(
        "'{}'",
        word.replace('\'', r#"'"'"'"#)
            .replace('\\', r"\''")
            .replace('%', r#"'"$(printf '\045')"'"#)
            .replace('#', r#"'"$(printf '\043')"'"#)
    )
}

/// Our line is no longer ours once somebody has commented it out.
fn is_ours(line: &str) -> bool {
    line.trim_end().ends_with(MARK) && !line.trim_start().starts_with('#')
}

fn call(host: &Host, arguments: &[&str], input: &str) -> Result<process::Finished> {
    let mut command = process::command(host, &["crontab"]);
    // "no crontab" is told from a failure by its words alone.
    command.args(arguments).env("LC_ALL", "C");
    process::run(command, input.as_bytes(), Duration::from_secs(120)).map_err(failure)
}

fn failure(cause: Text) -> Error {
    Error::incomplete(text!(
        "cannot use the crontab: {cause}. It was left as it is. Check that `crontab -l` works, or use --with openclaw.",
        "无法使用 crontab：{cause}。crontab 未被改动。请确认 `crontab -l` 可用，或改用 --with openclaw。";
        cause
    ))
}

fn read(host: &Host) -> Result<String> {
    let listed = call(host, &["-l"], "")?;
    // The second is BusyBox's way to say it.
    let is_absent = listed.stderr.contains("no crontab for")
        || (listed.stderr.contains("can't open") && listed.stderr.contains("No such file"));
    if listed.code == Some(1) && listed.stdout.is_empty() && is_absent {
        return Ok(String::new());
    }
    listed.into_stdout().map_err(failure)
}

pub fn find(host: &Host) -> Result<Option<Entry>> {
    Ok(read(host)?.lines().find(|line| is_ours(line)).map(|line| {
        let mut command = line.trim().trim_end_matches(MARK);
        let mut fields = Vec::new();
        for _ in 0..if command.starts_with('@') { 1 } else { 5 } {
            let (field, rest) = command
                .split_once(char::is_whitespace)
                .unwrap_or((command, ""));
            fields.push(field);
            command = rest.trim_start();
        }
        Entry {
            cron: fields.join(" "),
            command: command.to_owned(),
            enabled: true,
        }
    }))
}

/// Puts `ours` where our line was, or else at the end. Every other line stays as it is.
pub fn replace(host: &Host, mut ours: Option<&str>) -> Result<()> {
    let old = read(host)?;
    if old.contains(char::REPLACEMENT_CHARACTER) || old.len() as u64 >= limits::REPLY_BYTES {
        return Err(Error::incomplete(text!(
            "the crontab is not UTF-8 or is too large, so rewriting it could damage it. Use `crontab -e`; `schedule install --dry-run` prints the line.",
            "crontab 不是 UTF-8 编码或体积过大，改写可能造成损坏。请用 `crontab -e` 手动编辑；`schedule install --dry-run` 会打印所需的那一行。"
        )));
    }
    let mut lines: Vec<&str> = old
        .split_terminator('\n')
        .filter_map(|line| {
            if is_ours(line) {
                ours.take()
            } else {
                Some(line)
            }
        })
        .collect();
    lines.extend(ours);
    let new: String = lines.into_iter().flat_map(|line| [line, "\n"]).collect();
    if new != old {
        call(host, &["-"], &new)?.into_stdout().map_err(failure)?;
    }
    Ok(())
}
