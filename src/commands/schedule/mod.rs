//! The daily run: the job, the two schedulers that can hold it, and the record of how it went.

mod crontab;
pub mod environment;
mod expression;
pub mod record;
pub mod run;

use std::collections::BTreeMap;
use std::time::Duration;

pub use expression::Expression;
use serde::{Deserialize, Serialize};

use crate::agents::openclaw::cron;
use crate::base::{Error, Host, Result, Text, process};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    #[default]
    Crontab,
    Openclaw,
}

pub struct Job {
    pub when: Expression,
    pub vars: BTreeMap<String, String>,
    /// Our executable and its arguments.
    pub words: Vec<String>,
    pub chat: Option<Chat>,
}

/// Where OpenClaw posts what the job prints.
pub struct Chat {
    pub channel: String,
    pub to: String,
}

/// Our job, as a scheduler has it.
#[derive(Serialize)]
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
        }
    }

    /// The crontab line, or the `openclaw` command, that installs the job.
    pub fn preview(self, job: &Job) -> Result<String> {
        match self {
            Self::Crontab => crontab::line(job),
            Self::Openclaw => Ok(cron::preview(job)),
        }
    }

    /// Adds the job, or replaces the one that is there.
    pub fn install(self, host: &Host, job: &Job) -> Result<()> {
        match self {
            Self::Crontab => crontab::replace(host, Some(&crontab::line(job)?)),
            Self::Openclaw => cron::install(host, job),
        }
    }

    pub fn find(self, host: &Host) -> Result<Option<Entry>> {
        match self {
            Self::Crontab => crontab::find(host),
            Self::Openclaw => cron::find(host),
        }
    }

    pub fn remove(self, host: &Host) -> Result<()> {
        match self {
            Self::Crontab => crontab::replace(host, None),
            Self::Openclaw => cron::remove(host),
        }
    }

    pub fn call(self, host: &Host, arguments: &[&str], input: &str) -> Result<process::Finished> {
        /// OpenClaw's command line takes many seconds to start on a small machine.
        const PATIENCE: Duration = Duration::from_secs(120);
        let mut command = process::command(host, &[self.name()]);
        command.args(arguments);
        if self == Self::Crontab {
            // "no crontab" is told from a failure by its words alone.
            command.env("LC_ALL", "C");
        }
        process::run(command, input.as_bytes(), PATIENCE).map_err(|cause| self.failure(cause))
    }

    pub fn failure(self, cause: Text) -> Error {
        Error::incomplete(match self {
            Self::Crontab => text!(
                "cannot use the crontab: {cause}. It was left as it is. Check that `crontab -l` works, or use --with openclaw.",
                "无法使用 crontab：{cause}。crontab 未被改动。请确认 `crontab -l` 可用，或改用 --with openclaw。";
                cause
            ),
            Self::Openclaw => text!(
                "cannot use OpenClaw's cron: {cause}. It needs a running gateway: check that `openclaw cron list` works, or use --with crontab.",
                "无法使用 OpenClaw 的定时任务：{cause}。它需要网关正在运行：请确认 `openclaw cron list` 可用，或改用 --with crontab。";
                cause
            ),
        })
    }
}
