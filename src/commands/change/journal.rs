//! The changes that `undo` can take back: a numbered folder for each, with its record and what it retired.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use crate::base::write::{self, Lock};
use crate::base::{Error, Host, Result, files, hash, json};

const VERSION: u64 = 1;
const RECORD: &str = "change.json";

/// It is locked for as long as it is open.
pub struct Journal {
    dir: PathBuf,
    _lock: Lock,
}

pub struct Step {
    pub dir: PathBuf,
    record: Record,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    version: u64,
    files: Vec<Rewritten>,
    /// Where each retired folder or link was.
    retired: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Rewritten {
    pub path: PathBuf,
    /// `None` if the change made the file.
    before: Option<Base64>,
    /// MD5 of what the change wrote.
    pub after: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Base64(Vec<u8>);

impl Journal {
    pub fn open(host: &Host) -> Result<Self> {
        let dir = folder(host)?;
        // Agents' settings hold keys.
        write::private_dir(&dir)?;
        let _lock = Lock::take(&dir)?;
        Ok(Self { dir, _lock })
    }

    pub fn existing(host: &Host) -> Result<Option<Self>> {
        folder(host)?.exists().then(|| Self::open(host)).transpose()
    }

    pub fn add(&self, files: Vec<Rewritten>, retired: Vec<PathBuf>) -> Result<Step> {
        let number = self
            .numbers()?
            .last()
            .map_or(1, |&last| u64::from(last) + 1);
        let dir = self.dir.join(number.to_string());
        let record = Record {
            version: VERSION,
            files,
            retired,
        };
        json::save(&dir.join(RECORD), &record)?;
        Ok(Step { dir, record })
    }

    pub fn last(&self) -> Result<Option<Step>> {
        for number in self.numbers()?.into_iter().rev() {
            let dir = self.dir.join(number.to_string());
            let path = dir.join(RECORD);
            // A run that was killed before it wrote its record changed nothing.
            if path.exists() {
                let record = json::open(&path, VERSION)?.or_empty(&path)?;
                return Ok(Some(Step { dir, record }));
            }
        }
        Ok(None)
    }

    pub fn forget(&self, step: &Step) -> Result<()> {
        fs::remove_dir_all(&step.dir).map_err(|error| Error::writing(&step.dir, error))
    }

    fn numbers(&self) -> Result<Vec<u32>> {
        let entries = fs::read_dir(&self.dir).map_err(|error| Error::reading(&self.dir, error))?;
        let mut numbers: Vec<u32> = entries
            .flatten()
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect();
        numbers.sort_unstable();
        Ok(numbers)
    }
}

fn folder(host: &Host) -> Result<PathBuf> {
    Ok(host.data_dir()?.join("changes"))
}

impl Step {
    pub fn files(&self) -> &[Rewritten] {
        &self.record.files
    }

    /// Where each retired folder was, and where it is kept.
    pub fn moves(&self) -> impl Iterator<Item = (&Path, PathBuf)> {
        self.record.retired.iter().zip(1..).map(|(place, number)| {
            let kept = self.dir.join(number.to_string());
            (place.as_path(), kept.join(files::file_name(place)))
        })
    }
}

impl Rewritten {
    pub fn new(path: &Path, before: Option<&[u8]>, after: &[u8]) -> Self {
        Self {
            path: path.to_owned(),
            before: before.map(|bytes| Base64(bytes.to_vec())),
            after: hash::md5(after),
        }
    }

    pub fn before(&self) -> Option<&[u8]> {
        self.before.as_ref().map(|bytes| bytes.0.as_slice())
    }
}

impl TryFrom<String> for Base64 {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        STANDARD.decode(text).map(Self)
    }
}

impl From<Base64> for String {
    fn from(bytes: Base64) -> Self {
        STANDARD.encode(bytes.0)
    }
}
