//! One thing that agents read differently is a description with ` --- ` in it.

use super::prelude::*;
use crate::agents::reading::Reading;
use crate::base::decode::Encoding;
use crate::rules::readers::{self, Readers};

pub const RULE: Builtin = Builtin {
    id: "misread",
    severity: Severity::Error,
    gives: FINDINGS,
    summary: [
        "An agent refuses or misreads frontmatter that others accept.",
        "别的智能体能接受的 frontmatter，被某个智能体拒绝或读错。",
    ],
    consequence: [
        "That agent does not offer the skill as its author meant.",
        "该智能体不会按作者的本意提供这个 Skill。",
    ],
    help: [
        "Write `name` and `description` as quoted text on one line each, with no `---` in them, and quote any other free text.",
        "把 `name` 和 `description` 各写成一行带引号的文本，其中不要有 `---`；其他自由文本也加上引号。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        if is_left_to_other_rules(skill) {
            return Vec::new();
        }
        let mut readers = Readers::of(input.library, input.settings, id);
        if is_too_long(skill, "name") {
            readers.retain(|reading| !matches!(reading, Reading::Refused(_)));
        }
        let has_comment = skill
            .faults
            .iter()
            .any(|fault| matches!(fault.kind, FaultKind::CutByComment { .. }));
        if has_comment || is_too_long(skill, "description") {
            readers.retain(|reading| !readers::is_cut(reading));
        }
        // One agent's limit is so low that it cuts nearly every description, so this is told only when asked.
        if input.library.asked.is_empty() {
            readers.retain(|reading| !readers::is_capped(reading));
        }
        if readers.harmed().is_empty() {
            return Vec::new();
        }
        let refusal = readers.readings().find_map(|reading| match reading {
            Reading::Refused(why) => Some(why.clone()),
            _ => None,
        });
        let is_only_long = readers
            .readings()
            .all(|reading| reading.harm().is_none() || readers::is_capped(reading));
        if is_only_long {
            let message = text!(
                "the model gets only the start of the description",
                "模型只能看到 description 的开头"
            );
            let finding = Finding::new(id, skill.line_of("description"), RULE.severity, message)
                .help(text!(
                    "Say first what the skill does.",
                    "把 Skill 的用途写在最前面。"
                ));
            return vec![Finding {
                severity: Severity::Note,
                ..readers.weigh(finding)
            }];
        }
        let finding = match refusal {
            Some(why) => Finding::new(id, 1, RULE.severity, why.cause).help(why.fix),
            None => {
                let message = text!(
                    "the frontmatter is not read as it is written",
                    "frontmatter 没有按原样被读取"
                );
                Finding::new(id, skill.line_of("description"), RULE.severity, message)
            }
        };
        vec![readers.weigh(finding)]
    }))
}

/// Rules of their own say more about these faults.
fn is_left_to_other_rules(skill: &Skill) -> bool {
    skill.text.is_empty()
        || skill.faults.iter().any(|fault| {
            readers::is_in_frontmatter(fault)
                || matches!(fault.kind, FaultKind::Encoding(encoding) if encoding != Encoding::Utf8)
        })
}
