//! The guides folder as it is now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::ledger::{
    Ledger, {self},
};
use crate::base::json::{
    Record, {self},
};
use crate::base::{Language, Result, files, limits};
use crate::skills::walk::OUTPUT_MARKER;

pub const README: &str = "README.md";

pub struct Shelf {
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

impl Shelf {
    pub fn open(dir: &Path) -> Result<Self> {
        let (mut ledger, damage) = match json::open::<Ledger>(&dir.join(OUTPUT_MARKER), ledger::VERSION)? {
            Record::Found(ledger) => (ledger, None),
            Record::Damaged(cause) => (Ledger::default(), Some(cause)),
            Record::Missing => (Ledger::default(), None),
        };
        // A shared folder's ledger is not to be trusted with a path.
        for record in ledger.guides.values_mut() {
            record.file.take_if(|file| file.contains(['/', '\\']) || !file.ends_with(".md"));
        }
        let markdown = files::names_in(dir)
            .into_iter()
            .filter(|name| name.to_lowercase().ends_with(".md") && !name.starts_with('.'));
        let (readmes, files): (BTreeSet<_>, _) = markdown.partition(|name| name.eq_ignore_ascii_case(README));
        let readme_name = readmes.into_iter().next().unwrap_or_else(|| README.to_owned());
        let readme = files::read_optional(&dir.join(&readme_name), limits::RECORD_BYTES)?;
        Ok(Self { dir: dir.to_owned(), ledger, damage, files, readme_name, readme })
    }

    /// A guide's text; `None` if there is no such file.
    pub fn read(&self, file: &str) -> Result<Option<String>> {
        files::read_text(&self.dir.join(file), limits::CONFIG_BYTES)
    }

    /// The language of the guides that are already here.
    pub fn language(&self) -> Option<Language> {
        let numbered = self.files.iter().filter(|file| ledger::number_of(file).is_some());
        let texts: Vec<String> = numbered.take(20).filter_map(|file| self.read(file).ok()?).collect();
        // The heading has the template's words, while the rest may be a skill's own in the other language.
        let chinese =
            texts.iter().filter(|text| text.contains("使用指南") || Language::of(text) == Language::Zh).count();
        (!texts.is_empty()).then_some(if chinese * 2 > texts.len() { Language::Zh } else { Language::En })
    }
}
