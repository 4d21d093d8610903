use super::prelude::*;
use crate::rules::{category, visibility};
use crate::skills::with_ids;

pub const VISIBILITY: Builtin = Builtin {
    id: "visibility",
    severity: Severity::Note,
    gives: &[Wanted::Visibility],
    summary: [
        "Decides whether a skill is for everyone, or internal.",
        "判定 Skill 是面向所有人，还是内部工具。",
    ],
    consequence: ["An internal skill gets no guide.", "内部工具不生成指南。"],
    help: [
        "Override it with `visibility` under [[skill]].",
        "可在 [[skill]] 中用 `visibility` 指定。",
    ],
    run: |input| {
        let verdicts = visibility::judge(input.settings, &input.library.skills)?;
        Ok(Output {
            visibility: with_ids(verdicts).collect(),
            ..Output::default()
        })
    },
};

pub const CATEGORY: Builtin = Builtin {
    id: "category",
    severity: Severity::Note,
    gives: &[Wanted::Category],
    summary: ["Decides a skill's category.", "判定 Skill 的分类。"],
    consequence: [
        "Its guide is listed under that heading of the README.",
        "它的指南列在 README 的对应分类下。",
    ],
    help: [
        "Override it with `category` under [[skill]].",
        "可在 [[skill]] 中用 `category` 指定。",
    ],
    run: |input| {
        let verdicts = category::judge(input.settings, &input.library.skills);
        Ok(Output {
            category: with_ids(verdicts).collect(),
            ..Output::default()
        })
    },
};
