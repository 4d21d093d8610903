//! The scan's news, and the views of it.

pub mod overlaps;
pub mod text;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::agents::Library;
use crate::base::{Error, Text};
use crate::guides::plan::Outcome;
use crate::rules::Assessment;
use crate::rules::finding::{Finding, Topic};
use crate::settings::rules::Severity;
use crate::skills::SkillId;
use crate::store::registry::compare::Changes;

pub struct News {
    pub library: Library,
    /// Of its findings and pairs, only those that are news are left.
    pub assessment: Assessment,
    pub changes: Changes,
    /// What changed in each changed skill, where the history can tell.
    pub details: BTreeMap<String, Vec<Text>>,
    /// Empty when guides were skipped.
    pub guides: BTreeMap<String, Outcome>,
    pub notices: Vec<Text>,
    pub total: usize,
    /// No scan of ours came before, so nearly everything is news.
    pub first: bool,
    /// Overlaps were looked for, and none stands.
    pub is_overlap_free: bool,
    pub readme: Option<PathBuf>,
}

impl News {
    /// What could not be read or checked.
    pub fn errors(&self) -> Vec<Error> {
        let others = self.changes.errors.iter().chain(&self.assessment.failures);
        self.library.errors().chain(others.cloned()).collect()
    }

    pub fn is_worth_telling(&self, report_removals: bool) -> bool {
        !self.changes.new.is_empty()
            || !self.changes.changed.is_empty()
            || !self.notices.is_empty()
            || (report_removals && !self.changes.removed.is_empty())
            || self.problems().next().is_some()
    }

    /// The findings that belong in a chat message. Overlaps have a part of their own.
    fn problems(&self) -> impl Iterator<Item = &Finding> {
        let alerted: HashSet<SkillId> = self
            .assessment
            .pairs
            .iter()
            .flat_map(|pair| [pair.a, pair.b])
            .collect();
        self.assessment.findings.iter().filter(move |finding| {
            let is_alerted = alerted.contains(&finding.skill)
                && finding.other.is_some_and(|other| alerted.contains(&other));
            match finding.topic {
                Topic::Overlap => false,
                Topic::Trigger if is_alerted => false,
                _ => finding.severity > Severity::Note,
            }
        })
    }
}
