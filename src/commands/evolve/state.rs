//! `<data>/evolve/`: proposals, their exact bytes, approved tasks, and what the model was already asked.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::trial::Trial;
use crate::base::write::{self, Lock};
use crate::base::{Error, Host, Result, Text, files, json, limits};
use crate::commands::evolve::task::Task;
use crate::skills::bundle::Bundle;
use crate::store::usage::turn::Turn;

/// Version 1 lacks only fields that have defaults.
const VERSION: u64 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    version: u64,
    /// The oldest first.
    pub proposals: Vec<Proposal>,
    /// By skill: the tasks whose exact text the operator allowed to run.
    pub approved: BTreeMap<String, Vec<Task>>,
    /// By group: what the model last saw, so that it is not asked the same again.
    pub asked: BTreeMap<String, String>,
    /// By group: edits that broke a rule, and so never became proposals.
    pub refused: BTreeMap<String, Vec<String>>,
    /// When the model was called of late.
    pub calls: Vec<Timestamp>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub id: String,
    pub skill: String,
    pub dir: PathBuf,
    /// The group of evidence that it came from.
    pub group: String,
    pub made: Timestamp,
    pub status: Status,
    /// The bundles' hashes. A new skill has no base.
    pub base: Option<String>,
    pub candidate: String,
    /// Such a proposal is never deployed without a person.
    #[serde(default)]
    pub edits_scripts: bool,
    /// The change in a line, as later prompts quote it.
    pub edit: String,
    /// The model's.
    pub reason: String,
    pub cited: Vec<Turn>,
    /// Requests from transcripts that could serve as tasks.
    pub requests: Vec<Task>,
    /// Every request that the model saw.
    pub seen: Vec<String>,
    pub trials: Vec<Trial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Unvalidated,
    Inconclusive,
    Accepted,
    /// By a regression, or by a person.
    Rejected,
    Deployed,
    DeployedUnvalidated,
    RolledBack,
    /// The skill changed after the proposal was made.
    Stale,
}

impl Status {
    pub fn is_open(self) -> bool {
        matches!(
            self,
            Self::Unvalidated | Self::Inconclusive | Self::Accepted
        )
    }

    pub fn is_deployed(self) -> bool {
        matches!(self, Self::Deployed | Self::DeployedUnvalidated)
    }

    pub fn label(self) -> Text {
        Text::from(match self {
            Self::Unvalidated => ["unvalidated", "未验证"],
            Self::Inconclusive => ["inconclusive", "尚无定论"],
            Self::Accepted => ["accepted", "验证通过"],
            Self::Rejected => ["rejected", "已否决"],
            Self::Deployed => ["deployed", "已部署"],
            Self::DeployedUnvalidated => ["deployed unvalidated", "已部署（未验证）"],
            Self::RolledBack => ["rolled back", "已回滚"],
            Self::Stale => ["stale", "已过期"],
        })
    }
}

impl State {
    /// By its id; or by its skill's name, the latest.
    pub fn find(&self, wanted: &str) -> Result<&Proposal> {
        let by_id = self.proposals.iter().find(|proposal| proposal.id == wanted);
        by_id
            .or_else(|| {
                self.proposals
                    .iter()
                    .rfind(|proposal| proposal.skill == wanted)
            })
            .ok_or_else(|| {
                Error::usage(text!(
                    "there is no proposal `{wanted}`. `skill-guardian evolve list` shows them all.",
                    "没有提案 `{wanted}`。可用 `skill-guardian evolve list` 查看全部。"
                ))
            })
    }

    pub fn change(&mut self, id: &str, change: impl FnOnce(&mut Proposal)) {
        self.proposals
            .iter_mut()
            .find(|proposal| proposal.id == id)
            .map(change);
    }

    /// Whether exactly these bytes won a validation here.
    pub fn has_validated(&self, hash: &str) -> bool {
        self.proposals
            .iter()
            .any(|proposal| proposal.status == Status::Deployed && proposal.candidate == hash)
    }
}

pub struct Store {
    dir: PathBuf,
}

impl Store {
    pub fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            dir: host.data_dir()?.join("evolve"),
        })
    }

    pub fn load(&self) -> Result<State> {
        let path = self.dir.join("state.json");
        json::open(&path, VERSION)?.or_empty(&path)
    }

    /// Changes the state under its lock. What `change` did is saved even if it then fails.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        write::private_dir(&self.dir)?;
        let _lock = Lock::take(&self.dir)?;
        write::sweep(&self.dir);
        let mut state = State {
            version: VERSION,
            ..self.load()?
        };
        let outcome = change(&mut state);
        json::save(&self.dir.join("state.json"), &state)?;
        outcome
    }

    /// Held through slow work, so that no task runs twice at once. The state stays free meanwhile.
    pub(super) fn working(&self) -> Result<Lock> {
        write::private_dir(&self.dir)?;
        Lock::take(&self.dir.join("bundles"))
    }

    pub(super) fn keep(&self, bundle: &Bundle) -> Result<String> {
        let hash = bundle.hash();
        write::atomically(&self.bundle_path(&hash), bundle.to_json().as_bytes()).map(|()| hash)
    }

    /// The base, which for a new skill is empty, and the candidate.
    pub fn bundles(&self, proposal: &Proposal) -> Result<[Bundle; 2]> {
        let open = |hash: &String| self.open(hash);
        Ok([
            proposal
                .base
                .as_ref()
                .map(open)
                .transpose()?
                .unwrap_or_default(),
            open(&proposal.candidate)?,
        ])
    }

    pub(super) fn open(&self, hash: &str) -> Result<Bundle> {
        let path = self.bundle_path(hash);
        let bytes = files::read(&path, limits::PACKED_BUNDLE_BYTES)
            .map_err(|error| Error::reading(&path, error))?;
        Bundle::from_json(&bytes, hash).map_err(|cause| {
            let path = path.display();
            Error::incomplete(text!("cannot use {path}: {cause}. Reject the proposal.", "无法使用 {path}：{cause}。请否决该提案。"; cause))
        })
    }

    fn bundle_path(&self, hash: &str) -> PathBuf {
        self.dir.join("bundles").join(format!("{hash}.json"))
    }
}
