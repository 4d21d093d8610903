//! What nearly every built-in rule needs.

pub use crate::base::{Result, Text};
pub use crate::rules::finding::{Finding, Topic};
use crate::rules::{About, Kind, Rule};
pub use crate::rules::{Input, Output, Wanted};
pub use crate::settings::rules::Severity;
pub use crate::skills::fault::{Fault, FaultKind};
pub use crate::skills::{Skill, SkillId};
use crate::text::{escape, words};

/// English, then Chinese.
pub type Words = [&'static str; 2];

pub const FINDINGS: &[Wanted] = &[Wanted::Findings];

#[derive(Clone, Copy)]
pub struct Builtin {
    pub id: &'static str,
    /// The gravest that it reports.
    pub severity: Severity,
    pub gives: &'static [Wanted],
    pub summary: Words,
    /// This and `help` stand in where a finding has none of its own.
    pub consequence: Words,
    pub help: Words,
    pub run: fn(&Input) -> Result<Output>,
}

impl Builtin {
    pub fn describe(&self) -> About {
        About {
            id: self.id.to_owned(),
            severity: self.severity,
            kind: Kind::BuiltIn,
            summary: self.summary.into(),
            consequence: self.consequence.into(),
            help: self.help.into(),
        }
    }
}

impl Rule for Builtin {
    fn id(&self) -> &str {
        self.id
    }

    fn about(&self) -> Vec<About> {
        vec![self.describe()]
    }

    fn gives(&self, what: Wanted) -> bool {
        self.gives.contains(&what)
    }

    fn run(&self, input: &Input) -> Result<Output> {
        let mut output = (self.run)(input)?;
        for finding in &mut output.findings {
            finding.rule = self.id.to_owned();
            for (own, default) in [
                (&mut finding.consequence, self.consequence),
                (&mut finding.help, self.help),
            ] {
                if own.is_empty() {
                    *own = default.into();
                }
            }
        }
        Ok(output)
    }
}

pub const NOT_LOADED: Words = [
    "The agent does not load this skill.",
    "智能体不会加载这个 Skill。",
];

/// The specification's limits, in characters.
pub const LIMITS: [(&str, usize); 2] = [("name", 64), ("description", 1024)];

pub fn is_too_long(skill: &Skill, key: &str) -> bool {
    let length = skill.front.text(key).map_or(0, |text| text.chars().count());
    LIMITS
        .iter()
        .any(|&(limited, most)| limited == key && length > most)
}

/// A skill's own words, short enough for a message.
pub fn excerpt(text: &str) -> String {
    words::clip(&escape::line(text), 80)
}
