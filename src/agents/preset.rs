//! How an agent is made to carry out one task, apart from the operator's own conversations.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::transcript::effort::Effort;
use crate::base::{Host, Result};

pub trait Preset {
    /// The id of its product, if it is known.
    fn product(&self) -> Option<&'static str>;
    /// Where in a workspace the agent finds skills.
    fn skills_dir(&self) -> &'static str;
    /// Makes the state folder ready, and gives the command that takes the task on its stdin.
    fn command(&self, host: &Host, stage: &Stage) -> Result<Command>;
    /// What a run that exited 0 came to.
    fn reply(&self, stage: &Stage, stdout: String) -> Result<Reply>;
}

/// The folders of one run.
pub struct Stage<'a> {
    pub workspace: &'a Path,
    /// It starts empty.
    pub state: &'a Path,
    /// The `SKILL.md` of each installed skill that the workspace stands in for. The agent must not use these.
    pub originals: &'a [PathBuf],
}

pub struct Reply {
    pub answer: String,
    pub effort: Option<Effort>,
}
