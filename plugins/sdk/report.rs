//! What a plugin makes of a skill.

use std::ops::Range;

use crate::Text;

/// One thing that is wrong, in one place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The id of one of the manifest's rules.
    pub rule: &'static str,
    /// From 1.
    pub line: u32,
    /// The cause.
    pub message: Text,
    /// The fix, in place of the rule's.
    pub help: Option<Text>,
    /// A supporting file's path; `None` for `SKILL.md`.
    pub file: Option<String>,
    /// The bytes of the line to point at; `None` for all of it.
    pub span: Option<Range<usize>>,
    /// What `check --fix` does.
    pub edit: Option<Edit>,
}

/// A change to a finding's line of `SKILL.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes of the line to take out. An empty range inserts.
    pub span: Range<usize>,
    /// What to put there. `\n` starts a new line.
    pub text: String,
}

impl Finding {
    /// A finding on a line of `SKILL.md`.
    pub fn new(rule: &'static str, line: u32, message: impl Into<Text>) -> Self {
        Self {
            rule,
            line,
            message: message.into(),
            help: None,
            file: None,
            span: None,
            edit: None,
        }
    }

    /// Moves it to that line of a supporting file.
    pub fn in_file(self, path: impl Into<String>) -> Self {
        Self {
            file: Some(path.into()),
            ..self
        }
    }

    /// Points at these bytes of the line, as [`str::find`] counts them in [`Line::text`](crate::Line::text).
    pub fn with_span(self, span: Range<usize>) -> Self {
        Self {
            span: Some(span),
            ..self
        }
    }

    /// Lets `check --fix` put `text` in place of these bytes of the line. The line should then pass the rule.
    ///
    /// ```
    /// use skill_guardian_sdk::Finding;
    ///
    /// let line = "运行 sudo make";
    /// let start = line.find("sudo").unwrap();
    /// let word = start..start + "sudo".len();
    /// let finding = Finding::new("no-sudo", 1, "It runs sudo.").with_span(word.clone()).with_edit(word, "doas");
    /// assert_eq!(finding.edit.unwrap().span, 7..11);
    /// ```
    pub fn with_edit(self, span: Range<usize>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            edit: Some(Edit { span, text }),
            ..self
        }
    }

    /// Gives a fix that is more exact than the rule's.
    pub fn with_help(self, help: impl Into<Text>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

/// Who a skill is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Everyday conversation is enough to use it. It gets a guide.
    User,
    /// It is for developers, administrators or other skills.
    Internal,
}

/// One skill's findings and verdicts. Start from `Report::default()`, or collect findings into one.
///
/// Verdicts need [`Manifest::gives_verdicts`](crate::Manifest::gives_verdicts()).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What is wrong.
    pub findings: Vec<Finding>,
    /// `None` leaves it to the next rule.
    pub visibility: Option<Visibility>,
    /// The id of one of the operator's categories; `None` leaves it to the next rule.
    pub category: Option<String>,
    /// The reason for the verdicts.
    pub evidence: Option<Text>,
}

impl Report {
    /// Adds a finding.
    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Each finding as `rule-id:LINE`, the form of a fixture's `expected.txt`, for tests to compare.
    pub fn places(&self) -> Vec<String> {
        self.findings
            .iter()
            .map(|finding| format!("{}:{}", finding.rule, finding.line))
            .collect()
    }
}

impl FromIterator<Finding> for Report {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self {
            findings: findings.into_iter().collect(),
            ..Self::default()
        }
    }
}
