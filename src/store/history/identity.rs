//! Tells which of the skills on disk is which of those that were seen before.

use std::hash::Hash;
use std::path::PathBuf;

use foldhash::{HashMap, HashMapExt};

use crate::base::hash;
use crate::skills::Skill;

/// Instructions shorter than this may be a template's, and so identify nothing.
const TELLING_BYTES: usize = 200;
const OPENING_LINES: usize = 12;

/// A skill's identity. It outlasts renames, moves and removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillKey(pub(super) i64);

/// What a skill is recognised by.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub name: String,
    pub dir: PathBuf,
    /// The hashes of its files, as the registry has them.
    pub stamp: String,
    pub description: String,
    /// A hash of how its instructions begin, or empty.
    pub opening: String,
}

/// A skill as it was last seen.
#[derive(Clone)]
pub struct Known {
    pub key: SkillKey,
    pub marks: Marks,
    /// A scan has found it removed.
    pub is_gone: bool,
}

impl Marks {
    pub fn of(skill: &Skill, stamp: String) -> Self {
        // Headings repeat the name, so they change with it.
        let opening: String = skill
            .body()
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .take(OPENING_LINES)
            .collect();
        let opening = if opening.len() < TELLING_BYTES {
            String::new()
        } else {
            hash::md5(opening.as_bytes())
        };
        Self::with_opening(skill, stamp, opening)
    }

    /// For files that were seen before, whose opening need not be hashed again.
    pub fn with_opening(skill: &Skill, stamp: String, opening: String) -> Self {
        Self {
            name: skill.name.clone(),
            dir: skill.dir().to_owned(),
            stamp,
            description: skill.description.clone(),
            opening,
        }
    }
}

/// For each of `seen`, which of `known` it is. The surest signs are tried first, and a skill that none fits is a new one.
/// `known` must hold only skills that are among `seen` or no longer in their folders.
pub fn recognise<'a>(known: &[&'a Known], seen: &[Marks]) -> Vec<Option<&'a Known>> {
    let (gone, present) = known.iter().partition(|known| known.is_gone);
    let mut matcher = Matcher {
        waiting: present,
        seen,
        found: vec![None; seen.len()],
    };
    matcher.pair(|marks| Some((&marks.dir, &marks.stamp)));
    matcher.pair(|marks| Some((marks.dir.file_name(), &marks.stamp)));
    matcher.pair_in_order(|marks| Some(&marks.stamp));
    matcher.pair(|marks| Some((&marks.dir, &marks.name, &marks.description)));
    matcher.pair(|marks| Some((&marks.name, told(&marks.description)?)));
    matcher.pair(|marks| Some((&marks.dir, &marks.name)));
    matcher.pair(|marks| Some((marks.dir.file_name(), &marks.name)));
    matcher.pair(|marks| Some(&marks.name));

    let vanished = std::mem::replace(&mut matcher.waiting, gone);

    matcher.pair_in_order(|marks| Some((&marks.dir, &marks.name)));
    matcher.pair(|marks| Some(&marks.stamp));
    matcher.pair_reinstalled();

    // What is left has another name than before.
    matcher.waiting = vanished;
    matcher.pair(|marks| Some((&marks.dir, told(&marks.description)?)));
    matcher.pair(|marks| Some((&marks.dir, told(&marks.opening)?)));
    matcher.pair(|marks| told(&marks.description));
    matcher.pair_broken();
    matcher.keep_overwritten_twins();
    matcher.found
}

fn told(mark: &str) -> Option<&str> {
    (!mark.is_empty()).then_some(mark)
}

struct Matcher<'a, 'm> {
    waiting: Vec<&'a Known>,
    seen: &'m [Marks],
    found: Vec<Option<&'a Known>>,
}

/// The unpaired skills that share a sign.
#[derive(Default)]
struct Group<'a> {
    known: Vec<&'a Known>,
    seen: Vec<usize>,
}

impl<'a: 'm, 'm> Matcher<'a, 'm> {
    /// Pairs where just one skill on each side has the sign.
    fn pair<S: Hash + Eq>(&mut self, sign: impl Fn(&'m Marks) -> Option<S>) {
        self.pair_where(sign, |group| {
            group.known.len() == 1 && group.seen.len() == 1
        });
    }

    /// Pairs skills that nothing else could tell apart.
    fn pair_in_order<S: Hash + Eq>(&mut self, sign: impl Fn(&'m Marks) -> Option<S>) {
        self.pair_where(sign, |_| true);
    }

    /// A removed skill's name, back in another folder, unless it may be a copy of a namesake.
    fn pair_reinstalled(&mut self) {
        let mut bearers: HashMap<&str, usize> = HashMap::new();
        for marks in self.seen {
            *bearers.entry(&marks.name).or_default() += 1;
        }
        self.pair(|marks| (bearers.get(marks.name.as_str()) == Some(&1)).then_some(&marks.name));
    }

    /// Broken frontmatter hides both name and description, and leaves only the folder to go by.
    fn pair_broken(&mut self) {
        let seen = self.seen;
        self.pair_where(
            |marks| Some(&marks.dir),
            |group| {
                let before = group.known.iter().map(|known| &known.marks);
                let now = group.seen.iter().map(|&place| &seen[place]);
                before.chain(now).any(|marks| marks.description.is_empty())
            },
        );
    }

    /// A skill that a namesake was moved over counts as edited, so that its past stays with its path.
    fn keep_overwritten_twins(&mut self) {
        if self.waiting.is_empty() {
            return;
        }
        let places: HashMap<_, usize> = (self.seen.iter().enumerate())
            .map(|(place, marks)| ((&marks.dir, &marks.name), place))
            .collect();
        for known in std::mem::take(&mut self.waiting) {
            match places.get(&(&known.marks.dir, &known.marks.name)) {
                Some(&place) => self.waiting.extend(self.found[place].replace(known)),
                None => self.waiting.push(known),
            }
        }
    }

    fn pair_where<S: Hash + Eq>(
        &mut self,
        sign: impl Fn(&'m Marks) -> Option<S>,
        is_sure: impl Fn(&Group) -> bool,
    ) {
        if self.waiting.is_empty() {
            return;
        }
        let mut groups: HashMap<S, Group> = HashMap::new();
        for known in std::mem::take(&mut self.waiting) {
            match sign(&known.marks) {
                Some(sign) => groups.entry(sign).or_default().known.push(known),
                None => self.waiting.push(known),
            }
        }
        for (place, marks) in self.seen.iter().enumerate() {
            if self.found[place].is_none()
                && let Some(group) = sign(marks).and_then(|sign| groups.get_mut(&sign))
            {
                group.seen.push(place);
            }
        }
        for mut group in groups.into_values() {
            if is_sure(&group) {
                for &place in group.seen.iter().rev() {
                    self.found[place] = group.known.pop();
                }
            }
            self.waiting.extend(group.known);
        }
        self.waiting.sort_by_key(|known| known.key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each skill is `folder name description content`, and `-` is no description.
    fn recognised(before: &[&str], now: &[&str]) -> Vec<Option<i64>> {
        let marks = |line: &&str| {
            let words: Vec<&str> = line.split(' ').collect();
            Marks {
                dir: words[0].into(),
                name: words[1].into(),
                description: words[2].replace('-', ""),
                stamp: words[3].into(),
                opening: String::new(),
            }
        };
        let known: Vec<Known> = (0..)
            .zip(before)
            .map(|(key, line)| Known {
                key: SkillKey(key),
                marks: marks(line),
                is_gone: false,
            })
            .collect();
        let seen: Vec<Marks> = now.iter().map(marks).collect();
        recognise(&Vec::from_iter(&known), &seen)
            .iter()
            .map(|found| found.map(|known| known.key.0))
            .collect()
    }

    #[test]
    fn twins_that_swap_folders_and_are_edited_stay_apart() {
        assert_eq!(
            recognised(&["a x sea 1", "b x sky 2"], &["a x sky 3", "b x sea 4"]),
            [Some(1), Some(0)]
        );
    }

    #[test]
    fn a_copy_is_a_new_skill() {
        assert_eq!(
            recognised(&["b x sea 1"], &["a x sea 1", "b x sea 1"]),
            [None, Some(0)]
        );
    }

    #[test]
    fn another_name_in_a_folder_is_the_same_skill_only_if_something_says_so() {
        assert_eq!(recognised(&["a x sea 1"], &["a y sea 2"]), [Some(0)]);
        assert_eq!(recognised(&["a x sea 1"], &["a a - 2"]), [Some(0)]);
        assert_eq!(recognised(&["a x sea 1"], &["a y sky 2"]), [None]);
    }

    #[test]
    fn an_overwritten_twin_keeps_its_past() {
        assert_eq!(
            recognised(&["a x sea 1", "b x sky 2"], &["b x sea 1"]),
            [Some(1)]
        );
    }
}
