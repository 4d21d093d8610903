//! The one type in which every rule reports.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::agents::Library;
use crate::base::hash::Fingerprint;
use crate::base::{Text, limits};
use crate::rules::fix::Fix;
use crate::settings::rules::Severity;
use crate::skills::SkillId;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Finding {
    /// The pipeline fills in a built-in rule's.
    pub rule: String,
    pub severity: Severity,
    pub topic: Topic,
    pub skill: SkillId,
    /// A supporting file, relative to the skill's folder; `None` is `SKILL.md`.
    pub file: Option<PathBuf>,
    pub line: usize,
    /// The bytes of that line to point at; `None` is all of it.
    pub span: Option<Range<usize>>,
    /// The other skill, where the finding is about two.
    pub other: Option<SkillId>,
    /// The cause.
    pub message: Text,
    pub consequence: Text,
    /// What a person should do.
    pub help: Text,
    /// What `check --fix` does.
    pub fix: Option<Fix>,
}

/// What a finding is about, for the outputs that give some kinds a place of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Topic {
    #[default]
    Content,
    /// A key, or another secret.
    Secret,
    /// A line in a test, or one shown as something to reject. It is at most a warning, except before an install.
    Example,
    /// A fault in reading the file, which may be why an agent rejects it.
    Reading,
    /// The skill is missing from an agent's prompt.
    Prompt,
    /// It stands for a pair among the overlaps.
    Overlap,
    /// Two skills answer to one phrase, which an overlap between them already says.
    Trigger,
    /// A part of the skill was not read, so nothing is known of it.
    Unread,
    /// It stands for findings too many to record, so no baseline can accept it.
    Overflow,
    /// The rule holds only for some of the agents that a skill may be installed for.
    Conditional,
}

impl Finding {
    pub fn new(skill: SkillId, line: usize, severity: Severity, message: Text) -> Self {
        Self {
            rule: String::new(),
            severity,
            skill,
            file: None,
            line,
            span: None,
            other: None,
            message,
            consequence: Text::default(),
            help: Text::default(),
            fix: None,
            topic: Topic::default(),
        }
    }

    pub fn on(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    /// How grave it is, given the severity that the settings have for its rule.
    pub fn severity_under(&self, configured: Option<Severity>) -> Severity {
        let severity = configured.unwrap_or(self.severity);
        match self.topic {
            Topic::Example => severity.min(Severity::Warning),
            _ => severity,
        }
    }

    pub fn fixed_by(self, fix: impl Into<Option<Fix>>) -> Self {
        Self {
            fix: fix.into(),
            ..self
        }
    }

    pub fn says(self, message: Text) -> Self {
        Self { message, ..self }
    }

    pub fn path(&self, library: &Library) -> PathBuf {
        let skill = &library.skills[self.skill];
        self.file
            .as_ref()
            .map_or_else(|| skill.path.clone(), |file| skill.dir().join(file))
    }

    pub fn so(self, consequence: Text) -> Self {
        Self {
            consequence,
            ..self
        }
    }

    pub fn help(self, help: Text) -> Self {
        Self { help, ..self }
    }

    /// The same for as long as the skill and the fault are. It takes nothing from the message, which may be reworded.
    pub fn fingerprint(&self, library: &Library) -> String {
        let file = self.file.as_deref().unwrap_or(Path::new(""));
        let other = self.other.map_or("", |other| &library.skills[other].name);
        // A report leaves notes out, so one that grows graver has yet to be told.
        let is_note = self.severity == Severity::Note;
        Fingerprint::of([
            self.rule.as_str(),
            &file.to_string_lossy(),
            &self.line.to_string(),
            other,
            &is_note.to_string(),
        ])
        .short()
    }
}

/// Of one rule's findings about one skill; more would only bury the others.
pub const MOST_SHOWN: usize = 10;

/// The findings of one rule about one skill, cut to the limit. The first that is cut says so.
pub fn bounded(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let most = limits::FINDINGS_PER_RULE;
    let mut findings: Vec<Finding> = findings.into_iter().take(most + 1).collect();
    if let Some(overflow) = findings.get_mut(most) {
        overflow.topic = Topic::Overflow;
        overflow.message = text!(
            "this rule has more than {most} findings in the skill, and the rest are not recorded",
            "这条规则在该 Skill 中发现的问题超过 {most} 条，其余的未记录"
        );
    }
    findings
}
