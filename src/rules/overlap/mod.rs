//! Overlap by shared terms.

use std::collections::HashSet;

use super::verdict::{Level, Pair};
use crate::base::{Result, Text, words};
use crate::read::Skill;
use crate::settings::Settings;

pub fn pairs(settings: &Settings, skills: &[Skill], focus: &[bool]) -> Result<Vec<Pair>> {
    let folded: Vec<String> = skills.iter().map(|skill| words::fold(&skill.description)).collect();
    let terms: Vec<HashSet<&str>> = folded.iter().map(|text| words::terms(text).collect()).collect();
    let mut pairs = Vec::new();
    for (a, b) in (0..skills.len()).flat_map(|b| (0..b).map(move |a| (a, b))).filter(|&(a, b)| focus[a] || focus[b]) {
        let score = terms[a].intersection(&terms[b]).count() as f32 / terms[a].len().max(terms[b].len()).max(1) as f32;
        let distinct =
            settings.distinct.iter().any(|entry| [a, b].iter().all(|&at| entry.skills.contains(&skills[at].name)));
        if score >= settings.overlap.partial && !distinct {
            let level = if score >= settings.overlap.high { Level::High } else { Level::Partial };
            let shared = text!("most of their descriptions", "描述大部分相同");
            pairs.push(Pair {
                a,
                b,
                level,
                score,
                shared,
                differences: Text::default(),
                advice: text!("Compare them.", "请对比。"),
            });
        }
    }
    Ok(pairs)
}
