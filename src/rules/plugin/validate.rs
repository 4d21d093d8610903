//! Turns what a plugin says into our own types, and believes none of it unchecked.

use std::path::PathBuf;

use super::contract::wit;
use super::edit;
use super::failure::{Failed, Failure, Limit, plain};
use super::spans::Lines;
use crate::base::{Text, files, paths};
use crate::rules::finding::Finding;
use crate::rules::verdict::Verdict;
use crate::rules::{About, Input, Kind, Output};
use crate::settings::classes::Visibility;
use crate::settings::rules::Severity;
use crate::skills::{Skill, SkillId};

pub struct Manifest {
    pub name: String,
    pub version: String,
    pub summary: Text,
    /// With ids of the form `<plugin>/<id>`.
    pub rules: Vec<About>,
    pub(super) scope: wit::Scope,
    pub(super) reads_files: bool,
    pub(super) gives_verdicts: bool,
}

impl Manifest {
    pub(super) fn new(said: wit::Manifest) -> Result<Self, Failed> {
        let name = identifier(&said.name)?;
        let mut rules: Vec<About> = Vec::new();
        for rule in &said.rules {
            let id = format!("{name}/{}", identifier(&rule.id)?);
            if rules.iter().any(|known| known.id == id) {
                return Err(Failure::bug(text!(
                    "it declares `{id}` twice",
                    "它重复声明了 `{id}`"
                )));
            }
            let severity = match rule.severity {
                wit::Severity::Note => Severity::Note,
                wit::Severity::Warning => Severity::Warning,
                wit::Severity::Error => Severity::Error,
            };
            let [summary, consequence, help] =
                [&rule.summary, &rule.consequence, &rule.help].map(text);
            rules.push(About {
                id,
                severity,
                kind: Kind::Plugin,
                summary,
                consequence,
                help,
            });
        }
        Ok(Self {
            name: name.to_owned(),
            version: plain(&said.version),
            summary: text(&said.summary),
            rules,
            scope: said.scope,
            reads_files: said.reads_files,
            gives_verdicts: said.gives_verdicts,
        })
    }

    /// Adds a report about the skill that the plugin was `given` to `output`, wholly or not at all.
    pub(super) fn admit(
        &self,
        report: &wit::Report,
        (input, skill_id): (&Input, SkillId),
        given: &wit::Skill,
        most_findings: usize,
        output: &mut Output,
    ) -> Result<(), Failed> {
        if report.findings.len() > most_findings {
            return Err(Failure::past(Limit::Findings));
        }
        if !self.gives_verdicts && (report.visibility.is_some() || report.category.is_some()) {
            return Err(Failure::bug(text!(
                "it gave a verdict without declaring `gives-verdicts`",
                "它给出了结论，却没有声明 `gives-verdicts`"
            )));
        }
        let is_known = |id: &str| {
            input
                .settings
                .categories
                .iter()
                .any(|category| category.id == id)
        };
        if let Some(id) = report
            .category
            .as_deref()
            .filter(|id| !is_known(id))
            .map(plain)
        {
            return Err(Failure::new(
                text!(
                    "it chose the unknown category `{id}`",
                    "它选择了未知的分类 `{id}`"
                ),
                text!(
                    "Add a [[category]] with that id, or change the plugin's settings.",
                    "请添加该 id 的 [[category]]，或修改插件的设置。"
                ),
            ));
        }
        let skill = &input.library.skills[skill_id];
        let mut lines = Lines::new(given);
        let findings = report
            .findings
            .iter()
            .map(|finding| self.finding(finding, skill_id, skill, &mut lines));
        output
            .findings
            .extend(findings.collect::<Result<Vec<_>, _>>()?);
        let name = &self.name;
        let evidence = || match report.evidence.as_ref().map(text) {
            Some(reason) => text!("plugin `{name}`: {reason}", "插件 `{name}`：{reason}"; reason),
            None => text!("plugin `{name}`", "插件 `{name}`"),
        };
        let visibility = report.visibility.map(|visibility| match visibility {
            wit::Visibility::User => Visibility::User,
            wit::Visibility::Internal => Visibility::Internal,
        });
        output
            .visibility
            .extend(visibility.map(|value| (skill_id, Verdict::new(value, evidence()))));
        output.category.extend(
            report
                .category
                .clone()
                .map(|value| (skill_id, Verdict::new(value, evidence()))),
        );
        Ok(())
    }

    fn finding<'a>(
        &self,
        said: &'a wit::Finding,
        skill_id: SkillId,
        skill: &Skill,
        lines: &mut Lines<'a>,
    ) -> Result<Finding, Failed> {
        let id = format!("{}/{}", self.name, said.rule);
        let Some(rule) = self.rules.iter().find(|rule| rule.id == id) else {
            let id = plain(&said.rule);
            return Err(Failure::bug(text!(
                "it reported the undeclared rule `{id}`",
                "它报告了未声明的规则 `{id}`"
            )));
        };
        let file = said
            .file
            .as_deref()
            .filter(|file| *file != "SKILL.md" && *file != files::file_name(&skill.path));
        let path = file.map(|file| own_file(skill, file)).transpose()?;
        let span = said.span.map(|span| lines.range(file, said.line, span));
        let last_line = if file.is_some() {
            usize::MAX
        } else {
            skill.text.lines().count()
        };
        let finding = Finding::new(
            skill_id,
            (said.line as usize).min(last_line).max(1),
            rule.severity,
            text(&said.message),
        )
        .so(rule.consequence.clone())
        .help(said.help.as_ref().map_or_else(|| rule.help.clone(), text));
        let finding = Finding {
            rule: id,
            file: path,
            span: span.transpose()?,
            ..finding
        };
        let Some(change) = &said.edit else {
            return Ok(finding);
        };
        let replaced = lines.range(file, said.line, change.span)?;
        Ok(edit::offer(finding, skill, replaced, &change.text))
    }
}

fn own_file(skill: &Skill, name: &str) -> Result<PathBuf, Failed> {
    let file = skill
        .supporting
        .all()
        .find(|file| paths::slashed(&file.path) == name);
    file.map(|file| file.path.clone()).ok_or_else(|| {
        let name = plain(name);
        Failure::bug(text!(
            "it pointed at `{name}`, which is not one of the skill's files",
            "它指向了 `{name}`，而这不是该 Skill 的文件"
        ))
    })
}

fn identifier(id: &str) -> Result<&str, Failed> {
    if (1..=64).contains(&id.len())
        && id
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    {
        return Ok(id);
    }
    let id = plain(id);
    Err(Failure::bug(text!(
        "the name `{id}` in its manifest is not 1 to 64 lower-case letters, digits and hyphens",
        "它的清单中的名称 `{id}` 不是由 1 到 64 个小写字母、数字和连字符组成"
    )))
}

fn text(said: &wit::Text) -> Text {
    Text {
        en: plain(&said.en),
        zh: plain(said.zh.as_ref().unwrap_or(&said.en)),
    }
}
