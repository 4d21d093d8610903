//! What `status` and the first report both lead with: each agent's counts, and the causes most worth mending.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::agents::Library;
use crate::agents::listing::{Shown, Unit};
use crate::agents::view::{AgentView, Loaded};
use crate::base::Text;
use crate::rules::finding::{Finding, Topic};
use crate::rules::harm::Harm;
use crate::rules::{About, Pipeline};
use crate::skills::SkillId;
use crate::text::words;

const MOST_ACTIONS: usize = 5;
const BAR_CELLS: usize = 10;

#[derive(Serialize)]
pub struct Agent {
    pub id: String,
    pub offered: usize,
    /// `None` where its listing is not known.
    pub described: Option<usize>,
    pub shortened: usize,
    pub dropped: usize,
    pub budget: Option<Budget>,
}

#[derive(Serialize)]
pub struct Budget {
    pub amount: usize,
    pub wanted: usize,
    pub unit: Unit,
}

/// The findings of one rule.
pub struct Action {
    pub rule: String,
    pub harm: Harm,
    pub skills: BTreeSet<String>,
    pub message: Text,
    pub command: String,
}

impl Agent {
    pub fn of(agent: &AgentView) -> Self {
        let is_offered =
            |loaded: &&Loaded| loaded.status.is_for_the_model() && loaded.shown != Shown::Dropped;
        let listing = agent.listing.as_ref();
        let whole = agent
            .listed()
            .filter(|loaded| matches!(loaded.shown, Shown::Whole | Shown::Capped(_)));
        Self {
            id: agent.id.clone(),
            offered: agent.loaded.iter().filter(is_offered).count(),
            described: listing.is_some().then(|| whole.count()),
            shortened: agent.shortened().count(),
            dropped: agent.dropped().count(),
            budget: listing.and_then(|listing| {
                let budget = listing.budget.as_ref()?;
                Some(Budget {
                    amount: budget.amount,
                    wanted: listing.size_wanted,
                    unit: budget.unit,
                })
            }),
        }
    }
}

impl Budget {
    /// How much of it every skill would take whole.
    pub fn percent(&self) -> usize {
        (self.wanted * 100).div_ceil(self.amount.max(1))
    }

    pub fn bar(&self) -> String {
        let percent = self.percent();
        let full = (percent * BAR_CELLS).div_ceil(100).min(BAR_CELLS);
        format!(
            "[{}{}] {percent}%",
            "#".repeat(full),
            ".".repeat(BAR_CELLS - full)
        )
    }
}

impl Action {
    /// A few of its skills, or many where each needs a person at once.
    pub fn names(&self) -> Text {
        let most = if self.harm.is_danger() { 20 } else { 4 };
        let names: Vec<String> = self
            .skills
            .iter()
            .map(|name| words::clip(name, 64))
            .collect();
        Text::list(&names, most)
    }
}

/// The most harmful first. What came with an agent is not the operator's to mend.
pub fn actions(pipeline: &Pipeline, library: &Library, findings: &[Finding]) -> Vec<Action> {
    let mut by_rule: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        if !library.is_shipped(finding.skill) {
            by_rule.entry(&finding.rule).or_default().push(finding);
        }
    }
    let mut actions = Vec::new();
    for (rule, _) in pipeline.catalogue() {
        if let Some(findings) = by_rule.remove(rule.id.as_str()) {
            actions.extend(action(library, &rule, findings));
        }
    }
    rank(&mut actions);
    actions
}

pub fn rank(actions: &mut [Action]) {
    actions.sort_by_key(|action| {
        (
            action.harm,
            Reverse(action.skills.len()),
            action.rule.clone(),
        )
    });
}

/// The first five of ranked actions, or more, so that no danger and no full prompt is left out.
pub fn leading(actions: &[Action]) -> &[Action] {
    let urgent = actions.partition_point(|action| action.harm <= Harm::Crowding);
    &actions[..urgent.max(MOST_ACTIONS).min(actions.len())]
}

fn action(library: &Library, rule: &About, mut findings: Vec<&Finding>) -> Option<Action> {
    findings.retain(|finding| Harm::of(finding, rule).is_some());
    // A mere example must not speak for the real thing.
    findings.sort_by_key(|finding| finding.topic == Topic::Example);
    let harm = findings
        .iter()
        .filter_map(|finding| Harm::of(finding, rule))
        .min()?;
    let mut skills: Vec<SkillId> = findings.iter().map(|finding| finding.skill).collect();
    if harm == Harm::Crowding {
        // A full prompt is reported once for each agent, but costs all of these.
        let cut = library.agents.iter().flat_map(AgentView::shortened);
        skills.extend(cut.map(|loaded| loaded.skill));
    }
    let name = |skill: SkillId| library.skills[skill].name.clone();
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
        skills: skills.into_iter().map(name).collect(),
        message: match findings.as_slice() {
            [only] => only.message.clone(),
            // A rule's own words may have a gap for what it matched.
            [first, ..] if harm.is_danger() => first.message.clone(),
            _ => rule.summary.clone(),
        },
        command,
    })
}
