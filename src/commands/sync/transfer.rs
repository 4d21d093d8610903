//! What a push or a pull did to one skill.

use serde::Serialize;

use super::revisions;
use crate::base::{Error, Result, Text};
use crate::skills::bundle::{LeftOut, is_safe_path};

/// What happened to one skill.
pub struct Transfer {
    pub name: String,
    pub outcome: Outcome,
    pub revision: u64,
    pub validated: bool,
    /// Why it was kept or refused, or what to know about it.
    pub remark: Option<Text>,
    /// What a push did not send.
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Pushed,
    RolledBack,
    Pulled,
    Withdrawn,
    Unchanged,
    /// A local skill, or a local edit, is in the way.
    Kept,
    /// It failed the rules.
    Refused,
}

impl Transfer {
    pub(super) fn new(name: &str, outcome: Outcome, revision: &revisions::Revision) -> Self {
        Self {
            name: name.to_owned(),
            outcome,
            revision: revision.number,
            validated: revision.validated,
            remark: None,
            left_out: Vec::new(),
        }
    }

    pub(super) fn with(self, remark: Text) -> Self {
        Self {
            remark: Some(remark),
            ..self
        }
    }
}

/// The record of what was shared is JSON, which cannot hold other paths.
pub(super) fn refuse_odd_folder(dir: &std::path::Path) -> Result<()> {
    if dir.to_str().is_some() {
        return Ok(());
    }
    let dir = dir.display();
    Err(Error::incomplete(text!(
        "the path {dir} is not UTF-8, so sync cannot keep track of it. Rename the folder.",
        "路径 {dir} 不是 UTF-8，无法记录其同步状态。请重命名该文件夹。"
    )))
}

/// A skill's name becomes a folder's on other machines.
pub(super) fn refuse_odd_name(name: &str) -> Result<()> {
    let is_plain = is_safe_path(name) && !name.contains(['/', ':']) && !name.starts_with('.');
    is_plain.then_some(()).ok_or_else(|| {
        Error::incomplete(text!(
            "{name:?} cannot be a folder's name, so that skill cannot be shared. Change its `name`.",
            "{name:?} 不能用作文件夹名，因此无法共享该 Skill。请修改它的 `name`。"
        ))
    })
}
