//! A long name or description is an error where an agent refuses the skill for it.

use super::prelude::*;
use crate::agents::reading::Reading;
use crate::rules::readers::{self, Readers};

pub const RULE: Builtin = Builtin {
    id: "too-long",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "The name is over 64 characters, or the description over 1024.",
        "name 超过 64 个字符，或 description 超过 1024 个字符。",
    ],
    consequence: [
        "It takes room from other skills in every prompt, and stricter agents cut or refuse it.",
        "它会在每次提示词里挤占其他 Skill 的位置，较严格的智能体还会截断或拒绝它。",
    ],
    help: [
        "Shorten it, and move the detail into the body.",
        "请缩短，把细节移到正文。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        let finding = |(key, most): (&str, usize)| {
            let length = skill.front.text(key)?.chars().count();
            let message = text!(
                "`{key}` has {length} characters, and the limit is {most}",
                "`{key}` 有 {length} 个字符，上限是 {most}"
            );
            if length <= most {
                return None;
            }
            let finding = Finding::new(id, skill.line_of(key), RULE.severity, message);
            let mut readers = Readers::of(input.library, input.settings, id);
            readers.retain(|reading| match key {
                "name" => skill.faults.is_empty() && matches!(reading, Reading::Refused(_)),
                _ => skill.faults.is_empty() && readers::is_cut(reading),
            });
            Some(if readers.harmed().is_empty() {
                finding
            } else {
                readers.weigh(finding)
            })
        };
        LIMITS.into_iter().filter_map(finding).collect()
    }))
}
