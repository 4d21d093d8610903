//! The daily run: the job, the schedulers that can hold it, and the record of how it went.

pub mod actions;
mod crontab;
pub mod environment;
mod expression;
pub mod record;
pub mod run;
mod schtasks;
mod triggers;

use std::collections::BTreeMap;

pub use expression::Expression;
use serde::{Deserialize, Serialize};

use crate::agents::openclaw::cron;
use crate::base::{Host, Result};
use crate::commands::schedule::cron::Chat;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    #[cfg_attr(not(windows), default)]
    Crontab,
    Openclaw,
    #[cfg_attr(windows, default)]
    Schtasks,
}

pub struct Job {
    pub when: Expression,
    pub vars: BTreeMap<String, String>,
    /// Our executable and its arguments.
    pub words: Vec<String>,
    pub chat: Option<Chat>,
}

impl Job {
    fn for_openclaw(&self) -> cron::Job<'_> {
        cron::Job {
            cron: self.when.as_str(),
            vars: &self.vars,
            words: &self.words,
            chat: self.chat.as_ref(),
        }
    }
}

/// Our job, as a scheduler has it.
#[derive(PartialEq, Serialize)]
pub struct Entry {
    pub cron: String,
    pub command: String,
    pub enabled: bool,
}

impl Scheduler {
    /// Its program, and its name after `--with`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crontab => "crontab",
            Self::Openclaw => "openclaw",
            Self::Schtasks => "schtasks",
        }
    }

    /// The crontab line or the `openclaw` command that installs the job, or the task's times and command.
    pub fn preview(self, job: &Job) -> Result<String> {
        match self {
            Self::Crontab => crontab::line(job),
            Self::Openclaw => Ok(cron::preview(&job.for_openclaw())),
            Self::Schtasks => schtasks::preview(job),
        }
    }

    /// What [`Self::find`] gives once the job is installed.
    pub fn entry(self, job: &Job) -> Entry {
        Entry {
            cron: job.when.as_str().to_owned(),
            command: match self {
                Self::Crontab => crontab::command(job),
                Self::Openclaw => cron::as_shell_words(&job.words),
                Self::Schtasks => schtasks::command(job),
            },
            enabled: true,
        }
    }

    /// Adds the job, or replaces the one that is there.
    pub fn install(self, host: &Host, job: &Job) -> Result<()> {
        match self {
            Self::Crontab => crontab::replace(host, Some(&crontab::line(job)?)),
            Self::Openclaw => cron::install(host, &job.for_openclaw()),
            Self::Schtasks => schtasks::install(host, job),
        }
    }

    pub fn find(self, host: &Host) -> Result<Option<Entry>> {
        match self {
            Self::Crontab => crontab::find(host),
            Self::Schtasks => schtasks::find(host),
            Self::Openclaw => {
                let job = cron::list(host)?.into_iter().next();
                Ok(job.map(|job| Entry {
                    cron: job.cron().to_owned(),
                    command: job.command(),
                    enabled: job.enabled,
                }))
            }
        }
    }

    pub fn remove(self, host: &Host) -> Result<()> {
        match self {
            Self::Crontab => crontab::replace(host, None),
            Self::Openclaw => cron::remove(host),
            Self::Schtasks => schtasks::remove(host),
        }
    }
}
