use std::collections::BTreeMap;

use super::prelude::*;
use crate::agents::Library;
use crate::agents::not_loaded::Obstacle;
use crate::rules::overlap;
use crate::rules::verdict::{Advice, Level, Pair};

pub const RULE: Builtin = Builtin {
    id: "overlap",
    severity: Severity::Warning,
    gives: &[Wanted::Pairs, Wanted::Findings],
    summary: ["Two skills do the same job.", "两个 Skill 做的是同一件事。"],
    consequence: [
        "The agent may pick either one for the same request.",
        "同一个请求，智能体可能随意选用其中一个。",
    ],
    help: [
        "Merge them, or record under [[distinct]] that they differ on purpose.",
        "合并它们；若有意并存，请写入 [[distinct]]。",
    ],
    run,
};

/// Where one copy hides the other, an agent that loses it falls back on the other.
fn advice_on_shadowing(library: &Library, pair: &Pair) -> Option<Advice> {
    let falls_back = |winner: SkillId, hidden: SkillId| {
        let mut loaders = library
            .agents
            .iter()
            .filter(|agent| agent.get(winner).is_some());
        loaders.all(|agent| {
            let obstacle = agent.refused.get(&hidden).map(|reason| &reason.obstacle);
            matches!(obstacle, Some(Obstacle::Shadowed { by }) if *by == winner)
        })
    };
    let (winner, _) = [(pair.a, pair.b), (pair.b, pair.a)]
        .into_iter()
        .find(|&(winner, hidden)| falls_back(winner, hidden))?;
    let agents = Text::list(&library.loaders(winner), 5);
    Some(Advice::Written(Box::new(text!(
        "The copy loaded by {agents} hides the other. Remove that copy, and the other is used in its place; keep it only if it should differ.",
        "{agents} 加载的那一份盖过了另一份。删去它之后会改用另一份；只有需要两者不同时才保留。";
        agents
    ))))
}

fn run(input: &Input) -> Result<Output> {
    let library = input.library;
    let skills = &input.library.skills;
    let mut pairs = overlap::pairs(input.settings, skills, input.pair_focus);
    super::model_verdict::lay_over(input, &mut pairs);
    for pair in pairs
        .iter_mut()
        .filter(|pair| pair.level == Level::High && library.serve_apart(pair.a, pair.b))
    {
        pair.advice = advice_on_shadowing(library, pair).unwrap_or(Advice::KeepInStep);
    }
    // Copies of one name are `duplicate-name`'s to report.
    let counts = |pair: &&Pair| {
        pair.level == Level::High
            && skills[pair.a].name != skills[pair.b].name
            && !library.is_dormant(pair.a)
            && !library.is_dormant(pair.b)
    };
    // One finding a skill, about its closest match, or a family of n copies would give n² of them.
    let mut closest: BTreeMap<SkillId, (SkillId, &Pair)> = BTreeMap::new();
    for pair in pairs.iter().filter(counts) {
        let on_b =
            input.newcomers[pair.b] && !(input.newcomers[pair.a] && library.is_shipped(pair.b));
        let (here, other) = if on_b {
            (pair.b, pair.a)
        } else {
            (pair.a, pair.b)
        };
        let known = closest.entry(here).or_insert((other, pair));
        if pair.score > known.1.score {
            *known = (other, pair);
        }
    }
    let finding = |(here, (other, pair)): (SkillId, (SkillId, &Pair))| {
        let name = excerpt(&skills[other].name);
        let shared = &pair.shared;
        let message = text!("does the same job as `{name}`: {shared}", "与 `{name}` 高度重复：{shared}"; shared);
        let finding = Finding::new(
            here,
            skills[here].line_of("description"),
            RULE.severity,
            message,
        );
        Finding {
            other: Some(other),
            ..finding
                .on(Topic::Overlap)
                .help(pair.advice_in_words(skills))
        }
    };
    Ok(Output {
        findings: closest.into_iter().map(finding).collect(),
        pairs,
        ..Output::default()
    })
}
