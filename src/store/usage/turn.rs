//! The record of a conversation is its turns: a request, and all that the agent did about it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// All its text is redacted but `cwd`, which must not leave this machine.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    pub conversation: String,
    pub at: Timestamp,
    pub request: String,
    pub steps: Vec<Step>,
    pub answer: String,
    /// The one used last comes last.
    pub skills: Vec<Use>,
    /// The person's next words, where they say that the answer was wrong.
    #[serde(default)]
    pub correction: Option<String>,
    /// The request makes no sense without the turns before it.
    #[serde(default)]
    pub is_follow_up: bool,
    /// The folder that the agent worked in.
    #[serde(default)]
    pub cwd: Option<String>,
    /// The files outside skills that the turn read or named in a command, relative to `cwd`.
    #[serde(default)]
    pub reads: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub tool: String,
    pub input: String,
    pub output: String,
    pub failed: bool,
    pub exit_code: Option<i64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Use {
    pub name: String,
    /// See [`version_of`]; `None` if it cannot be told.
    pub version: Option<String>,
    /// The telling line of each step that failed while this skill was being followed.
    pub errors: Vec<String>,
}

impl Turn {
    pub fn use_of(&self, skill: &str) -> Option<&Use> {
        self.skills.iter().find(|used| used.name == skill)
    }

    pub fn failed_with(&self, skill: &str) -> bool {
        self.use_of(skill)
            .is_some_and(|used| !used.errors.is_empty())
    }

    /// A step failed, or the person corrected the answer.
    pub fn went_wrong_with(&self, skill: &str) -> bool {
        self.failed_with(skill) || (self.correction.is_some() && self.use_of(skill).is_some())
    }

    /// For or from another machine, where its paths mean nothing.
    pub fn without_paths(self) -> Self {
        Self {
            cwd: None,
            reads: Vec::new(),
            ..self
        }
    }

    /// The same turn with each of its texts rewritten.
    pub fn map_texts(mut self, rewrite: impl Fn(&str) -> String) -> Self {
        let steps = self
            .steps
            .iter_mut()
            .flat_map(|step| [&mut step.tool, &mut step.input, &mut step.output]);
        let errors = self.skills.iter_mut().flat_map(|used| &mut used.errors);
        steps
            .chain(errors)
            .chain(&mut self.correction)
            .chain(&mut self.reads)
            .chain([&mut self.request, &mut self.answer])
            .for_each(|text| *text = rewrite(text));
        self
    }
}

/// The MD5 of a `SKILL.md` as text, so that it is the same from a file and from a transcript.
pub fn version_of(text: &str) -> String {
    crate::base::hash::md5(
        text.trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .trim()
            .as_bytes(),
    )
}
