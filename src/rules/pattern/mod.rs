//! Rules written in TOML.

mod context;
mod futile;
mod hosts;
mod length;
mod possible;
mod replace;
mod scope;
mod search;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use scope::{Lines, Passage, Scope};
use search::Search;

use super::finding::Finding;
use super::{About, Input, Kind, Output, Rule, Wanted};
use crate::base::limits::FINDINGS_PER_RULE;
use crate::base::{Result, Text};
use crate::rules::finding::{Topic, bounded};
use crate::settings::rules::{RuleEntry, Severity};
use crate::settings::{Globs, Origin, Wording};
use crate::skills::{Skill, SkillId};
use crate::text::{escape, secrets, words};

/// Among random bytes, anything shorter turns up by chance.
const SHORTEST_IN_BINARY: usize = 8;

/// Remarks on the operator's rules that run, but probably not as their authors meant.
pub fn notes(settings: &crate::settings::Settings) -> Vec<Text> {
    let on = settings
        .rules
        .iter()
        .filter(|entry| entry.enabled != Some(false) && settings.origin.has_string(&entry.id));
    on.filter_map(|entry| {
        Some(
            settings
                .origin
                .error(&entry.id, futile::doubt(entry)?)
                .message,
        )
    })
    .collect()
}

pub struct Pattern<'a> {
    entry: &'a RuleEntry,
    origin: &'a Origin,
    search: OnceLock<Result<Search>>,
    scopes: Vec<Scope>,
    files: Option<Globs>,
    about: About,
}

impl<'a> Pattern<'a> {
    pub fn new(entry: &'a RuleEntry, origin: &'a Origin) -> Result<Self> {
        let id = &entry.id;
        if id.is_empty()
            || !id
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
        {
            return Err(origin.error(
                id,
                text!(
                    "a rule's id takes letters, digits and hyphens.",
                    "规则的 id 只能含字母、数字和连字符。"
                ),
            ));
        }
        let Some(summary) = entry.message.as_ref().map(Wording::text) else {
            return Err(origin.error(
                id,
                text!(
                    "the rule `{id}` has no `message`. Add one that says what is wrong.",
                    "规则 `{id}` 缺少 `message`。请写明问题是什么。"
                ),
            ));
        };
        let scopes = entry
            .scope_names()
            .into_iter()
            .map(|name| Scope::parse(name, origin));
        let scopes = scopes.collect::<Result<Vec<_>>>()?;
        let help = if let Some(most) = entry.max_lines {
            text!("Shorten it to {most} lines.", "请缩短到 {most} 行以内。")
        } else if entry.replace.is_some() {
            text!(
                "Replace it as `skill-guardian rules explain {id}` shows; in SKILL.md, `check --fix` does so.",
                "请按 `skill-guardian rules explain {id}` 所示替换；SKILL.md 中的可由 `check --fix` 完成。"
            )
        } else if entry.required {
            text!(
                "Add what the rule asks for; see `skill-guardian rules explain {id}`.",
                "请补上规则要求的内容；参见 `skill-guardian rules explain {id}`。"
            )
        } else {
            text!(
                "Remove or reword it; see `skill-guardian rules explain {id}`.",
                "请删除或改写；参见 `skill-guardian rules explain {id}`。"
            )
        };
        let consequence = text!(
            "The skill breaks a rule in rules.toml.",
            "这个 Skill 违反了 rules.toml 中的规则。"
        );
        let about = About {
            id: id.clone(),
            severity: entry.severity.unwrap_or(Severity::Warning),
            kind: Kind::Toml,
            summary,
            consequence: entry
                .consequence
                .as_ref()
                .map_or(consequence, Wording::text),
            help: entry.help.as_ref().map_or(help, Wording::text),
        };
        let files = (!entry.files.is_empty())
            .then(|| Globs::new(&entry.files, origin))
            .transpose()?;
        let pattern = Self {
            entry,
            origin,
            search: OnceLock::new(),
            scopes,
            files,
            about,
        };
        // An operator hears of a mistake at once. Our own patterns are large, and many runs never need them.
        if origin.has_string(id) {
            pattern.search()?;
        }
        Ok(pattern)
    }

    fn search(&self) -> Result<&Search> {
        self.search
            .get_or_init(|| Search::new(self.entry, &self.scopes, self.origin))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Tries one of the rule's examples.
    pub fn matches(&self, text: &str) -> bool {
        match self.entry.max_lines {
            Some(most) => text.lines().count() > most,
            None => self
                .search()
                .is_ok_and(|search| search.find(text).next().is_some()),
        }
    }

    fn check_length(&self, skill_id: SkillId, skill: &Skill, most: usize) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for scope in &self.scopes {
            for excess in length::excesses(scope.passages(skill, self.files.as_ref()), most)? {
                findings.push(Finding {
                    file: excess.file.map(Into::into),
                    ..self.finding(skill_id, excess.line, &excess.count.to_string())
                });
            }
        }
        Ok(bounded(findings))
    }

    fn check(&self, skill_id: SkillId, skill: &Skill) -> Result<Vec<Finding>> {
        if let Some(most) = self.entry.max_lines {
            return self.check_length(skill_id, skill, most);
        }
        let passages = self
            .scopes
            .iter()
            .flat_map(|scope| scope.passages(skill, self.files.as_ref()));
        let mut findings: Vec<Finding> = Vec::new();
        let mut lines_taken = HashSet::new();
        let search = self.search()?;
        for passage in passages {
            let passage = passage?;
            // What a skill must say is not said for it by a log or a dependency.
            if self.entry.required
                && passage
                    .file
                    .is_some_and(|file| !skill.supporting.is_tracked(file))
            {
                continue;
            }
            let start = passage.range.start;
            let mut lines = Lines::new(&passage);
            let mut fixes = match &self.entry.replace {
                Some(template) => replace::fixes(template, &search.matcher, skill, &passage),
                None => Default::default(),
            };
            for range in search.find(&passage.text[passage.range.clone()]) {
                if passage.is_binary && range.len() < SHORTEST_IN_BINARY {
                    continue;
                }
                if self.entry.required {
                    return Ok(Vec::new());
                }
                let range = start + range.start..start + range.end;
                let line = lines.at(range.start);
                if lines_taken.insert((passage.file, line)) {
                    let finding = self.finding_in(skill_id, &passage, range, line);
                    findings.push(finding.fixed_by(fixes.remove(&line)));
                }
                if findings.len() > FINDINGS_PER_RULE {
                    return Ok(bounded(findings));
                }
            }
        }
        if self.entry.required {
            findings.push(self.finding(
                skill_id,
                self.scopes.first().map_or(1, |scope| scope.line(skill)),
                "",
            ));
        }
        Ok(findings)
    }

    /// A check that broke off is a finding, and is not remembered.
    fn check_or_recall(&self, skill_id: SkillId, skill: &Skill) -> Vec<Finding> {
        let key = ("pattern", &self.entry.id);
        if let Some(findings) = skill.memo.get(key) {
            return findings;
        }
        match self.check(skill_id, skill) {
            Ok(findings) => {
                // A replacement may repeat a part of the secret, which no cache may hold.
                if !(self.entry.secret && self.entry.replace.is_some()) {
                    skill.memo.set(key, &findings);
                }
                findings
            }
            Err(error) => vec![Finding {
                rule: self.about.id.clone(),
                ..Finding::new(skill_id, 1, self.about.severity, error.message).on(Topic::Unread)
            }],
        }
    }

    fn finding_in(
        &self,
        skill_id: SkillId,
        passage: &Passage,
        range: Range<usize>,
        line: usize,
    ) -> Finding {
        let matched = &passage.text[range.clone()];
        let shown = if self.entry.secret {
            secrets::mask(matched)
        } else {
            matched.to_owned()
        };

        let line_start = passage.text[..range.start]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        let span = passage
            .line
            .is_none()
            .then(|| range.start - line_start..range.end - line_start);
        let finding = Finding {
            file: passage.file.map(Into::into),
            span,
            topic: if self.entry.secret {
                Topic::Secret
            } else {
                Topic::Content
            },
            ..self.finding(skill_id, line, &shown)
        };
        if self.entry.soften {
            context::softened(finding, &passage.text, range)
        } else {
            finding
        }
    }

    fn finding(&self, skill_id: SkillId, line: usize, matched: &str) -> Finding {
        let About {
            id,
            severity,
            summary,
            consequence,
            help,
            ..
        } = &self.about;
        let matched = words::clip(
            &escape::line(matched),
            if self.entry.secret { 16 } else { 100 },
        );
        let message = Text::each(|language| summary.get(language).replace("{match}", &matched));
        Finding {
            rule: id.clone(),
            ..Finding::new(skill_id, line, *severity, message)
                .so(consequence.clone())
                .help(help.clone())
        }
    }
}

impl Rule for Pattern<'_> {
    fn id(&self) -> &str {
        &self.entry.id
    }

    fn about(&self) -> Vec<About> {
        let summary =
            Text::each(|language| self.about.summary.get(language).replace("{match}", "…"));
        vec![About {
            summary,
            ..self.about.clone()
        }]
    }

    fn gives(&self, what: Wanted) -> bool {
        what == Wanted::Findings
    }

    fn run(&self, input: &Input) -> Result<Output> {
        Ok(input.each_skill(|skill_id, skill| {
            let findings = self.check_or_recall(skill_id, skill);
            // Its position may have been another when they were found.
            findings
                .into_iter()
                .map(|finding| Finding {
                    skill: skill_id,
                    ..finding
                })
                .collect()
        }))
    }
}
