//! Puts the rules in order, runs them, and applies the operator's overrides to what they return.

use super::finding::Finding;
use super::verdict::{Pair, Verdict};
use super::{Input, Rule, Wanted, builtin};
use crate::base::error::suggestion;
use crate::base::{Error, Result};
use crate::library::Library;
use crate::settings::Settings;
use crate::settings::classes::Visibility;
use crate::settings::rules::RuleEntry;

pub struct Pipeline<'a> {
    settings: &'a Settings,
    rules: Vec<Box<dyn Rule + 'a>>,
}

/// What the rules made of a library. Classes have one verdict a skill.
pub struct Assessment {
    /// By skill, file and line.
    pub findings: Vec<Finding>,
    pub visibility: Vec<Verdict<Visibility>>,
    pub category: Vec<Verdict<String>>,
    /// The strongest first.
    pub pairs: Vec<Pair>,
    pub failures: Vec<Error>,
}

impl<'a> Pipeline<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self> {
        let mut rules: Vec<Box<dyn Rule>> = builtin::ALL.iter().map(|rule| Box::new(*rule) as _).collect();
        rules.sort_by_key(|rule| settings.pipeline.iter().position(|id| id == rule.id()).unwrap_or(usize::MAX));
        let pipeline = Self { settings, rules };
        pipeline.refuse_unknown_ids()?;
        Ok(pipeline)
    }

    fn refuse_unknown_ids(&self) -> Result<()> {
        let mut known: Vec<String> = self.rules.iter().flat_map(|rule| rule.about()).map(|about| about.id).collect();
        known.extend(self.rules.iter().map(|rule| rule.id().to_owned()));
        let entries = self.settings.rules.iter().map(|entry| &entry.id);
        let suppressed = self.settings.skills.iter().flat_map(|entry| &entry.suppress);
        let Some(id) = self.settings.pipeline.iter().chain(entries).chain(suppressed).find(|id| !known.contains(id))
        else {
            return Ok(());
        };
        let hint = suggestion(id, known.iter().map(String::as_str));
        Err(self.settings.origin.error(id, text!("there is no rule `{id}`.{hint}", "没有规则 `{id}`。{hint}"; hint)))
    }

    fn entry(&self, id: &str) -> Option<&RuleEntry> {
        self.settings.rules.iter().find(|entry| entry.id == id)
    }

    fn is_enabled(&self, id: &str) -> bool {
        self.entry(id).is_none_or(|entry| entry.enabled != Some(false))
    }

    fn is_silenced(&self, id: &str, library: &Library, skill: usize) -> bool {
        let skill = &library.skills[skill];
        let skipped = |entry: &RuleEntry| entry.skip.iter().any(|name| *name == skill.name || *name == skill.dirname);
        !self.is_enabled(id)
            || self.entry(id).is_some_and(skipped)
            || self.settings.for_skill(skill).is_some_and(|entry| entry.suppress.iter().any(|rule| rule == id))
    }

    /// Runs the rules that give any of `wanted`. One that fails does not stop the others.
    pub fn run(&self, library: &Library, focus: &[bool], wanted: &[Wanted]) -> Assessment {
        let input = Input { library, settings: self.settings, focus };
        let (mut visibility, mut category) = self.overrides(library);
        let (mut findings, mut pairs, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for rule in
            self.rules.iter().filter(|rule| self.is_enabled(rule.id()) && wanted.iter().any(|&what| rule.gives(what)))
        {
            let output = match rule.run(&input) {
                Ok(output) => output,
                Err(error) => {
                    failures.push(error);
                    continue;
                }
            };
            let heard = |skill: usize| !self.is_silenced(rule.id(), library, skill);
            for (skill, verdict) in output.visibility.into_iter().filter(|(skill, _)| heard(*skill)) {
                visibility[skill].get_or_insert(verdict);
            }
            for (skill, verdict) in output.category.into_iter().filter(|(skill, _)| heard(*skill)) {
                category[skill].get_or_insert(verdict);
            }
            for mut finding in output.findings {
                if focus[finding.skill]
                    && heard(finding.skill)
                    && !self.is_silenced(&finding.rule, library, finding.skill)
                {
                    finding.severity =
                        self.entry(&finding.rule).and_then(|entry| entry.severity).unwrap_or(finding.severity);
                    findings.push(finding);
                }
            }
            pairs.extend(output.pairs.into_iter().filter(|pair| heard(pair.a) && heard(pair.b)));
            failures.extend(output.failures);
        }
        findings.sort_by(|a, b| (a.skill, &a.file, a.line).cmp(&(b.skill, &b.file, b.line)));
        pairs.sort_by(|a, b| b.level.cmp(&a.level).then(b.score.total_cmp(&a.score)));
        let last_category = self.settings.categories.last().map(|category| category.id.clone()).unwrap_or_default();
        Assessment {
            visibility: or_else(visibility, &Visibility::User),
            category: or_else(category, &last_category),
            findings,
            pairs,
            failures,
        }
    }

    fn overrides(&self, library: &Library) -> (Verdicts<Visibility>, Verdicts<String>) {
        let evidence = || text!("set in rules.toml", "由 rules.toml 指定");
        let entries = library.skills.iter().map(|skill| self.settings.for_skill(skill));
        let verdicts = entries.map(|entry| {
            let visibility = entry.and_then(|entry| entry.visibility).map(|value| Verdict::new(value, evidence()));
            (visibility, entry.and_then(|entry| entry.category.clone()).map(|value| Verdict::new(value, evidence())))
        });
        verdicts.unzip()
    }
}

type Verdicts<T> = Vec<Option<Verdict<T>>>;

fn or_else<T: Clone>(verdicts: Verdicts<T>, default: &T) -> Vec<Verdict<T>> {
    let by_default = || Verdict::new(default.clone(), text!("no rule gave a verdict", "没有规则给出结论"));
    verdicts.into_iter().map(|verdict| verdict.unwrap_or_else(by_default)).collect()
}
