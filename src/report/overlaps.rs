//! Chooses which overlaps a report spells out, and folds the rest into lines.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::News;
use crate::base::{Language, words};
use crate::rules::verdict::{Level, Pair};

const MOST_PER_SKILL: usize = 3;

#[derive(Serialize)]
pub struct Alert {
    new: String,
    existing: String,
    high: bool,
    shared: String,
    differences: String,
    advice: String,
}

#[derive(Default, Serialize)]
pub struct Rest {
    count: usize,
    high: usize,
    partial: usize,
    /// One line for each group of skills that high overlaps join.
    families: Vec<String>,
}

pub fn select(news: &News, language: Language) -> (Vec<Alert>, Rest) {
    let name = |skill: usize| news.library.skills[skill].name.as_str();
    let most = if news.first { 3 } else { 6 };
    let mut seen = HashSet::new();
    let pairs = news.pairs.iter().filter(|pair| seen.insert(BTreeSet::from([name(pair.a), name(pair.b)])));

    let (mut alerts, mut rest) = (Vec::new(), Rest::default());
    let (mut spelt_out, mut unspelt) = (Families::default(), Families::default());
    let mut per_skill: HashMap<&str, usize> = HashMap::new();
    for pair in pairs {
        let (new, existing) = if news.changes.arrived[pair.b] { (pair.b, pair.a) } else { (pair.a, pair.b) };
        let told = per_skill.entry(name(new)).or_default();
        // One alert stands for a family of copies.
        let repeats = pair.level == Level::High
            && (spelt_out.has(name(new)) || spelt_out.has(name(existing)))
            && pair.score > 0.97;
        if alerts.len() < most && *told < MOST_PER_SKILL && !repeats {
            *told += 1;
            alerts.push(alert(pair, name(new), name(existing), language));
            if pair.level == Level::High {
                spelt_out.join(name(new), name(existing));
            }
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
        rest.families =
            unspelt.0.iter().map(|family| language.list(family.iter().map(|name| words::clip(name, 64)))).collect();
    }
    (alerts, rest)
}

fn alert(pair: &Pair, new: &str, existing: &str, language: Language) -> Alert {
    Alert {
        new: words::clip(new, 64),
        existing: words::clip(existing, 64),
        high: pair.level == Level::High,
        shared: pair.shared.get(language).to_owned(),
        differences: pair.differences.get(language).to_owned(),
        advice: pair.advice.get(language).to_owned(),
    }
}

#[derive(Default)]
struct Families<'a>(Vec<BTreeSet<&'a str>>);

impl<'a> Families<'a> {
    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|family| family.contains(name))
    }

    fn join(&mut self, a: &'a str, b: &'a str) {
        let joined = self.0.extract_if(.., |family| family.contains(a) || family.contains(b)).flatten();
        let family = joined.chain([a, b]).collect();
        self.0.push(family);
    }
}
