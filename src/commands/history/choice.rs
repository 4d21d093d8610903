//! Which skill of the history a name or a path means.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::agents::Library;
use crate::base::{Host, Text, files};
use crate::skills::walk::holds_skill;
use crate::skills::walk::is_skill_file;
use crate::store::history::{Census, Known, SkillKey, Version, covers};

pub struct Choice {
    /// As it is now, whether or not a scan has seen that.
    pub skill: Known,
    /// Why a path is needed before anything is changed.
    pub doubt: Option<Text>,
}

pub struct Chooser<'a> {
    pub host: &'a Host,
    pub library: Option<&'a Library>,
    pub skills: Vec<Known>,
    pub versions: &'a [Version],
}

impl Chooser<'_> {
    /// Takes in what has happened since the last scan.
    pub fn update(&mut self, census: &Census) {
        let gone: HashSet<SkillKey> = census.gone.iter().map(|known| known.key).collect();
        let present: HashMap<SkillKey, _> = (census.sightings.iter())
            .filter_map(|seen| Some((seen.before.as_ref()?.key, &seen.now)))
            .collect();
        for known in &mut self.skills {
            known.is_gone |= gone.contains(&known.key);
            if let Some(&now) = present.get(&known.key) {
                known.marks = now.clone();
                known.is_gone = false;
            }
        }
    }

    pub fn choose(&self, wanted: &str) -> Option<Choice> {
        self.by_name(wanted).or_else(|| self.by_path(wanted))
    }

    fn by_name(&self, wanted: &str) -> Option<Choice> {
        // Other roots share the history.
        let is_covered = self.library.map(covers);
        let in_scope: Vec<&Known> = (self.skills.iter())
            .filter(|known| {
                is_covered
                    .as_ref()
                    .is_none_or(|covers| covers(&known.marks.dir))
            })
            .collect();
        let once_named = self.keys_of(|version| version.name == wanted);
        // Broken frontmatter hides a name, and does not change it.
        let has_name = |known: &Known| {
            known.marks.name == wanted
                || (known.marks.description.is_empty() && once_named.contains(&known.key))
        };
        let has_folder = |known: &Known| files::file_name(&known.marks.dir) == wanted;
        let had_name = |known: &Known| once_named.contains(&known.key);
        let tests: [&dyn Fn(&Known) -> bool; 3] = [&has_name, &has_folder, &had_name];
        let meant = tests.iter().find_map(|test| {
            let meant: Vec<&Known> = in_scope
                .iter()
                .copied()
                .filter(|known| test(known))
                .collect();
            (!meant.is_empty()).then_some(meant)
        })?;

        let copies = self.copies_named(wanted);
        let in_use = meant
            .iter()
            .find(|known| !known.is_gone && copies.first() == Some(&known.marks.dir.as_path()));
        let skill = in_use.copied().or_else(|| self.latest(&meant))?;
        let mut others: BTreeSet<&Path> = meant
            .iter()
            .map(|known| known.marks.dir.as_path())
            .collect();
        others.extend(copies);
        others.remove(skill.marks.dir.as_path());
        Some(Choice {
            skill: skill.clone(),
            doubt: (!others.is_empty()).then(|| self.ambiguity(wanted, skill, &others)),
        })
    }

    fn by_path(&self, wanted: &str) -> Option<Choice> {
        let path = self.host.absolute(wanted);
        let folder = match path.file_name() {
            Some(name) if is_skill_file(name) => files::parent(&path),
            _ => &path,
        };
        // The library may know the folder by a link to it.
        let linked: Option<PathBuf> = self
            .library
            .and_then(|library| Some(library.skills[library.at_path(folder)?].dir().to_owned()));
        let here: Vec<&Known> = (self.skills.iter())
            .filter(|known| known.marks.dir == folder || Some(&known.marks.dir) == linked.as_ref())
            .collect();
        if let Some(skill) = self.latest(&here) {
            return Some(Choice {
                skill: skill.clone(),
                doubt: None,
            });
        }
        let once_here = self.keys_of(|version| version.dir == folder);
        let moved: Vec<&Known> = self
            .skills
            .iter()
            .filter(|known| once_here.contains(&known.key))
            .collect();
        let skill = self.latest(&moved).filter(|_| !holds_skill(folder))?;
        let old = self.host.shorten(folder);
        let new = self.host.shorten(&skill.marks.dir);
        Some(Choice {
            skill: skill.clone(),
            doubt: Some(text!(
                "the skill that was in {old} has moved. Give its path, {new}.",
                "原先位于 {old} 的 Skill 已移走。请使用它现在的路径 {new}。"
            )),
        })
    }

    /// The folders that have this name today, starting with the one that the default agent gets.
    fn copies_named(&self, name: &str) -> Vec<&Path> {
        let Some(library) = self.library else {
            return Vec::new();
        };
        let ids = library.names.get(name).into_iter().flatten();
        ids.map(|&id| library.skills[id].dir()).collect()
    }

    fn keys_of(&self, test: impl Fn(&Version) -> bool) -> HashSet<SkillKey> {
        let versions = self.versions.iter().filter(|version| test(version));
        versions.map(|version| version.skill).collect()
    }

    /// One that is still there, if any is, and of those the one that changed last.
    fn latest<'k>(&self, skills: &[&'k Known]) -> Option<&'k Known> {
        let last_change: HashMap<SkillKey, usize> = (self.versions.iter().enumerate())
            .map(|(place, version)| (version.skill, place))
            .collect();
        skills
            .iter()
            .copied()
            .max_by_key(|known| (!known.is_gone, last_change.get(&known.key)))
    }

    fn ambiguity(&self, name: &str, own: &Known, others: &BTreeSet<&Path>) -> Text {
        let own = self.host.shorten(&own.marks.dir);
        let others: Vec<String> = others.iter().map(|dir| self.host.shorten(dir)).collect();
        let others = Text::list(&others, 5);
        text!(
            "`{name}` has been seen in {own}, and also in {others}. Give a folder's path to choose.",
            "`{name}` 既出现在 {own}，也出现在 {others}。请用文件夹路径指定其中一个。";
            others
        )
    }
}
