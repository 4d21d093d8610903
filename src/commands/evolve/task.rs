//! One task that old and new are tried on, and its checks.

use serde::{Deserialize, Serialize};

use crate::base::hash::Fingerprint;
use crate::base::{Text, json};
use crate::skills::bundle::is_safe_path;
use crate::store::usage::redact::{CUT, REDACTED};
use crate::store::usage::turn::Turn;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub prompt: String,
    /// What is put in the workspace.
    pub files: Vec<String>,
    /// The hash of those files, if they are the skill's own.
    pub inputs: String,
    /// The hash of the bundle that holds them, if they are the person's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copies: Option<String>,
    /// Files that the recorded turn read, and that could not be copied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    /// All must hold.
    pub checks: Vec<Check>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    Evals,
    Success,
    Failure,
    /// It was done without any skill.
    Unaided,
}

/// As written in `evals.json`. Paths are relative to the task's workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Contains(String),
    Lacks(String),
    Matches(String),
    FileExists(String),
    FileContains {
        path: String,
        text: String,
    },
    /// A program that gets the answer on stdin, and exits 0 if it is right.
    Command(Vec<String>),
}

impl Task {
    /// `None` if the request was not kept whole.
    pub fn replaying(turn: &Turn, origin: Origin) -> Option<Self> {
        let is_whole = !turn.request.is_empty()
            && !turn.request.contains(REDACTED)
            && !turn.request.contains(CUT);
        is_whole.then(|| Self {
            prompt: turn.request.clone(),
            files: Vec::new(),
            inputs: String::new(),
            copies: None,
            withheld: Vec::new(),
            checks: Vec::new(),
            origin,
        })
    }

    /// Changes with any character of what would run.
    pub fn id(&self) -> String {
        let checks = json::pretty(&self.checks).expect("they were read from JSON");
        let parts = [&self.prompt, &self.inputs, &checks];
        Fingerprint::of(parts.into_iter().chain(&self.copies)).short()
    }

    /// Two runs of one request are one task, whatever their checks and copies.
    pub(super) fn is_same_work(&self, other: &Self) -> bool {
        self.prompt == other.prompt && self.inputs == other.inputs
    }

    pub(super) fn covers(&self, offered: &Self) -> bool {
        self.is_same_work(offered)
            && offered
                .checks
                .iter()
                .all(|check| self.checks.contains(check))
    }
}

impl Check {
    pub(super) fn is_sound(&self) -> bool {
        match self {
            // An empty text is in every answer, so it would check nothing.
            Self::Contains(text) | Self::Lacks(text) => !text.is_empty(),
            Self::Matches(pattern) => !pattern.is_empty() && regex::Regex::new(pattern).is_ok(),
            Self::FileExists(path) | Self::FileContains { path, .. } => is_safe_path(path),
            Self::Command(words) => !words.is_empty(),
        }
    }

    /// What must hold. Its own text is quoted and escaped, so that none of that can pass for our words.
    pub fn describe(&self) -> Text {
        match self {
            Self::Contains(text) => text!("the answer contains {text:?}", "回答包含 {text:?}"),
            Self::Lacks(text) => text!(
                "the answer does not contain {text:?}",
                "回答不包含 {text:?}"
            ),
            Self::Matches(pattern) => text!(
                "the answer matches the regular expression {pattern:?}",
                "回答匹配正则表达式 {pattern:?}"
            ),
            Self::FileExists(path) => text!("the file {path:?} exists", "文件 {path:?} 存在"),
            Self::FileContains { path, text } => text!(
                "the file {path:?} contains {text:?}",
                "文件 {path:?} 包含 {text:?}"
            ),
            Self::Command(words) => {
                let words: Vec<String> = words.iter().map(|word| format!("{word:?}")).collect();
                let command = words.join(" ");
                text!(
                    "the command {command} is run with the answer on stdin, and exits with 0",
                    "以回答为标准输入运行命令 {command}，退出码为 0"
                )
            }
        }
    }
}

/// As written in `evals.json`.
impl std::fmt::Display for Check {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&serde_json::to_string(self).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_is_told_in_words_with_its_text_kept_apart() {
        let cases = [
            (r#"{"contains": "a  b"}"#, r#"the answer contains "a  b""#),
            (
                r#"{"lacks": "\"\n  check: x"}"#,
                r#"the answer does not contain "\"\n  check: x""#,
            ),
            (
                r#"{"matches": "^(a|b)$"}"#,
                r#"the answer matches the regular expression "^(a|b)$""#,
            ),
            (
                r#"{"file_exists": "周报.md"}"#,
                r#"the file "周报.md" exists"#,
            ),
            (
                r#"{"file_contains": {"path": "a.md", "text": "b"}}"#,
                r#"the file "a.md" contains "b""#,
            ),
            (
                r#"{"command": ["grep", "a b"]}"#,
                r#"the command "grep" "a b" is run with the answer on stdin, and exits with 0"#,
            ),
        ];
        for (written, english) in cases {
            let told = serde_json::from_str::<Check>(written).unwrap().describe();
            assert_eq!(told.en, english);
            let last_quoted = english.rsplit('"').nth(1).unwrap();
            assert!(told.zh.contains(last_quoted) && !told.zh.contains("the "));
        }
    }
}
