//! The one type in which every rule reports.

use std::ops::Range;
use std::path::PathBuf;

use crate::agents::Library;
use crate::base::Text;
use crate::base::hash::Fingerprint;
use crate::settings::rules::Severity;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Finding {
    /// The pipeline fills in a built-in rule's.
    pub rule: String,
    pub severity: Severity,
    /// Its position in the library.
    pub skill: usize,
    /// A supporting file, relative to the skill's folder; `None` is `SKILL.md`.
    pub file: Option<PathBuf>,
    pub line: usize,
    /// The bytes of that line to point at; `None` is all of it.
    pub span: Option<Range<usize>>,
    /// The other skill, where the finding is about two.
    pub other: Option<usize>,
    /// The cause.
    pub message: Text,
    pub consequence: Text,
    /// The fix.
    pub help: Text,
}

impl Finding {
    pub fn new(skill: usize, line: usize, severity: Severity, message: Text) -> Self {
        let (consequence, help) = Default::default();
        Self {
            rule: String::new(),
            severity,
            skill,
            file: None,
            line,
            span: None,
            other: None,
            message,
            consequence,
            help,
        }
    }

    pub fn says(self, message: Text) -> Self {
        Self { message, ..self }
    }

    pub fn path(&self, library: &Library) -> PathBuf {
        let skill = &library.skills[self.skill];
        self.file.as_ref().map_or_else(|| skill.path.clone(), |file| skill.dir().join(file))
    }

    pub fn so(self, consequence: Text) -> Self {
        Self { consequence, ..self }
    }

    pub fn help(self, help: Text) -> Self {
        Self { help, ..self }
    }

    /// The same for as long as the fault is, even if lines move or counts in the message change.
    pub fn fingerprint(&self) -> String {
        let file = self.file.as_deref().map(|file| file.to_string_lossy()).unwrap_or_default();
        let words: String = self.message.en.chars().filter(|c| !c.is_ascii_digit()).collect();
        Fingerprint::of([self.rule.as_str(), &file, &words]).short()
    }
}
