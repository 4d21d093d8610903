//! The scan's news, and the views of it.

pub mod overlaps;
pub mod text;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::agents::Library;
use crate::base::Text;
use crate::guides::plan::Outcome;
use crate::rules::Assessment;
use crate::rules::finding::Finding;
use crate::rules::verdict::Pair;
use crate::settings::rules::Severity;
use crate::store::registry::compare::Changes;

pub struct News<'a> {
    pub library: &'a Library,
    pub assessment: &'a Assessment,
    pub changes: &'a Changes,
    /// What changed in each changed skill, where the history can tell.
    pub details: BTreeMap<&'a String, Vec<Text>>,
    /// Empty when guides were skipped.
    pub guides: &'a BTreeMap<String, Outcome>,
    /// Those of new and changed skills, and any other that has not been reported.
    pub findings: Vec<&'a Finding>,
    /// Those that a newly arrived file is part of.
    pub pairs: Vec<&'a Pair>,
    pub notices: Vec<Text>,
    pub total: usize,
    /// No scan of ours came before, so nearly everything is news.
    pub first: bool,
    pub readme: Option<PathBuf>,
}

impl News<'_> {
    pub fn is_worth_telling(&self, report_removals: bool) -> bool {
        !self.changes.new.is_empty()
            || !self.changes.changed.is_empty()
            || !self.notices.is_empty()
            || (report_removals && !self.changes.removed.is_empty())
            || self.problems().next().is_some()
    }

    /// The findings that belong in a chat message. Overlaps have a part of their own.
    fn problems(&self) -> impl Iterator<Item = &Finding> {
        let alerted: HashSet<usize> = self.pairs.iter().flat_map(|pair| [pair.a, pair.b]).collect();
        self.findings.iter().copied().filter(move |finding| match finding.rule.as_str() {
            "overlap" => false,
            "shared-trigger"
                if alerted.contains(&finding.skill) && finding.other.is_some_and(|other| alerted.contains(&other)) =>
            {
                false
            }
            _ => finding.severity > Severity::Note,
        })
    }
}
