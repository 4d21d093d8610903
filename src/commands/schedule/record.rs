//! `schedule.json`: where the job was installed, and how its last run went.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Scheduler;
use crate::base::{Host, Result, json};

const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    version: u64,
    pub with: Option<Scheduler>,
    /// The registry that the job's scans keep.
    pub registry: Option<String>,
    pub last_run: Option<Run>,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub started: String,
    /// `None` while it runs, and for ever if it was killed.
    pub ended: Option<Ending>,
}

#[derive(Serialize, Deserialize)]
pub struct Ending {
    pub at: String,
    pub status: u8,
    /// It had something to report.
    pub news: bool,
    /// The start of what it wrote to stderr, if it failed.
    pub error: Option<String>,
}

impl Record {
    /// A damaged record counts as none: the scheduler has the job, and the next run writes the rest.
    pub fn open(host: &Host) -> Result<Self> {
        Ok(match json::open(&path(host)?, VERSION)? {
            json::Record::Found(record) => record,
            json::Record::Missing | json::Record::Damaged(_) => Self::default(),
        })
    }

    pub fn update(host: &Host, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut record = Self {
            version: VERSION,
            ..Self::open(host)?
        };
        change(&mut record);
        json::save(&path(host)?, &record)
    }
}

fn path(host: &Host) -> Result<PathBuf> {
    Ok(host.data_dir()?.join("schedule.json"))
}
