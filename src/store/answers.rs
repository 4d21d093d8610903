//! `answers.sqlite`: what a model said about skills. It is the operator's data, and no cache.
//!
//! An answer is kept by the content of the skills that it is about, and by its language.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use rusqlite::params;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::database::Database;
use crate::base::{Host, Language, Result, json};
use crate::settings::classes::Visibility;
use crate::skills::Skill;

const VERSION: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE guides (
        content TEXT NOT NULL, language TEXT NOT NULL, name TEXT NOT NULL, dir TEXT NOT NULL, model TEXT NOT NULL,
        json TEXT NOT NULL, UNIQUE (content, language));
    CREATE TABLE verdicts (
        a TEXT NOT NULL, b TEXT NOT NULL, language TEXT NOT NULL, model TEXT NOT NULL, json TEXT NOT NULL,
        UNIQUE (a, b, language));
    CREATE TABLE refusals (task TEXT PRIMARY KEY, model TEXT NOT NULL) WITHOUT ROWID";

/// A skill's classes and guide. An internal skill has no operations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GuideAnswer {
    pub visibility: Option<Visibility>,
    pub category: Option<String>,
    pub title: String,
    pub summary: String,
    pub operations: Vec<AnsweredOperation>,
    pub tips: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AnsweredOperation {
    pub name: String,
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PairAnswer {
    pub level: Relation,
    pub shared: String,
    pub differences: String,
    pub advice: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    High,
    Partial,
    /// The two were made to work together.
    Suite,
    #[default]
    None,
}

pub struct StoredGuide {
    /// The hash of the `SKILL.md` that it was written for.
    pub content: String,
    pub language: Language,
    dir: PathBuf,
    pub answer: GuideAnswer,
}

/// Every stored answer.
#[derive(Default)]
pub struct Answers {
    /// The oldest first.
    guides: Vec<StoredGuide>,
    guides_by_content: HashMap<String, Vec<usize>>,
    guides_by_name: HashMap<String, Vec<usize>>,
    /// By the two contents, the lesser first.
    verdicts: BTreeMap<[String; 2], Vec<(Language, PairAnswer)>>,
    /// The model that gave no usable answer, by task.
    refusals: HashMap<String, String>,
}

pub struct AnswerStore(Database);

pub fn path(host: &Host) -> Result<PathBuf> {
    Ok(host.data_dir()?.join("answers.sqlite"))
}

fn in_order<'a>(a: &'a Skill, b: &'a Skill) -> [&'a String; 2] {
    if a.hash <= b.hash {
        [&a.hash, &b.hash]
    } else {
        [&b.hash, &a.hash]
    }
}

impl Answers {
    /// Empty where there is no file, or no home to hold one.
    pub fn load(host: &Host) -> Result<Self> {
        match path(host) {
            Ok(path) if path.exists() => AnswerStore::open(host)?.0.with(Self::read),
            _ => Ok(Self::default()),
        }
    }

    fn read(db: &rusqlite::Connection) -> rusqlite::Result<Self> {
        let mut answers = Self::default();
        let mut query =
            db.prepare("SELECT content, language, name, dir, json FROM guides ORDER BY rowid")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let position = answers.guides.len();
            answers
                .guides_by_content
                .entry(row.get(0)?)
                .or_default()
                .push(position);
            answers
                .guides_by_name
                .entry(row.get(2)?)
                .or_default()
                .push(position);
            answers.guides.push(StoredGuide {
                content: row.get(0)?,
                language: language(row, 1)?,
                dir: row.get::<_, String>(3)?.into(),
                answer: parsed(row, 4)?,
            });
        }
        let mut query = db.prepare("SELECT a, b, language, json FROM verdicts ORDER BY rowid")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let verdicts = answers
                .verdicts
                .entry([row.get(0)?, row.get(1)?])
                .or_default();
            verdicts.push((language(row, 2)?, parsed(row, 3)?));
        }
        let mut query = db.prepare("SELECT task, model FROM refusals")?;
        answers.refusals = query
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<rusqlite::Result<_>>()?;
        Ok(answers)
    }

    /// The answers about this skill as it is, and then those about its earlier versions; the newest first in each.
    pub fn guides_of<'a>(&'a self, skill: &'a Skill) -> impl Iterator<Item = &'a StoredGuide> {
        let stored = |positions: Option<&'a Vec<usize>>| {
            positions
                .into_iter()
                .flatten()
                .rev()
                .map(|&position| &self.guides[position])
        };
        // A namesake that still stands in another folder is another skill.
        let earlier = stored(self.guides_by_name.get(&skill.name))
            .filter(|guide| guide.dir == skill.dir() || !guide.dir.exists());
        stored(self.guides_by_content.get(&skill.hash)).chain(earlier)
    }

    /// The best answer in this language, which may be about an earlier version.
    pub fn guide<'a>(&'a self, skill: &'a Skill, language: Language) -> Option<&'a StoredGuide> {
        self.guides_of(skill)
            .find(|guide| guide.language == language)
    }

    /// Each judged pair of contents, with its answer in each language; the newest last.
    pub fn verdicts(&self) -> impl Iterator<Item = (&[String; 2], &[(Language, PairAnswer)])> {
        self.verdicts
            .iter()
            .map(|(contents, answers)| (contents, answers.as_slice()))
    }

    /// A verdict that raises no alert has no words, and so serves every language.
    pub fn has_verdict(&self, a: &Skill, b: &Skill, language: Language) -> bool {
        let serves = |(written_in, answer): &(Language, PairAnswer)| {
            *written_in == language || matches!(answer.level, Relation::Suite | Relation::None)
        };
        self.verdicts
            .get(&in_order(a, b).map(String::clone))
            .is_some_and(|answers| answers.iter().any(serves))
    }

    pub fn was_refused(&self, task: &str, model: &str) -> bool {
        self.refusals.get(task).is_some_and(|known| known == model)
    }
}

impl AnswerStore {
    pub fn open(host: &Host) -> Result<Self> {
        Database::open(&path(host)?, SCHEMA, VERSION).map(Self)
    }

    /// `content` is the hash of the version of `skill` that the answer is about.
    pub fn put_guide(
        &self,
        skill: &Skill,
        content: &str,
        language: Language,
        model: &str,
        answer: &GuideAnswer,
    ) -> Result<()> {
        self.0.with(|db| {
            let values = params![
                content,
                language.code(),
                skill.name,
                json::path(skill.dir()),
                model,
                to_json(answer)?
            ];
            db.execute("REPLACE INTO guides VALUES (?, ?, ?, ?, ?, ?)", values)
                .map(drop)
        })
    }

    /// All of them, or none.
    pub fn put_verdicts(
        &self,
        skill: &Skill,
        verdicts: &[(&Skill, &PairAnswer)],
        language: Language,
        model: &str,
    ) -> Result<()> {
        self.0.with(|db| {
            let transaction = db.unchecked_transaction()?;
            for (other, answer) in verdicts {
                let [a, b] = in_order(skill, other);
                db.execute(
                    "REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?)",
                    params![a, b, language.code(), model, to_json(answer)?],
                )?;
            }
            transaction.commit()
        })
    }

    /// Keeps scans from paying for the same useless reply every day.
    pub fn put_refusal(&self, task: &str, model: &str) -> Result<()> {
        self.0.with(|db| {
            db.execute("REPLACE INTO refusals VALUES (?, ?)", [task, model])
                .map(drop)
        })
    }
}

fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn parsed<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}

fn language(row: &rusqlite::Row, column: usize) -> rusqlite::Result<Language> {
    Ok(if row.get::<_, String>(column)? == Language::Zh.code() {
        Language::Zh
    } else {
        Language::En
    })
}
