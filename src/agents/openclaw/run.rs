//! One task with `openclaw agent exec`. A skill in the workspace outranks every other of its name.

use std::process::Command;

use super::{ID, cli, transcripts};
use crate::agents::preset::{Preset, Reply, Stage};
use crate::agents::transcript::effort::Effort;
use crate::base::{Host, Result};

pub struct Exec;

impl Preset for Exec {
    fn product(&self) -> Option<&'static str> {
        Some(ID)
    }

    fn skills_dir(&self) -> &'static str {
        "skills"
    }

    fn command(&self, host: &Host, stage: &Stage) -> Result<Command> {
        let mut command = cli::command(host);
        command.args(["agent", "exec", "--message-file", "-"]);
        command.arg("--cwd").arg(stage.workspace);
        command.arg("--state-dir").arg(stage.state);
        Ok(command)
    }

    fn reply(&self, stage: &Stage, stdout: String) -> Result<Reply> {
        Ok(Reply {
            answer: stdout,
            effort: Effort::read(&transcripts::readers_in(stage.state))?,
        })
    }
}
