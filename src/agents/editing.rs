//! What a product is asked to change in its settings, and the edits with which it answers.

use std::path::{Path, PathBuf};

use super::view::{AgentView, Loaded};
use crate::base::{Error, Result, Text, files, limits, paths};
use crate::skills::Skill;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A product whose settings we can edit.
pub trait Switches {
    fn product(&self) -> &str;

    /// `requests` has one entry for each of its agents, asked or not. Nothing is written.
    fn plan(&self, requests: &[Request], outcome: &mut Outcome) -> Result<()>;
}

pub struct Request<'a> {
    pub view: &'a AgentView,
    /// All of the library's.
    pub skills: &'a [Skill],
    pub turns: Vec<Turn<'a>>,
    pub room: Option<Room>,
}

pub struct Turn<'a> {
    pub loaded: &'a Loaded,
    pub on: bool,
}

#[derive(Clone, Copy)]
pub struct Room {
    pub size: usize,
    pub skills: usize,
}

#[derive(Default)]
pub struct Outcome {
    pub edits: Edits,
    /// The wishes that cannot be honoured, and why.
    pub refusals: Vec<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Edits {
    pub files: Vec<Edit>,
    /// Side effects that the operator should know of.
    pub notes: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub path: PathBuf,
    /// `None` if there is no such file yet.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

/// A settings file before it is edited.
pub struct Original {
    /// With links resolved, so that writing it leaves a link in place.
    pub path: PathBuf,
    content: Option<String>,
}

impl Request<'_> {
    pub fn is_empty(&self) -> bool {
        self.turns.is_empty() && self.room.is_none()
    }

    /// The present limit of the agent's listing.
    pub fn budget(&self) -> Option<usize> {
        Some(self.view.listing.as_ref()?.budget.as_ref()?.amount)
    }

    /// The size that is asked for, if it is more than the agent has.
    pub fn larger_size(&self) -> Option<usize> {
        let size = self.room?.size;
        (size > self.budget()?).then_some(size)
    }
}

impl Original {
    pub fn read(path: &Path) -> Result<Self> {
        let content = files::read_optional(path, limits::CONFIG_BYTES)?
            .map(String::from_utf8)
            .transpose()
            .map_err(|_| uneditable(path, text!("it is not UTF-8", "它不是 UTF-8 编码")))?;
        Ok(Self {
            path: paths::real(path),
            content,
        })
    }

    pub fn text(&self) -> &str {
        let content = self.content.as_deref().unwrap_or_default();
        content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content)
    }

    pub fn replaced_by(&self, text: &str) -> Edit {
        let content = self.content.as_deref().unwrap_or_default();
        let mark = if content.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK
        } else {
            ""
        };
        Edit {
            path: self.path.clone(),
            before: self.content.clone().map(String::into_bytes),
            after: format!("{mark}{text}").into_bytes(),
        }
    }
}

pub fn uneditable(file: &Path, cause: Text) -> Error {
    let file = file.display();
    Error::usage(text!(
        "cannot edit {file}: {cause}. Nothing was changed. Correct the file, or make the change by hand.",
        "无法修改 {file}：{cause}。未做任何更改。请修正该文件，或手动修改。";
        cause
    ))
}

pub fn misshapen(file: &Path, key: &str) -> Error {
    uneditable(
        file,
        text!(
            "`{key}` holds the wrong kind of value",
            "`{key}` 的值类型不对"
        ),
    )
}
