//! Words an overlap: what the two skills share, what only each does, and what to do about it.

use std::borrow::Cow;

use super::features::Features;
use super::lexicon::Lexicon;
use super::score::{Comparison, Likeness, Services, Side};
use super::vector::{Key, Vector};
use crate::base::Text;
use crate::rules::verdict::{Advice, Level};
use crate::skills::Skill;
use crate::text::words;

// The weights from which a job or an action is worth naming.
const NOTABLE_JOB: f32 = 0.25;
const NOTABLE_ACTION: f32 = 0.5;
const MOST_SHARED: usize = 2;
const MOST_DIFFERENCES: usize = 3;
const QUOTED_COLUMNS: usize = 70;

pub struct Alert {
    pub shared: Text,
    pub differences: Text,
    pub advice: Advice,
}

pub fn alert(
    lexicon: &Lexicon,
    mut sides: [Side; 2],
    comparison: &Comparison,
    level: Level,
) -> Alert {
    // The words must not depend on which skill was found first.
    sides.sort_by_key(|side| (&side.skill.name, side.skill.path.as_os_str()));
    let [a, b] = sides;
    let triggers: Vec<&str> = a
        .features
        .triggers_shared_with(b.features)
        .take(MOST_SHARED)
        .collect();
    Alert {
        shared: shared(lexicon, a, b, &triggers),
        differences: differences(lexicon, a, b, comparison),
        advice: advice(comparison, level, !triggers.is_empty()),
    }
}

fn shared(lexicon: &Lexicon, a: Side, b: Side, triggers: &[&str]) -> Text {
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
    let mut shared = if jobs.is_empty() {
        let gist = gist(a.skill);
        text!("much the same purpose: “{gist}”", "用途相近：“{gist}”")
    } else {
        titles(lexicon, &jobs)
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

fn differences(lexicon: &Lexicon, a: Side, b: Side, comparison: &Comparison) -> Text {
    match comparison.likeness {
        Likeness::Identical => {
            return text!(
                "none: the two SKILL.md files are identical",
                "无：两个 SKILL.md 完全相同"
            );
        }
        Likeness::Relabelled if a.skill.name != b.skill.name => {
            return text!(
                "one is a renamed copy of the other",
                "其中一个是另一个改名后的副本"
            );
        }
        Likeness::Relabelled => {
            return text!(
                "only the frontmatter; the instructions are the same",
                "只有 frontmatter 不同，正文相同"
            );
        }
        Likeness::Edited | Likeness::Independent => {}
    }
    let only = |side: Side, other: Side| {
        let own = only_in(side.features, other.features);
        (!own.is_empty()).then(|| {
            let name = label(side.skill, other.skill);
            let own = titles(lexicon, &own);
            text!("only {name} covers {own}", "只有 {name} 涉及{own}"; own)
        })
    };
    match (only(a, b), only(b, a)) {
        (Some(first), Some(second)) => {
            text!("{first}; {second}", "{first}；{second}"; first, second)
        }
        (Some(only), None) | (None, Some(only)) => only,
        (None, None) if comparison.likeness == Likeness::Edited => {
            text!(
                "one looks like an edited copy of the other",
                "其中一个像是另一个修改后的副本"
            )
        }
        (None, None) if gist(a.skill) == gist(b.skill) => {
            text!(
                "none in what they say they do",
                "两者自述的功能没有明显差别"
            )
        }
        (None, None) => {
            let first = label(a.skill, b.skill);
            let second = label(b.skill, a.skill);
            let one = gist(a.skill);
            let other = gist(b.skill);
            text!(
                "{first} says “{one}”; {second} says “{other}”",
                "{first}：“{one}”；{second}：“{other}”"
            )
        }
    }
}

fn advice(comparison: &Comparison, level: Level, triggers_collide: bool) -> Advice {
    match (level, comparison.services) {
        (Level::High, _) if comparison.likeness != Likeness::Independent => Advice::KeepOneCopy,
        (Level::High, _) => Advice::Merge,
        (Level::Partial, _) if triggers_collide => Advice::SplitTriggers,
        (Level::Partial, Services::Different) => Advice::NameTheService,
        (Level::Partial, _) => Advice::SayWhen,
    }
}

/// Services first, as they are what most often decides between two skills.
fn only_in(side: &Features, other: &Features) -> Vec<Key> {
    let services = side
        .services
        .iter()
        .copied()
        .filter(|service| !other.services.contains(service));
    let jobs = notable(&side.jobs, NOTABLE_JOB).filter(|job| side.stated.contains(job));
    let functions = jobs
        .chain(notable(&side.actions, NOTABLE_ACTION))
        .filter(|&key| !other.mentions(key));
    services
        .take(MOST_SHARED)
        .chain(functions)
        .take(MOST_DIFFERENCES)
        .collect()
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
    let sentence = words::sentences(opening)
        .first()
        .copied()
        .unwrap_or(&skill.name);
    let line = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
    words::clip(line.trim_end_matches(['.', '。']), QUOTED_COLUMNS)
}
