//! Which rules, skills and agents the options choose.

use super::Options;
use crate::agents::known;
use crate::base::error::suggestion;
use crate::base::{Error, Result};
use crate::commands::{Assessed, Job};
use crate::rules::Pipeline;
use crate::settings::Settings;
use crate::skills::SkillId;

/// Keeps the findings that the options choose.
pub fn narrow(job: &Job, assessed: &mut Assessed, options: &Options) -> Result<()> {
    let library = &assessed.library;
    let mut skills = Vec::new();
    for name in options.skills {
        // What was only meant to be a skill has findings too, and `find` refuses it.
        let is_named = |&id: &SkillId| library.skills[id].name == *name;
        let named: Vec<SkillId> = library.ids().filter(is_named).collect();
        skills.extend(if named.is_empty() {
            library.find(job.host, name)?
        } else {
            named
        });
    }
    let is_chosen = |id: SkillId| skills.is_empty() || skills.contains(&id);
    for (id, is_checked) in library.ids().zip(&mut assessed.focus) {
        *is_checked = *is_checked && is_chosen(id);
    }
    assessed.assessment.findings.retain(|finding| {
        is_chosen(finding.skill)
            && (options.rules.is_empty()
                || options.rules.iter().any(|it| stands_for(it, &finding.rule)))
            && options
                .severity
                .is_none_or(|least| finding.severity >= least)
    });
    Ok(())
}

pub fn ensure_known_rules(pipeline: &Pipeline, asked: &[String]) -> Result<()> {
    if asked.is_empty() {
        return Ok(());
    }
    let catalogue = pipeline.catalogue();
    let ids = || catalogue.iter().map(|(about, _)| about.id.as_str());
    let Some(unknown) = asked
        .iter()
        .find(|id| !ids().any(|known| stands_for(id, known)))
    else {
        return Ok(());
    };
    let hint = suggestion(unknown, ids());
    Err(Error::usage(text!(
        "there is no rule `{unknown}`.{hint} `skill-guardian rules list` shows them all.",
        "没有规则 `{unknown}`。{hint}`skill-guardian rules list` 可列出全部规则。";
        hint
    )))
}

pub fn ensure_known_products(settings: &Settings, asked: &[String]) -> Result<()> {
    let products = known::products(settings);
    let ids: Vec<&str> = products.iter().map(|product| product.id()).collect();
    let Some(unknown) = asked.iter().find(|id| !ids.contains(&id.as_str())) else {
        return Ok(());
    };
    let hint = suggestion(unknown, ids.iter().copied());
    let ids = ids.join(", ");
    Err(Error::usage(text!(
        "--for names no agent `{unknown}`; there are {ids}.{hint}",
        "--for 指定的智能体 `{unknown}` 不存在，现有：{ids}。{hint}";
        hint
    )))
}

/// A plugin's name stands for all of its rules.
fn stands_for(asked: &str, rule: &str) -> bool {
    rule == asked
        || rule
            .split_once('/')
            .is_some_and(|(plugin, _)| plugin == asked)
}
