//! What is set up already, and what could be.

use super::gate;
use crate::agents::known;
use crate::agents::openclaw::cli::PROGRAM;
use crate::agents::openclaw::paths::Paths;
use crate::base::{Host, Language, Result, Text, json};
use crate::commands::Job;
use crate::commands::install_skill::{self, Outcome};
use crate::commands::schedule::record::Record;
use crate::commands::schedule::{Entry, Scheduler};
use crate::commands::scope::Scope;
use crate::settings::edit::Edit;
use crate::store::registry::Registry;

pub struct Machine {
    /// That of the settings, or else of the guides.
    pub language: Option<Language>,
    pub has_model: bool,
    /// The ids of the `[[notify]]` entries.
    pub channels: Vec<String>,
    /// OpenClaw has been started here, and its program is on PATH.
    pub runs_openclaw: bool,
    /// Those that could hold the job, the likeliest first.
    pub schedulers: Vec<Scheduler>,
    /// The job, and the scheduler that has it.
    pub job: Option<(Scheduler, Entry)>,
    pub schedule: Offer,
    pub chat_skill: Offer,
    pub gate: Offer,
}

#[derive(PartialEq)]
pub enum Offer {
    Open,
    InPlace,
    /// The operator could mend this.
    Barred(Text),
    /// It is for an agent that this machine lacks.
    Absent,
}

impl Machine {
    pub fn survey(host: &Host, scope: &Scope) -> Result<Self> {
        // Unlike other commands, this one makes the file that `--rules` names.
        let (present, ()) = Edit::prepare(host, scope.rules.as_deref(), |_, _| Ok(()))?;
        let settings = &present.settings;
        let job = Job {
            host,
            settings,
            scope: scope.clone(),
        };
        scope.discover(host, settings)?;

        let has_openclaw = Paths::find(host)?.is_some();
        let runs_openclaw = has_openclaw && host.which(PROGRAM).is_some();
        let schedulers = schedulers(host, runs_openclaw)?;
        let (schedule, scheduled) = schedule(host, &schedulers);
        Ok(Self {
            language: settings.language.or(language_of_guides(&job)?),
            has_model: settings.model.as_ref().is_some_and(|model| model.enabled),
            channels: settings.channels.iter().map(|it| it.id.clone()).collect(),
            runs_openclaw,
            schedulers,
            job: scheduled,
            schedule,
            chat_skill: chat_skill(&job),
            gate: match gate::edits(&job) {
                _ if !has_openclaw => Offer::Absent,
                Ok(edits) if edits.is_empty() => Offer::InPlace,
                Ok(_) => Offer::Open,
                Err(error) => Offer::Barred(error.message),
            },
        })
    }
}

fn language_of_guides(job: &Job) -> Result<Option<Language>> {
    Ok(match Registry::open(&job.locations()?.registry)? {
        json::Record::Found(registry) => registry.language,
        json::Record::Missing | json::Record::Damaged(_) => None,
    })
}

fn schedulers(host: &Host, runs_openclaw: bool) -> Result<Vec<Scheduler>> {
    let mut schedulers = Vec::from_iter(Record::open(host)?.with);
    let of_system = Scheduler::default();
    for (scheduler, is_here) in [
        (of_system, host.which(of_system.name()).is_some()),
        (Scheduler::Openclaw, runs_openclaw),
    ] {
        if is_here && !schedulers.contains(&scheduler) {
            schedulers.push(scheduler);
        }
    }
    Ok(schedulers)
}

fn schedule(host: &Host, schedulers: &[Scheduler]) -> (Offer, Option<(Scheduler, Entry)>) {
    let Some(&first) = schedulers.first() else {
        let usual = Scheduler::default().name();
        let cause = text!(
            "neither `{usual}` nor `openclaw` is on PATH. Install one, or keep `skill-guardian watch` running.",
            "PATH 中既没有 `{usual}` 也没有 `openclaw`。请安装其中之一，或让 `skill-guardian watch` 保持运行。"
        );
        return (Offer::Barred(cause), None);
    };
    match first.find(host) {
        Ok(Some(entry)) => (Offer::InPlace, Some((first, entry))),
        Ok(None) => (Offer::Open, None),
        Err(error) => (Offer::Barred(error.message), None),
    }
}

fn chat_skill(job: &Job) -> Offer {
    if known::shared_root(job.host, job.settings).is_err() {
        return Offer::Absent;
    }
    match install_skill::run(job, false, true) {
        Ok(installed) if installed.outcome == Outcome::Unchanged => Offer::InPlace,
        Ok(_) => Offer::Open,
        Err(error) => Offer::Barred(error.message),
    }
}
