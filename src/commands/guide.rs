//! Writes or declines single guides. The registry is left alone, so the next scan still has its news.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::scan::{self, Scan};
use crate::agents::Library;
use crate::base::{Error, Language, Result, Text};
use crate::commands::Job;
use crate::guides::plan::{Outcome, Request};
use crate::rules::Wanted;
use crate::settings::GuideChoice;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Write { force: bool },
    Decline,
}

pub struct Written {
    pub guides: Vec<Guide>,
    pub notes: Vec<Text>,
}

pub struct Guide {
    pub name: String,
    pub outcome: Outcome,
    pub path: Option<PathBuf>,
}

pub fn run(
    job: &Job,
    wanted: &[String],
    action: Action,
    options: scan::Options,
) -> Result<Written> {
    let mut scan = Scan::prepare(job, options)?;
    let (discovery, _lock) = scan.discover()?;
    let (library, stored) = scan.read(discovery)?;
    let names = names(job, &library, wanted, action)?;
    let mut judged = scan.apply_rules(scan.compare(library, stored), Wanted::CLASSES);
    let mut notes = Vec::new();
    let request = match action {
        Action::Write { force } => {
            let asked;
            (judged, asked) = scan.review(judged, Wanted::CLASSES, Some(&names))?;
            notes.extend(scan::failure_notice(&judged.library, &asked, |_| true));
            Request::Write { names, force }
        }
        Action::Decline => Request::Decline { names },
    };
    let rendered = scan.render(&judged, &request)?;
    let plan = &rendered.plan;
    notes.extend(plan.thin_note(plan.contents.keys()));
    let folder = &judged.stored.folder;
    if !options.dry_run {
        rendered.save(folder)?;
    }
    let mut guides = Vec::new();
    for (name, outcome) in plan
        .outcomes
        .iter()
        .filter(|(name, _)| request.covers(name))
    {
        let file = plan
            .ledger
            .guides
            .get(name)
            .and_then(|record| record.file.as_ref());
        let path = file
            .filter(|_| action != Action::Decline)
            .map(|file| folder.dir.join(file));
        guides.push(Guide {
            name: name.clone(),
            outcome: outcome.clone(),
            path,
        });
    }
    Ok(Written { guides, notes })
}

/// Brings every guide up to date with the stored answers.
pub(super) fn refresh_all(job: &Job, language: Option<Language>) -> Result<()> {
    let mut scan = Scan::prepare(
        job,
        scan::Options {
            language,
            dry_run: false,
            with_guides: true,
        },
    )?;
    let (discovery, _lock) = scan.discover()?;
    let (library, stored) = scan.read(discovery)?;
    let judged = scan.apply_rules(scan.compare(library, stored), scan::EVERYTHING);
    scan.render(&judged, &Request::All)?
        .save(&judged.stored.folder)
}

fn names(
    job: &Job,
    library: &Library,
    wanted: &[String],
    action: Action,
) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for wanted in wanted {
        for id in library
            .find(job.host, wanted)
            .map_err(|error| untracked(job, wanted).unwrap_or(error))?
        {
            let skill = &library.skills[id];
            let name = &skill.name;
            if let Some(entry) = skill.overrides(job.settings)
                && let Some(choice) = &entry.guide
                && (*choice == GuideChoice::Wanted(false)) != (action == Action::Decline)
            {
                let problem = text!(
                    "`guide` is set for `{name}` here, which outranks this command. Take that line out first.",
                    "这里为 `{name}` 设置了 `guide`，其优先级高于本命令。请先删去那一行。"
                );
                return Err(job.settings.origin.error(&entry.id, problem));
            }
            names.insert(name.clone());
        }
    }
    Ok(names)
}

/// `list` also shows the skills of the current project and of every agent, while a scan may cover fewer.
pub(super) fn untracked(job: &Job, wanted: &str) -> Option<Error> {
    job.library().ok()?.find(job.host, wanted).ok()?;
    Some(Error::usage(text!(
        "scans do not cover `{wanted}`, so it has no guide. Add its project to `projects`, or its agent to `agents`, under [scan] in rules.toml.",
        "扫描范围不含 `{wanted}`，因此没有它的指南。请在 rules.toml 的 [scan] 中，把它的项目加入 `projects`，或把它的智能体加入 `agents`。"
    )))
}
