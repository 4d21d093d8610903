//! `status --html`: the operator's page.

use std::collections::BTreeMap;

use super::variables::{
    AgentCard, Bar, Fault, KeyHolder, LevelOverlaps, List, Overlap, OverlapList, RuleFaults, ToDo,
    Variables,
};
use crate::agents::Library;
use crate::base::{Result, Text};
use crate::cli::Context;
use crate::commands::Job;
use crate::commands::faults::Faults;
use crate::commands::glance::{Action, Agent};
use crate::commands::overlap::{Group, Overlaps, Request};
use crate::commands::status::Overview;
use crate::guides::templates::{Template, Templates};
use crate::rules::finding::Finding;
use crate::rules::verdict::Level;
use crate::settings::rules::Severity;
use crate::skills::SkillId;
use crate::text::secrets::Secrets;

/// Of one rule's findings, or one level's overlaps. The command beside them shows the rest.
const MOST_ITEMS: usize = 200;
/// A longer list of overlaps starts folded, so that it does not bury the faults.
const MOST_UNFOLDED: usize = 10;
const MOST_NAMES: usize = 8;

pub fn render(context: &Context, job: &Job, overview: &Overview) -> Result<String> {
    let templates = Templates::load(job.settings)?;
    let page = Page {
        context,
        faults: Faults::new(job.settings, &overview.findings),
        secrets: job.settings.masker()?,
        overview,
    };
    let request = Request {
        skills: &[],
        agent: None,
        level: None,
        all: false,
    };
    let overlaps = Overlaps::find(job, &request)?;
    templates.render(
        Template::Status,
        context.language(),
        &page.variables(&overlaps),
    )
}

struct Page<'a> {
    context: &'a Context,
    faults: Faults<'a>,
    secrets: Secrets,
    overview: &'a Overview,
}

impl<'a> Page<'a> {
    fn variables(&self, overlaps: &Overlaps) -> Variables<'a> {
        let actions = self.overview.actions.iter();
        let faults = self.faults_by_rule();
        Variables {
            style: include_str!("../../../guides-templates/status.css"),
            date: self
                .context
                .host
                .now()
                .strftime("%Y-%m-%d %H:%M")
                .to_string(),
            total: self.overview.library.names.len(),
            errors: self
                .overview
                .errors
                .iter()
                .map(|error| self.say(&error.message))
                .collect(),
            agents: self.agents(),
            actions: actions.map(|action| self.to_do(action)).collect(),
            failing: &self.overview.failing,
            awaiting: self.overview.awaiting.as_ref().map(|text| self.say(text)),
            keys: self.keys(),
            overlaps: self.overlaps(overlaps),
            fault_count: faults.iter().map(|rule| rule.list.count).sum(),
            faults,
        }
    }

    fn agents(&self) -> Vec<AgentCard> {
        let mut cards = Vec::new();
        for agent in &self.overview.library.agents {
            let counts = Agent::of(agent);
            let assumption = agent
                .listing
                .as_ref()
                .and_then(|listing| listing.assumption());
            cards.push(AgentCard {
                bar: counts.budget.as_ref().map(Bar::of),
                assumption: assumption.map(|text| self.say(text)),
                counts,
            });
        }
        cards
    }

    fn to_do(&self, action: &'a Action) -> ToDo<'a> {
        // A finding shows how its key begins, which is already too much for a page that may be passed on.
        let message = if self.faults.is_about_keys(&action.rule) {
            self.say(&text!(
                "Revoke the keys that these skills hold.",
                "吊销这些 Skill 中的密钥。"
            ))
        } else {
            self.say(&action.message)
        };
        let names: Vec<&String> = action.skills.iter().collect();
        ToDo {
            rule: &action.rule,
            message,
            skills: self.say(&Text::list(&names, MOST_NAMES)),
            command: self.context.with_hints(&action.command),
        }
    }

    fn keys(&self) -> Vec<KeyHolder> {
        let mut places: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for finding in self.faults.keys() {
            places
                .entry(self.name(finding.skill))
                .or_default()
                .push(self.place(finding));
        }
        let holder = |(name, mut places): (String, Vec<String>)| {
            places.dedup();
            KeyHolder { name, places }
        };
        places.into_iter().map(holder).collect()
    }

    /// In the order of the actions. Keys and overlaps have sections of their own.
    fn faults_by_rule(&self) -> Vec<RuleFaults<'a>> {
        let mut faults = Vec::new();
        for action in &self.overview.actions {
            let findings = self.faults.of_rule(&action.rule);
            if findings.is_empty() {
                continue;
            }
            let command = format!("skill-guardian check --rule {}", action.rule);
            faults.push(RuleFaults {
                rule: &action.rule,
                is_error: findings
                    .iter()
                    .any(|finding| finding.severity == Severity::Error),
                list: self.list(&findings, &command, |finding| Fault {
                    name: self.name(finding.skill),
                    message: self.say(&finding.message),
                    place: self.place(finding),
                }),
            });
        }
        faults
    }

    fn overlaps(&self, overlaps: &Overlaps) -> OverlapList {
        let grouped = overlaps.grouped();
        let mut levels = Vec::new();
        for groups in grouped
            .groups
            .chunk_by(|a, b| a.first.level == b.first.level)
        {
            let is_high = groups[0].first.level == Level::High;
            let level = if is_high { "high" } else { "partial" };
            let command = format!("skill-guardian overlap --level {level}");
            levels.push(LevelOverlaps {
                is_high,
                is_open: is_high && groups.len() <= MOST_UNFOLDED,
                list: self.list(groups, &command, |group| {
                    self.overlap(overlaps.library(), group)
                }),
            });
        }
        OverlapList {
            count: grouped.groups.len(),
            folded: grouped.folded,
            levels,
        }
    }

    fn overlap(&self, library: &Library, group: &Group) -> Overlap {
        let pair = group.first;
        let names: Vec<&String> = group
            .skills
            .iter()
            .map(|&id| &library.skills[id].name)
            .collect();
        Overlap {
            skills: self.say(&Text::list(&names, MOST_NAMES)),
            agents: self.say(&Text::list(
                &library.common_users(pair.a, pair.b),
                MOST_NAMES,
            )),
            shared: self.say(&pair.shared),
            advice: self.say(&pair.advice_in_words(&library.skills)),
        }
    }

    fn list<S, T>(&self, all: &[S], command: &str, show: impl Fn(&S) -> T) -> List<T> {
        List {
            count: all.len(),
            items: all.iter().take(MOST_ITEMS).map(show).collect(),
            more: all.len().saturating_sub(MOST_ITEMS),
            command: self.context.with_hints(command),
        }
    }

    fn name(&self, skill: SkillId) -> String {
        self.secrets.mask(&self.overview.library.skills[skill].name)
    }

    fn place(&self, finding: &Finding) -> String {
        let path = self
            .context
            .host
            .shorten(&finding.path(&self.overview.library));
        format!("{}:{}", self.secrets.mask(&path), finding.line)
    }

    fn say(&self, text: &Text) -> String {
        self.secrets.mask(&self.context.say(text))
    }
}
