//! The scan's news, and the views of it.

pub mod abilities;
mod lead;
pub mod overlaps;
pub mod text;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::access::{AccessChange, Direction};
use super::past::Updates;
use crate::agents::Library;
use crate::base::{Error, Text};
use crate::commands::glance::Action;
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
    pub updates: Updates,
    pub access: Vec<AccessChange>,
    /// Since the last report.
    pub removed: BTreeSet<String>,
    /// How many problems were told before, and still hold.
    pub standing: usize,
    /// The flags that point another command at the same skills.
    pub scope: String,
    /// Empty when guides were skipped.
    pub guides: BTreeMap<String, Outcome>,
    pub notices: Vec<Text>,
    pub total: usize,
    /// No scan of ours came before, so nearly everything is news.
    pub first: bool,
    /// What `status` advises, for a first report to lead with.
    pub actions: Vec<Action>,
    /// A stray stands, or the history cannot be opened, or a duplicate is all that is amiss.
    pub has_leftovers: bool,
    /// Overlaps were looked for, and none stands.
    pub is_overlap_free: bool,
    pub readme: Option<PathBuf>,
}

/// How many findings the operator should mend, overlaps aside.
pub(super) fn open_problems(library: &Library, assessment: &Assessment) -> usize {
    let is_open = |finding: &&Finding| {
        finding.severity > Severity::Note
            && finding.topic != Topic::Overlap
            && (finding.topic == Topic::Prompt || !library.is_shipped(finding.skill))
    };
    assessment.findings.iter().filter(is_open).count()
}

impl News {
    /// What could not be read or checked.
    pub fn errors(&self) -> Vec<Error> {
        let others = self.changes.errors.iter().chain(&self.assessment.failures);
        self.library.errors().chain(others.cloned()).collect()
    }

    pub fn is_worth_telling(&self, settings: &crate::settings::scan::Scan) -> bool {
        let lost = self.lost();
        // A problem that comes with a loss waits with it.
        let waits =
            |finding: &Finding| lost.contains(self.library.skills[finding.skill].name.as_str());
        !self.changes.new.is_empty()
            || !self.changes.changed.is_empty()
            || !self.notices.is_empty()
            || ((settings.report_removals || settings.report_losses) && !self.removed.is_empty())
            || (settings.report_losses && !lost.is_empty())
            || !self.problems().all(waits)
    }

    /// Whether everything was checked, and nothing is left for the operator to do or look at.
    pub(super) fn is_all_well(&self) -> bool {
        self.standing == 0
            && !self.has_leftovers
            && self.actions.is_empty()
            && self.problems().next().is_none()
            && self.assessment.pairs.is_empty()
            && self.notices.is_empty()
            && self.lost().is_empty()
            && self.updates.reach.is_empty()
            && !self.updates.has_gaps
            && self.errors().is_empty()
            && !self
                .changes
                .changed
                .keys()
                .any(|name| self.guides.get(name) == Some(&Outcome::Kept))
    }

    /// The skills of which some agent has less.
    fn lost(&self) -> HashSet<&str> {
        let losses = self
            .access
            .iter()
            .filter(|change| change.direction == Direction::Lost);
        losses.map(|change| change.skill.as_str()).collect()
    }

    /// The findings that belong in a chat message. Overlaps have a part of their own.
    pub(super) fn problems(&self) -> impl Iterator<Item = &Finding> {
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
