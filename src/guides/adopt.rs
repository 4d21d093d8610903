//! Finds the skills of guides that we did not write, by the README's rows or by title.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use percent_encoding::percent_decode_str;

use super::ledger::{Ledger, number_of};
use super::plan::Materials;
use crate::base::{Language, decode};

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
    // A link can leave just one candidate for a title that two skills share.
    while !unclaimed.is_empty() && link_once(materials, ledger, &mut unclaimed) {}
    unclaimed
        .into_iter()
        .filter(|file| number_of(file).is_some())
        .cloned()
        .collect()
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

/// Whether it linked any.
fn link_once(
    materials: &Materials,
    ledger: &mut Ledger,
    unclaimed: &mut BTreeSet<&String>,
) -> bool {
    let mut by_name = Keys::default();
    let mut by_title = Keys::default();
    for (name, id) in materials.names().filter(|(name, _)| {
        ledger
            .guides
            .get(*name)
            .is_none_or(|record| record.file.is_none())
    }) {
        let skill = &materials.library.skills[id];
        let titles = [
            materials.title(id),
            materials.composer.title(skill, Language::Zh),
            materials.composer.title(skill, Language::En),
        ];
        by_name.add(name, [name, &skill.dirname]);
        by_title.add(name, titles.iter().chain([name, &skill.dirname]));
    }
    let readme = materials
        .folder
        .readme
        .as_deref()
        .map(|bytes| decode::decode(bytes).0)
        .unwrap_or_default();
    let rows: Vec<String> = readme
        .lines()
        .map(|row| percent_decode_str(row).decode_utf8_lossy().into_owned())
        .collect();

    let mut links: BTreeMap<&String, &String> = BTreeMap::new();
    for by_row in [true, false] {
        unclaimed.retain(|file| {
            let stem = file
                .trim_end_matches(".md")
                .trim_start_matches(|c: char| c.is_ascii_digit());
            let name = if by_row {
                let is_its_row = |row: &&String| {
                    row.contains(file.as_str()) || cells(row).any(|cell| key(cell) == key(stem))
                };
                rows.iter()
                    .filter(is_its_row)
                    .find_map(|row| owner_in_row(row, &by_name))
            } else {
                let text = materials
                    .folder
                    .read(file)
                    .ok()
                    .flatten()
                    .unwrap_or_default();
                let heading = text
                    .lines()
                    .find_map(|line| line.strip_prefix("# "))
                    .unwrap_or_default();
                number_of(file).and_then(|_| by_title.get(stem).or_else(|| by_title.get(heading)))
            };
            name.is_none_or(|name| *links.entry(name).or_insert(file) != *file)
        });
    }
    for (&name, &file) in &links {
        ledger.guides.entry(name.clone()).or_default().file = Some(file.clone());
    }
    !links.is_empty()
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
