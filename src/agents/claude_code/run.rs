//! One task with `claude --print`. It keeps the operator's folder, to which the login is tied, and saves no session.

use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;

use super::{ID, transcripts};
use crate::agents::preset::{Preset, Reply, Stage};
use crate::agents::transcript::effort::Tally;
use crate::base::{Error, Host, Result, process};

const WORDS: [&str; 12] = [
    "claude",
    "--print",
    "--output-format",
    "stream-json",
    "--verbose",
    "--no-session-persistence",
    // A personal skill would outrank the workspace's copy.
    "--setting-sources",
    "project",
    // Nobody is there to ask. The operator's `deny` rules still hold.
    "--permission-mode",
    "acceptEdits",
    "--allowedTools",
    "Bash,Skill",
];

pub struct Print {
    /// `~/.claude`, or what replaces it.
    pub home: Option<PathBuf>,
}

/// The line that ends the output.
#[derive(Deserialize)]
struct Ending {
    result: String,
}

impl Preset for Print {
    fn product(&self) -> Option<&'static str> {
        Some(ID)
    }

    fn skills_dir(&self) -> &'static str {
        ".claude/skills"
    }

    fn command(&self, host: &Host, _stage: &Stage) -> Result<Command> {
        let mut command = process::command(host, &WORDS);
        // One run must not leave notes for the next.
        command.env("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1");
        let settings = self.home.as_ref().map(|home| home.join("settings.json"));
        if let Some(settings) = settings.filter(|file| file.is_file()) {
            command.arg("--settings").arg(settings);
        }
        Ok(command)
    }

    fn reply(&self, _stage: &Stage, stdout: String) -> Result<Reply> {
        let mut tally = Tally::default();
        for line in stdout.lines() {
            for event in transcripts::parse(line.as_bytes()).unwrap_or_default() {
                tally.add(event);
            }
        }
        let ending = stdout
            .lines()
            .rev()
            .find_map(|line| serde_json::from_str::<Ending>(line).ok());
        let ending = ending.ok_or_else(|| {
            Error::incomplete(text!(
                "the output of `claude` has no result, or is too long",
                "`claude` 的输出中没有结果，或输出过长"
            ))
        })?;
        Ok(Reply {
            answer: ending.result,
            effort: Some(tally.effort()),
        })
    }
}
