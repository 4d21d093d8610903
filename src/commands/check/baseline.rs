//! The findings that a team has accepted for now, so that only new ones fail.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agents::Library;
use crate::base::hash::Fingerprint;
use crate::base::json::{self, Record};
use crate::base::{Error, Result, Text, write};
use crate::rules::finding::Finding;

const VERSION: u64 = 1;
/// Earlier releases saw, and so recorded, only this many findings of a rule about a skill.
const ONCE_RECORDED: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: Vec<Known>,
    /// Written only where [`ONCE_RECORDED`] entries could be taken for a list that was cut.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    complete: bool,
}

/// No path and no line number, so it holds in any checkout and when lines move.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Known {
    skill: String,
    rule: String,
    pub fingerprint: String,
}

impl Known {
    /// Leaves the message out, which a later release may word differently.
    pub fn new(finding: &Finding, source_line: &str, library: &Library) -> Self {
        let skill = library.skills[finding.skill].name.clone();
        let file = finding.file.as_deref().map(json::path).unwrap_or_default();
        let other = finding
            .other
            .map_or("", |other| &library.skills[other].name);
        let fingerprint =
            Fingerprint::of([&skill, &finding.rule, &file, other, source_line.trim()]).short();
        Self {
            skill,
            rule: finding.rule.clone(),
            fingerprint,
        }
    }
}

impl Baseline {
    pub fn open(path: &Path) -> Result<Self> {
        let cause = match json::open(path, VERSION).map_err(Error::into_usage)? {
            Record::Found(baseline) => return Ok(baseline),
            Record::Missing => text!("it does not exist", "文件不存在"),
            Record::Damaged(cause) => Text::same(cause),
        };
        let path = path.display();
        Err(Error::usage(text!(
            "cannot use the baseline {path}: {cause}. Make one with `check --write-baseline FILE`.",
            "无法使用基线文件 {path}：{cause}。可用 `check --write-baseline 文件` 生成。";
            cause
        )))
    }

    /// Replaces only another baseline, so that a slip of the tab key costs no file.
    pub fn save(path: &Path, mut findings: Vec<Known>) -> Result<()> {
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            Self::open(path)?;
        }
        findings.sort();
        write::atomically(
            path,
            json::pretty(&Self {
                version: VERSION,
                complete: !perhaps_cut(&findings).is_empty(),
                findings,
            })?
            .as_bytes(),
        )
    }

    pub fn into_allowance(self) -> Allowance {
        let mut allowance = Allowance::default();
        if !self.complete {
            allowance.cut = perhaps_cut(&self.findings)
                .into_iter()
                .map(|list| (list, 0))
                .collect();
        }
        for known in self.findings {
            *allowance.left.entry(known).or_default() += 1;
        }
        allowance
    }
}

/// A skill's name and a rule's id.
type List = (String, String);

fn perhaps_cut(findings: &[Known]) -> Vec<List> {
    let mut counts: BTreeMap<List, usize> = BTreeMap::new();
    for known in findings {
        *counts
            .entry((known.skill.clone(), known.rule.clone()))
            .or_default() += 1;
    }
    counts.retain(|_, count| *count == ONCE_RECORDED);
    counts.into_keys().collect()
}

/// How many findings of each kind a baseline still covers.
#[derive(Default)]
pub struct Allowance {
    left: BTreeMap<Known, usize>,
    /// The lists that an earlier release may have cut, and how many of each one's entries are used.
    cut: BTreeMap<List, usize>,
    /// How many findings were covered only because they lie past such a cut.
    pub presumed: usize,
}

impl Allowance {
    /// Whether this finding is covered. An entry covers one, so a second like it is new.
    pub fn take(&mut self, finding: &Known) -> bool {
        let used = self
            .cut
            .get_mut(&(finding.skill.clone(), finding.rule.clone()));
        if let Some(left @ 1..) = self.left.get_mut(finding) {
            *left -= 1;
            if let Some(used) = used {
                *used += 1;
            }
            return true;
        }
        let is_past_the_cut = used.is_some_and(|used| *used == ONCE_RECORDED);
        self.presumed += usize::from(is_past_the_cut);
        is_past_the_cut
    }
}
