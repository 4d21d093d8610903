//! The library at a glance: what each agent is offered, and what is most worth doing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::scan::{self, Scan};
use super::{Assessed, Job, check};
use crate::agents::Library;
use crate::base::{Error, Result, Text};
use crate::rules::finding::{Finding, Topic};
use crate::rules::harm::Harm;
use crate::rules::{About, Wanted};

pub struct Overview {
    pub library: Library,
    /// The most harmful first.
    pub actions: Vec<Action>,
    /// How much awaits a model.
    pub awaiting: Option<Text>,
    pub errors: Vec<Error>,
}

/// The findings of one rule.
pub struct Action {
    pub rule: String,
    pub harm: Harm,
    pub skills: BTreeSet<String>,
    pub message: Text,
    pub command: String,
}

pub fn run(job: &Job) -> Result<Overview> {
    let pipeline = job.pipeline()?;
    let assessed = check::assess(job, &pipeline, &[])?;
    let errors = assessed.errors();
    let Assessed {
        library,
        assessment,
        ..
    } = assessed;
    let mut by_rule: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in &assessment.findings {
        by_rule.entry(&finding.rule).or_default().push(finding);
    }
    let mut actions = Vec::new();
    for (rule, _) in pipeline.catalogue() {
        if let Some(findings) = by_rule.remove(rule.id.as_str()) {
            actions.extend(action(&library, &rule, findings));
        }
    }
    actions.sort_by_key(|action| (action.harm, Reverse(action.skills.len())));

    let options = scan::Options {
        language: None,
        dry_run: true,
        with_guides: true,
    };
    let mut scan = Scan::prepare(job, options)?;
    let (discovery, _lock) = scan.discover()?;
    let (scanned, stored) = scan.read(discovery)?;
    let judged = scan.apply_rules(scan.compare(scanned, stored), &[Wanted::Classes]);
    Ok(Overview {
        awaiting: scan.awaiting_notice(&judged, &assessment.pairs)?,
        library,
        actions,
        errors,
    })
}

fn action(library: &Library, rule: &About, mut findings: Vec<&Finding>) -> Option<Action> {
    findings.retain(|finding| Harm::of(finding, rule).is_some());
    let harm = findings
        .iter()
        .filter_map(|finding| Harm::of(finding, rule))
        .min()?;
    let name = |finding: &&Finding| library.skills[finding.skill].name.clone();
    let command = if harm == Harm::Crowding {
        "skill-guardian tidy".to_owned()
    } else if findings[0].topic == Topic::Overlap {
        "skill-guardian overlap --level high".to_owned()
    } else if findings.iter().all(|finding| finding.fix.is_some()) {
        "skill-guardian check --fix".to_owned()
    } else {
        format!("skill-guardian check --rule {}", rule.id)
    };
    Some(Action {
        rule: rule.id.clone(),
        harm,
        skills: findings.iter().map(name).collect(),
        message: match findings.as_slice() {
            [only] => only.message.clone(),
            // A rule's own words may have a gap for what it matched.
            [first, ..] if harm == Harm::Danger => first.message.clone(),
            _ => rule.summary.clone(),
        },
        command,
    })
}
