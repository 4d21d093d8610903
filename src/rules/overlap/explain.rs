//! Words an overlap: what the two skills share, how they differ, and what to do about it.

use std::borrow::Cow;
use std::ffi::OsStr;

use super::level::Claim;
use super::lexicon::Lexicon;
use super::score::Side;
use super::vector::{Key, Vector};
use crate::base::Text;
use crate::rules::verdict::{Advice, Differences, Likeness, Pair};
use crate::skills::Skill;
use crate::text::{escape, words};

/// The weight from which a job is worth naming.
const NOTABLE_JOB: f32 = 0.25;
const MOST_SHARED: usize = 2;
const QUOTED_COLUMNS: usize = 140;

impl Pair {
    /// `skills` are its library's.
    pub fn differences_in_words(&self, skills: &[Skill]) -> Text {
        let [a, b] = self.sides(skills);
        match &self.differences {
            Differences::Measured(likeness) => differences(a, b, *likeness),
            Differences::Written(text) => Text::clone(text),
        }
    }

    /// A command in it still lacks this run's flags.
    pub fn advice_in_words(&self, skills: &[Skill]) -> Text {
        let [a, b] = self.sides(skills);
        let one = argument(a, b);
        let other = argument(b, a);
        let command = format!("skill-guardian diff {one} --against {other}");
        match &self.advice {
            Advice::KeepOneCopy => text!("Merge them: keep one copy.", "合并：只保留一份。"),
            Advice::Merge => text!(
                "Merge them, or keep the better one.",
                "合并，或只保留更好的一个。"
            ),
            Advice::KeepInStep => text!(
                "No agent loads both, so removing one takes it from its agent. Keep them in step, or make one a link to the other.",
                "没有智能体同时加载两者，删去一个就会让对应的智能体失去它。请保持两者一致，或把其中一个改为指向另一个的链接。"
            ),
            Advice::Compare => text!(
                "Similar: compare them with `{command}`.",
                "两者相似：请用 `{command}` 比较。"
            ),
            Advice::CompareAndKeepOne => text!(
                "Compare them with `{command}`, then keep one copy.",
                "先用 `{command}` 比较，再只保留一份。"
            ),
            Advice::Written(text) => Text::clone(text),
        }
    }

    fn sides<'a>(&self, skills: &'a [Skill]) -> [&'a Skill; 2] {
        let mut sides = [&skills[self.a], &skills[self.b]];
        sides.sort_by_key(|skill| order(skill));
        sides
    }
}

/// The words must not depend on which skill was found first.
fn order(skill: &Skill) -> (&str, &OsStr) {
    (&skill.name, skill.path.as_os_str())
}

pub fn shared(lexicon: &Lexicon, mut sides: [Side; 2], claim: Claim) -> Text {
    sides.sort_by_key(|side| order(side.skill));
    let [a, b] = sides;
    let triggers: Vec<&str> = a
        .features
        .triggers_shared_with(b.features)
        .take(MOST_SHARED)
        .collect();
    let in_both = a
        .features
        .jobs
        .clone()
        .reweigh(|job, weight| weight.min(b.features.jobs.get(job)));
    let stated_by = |job: &Key| {
        [a, b]
            .iter()
            .filter(|side| side.features.stated.contains(job))
            .count()
    };
    // A job that rests on hints, as "search" hints at the web, is too uncertain to tell people.
    let mut jobs: Vec<Key> = notable(&in_both, NOTABLE_JOB)
        .filter(|job| stated_by(job) == 2)
        .take(MOST_SHARED)
        .collect();
    if jobs.is_empty() {
        jobs.extend(notable(&in_both, NOTABLE_JOB).find(|job| stated_by(job) == 1));
    }
    let mut shared = if !jobs.is_empty() {
        titles(lexicon, &jobs)
    } else if claim.is_duplicate {
        let gist = gist(a.skill);
        text!("much the same purpose: “{gist}”", "用途相近：“{gist}”")
    } else {
        text!("similar wording", "措辞相近")
    };
    if let Some(&service) = a
        .features
        .services
        .iter()
        .find(|service| b.features.services.contains(service))
    {
        let service = &lexicon.concept(service).title;
        shared = text!("{shared} ({service})", "{shared}（{service}）"; shared, service);
    }
    if triggers.is_empty() {
        return shared;
    }
    let quoted =
        Text::each(|language| language.list(triggers.iter().map(|phrase| format!("“{phrase}”"))));
    text!("{shared}; both answer to {quoted}", "{shared}；都由{quoted}触发"; shared, quoted)
}

fn differences(a: &Skill, b: &Skill, likeness: Likeness) -> Text {
    let copy = match likeness {
        Likeness::Independent => return quote_both(a, b),
        Likeness::Identical => {
            return text!(
                "none: the two SKILL.md files are identical",
                "无：两个 SKILL.md 完全相同"
            );
        }
        Likeness::Repackaged => text!("they share one SKILL.md", "两者的 SKILL.md 一致"),
        Likeness::Relabelled if a.name != b.name => {
            text!(
                "one is a renamed copy of the other",
                "其中一个是另一个改名后的副本"
            )
        }
        Likeness::Relabelled => text!(
            "the frontmatter differs, while the instructions are the same",
            "frontmatter 不同，正文相同"
        ),
        Likeness::Edited => text!(
            "one looks like an edited copy of the other",
            "其中一个像是另一个修改后的副本"
        ),
    };
    if other_files_differ(a, b) {
        text!("{copy}, but their other files differ", "{copy}，但其他文件不同"; copy)
    } else {
        copy
    }
}

fn other_files_differ(a: &Skill, b: &Skill) -> bool {
    a.supporting.hash() != b.supporting.hash()
}

fn quote_both(a: &Skill, b: &Skill) -> Text {
    let first = label(a, b);
    let second = label(b, a);
    let one = gist(a);
    let other = gist(b);
    text!(
        "{first} says “{one}”; {second} says “{other}”",
        "{first}：“{one}”；{second}：“{other}”"
    )
}

pub fn advice(a: &Skill, b: &Skill, likeness: Likeness, claim: Claim) -> Advice {
    if !claim.is_duplicate {
        Advice::Compare
    } else if likeness == Likeness::Independent {
        Advice::Merge
    } else if other_files_differ(a, b) {
        Advice::CompareAndKeepOne
    } else {
        Advice::KeepOneCopy
    }
}

/// What names `skill`, and not `other`, on a command line.
fn argument(skill: &Skill, other: &Skill) -> String {
    if skill.name == other.name || skill.name == other.dirname || skill.name.starts_with('-') {
        escape::shell(&skill.dir().to_string_lossy())
    } else {
        escape::shell(&skill.name)
    }
}

/// The heaviest first.
fn notable(concepts: &Vector, least: f32) -> impl Iterator<Item = Key> + use<> {
    let mut found: Vec<_> = concepts
        .iter()
        .filter(|&(_, weight)| weight >= least)
        .collect();
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().map(|(key, _)| key)
}

fn titles(lexicon: &Lexicon, concepts: &[Key]) -> Text {
    Text::each(|language| {
        language.list(
            concepts
                .iter()
                .map(|&key| lexicon.concept(key).title.get(language)),
        )
    })
}

/// The shortest way to tell `skill` from `other`: its name, its folder's, or that of the nearest folder above it.
fn label<'a>(skill: &'a Skill, other: &Skill) -> Cow<'a, str> {
    if skill.name != other.name {
        Cow::from(&skill.name)
    } else if skill.dirname != other.dirname {
        Cow::from(&skill.dirname)
    } else {
        let mut folders = skill.dir().iter().rev().zip(other.dir().iter().rev());
        match folders.find(|(mine, theirs)| mine != theirs) {
            Some((folder, _)) => Cow::from(format!("{} ({})", skill.name, folder.display())),
            None => skill.dir().to_string_lossy(),
        }
    }
}

/// The opening of the description, on one line.
fn gist(skill: &Skill) -> String {
    let opening = &skill.description[..skill.description.floor_char_boundary(4 * QUOTED_COLUMNS)];
    let opening = if opening.is_empty() {
        &skill.name
    } else {
        opening
    };
    let line = opening.split_whitespace().collect::<Vec<_>>().join(" ");
    words::clip(line.trim_end_matches(['.', '。']), QUOTED_COLUMNS)
}
