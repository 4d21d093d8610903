//! The findings that a team has accepted for now, so that only new ones fail.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agents::Library;
use crate::base::hash::Fingerprint;
use crate::base::json::{
    Record, {self},
};
use crate::base::{Error, Result, write};
use crate::rules::finding::Finding;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: Vec<Known>,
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
            Record::Damaged(cause) => crate::base::Text::same(cause),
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
                findings,
            })?
            .as_bytes(),
        )
    }

    pub fn into_allowance(self) -> Allowance {
        let mut left = BTreeMap::new();
        for known in self.findings {
            *left.entry(known).or_default() += 1;
        }
        Allowance(left)
    }
}

/// How many findings of each kind a baseline still covers.
pub struct Allowance(BTreeMap<Known, usize>);

impl Allowance {
    /// Whether this finding is covered. An entry covers one, so a second like it is new.
    pub fn take(&mut self, finding: &Known) -> bool {
        let Some(left @ 1..) = self.0.get_mut(finding) else {
            return false;
        };
        *left -= 1;
        true
    }
}
