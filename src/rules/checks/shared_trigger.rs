use std::collections::BTreeMap;

use rayon::prelude::*;

use super::prelude::*;
use crate::rules::overlap;
use crate::skills::with_ids;
use crate::text::words;

pub const RULE: Builtin = Builtin {
    id: "shared-trigger",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "Two skills claim the same trigger phrase.",
        "两个 Skill 使用了相同的触发语。",
    ],
    consequence: [
        "When someone says it, the agent may pick the wrong skill.",
        "用户这样说时，智能体可能选错 Skill。",
    ],
    help: [
        "Make the phrase more specific in one of them.",
        "把其中一个的触发语改得更具体。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    let library = input.library;
    let skills = &input.library.skills;
    let with_folds = |skill| {
        overlap::triggers::triggers(skill)
            .into_iter()
            .map(|phrase| (words::fold(&phrase), phrase))
            .collect()
    };
    let declared: Vec<Vec<(String, String)>> = skills
        .par_iter()
        .map(|skill| skill.memo.get_or(RULE.id, || with_folds(skill)))
        .collect();
    let mut claims: BTreeMap<&str, Vec<(SkillId, &str)>> = BTreeMap::new();
    for (id, phrases) in with_ids(&declared).filter(|(id, _)| !library.is_dormant(*id)) {
        phrases
            .iter()
            .for_each(|(folded, phrase)| claims.entry(folded).or_default().push((id, phrase)));
    }

    let compete = |a: SkillId, b: SkillId| {
        let distinct = overlap::are_distinct(input.settings, &skills[a], &skills[b]);
        // Skills that only different agents get never meet.
        let apart = !library.loaders(a).is_empty()
            && !library.loaders(b).is_empty()
            && library.common_loaders(a, b).is_empty();
        skills[a].name != skills[b].name && !distinct && !apart
    };
    // One finding for each pair, however many phrases they share.
    let mut shared: BTreeMap<(SkillId, SkillId), Vec<String>> = BTreeMap::new();
    for mut claimants in claims.into_values().filter(|claimants| claimants.len() > 1) {
        claimants.sort_by_key(|&(id, _)| input.focus[id] && !library.is_shipped(id));
        for (position, &(id, phrase)) in claimants.iter().enumerate() {
            if let Some(&(other, _)) = claimants[..position]
                .iter()
                .find(|(other, _)| compete(id, *other))
            {
                shared
                    .entry((id, other))
                    .or_default()
                    .push(format!("“{}”", excerpt(phrase)));
            }
        }
    }
    let finding = |((id, other), phrases): ((SkillId, SkillId), Vec<String>)| {
        let name = excerpt(&skills[other].name);
        let phrases = Text::list(&phrases, 3);
        let message = text!("shares a trigger phrase with `{name}`: {phrases}", "与 `{name}` 的触发语相同：{phrases}"; phrases);
        let key = if skills[id].front.field("triggers").is_some() {
            "triggers"
        } else {
            "description"
        };
        Finding {
            other: Some(other),
            topic: Topic::Trigger,
            ..Finding::new(id, skills[id].line_of(key), RULE.severity, message)
        }
    };
    Ok(shared.into_iter().map(finding).collect::<Vec<_>>().into())
}
