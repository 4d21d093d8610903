//! The report as a chat message: counts, the most important few, and where to see the rest.

use std::cmp::Reverse;

use serde::Serialize;

use super::{News, abilities, lead, overlaps};
use crate::base::{Host, Language, Result, Text};
use crate::guides::compose::Composer;
use crate::guides::plan::Outcome;
use crate::guides::templates::{Template, Templates};
use crate::rules::About;
use crate::rules::finding::Finding;
use crate::rules::harm::Harm;
use crate::settings::classes::Visibility;
use crate::skills::{Skill, SkillId};
use crate::store::answers::Answers;
use crate::store::registry::compare::Change;
use crate::text::hints::Hints;
use crate::text::secrets::Secrets;
use crate::text::{escape, words};

pub struct Reporter<'a> {
    pub host: &'a Host,
    pub templates: &'a Templates,
    pub composer: &'a Composer,
    pub answers: &'a Answers,
    pub secrets: &'a Secrets,
    /// The pipeline's catalogue.
    pub rules: &'a [(About, bool)],
    pub language: Language,
    /// The flags that point another command at the same skills.
    pub scope: &'a str,
    pub hints: &'a Hints,
}

/// The variables of `report.txt.hbs`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Variables {
    date: String,
    offers: Vec<String>,
    actions: Vec<lead::Step>,
    more_actions: usize,
    access: Vec<String>,
    reach: Vec<String>,
    all_well: bool,
    standing: usize,
    new: Section,
    changed: Section,
    removed: Section,
    overlaps: Vec<overlaps::Alert>,
    more_overlaps: overlaps::Rest,
    no_overlap: bool,
    findings: Section,
    notices: Vec<String>,
    total: usize,
    readme: String,
    commands: Commands,
}

#[derive(Serialize)]
struct Section {
    count: usize,
    items: Vec<Item>,
    more: usize,
}

#[derive(Serialize)]
struct Item {
    name: String,
    text: String,
}

#[derive(Serialize)]
struct Commands {
    list: String,
    overlap: String,
    check: String,
    distinct: String,
}

impl Section {
    fn new<'a, T>(
        all: impl IntoIterator<Item = T>,
        most: usize,
        item: impl Fn(T) -> (&'a str, String),
    ) -> Self {
        let all: Vec<T> = all.into_iter().collect();
        // A line that counts one more takes as much room as naming it.
        let count = all.len();
        let shown = if all.len() > most + 1 {
            most
        } else {
            all.len()
        };
        let items = all
            .into_iter()
            .take(shown)
            .map(item)
            .map(|(name, text)| Item {
                name: words::clip(name, 64),
                text,
            });
        Self {
            count,
            items: items.collect(),
            more: count - shown,
        }
    }
}

impl Reporter<'_> {
    pub fn render(&self, news: &News) -> Result<String> {
        let library = &news.library;
        let language = self.language;
        let most = if news.first { 8 } else { 20 };
        let mut new: Vec<SkillId> = news
            .changes
            .new
            .iter()
            .map(|name| library.names[name][0])
            .collect();
        // What the operator installed for people to use comes first.
        new.sort_by_key(|&id| {
            (
                library.is_shipped(id),
                news.assessment.visibility[id].value == Visibility::Internal,
            )
        });
        let mut problems: Vec<_> = news.problems().collect();
        problems
            .sort_by_cached_key(|finding| (!self.is_danger(finding), Reverse(finding.severity)));
        let (overlaps, more_overlaps) = overlaps::select(news, self.hints, language);
        let command = |name: &str| format!("skill-guardian {name}{}", self.scope);
        let mut variables = Variables {
            offers: Vec::new(),
            actions: Vec::new(),
            more_actions: 0,
            access: Vec::new(),
            reach: Vec::new(),
            all_well: news.is_all_well(),
            standing: news.standing,
            date: self.host.now().date().to_string(),
            new: Section::new(new, most, |id| {
                (
                    library.skills[id].name.as_str(),
                    words::clip(&self.secrets.mask(&self.summary(&library.skills[id])), 100),
                )
            }),
            changed: Section::new(&news.changes.changed, most, |(name, change)| {
                (
                    name.as_str(),
                    self.change(news, name, change).get(language).to_owned(),
                )
            }),
            removed: Section::new(&news.removed, most, |name| (name.as_str(), String::new())),
            findings: Section::new(problems, most / 2, |finding| {
                (
                    library.skills[finding.skill].name.as_str(),
                    words::clip(finding.message.get(language), 160),
                )
            }),
            no_overlap: news.is_overlap_free,
            overlaps,
            more_overlaps,
            notices: news
                .notices
                .iter()
                .map(|notice| notice.get(language).to_owned())
                .collect(),
            total: news.total,
            readme: news
                .readme
                .as_deref()
                .map(|path| self.host.shorten(path))
                .unwrap_or_default(),
            commands: Commands {
                list: command("list"),
                overlap: command("overlap"),
                check: command("check"),
                distinct: command("distinct A B"),
            },
        };
        if news.first {
            self.add_lead(news, &mut variables)?;
        }
        let access = self.worded(&abilities::access_lines(&news.access, self.scope));
        let reach = self.worded(&abilities::reach_lines(&news.updates.reach, self.scope));
        let without = self.fill(&variables)?;
        variables.access.clone_from(&access);
        variables.reach.clone_from(&reach);
        // An operator's template that shows neither must not use up the news.
        if self.fill(&variables)? == without {
            variables.notices.extend(access);
            let label = language.pick("Newly reached by ", "更新后新涉及：");
            variables
                .notices
                .extend(reach.iter().map(|line| format!("{label}{line}")));
        }
        self.fill(&variables)
    }

    /// A template that has no place for it shows it first among the notices.
    fn add_lead(&self, news: &News, variables: &mut Variables) -> Result<()> {
        let without = self.fill(variables)?;
        let offers: Vec<Text> = news.library.agents.iter().map(lead::offer_line).collect();
        variables.offers = self.worded(&offers);
        variables.actions = lead::steps(&news.actions, self.language);
        variables.more_actions = news.actions.len() - variables.actions.len();
        if self.fill(variables)? == without {
            let steps = variables.actions.iter().map(lead::Step::in_one_line);
            let lines = variables.offers.iter().cloned().chain(steps);
            variables.notices.splice(..0, lines);
        }
        Ok(())
    }

    fn is_danger(&self, finding: &Finding) -> bool {
        self.rules.iter().any(|(rule, _)| {
            rule.id == finding.rule && Harm::of(finding, rule).is_some_and(Harm::is_danger)
        })
    }

    fn fill(&self, variables: &Variables) -> Result<String> {
        self.templates
            .render(Template::Report, self.language, variables)
    }

    fn worded(&self, lines: &[Text]) -> Vec<String> {
        lines
            .iter()
            .map(|line| line.get(self.language).to_owned())
            .collect()
    }

    /// An operator is better served by a description that is unfit for a guide than by none.
    fn rough_summary(&self, skill: &Skill) -> String {
        if skill.description.is_empty() {
            self.composer.title(skill, self.language)
        } else {
            escape::line(&skill.description)
        }
    }

    fn summary(&self, skill: &Skill) -> String {
        match self.answers.guide(skill, self.language) {
            Some(stored) if !stored.answer.summary.is_empty() => stored.answer.summary.clone(),
            _ => self
                .composer
                .summary(skill, self.language)
                .unwrap_or_else(|| self.rough_summary(skill)),
        }
    }

    fn change(&self, news: &News, name: &String, change: &Change) -> Text {
        let mut parts = news.updates.details.get(name).cloned().unwrap_or_else(|| {
            let own = change
                .skill_file
                .then(|| text!("SKILL.md changed", "SKILL.md 有改动"));
            own.into_iter()
                .chain(
                    change
                        .supporting
                        .then(|| text!("supporting files changed", "附属文件有改动")),
                )
                .collect()
        });
        if change.copies {
            parts.push(self.copies(news, name));
        }
        let quoted = escape::shell(name);
        let scope = self.scope;
        let guide = match news.guides.get(name) {
            Some(Outcome::Updated | Outcome::Replaced) => {
                Some(text!("guide updated", "指南已更新"))
            }
            Some(Outcome::Created) => Some(text!("guide written", "指南已生成")),
            Some(Outcome::Current) => Some(text!("guide still up to date", "指南无需改动")),
            Some(Outcome::Kept) => Some(text!(
                "guide may be stale, but a person's text is kept (to replace it: skill-guardian guide {quoted} --force{scope})",
                "指南可能已过时，因有人工内容而保留（如需替换：skill-guardian guide {quoted} --force{scope}）"
            )),
            Some(Outcome::Internal) => Some(text!("internal tool, no guide", "内部工具，无指南")),
            Some(Outcome::Declined | Outcome::AwaitingLink | Outcome::Dormant) | None => None,
        };
        let rename = news.changes.renamed.get(name).map(|old| {
            let old = words::clip(old, 64);
            text!("renamed from {old}", "由 {old} 改名而来")
        });
        Text::each(|language| {
            rename
                .iter()
                .chain(&guide)
                .chain(&parts)
                .map(|part| part.get(language))
                .collect::<Vec<_>>()
                .join(language.pick("; ", "；"))
        })
    }

    /// Which copy each agent now gets.
    fn copies(&self, news: &News, name: &str) -> Text {
        let copies = &news.library.names[name];
        let place = |&id: &SkillId| {
            let dir = self.host.shorten(news.library.skills[id].dir());
            let agents = news.library.loaders(id).join(", ");
            if agents.is_empty() {
                dir
            } else {
                format!("{agents} → {dir}")
            }
        };
        let count = copies.len();
        let places = Text::list(&copies.iter().map(place).collect::<Vec<_>>(), 4);
        text!("copies now: {count} ({places})", "现有 {count} 份副本（{places}）"; places)
    }
}
