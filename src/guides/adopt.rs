//! Finds the skills of guides that we did not write, by the README's rows or by title.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use percent_encoding::percent_decode_str;

use super::head::Head;
use super::ledger::{Ledger, number_of};
use super::plan::Materials;
use super::readme::{BEGIN_PREFIX, END};
use crate::base::{Language, decode};
use crate::skills::SkillId;

const LONGEST_FILE_NAME: usize = 255;
/// How far past the count of files a guide's number may plausibly be.
const MOST_UNUSED_NUMBERS: u64 = 99;

/// The files that are no skill's yet.
type Unclaimed<'a> = BTreeMap<&'a String, Head>;

/// Links what can be linked without guessing, and returns the numbered guides that remain.
pub fn link(materials: &Materials, ledger: &mut Ledger) -> Vec<String> {
    let claimed: BTreeSet<&String> = ledger
        .guides
        .values()
        .filter_map(|record| record.file.as_ref())
        .collect();
    let mut unclaimed: BTreeSet<&String> = materials
        .folder
        .files
        .iter()
        .filter(|file| !claimed.contains(file))
        .collect();
    follow_renames(materials, ledger, &mut unclaimed);
    // A file that cannot be read shows no sign of being a guide.
    let head = |file: &str| match materials.folder.read(file) {
        Ok(Some(text)) => Head::of(&text),
        Ok(None) | Err(_) => Head::default(),
    };
    let mut unclaimed: Unclaimed = unclaimed
        .into_iter()
        .map(|file| (file, head(file)))
        .collect();
    // A link can leave just one candidate for a title that two skills share.
    while !unclaimed.is_empty()
        && (link_by_rows(materials, ledger, &mut unclaimed)
            || link_by_titles(materials, ledger, &mut unclaimed))
    {}
    let highest = materials.folder.files.len() as u64 + MOST_UNUSED_NUMBERS;
    unclaimed
        .into_iter()
        .filter(|(file, head)| {
            number_of(file)
                .is_some_and(|number| head.is_guide || (number <= highest && !is_dated(file)))
        })
        .map(|(file, _)| file.clone())
        .collect()
}

/// Whether a name starts with two numbers, as `12-25-party.md` does.
fn is_dated(file: &str) -> bool {
    let second = file.split(['-', '_', '.']).nth(1);
    second.is_some_and(|part| part.parse::<u8>().is_ok())
}

/// A guide that has gone is found again in a file with its number and its title.
fn follow_renames(materials: &Materials, ledger: &mut Ledger, unclaimed: &mut BTreeSet<&String>) {
    let by_number: HashMap<u64, &String> = unclaimed
        .iter()
        .filter_map(|&file| Some((number_of(file)?, file)))
        .collect();
    for record in ledger.guides.values_mut() {
        let gone = record
            .file
            .as_ref()
            .filter(|file| !materials.folder.files.contains(*file));
        let has_title = |file: &&&String| {
            let text = materials.folder.read(file).ok().flatten();
            !record.title.is_empty()
                && text.is_some_and(|text| key(&text).contains(&key(&record.title)))
        };
        if let Some(&file) = gone
            .and_then(|file| by_number.get(&number_of(file)?))
            .filter(has_title)
            && unclaimed.remove(file)
        {
            record.file = Some(file.clone());
        }
    }
}

fn without_guide<'a>(materials: &'a Materials, ledger: &Ledger) -> Vec<(&'a String, SkillId)> {
    let has_file = |name: &String| {
        ledger
            .guides
            .get(name)
            .is_some_and(|record| record.file.is_some())
    };
    materials
        .names()
        .filter(|(name, _)| !has_file(name))
        .collect()
}

/// Whether the predecessor knew this skill, and so may have written its guide in any form.
fn is_inherited(materials: &Materials, name: &str) -> bool {
    let entry = materials.registry.skills.get(name);
    entry.is_some_and(|entry| entry.adopted || entry.is_predecessors())
}

fn stem(file: &str) -> &str {
    file.trim_end_matches(".md")
        .trim_start_matches(|c: char| c.is_ascii_digit())
}

/// The skill that a row of the README is about.
#[derive(Clone, Copy)]
struct Owner<'a> {
    name: &'a String,
    /// The row is in our own block.
    is_certain: bool,
}

/// Whether it linked any.
fn link_by_rows(materials: &Materials, ledger: &mut Ledger, unclaimed: &mut Unclaimed) -> bool {
    let Some(readme) = &materials.folder.readme else {
        return false;
    };
    let mut names = Keys::default();
    for (name, id) in without_guide(materials, ledger) {
        names.add(name, [name, &materials.library.skills[id].dirname]);
    }
    let mut by_file = HashMap::new();
    let mut by_cell = HashMap::new();
    let mut is_ours = false;
    for row in decode::decode(readme).0.lines() {
        is_ours = row.as_bytes().starts_with(BEGIN_PREFIX) || (is_ours && !row.starts_with(END));
        let row = percent_decode_str(row).decode_utf8_lossy();
        let Some(name) = owner_in_row(&row, &names) else {
            continue;
        };
        for file in files_in(&row, &materials.folder.files) {
            by_file.entry(file).or_insert(Owner {
                name,
                is_certain: is_ours,
            });
        }
        for cell in cells(&row).map(key).filter(|cell| !cell.is_empty()) {
            by_cell.entry(cell).or_insert(Owner {
                name,
                is_certain: false,
            });
        }
    }
    // A row that names the file counts before one that only has its title.
    claim(ledger, unclaimed, |file, head| {
        let owner = by_file.get(file)?;
        (owner.is_certain || head.is_guide || is_inherited(materials, owner.name))
            .then_some(owner.name)
    }) || claim(ledger, unclaimed, |file, head| {
        let owner = by_cell.get(&key(stem(file)))?;
        (head.is_guide || is_inherited(materials, owner.name)).then_some(owner.name)
    })
}

/// Whether it linked any. A file's name alone is not enough, since a person's notes would then be published.
fn link_by_titles(materials: &Materials, ledger: &mut Ledger, unclaimed: &mut Unclaimed) -> bool {
    let mut by_title = Keys::default();
    for (name, id) in without_guide(materials, ledger) {
        let skill = &materials.library.skills[id];
        let titles = [
            materials.title(id),
            materials.composer.title(skill, Language::Zh),
            materials.composer.title(skill, Language::En),
        ];
        by_title.add(name, titles.iter().chain([name, &skill.dirname]));
    }
    claim(ledger, unclaimed, |file, head| {
        number_of(file)?;
        let by_heading = by_title.get(&head.title);
        if head.is_guide {
            by_title.get(stem(file)).or(by_heading)
        } else if head.title.is_empty() {
            by_title
                .get(stem(file))
                .filter(|name| is_inherited(materials, name))
        } else {
            by_heading.filter(|name| is_inherited(materials, name))
        }
    })
}

/// Gives each skill the first file that `owner` says is its own. Whether there was any.
fn claim<'a>(
    ledger: &mut Ledger,
    unclaimed: &mut Unclaimed,
    owner: impl Fn(&String, &Head) -> Option<&'a String>,
) -> bool {
    let before = unclaimed.len();
    unclaimed.retain(|&file, head| {
        let Some(name) = owner(file, head) else {
            return true;
        };
        let record = ledger.guides.entry(name.clone()).or_default();
        record.file.get_or_insert_with(|| file.clone()) != file
    });
    unclaimed.len() < before
}

/// Those of `files` that a row names. A name may hold spaces and brackets, so each start is tried, the longest first.
fn files_in<'a>(row: &str, files: &'a BTreeSet<String>) -> impl Iterator<Item = &'a String> {
    row.match_indices(".md").filter_map(move |(at, extension)| {
        let end = at + extension.len();
        (end.saturating_sub(LONGEST_FILE_NAME)..at)
            .find_map(|start| files.get(row.get(start..end)?))
    })
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.split([
        '|', '`', '(', ')', '（', '）', '[', ']', ',', '，', '、', '—',
    ])
    .filter(|cell| !cell.trim().is_empty())
}

/// A cell that is just a name counts before a link's text, which is a title that may look like one.
fn owner_in_row<'a>(row: &str, names: &Keys<'a>) -> Option<&'a String> {
    let mut plain_cells = row.split('|').filter(|cell| !cell.contains("]("));
    plain_cells
        .find_map(|cell| names.get(cell))
        .or_else(|| cells(row).find_map(|cell| names.get(cell)))
}

/// Skill names by what they may be called; a key that fits two skills finds neither.
#[derive(Default)]
struct Keys<'a>(HashMap<String, Option<&'a String>>);

impl<'a> Keys<'a> {
    fn add<'b>(&mut self, name: &'a String, spellings: impl IntoIterator<Item = &'b String>) {
        for key in spellings
            .into_iter()
            .map(|spelling| key(spelling))
            .filter(|key| !key.is_empty())
        {
            self.0
                .entry(key)
                .or_insert(Some(name))
                .take_if(|known| *known != name);
        }
    }

    fn get(&self, spelling: &str) -> Option<&'a String> {
        *self.0.get(&key(spelling))?
    }
}

fn key(text: &str) -> String {
    let key: String = text
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    ["使用指南", "userguide", "指南", "guide"]
        .iter()
        .find_map(|suffix| key.strip_suffix(suffix))
        .unwrap_or(&key)
        .to_owned()
}
