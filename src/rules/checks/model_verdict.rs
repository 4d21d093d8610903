use std::collections::{BTreeMap, HashMap};

use super::prelude::*;
use crate::base::Language;
use crate::rules::overlap;
use crate::rules::verdict::{Advice, Basis, Differences, Level, Pair, Verdict};
use crate::skills::with_ids;
use crate::store::answers::{PairAnswer, Relation, StoredGuide};

pub const RULE: Builtin = Builtin {
    id: "model-verdict",
    severity: Severity::Note,
    gives: Wanted::CLASSES,
    summary: [
        "Serves what a model decided about a skill's visibility and category.",
        "采用模型对 Skill 可见性和分类的判断。",
    ],
    consequence: [
        "A model's verdict outranks the word lists.",
        "模型的判断优先于词表。",
    ],
    help: [
        "Override it with `visibility` or `category` under [[skill]].",
        "可在 [[skill]] 中用 `visibility` 或 `category` 指定。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    let mut output = Output::default();
    for (id, skill) in with_ids(&input.library.skills) {
        let Some(stored) = input
            .answers
            .guides_of(skill)
            .find(|stored| stored.answer.visibility.is_some())
        else {
            continue;
        };
        if let Some(visibility) = stored.answer.visibility {
            output
                .visibility
                .push((id, Verdict::new(visibility, reason(stored, skill))));
        }
        // The category may have left the settings since.
        let is_known = |id: &&String| {
            input
                .settings
                .categories
                .iter()
                .any(|category| category.id == **id)
        };
        if let Some(category) = stored.answer.category.as_ref().filter(is_known) {
            output
                .category
                .push((id, Verdict::new(category.clone(), reason(stored, skill))));
        }
    }
    Ok(output)
}

fn reason(stored: &StoredGuide, skill: &Skill) -> Text {
    if stored.content == skill.hash {
        text!("a model decided", "由模型判定")
    } else {
        text!(
            "a model decided, about an earlier version",
            "由模型根据较早的版本判定"
        )
    }
}

/// Puts a model's verdicts in place of the rules' own. Copies are a matter of fact, and stay.
pub(super) fn lay_over(input: &Input, pairs: &mut Vec<Pair>) {
    let mut judged = judged_pairs(input);
    if judged.is_empty() {
        return;
    }
    let mut scores = HashMap::new();
    pairs.retain(|pair| {
        let key = (pair.a, pair.b);
        if pair.basis == Basis::Copy {
            judged.remove(&key);
        } else if judged.contains_key(&key) {
            scores.insert(key, pair.score);
            return false;
        }
        true
    });
    let thresholds = &input.settings.overlap;
    for ((a, b), answers) in judged {
        let Some((_, newest)) = answers.last() else {
            continue;
        };
        // The score only orders pairs, and must not contradict the level.
        let by_rules = scores.get(&(a, b)).copied().unwrap_or(0.0);
        let (level, score) = match newest.level {
            Relation::High => (Level::High, by_rules.max(thresholds.high())),
            Relation::Partial => (
                Level::Partial,
                by_rules
                    .min(thresholds.high() - 0.01)
                    .max(thresholds.partial()),
            ),
            Relation::Suite | Relation::None => continue,
        };
        let words = |part: fn(&PairAnswer) -> &String| {
            Text::each(|language| {
                let own = answers.iter().find(|(written_in, answer)| {
                    *written_in == language && answer.level == newest.level
                });
                part(own.map_or(newest, |(_, answer)| answer)).clone()
            })
        };
        pairs.push(Pair {
            a,
            b,
            level,
            score,
            basis: Basis::Model,
            shared: words(|answer| &answer.shared),
            differences: Differences::Written(words(|answer| &answer.differences).into()),
            advice: Advice::Written(words(|answer| &answer.advice).into()),
        });
    }
}

/// The pairs in focus that have a verdict, and that the operator has not called distinct.
fn judged_pairs<'a>(
    input: &Input<'a>,
) -> BTreeMap<(SkillId, SkillId), &'a [(Language, PairAnswer)]> {
    let skills = &input.library.skills;
    let mut by_content: HashMap<&str, Vec<SkillId>> = HashMap::new();
    for (id, skill) in with_ids(skills) {
        by_content.entry(&skill.hash).or_default().push(id);
    }
    let mut judged = BTreeMap::new();
    for ([first, second], answers) in input.answers.verdicts() {
        let Some((ones, others)) = by_content
            .get(first.as_str())
            .zip(by_content.get(second.as_str()))
        else {
            continue;
        };
        for &one in ones {
            for &other in others {
                let is_in_focus = input.pair_focus[one] || input.pair_focus[other];
                if one != other
                    && is_in_focus
                    && !overlap::are_distinct(input.settings, &skills[one], &skills[other])
                {
                    judged.insert((one.min(other), one.max(other)), answers);
                }
            }
        }
    }
    judged
}
