//! Sorts findings for an overview: the keys that skills hold, and each rule's other faults.

use crate::rules::finding::{Finding, Topic};
use crate::settings::Settings;
use crate::settings::rules::Severity;

pub struct Faults<'a> {
    settings: &'a Settings,
    findings: &'a [Finding],
}

impl<'a> Faults<'a> {
    pub fn new(settings: &'a Settings, findings: &'a [Finding]) -> Self {
        Self { settings, findings }
    }

    pub fn is_about_keys(&self, rule: &str) -> bool {
        let mut entries = self.settings.rules.iter();
        entries.any(|entry| entry.secret && entry.id == rule)
    }

    pub fn keys(&self) -> Vec<&'a Finding> {
        let findings = self.findings.iter();
        findings.filter(|finding| self.is_a_key(finding)).collect()
    }

    /// Its warnings and errors, but for keys and overlaps.
    pub fn of_rule(&self, rule: &str) -> Vec<&'a Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.rule == rule && finding.severity > Severity::Note)
            .filter(|finding| finding.topic != Topic::Overlap && !self.is_a_key(finding))
            .collect()
    }

    /// A rule about keys also tells of the files that it could not read.
    fn is_a_key(&self, finding: &Finding) -> bool {
        self.is_about_keys(&finding.rule) && finding.topic != Topic::Unread
    }
}
