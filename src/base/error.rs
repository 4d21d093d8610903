//! The one error type, and the exit statuses.

use std::fmt::Display;
use std::path::Path;

use super::Text;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    Findings = 1,
    /// A wrong call or bad configuration; nothing was written.
    Usage = 2,
    Incomplete = 3,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub status: Status,
    /// Names the file, the cause and the fix.
    pub message: Text,
}

impl Error {
    pub fn usage(message: Text) -> Self {
        Self {
            status: Status::Usage,
            message,
        }
    }

    pub fn incomplete(message: Text) -> Self {
        Self {
            status: Status::Incomplete,
            message,
        }
    }

    pub fn reading(path: &Path, cause: impl Display) -> Self {
        let path = path.display();
        Self::incomplete(text!(
            "cannot read {path}: {cause}. Check that it exists and that this user may read it.",
            "无法读取 {path}：{cause}。请确认它存在，且当前用户有读取权限。"
        ))
    }

    pub fn writing(path: &Path, cause: impl Display) -> Self {
        let path = path.display();
        Self::incomplete(text!(
            "cannot write {path}: {cause}. Check its permissions and the free space, then run again.",
            "无法写入 {path}：{cause}。请检查权限和剩余空间后重试。"
        ))
    }

    pub fn newer_format(path: &Path, found: u64, known: u64) -> Self {
        let path = path.display();
        Self::usage(text!(
            "{path} has format version {found}, and this release knows up to {known}. Upgrade skill-guardian; the file was left as it is.",
            "{path} 的格式版本是 {found}，当前版本最高只支持 {known}。请升级 skill-guardian；该文件未被改动。"
        ))
    }

    /// The same failure where the rest of the work went on.
    pub fn into_incomplete(self) -> Self {
        Self::incomplete(self.message)
    }

    /// The same failure where it is the caller's to mend, as with a file named in the settings.
    pub fn into_usage(self) -> Self {
        Self::usage(self.message)
    }
}

/// " Did you mean …?" for the closest of `known`, or nothing.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Text {
    let wrong = wrong.to_lowercase();
    let scored = known
        .into_iter()
        .map(|word| (strsim::jaro_winkler(&wrong, &word.to_lowercase()), word));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, word)) if likeness > 0.8 => {
            text!(" Did you mean `{word}`?", "是不是 `{word}`？")
        }
        _ => Text::default(),
    }
}
