//! How much a finding matters beside the others.

use super::checks::{count_limit, dropped_from_prompt, prompt_budget};
use super::finding::{Finding, Topic};
use super::{About, Kind};
use crate::settings::rules::Severity;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// A leaked key, which does its harm whether or not the skill is ever used.
    Leak,
    /// Any other error by a TOML rule or a plugin.
    Danger,
    /// A prompt is full, which costs all of an agent's skills.
    Crowding,
    Error,
    Warning,
}

impl Harm {
    pub fn is_danger(self) -> bool {
        self <= Self::Danger
    }

    /// A note does no harm.
    pub fn of(finding: &Finding, rule: &About) -> Option<Self> {
        let crowding = [
            prompt_budget::RULE,
            dropped_from_prompt::RULE,
            count_limit::RULE,
        ];
        if crowding.iter().any(|known| known.id == rule.id) && rule.kind == Kind::BuiltIn {
            return Some(Self::Crowding);
        }
        match finding.severity {
            Severity::Error if rule.kind == Kind::BuiltIn => Some(Self::Error),
            Severity::Error if finding.topic == Topic::Secret => Some(Self::Leak),
            Severity::Error => Some(Self::Danger),
            Severity::Warning => Some(Self::Warning),
            Severity::Note => None,
        }
    }
}
