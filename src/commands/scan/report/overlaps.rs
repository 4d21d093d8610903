//! Chooses which overlaps a report spells out, and folds the rest into lines.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::News;
use crate::agents::Library;
use crate::base::{Language, Text};
use crate::rules::verdict::{Level, Pair};
use crate::skills::SkillId;
use crate::text::hints::Hints;
use crate::text::words;

const MOST_PER_SKILL: usize = 3;
/// From this score on, two skills are as good as copies.
const COPY_SCORE: f32 = 0.9;

#[derive(Serialize)]
pub struct Alert {
    new: String,
    existing: String,
    high: bool,
    shared: String,
    differences: String,
    advice: String,
    /// Who sees both; empty with no agents.
    agents: String,
}

#[derive(Default, Serialize)]
pub struct Rest {
    count: usize,
    high: usize,
    partial: usize,
    /// One line for each group of skills that high overlaps join.
    families: Vec<String>,
}

pub fn select(news: &News, hints: &Hints, language: Language) -> (Vec<Alert>, Rest) {
    let name = |skill: SkillId| news.library.skills[skill].name.as_str();
    let most = if news.first { 3 } else { 6 };
    let mut seen = HashSet::default();
    let unordered = |a, b| if a < b { [a, b] } else { [b, a] };
    let pairs = news
        .assessment
        .pairs
        .iter()
        .filter(|pair| seen.insert(unordered(name(pair.a), name(pair.b))));

    let mut alerts = Vec::new();
    let mut rest = Rest::default();
    let mut copies = Families::default();
    let mut unspelt = Families::default();
    news.assessment
        .pairs
        .iter()
        .filter(|pair| pair.score >= COPY_SCORE)
        .for_each(|pair| copies.join(name(pair.a), name(pair.b)));
    let mut spelt_out = HashSet::default();
    let mut per_skill = HashMap::<&str, usize>::default();
    for pair in pairs {
        let (new, existing) = if news.changes.arrived[pair.b] {
            (pair.b, pair.a)
        } else {
            (pair.a, pair.b)
        };
        let told = per_skill.entry(name(new)).or_default();
        // One alert stands for a whole family of copies.
        let families = || unordered(copies.head(name(new)), copies.head(name(existing)));
        if alerts.len() < most && *told < MOST_PER_SKILL && spelt_out.insert(families()) {
            *told += 1;
            let skills = &news.library.skills;
            let say = |text: &Text| text.get(language).to_owned();
            alerts.push(Alert {
                new: words::clip(name(new), 64),
                existing: words::clip(name(existing), 64),
                high: pair.level == Level::High,
                shared: say(&pair.shared),
                differences: say(&pair.differences_in_words(skills)),
                advice: hints.complete(pair.advice_in_words(skills).get(language)),
                agents: say(&seen_by(&news.library, pair).unwrap_or_default()),
            });
        } else if pair.level == Level::High {
            rest.high += 1;
            unspelt.join(name(new), name(existing));
        } else {
            rest.partial += 1;
        }
    }
    rest.count = rest.high + rest.partial;
    // A later scan reports an overlap once, so it names every high one.
    if !news.first {
        rest.families = unspelt
            .members
            .values()
            .map(|family| language.list(family.iter().map(|name| words::clip(name, 64))))
            .collect();
    }
    (alerts, rest)
}

/// Which agents see both sides of a pair, where there are agents.
pub fn seen_by(library: &Library, pair: &Pair) -> Option<Text> {
    let ids = library.common_users(pair.a, pair.b);
    library.agents.first().map(|_| {
        if ids.is_empty() {
            text!("no agent, at the moment", "目前没有智能体同时用到两者")
        } else {
            Text::list(&ids, 5)
        }
    })
}

#[derive(Default)]
struct Families<'a> {
    heads: HashMap<&'a str, &'a str>,
    /// By head.
    members: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Families<'a> {
    /// The member that stands for a name's family.
    fn head(&self, name: &'a str) -> &'a str {
        self.heads.get(name).unwrap_or(&name)
    }

    fn join(&mut self, a: &'a str, b: &'a str) {
        let mut heads = [self.head(a), self.head(b)];
        heads.sort_by_key(|head| self.members.get(head).map_or(0, BTreeSet::len));
        let [smaller, larger] = heads;
        if smaller != larger {
            let moved = self
                .members
                .remove(smaller)
                .unwrap_or_else(|| [smaller].into());
            self.heads.extend(moved.iter().map(|&name| (name, larger)));
            self.members
                .entry(larger)
                .or_insert_with(|| [larger].into())
                .extend(moved);
        }
    }
}
