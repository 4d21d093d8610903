//! The guides folder as it is now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::ledger::{self, Ledger};
use crate::base::json::{self, Record};
use crate::base::write::Batch;
use crate::base::{Error, Language, Result, files, limits, write};
use crate::skills::walk::OUTPUT_MARKER;
use crate::text::language::language_of;

pub const README: &str = "README.md";

pub struct GuidesFolder {
    pub dir: PathBuf,
    pub ledger: Ledger,
    /// Why the ledger could not be parsed.
    pub damage: Option<String>,
    /// The Markdown files in it, other than the README.
    pub files: BTreeSet<String>,
    /// In the letter case that it has.
    pub readme_name: String,
    pub readme: Option<Vec<u8>>,
}

impl GuidesFolder {
    pub fn open(dir: &Path) -> Result<Self> {
        let (mut ledger, damage) =
            match json::open::<Ledger>(&dir.join(OUTPUT_MARKER), ledger::VERSION)? {
                Record::Found(ledger) => (ledger, None),
                Record::Damaged(cause) => (Ledger::default(), Some(cause)),
                Record::Missing => (Ledger::default(), None),
            };
        // A shared folder's ledger is not to be trusted with a path.
        for record in ledger.guides.values_mut() {
            record
                .file
                .take_if(|file| file.contains(['/', '\\']) || !file.ends_with(".md"));
        }
        // A folder that cannot be listed is not an empty one, whose numbers are all free.
        if let Err(error) = std::fs::read_dir(dir)
            && dir.is_dir()
        {
            return Err(Error::reading(dir, error));
        }
        let markdown = files::names_in(dir)
            .into_iter()
            .filter(|name| name.to_lowercase().ends_with(".md") && !name.starts_with('.'));
        let (readmes, files): (BTreeSet<_>, _) =
            markdown.partition(|name| name.eq_ignore_ascii_case(README));
        let readme_name = readmes
            .into_iter()
            .next()
            .unwrap_or_else(|| README.to_owned());
        let readme = files::read_optional(&dir.join(&readme_name), limits::RECORD_BYTES)?;
        Ok(Self {
            dir: dir.to_owned(),
            ledger,
            damage,
            files,
            readme_name,
            readme,
        })
    }

    /// Makes a set in another language heed what the `guide` command told the first.
    pub fn follow(&mut self, first: &Ledger) {
        for (name, record) in first
            .guides
            .iter()
            .filter(|(_, record)| record.wanted.is_some())
        {
            self.ledger.guides.entry(name.clone()).or_default().wanted = record.wanted;
        }
    }

    /// Writes the ledger and then `files`, so that a guide is known to be ours wherever the run is killed.
    pub fn save(&self, ledger: &Ledger, files: &[(String, Vec<u8>)]) -> Result<()> {
        // The README is partly a person's, and a model may have taken minutes since it was read.
        let readme = self.dir.join(&self.readme_name);
        if files::read_optional(&readme, limits::RECORD_BYTES)? != self.readme {
            let readme = readme.display();
            return Err(Error::incomplete(text!(
                "{readme} was edited during the run, so nothing was saved. Run again.",
                "{readme} 在运行期间被修改，因此没有保存任何结果。请重试。"
            )));
        }
        write::sweep(&self.dir);
        let ledger_path = self.dir.join(OUTPUT_MARKER);
        if self.damage.is_some() {
            write::copy_aside(&ledger_path)?;
        }
        let mut batch = Batch::default();
        if *ledger != self.ledger || !ledger_path.exists() {
            batch.add(&ledger_path, json::pretty(ledger)?.as_bytes())?;
        }
        for (name, bytes) in files {
            batch.add(&self.dir.join(name), bytes)?;
        }
        batch.commit()
    }

    pub fn remove(&self, file: &str) -> Result<()> {
        let path = self.dir.join(file);
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::writing(&path, error))
            }
            _ => Ok(()),
        }
    }

    /// A guide's text; `None` if there is no such file.
    pub fn read(&self, file: &str) -> Result<Option<String>> {
        files::read_text(&self.dir.join(file), limits::CONFIG_BYTES)
    }

    /// The language of the guides that are already here.
    pub fn language(&self) -> Option<Language> {
        let numbered = self
            .files
            .iter()
            .filter(|file| ledger::number_of(file).is_some());
        let texts: Vec<String> = numbered
            .take(20)
            .filter_map(|file| self.read(file).ok()?)
            .collect();
        // The heading has the template's words, while the rest may be a skill's own in the other language.
        let chinese = texts
            .iter()
            .filter(|text| text.contains("使用指南") || language_of(text) == Language::Zh)
            .count();
        (!texts.is_empty()).then_some(if chinese * 2 > texts.len() {
            Language::Zh
        } else {
            Language::En
        })
    }
}
